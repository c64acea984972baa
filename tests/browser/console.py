"""Uses the console in Chromium as an operator and a viewer would, under a path.

npm install --prefix FOLDER axe-core
python3 tests/browser/console.py BINARY FOLDER/node_modules/axe-core/axe.min.js
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from playwright.sync_api import Page, expect, sync_playwright

TOKEN = "operator-token-for-the-browser"
VIEWER_TOKEN = "viewer-token-for-the-browser"
LONG = "1234567.123456789012345678"
SCENARIOS = ["fixtures/repeats-change-nothing", "fixtures/review-of-the-deposit"]
ORDERS = {
    "order-1": {"amount": "500", "token": "USDC", "payments": ["PMI-1"]},
    "order-2": {"amount": "5", "token": "USDC"},
    "order-long": {"amount": LONG, "token": "ETH"},
}
LONG_EVENT = {
    "id": "7c9e6679-7425-40de-944b-e07fc1f90ae7",
    "type": "payment_intent.settled",
    "schemaVersion": "1",
    "occurredAt": "2026-09-21T12:00:00Z",
    "resourceVersion": 1,
    "data": {
        "txId": "f47ac10b-58cc-4372-a567-0e02b2c3d479",
        "reference": "order-long",
        "token": "ETH",
        "network": "ethereum",
        "status": "successful",
        "confirmedAmount": LONG,
        "outstandingAmount": "0",
        "settledAmount": "1234566.987654321098765432",
    },
}
# What is out of its card or off the screen, and each long number that is broken.
MISFITS = """() => {
  const width = document.documentElement.clientWidth
  const found = [...document.querySelectorAll('html, .card')]
    .filter(box => box.scrollWidth > Math.min(width, box.clientWidth) + 1)
    .map(box => box.innerText.slice(0, 80))
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT)
  while (texts.nextNode()) {
    const text = texts.currentNode, digits = /[\\d,]*\\.\\d{18}/.exec(text.data)
    if (!digits || text.parentElement.closest('pre')) continue
    const range = new Range()
    range.setStart(text, digits.index)
    range.setEnd(text, digits.index + digits[0].length)
    if (range.getClientRects().length > 1) found.push(digits[0])
  }
  return found
}"""


class RefusingApp(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_error(410)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def receiver(binary: str) -> Iterator[str]:
    """Gives the console's address, once the scenarios are applied."""
    app = HTTPServer(("127.0.0.1", 0), RefusingApp)
    threading.Thread(target=app.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "RELAY_WEBHOOK_SECRET": "whsec_browser",
            "RECEIVER_OPERATORS": (
                f"finance:operator:{TOKEN}, support:viewer:{VIEWER_TOKEN}"
            ),
            "RECEIVER_ACCOUNT": "production",
            "RECEIVER_ADMIN_PATH": "/relay",
            "RECEIVER_DATABASE_URL": f"sqlite://{folder}/relay.db",
            "RECEIVER_LISTEN": "127.0.0.1:0",
            "RECEIVER_ADMIN_LISTEN": "127.0.0.1:0",
            "RECEIVER_SETTLE_WITHIN": "3650d",
            "RECEIVER_FORWARD_URL": f"http://127.0.0.1:{app.server_port}",
            "RECEIVER_FORWARD_SECRET": "whsec_" + "a" * 32,
            "RECEIVER_RETRY_BASE": "1h",
            "RECEIVER_TIME_ZONE": "Europe/Berlin",
        }

        def run(*words: str) -> None:
            subprocess.check_output(
                [binary, *words], env=settings, cwd=folder, timeout=60
            )

        with subprocess.Popen(
            [binary, "serve"],
            env=settings,
            cwd=folder,
            stderr=subprocess.PIPE,
            text=True,
        ) as service:
            try:
                urls = (line.split()[-1] for line in service.stderr if "http:" in line)
                webhook, console = next(urls), next(urls)
                Path(folder, "long.json").write_text(json.dumps(LONG_EVENT))
                run("send", "long.json", "--to", webhook)
                stranger = {"Relay-Signature": "t=1,v1=" + "0" * 64}
                with suppress(HTTPError):
                    body = json.dumps(LONG_EVENT).encode()
                    urlopen(Request(webhook, body, stranger), timeout=60)
                for scenario in SCENARIOS:
                    run("send", os.path.abspath(scenario), "--to", webhook)
                for reference, terms in ORDERS.items():
                    url = f"{console}v1/orders/{reference}"
                    headers = {"Authorization": f"Bearer {TOKEN}"}
                    body = json.dumps(terms).encode()
                    urlopen(Request(url, body, headers, method="PUT"), timeout=60)
                run("status", "--wait-idle")
                yield console
            finally:
                service.terminate()


def sign_in(page: Page, token: str, who: str) -> None:
    page.get_by_label("Your token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not the token of anyone")
    page.get_by_label("Your token").fill(token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Overview")
    expect(page.get_by_role("banner")).to_contain_text(who)
    expect(page.get_by_role("banner")).to_contain_text("production")


def find_a_payment(page: Page) -> None:
    page.get_by_role("searchbox").fill("  PMI-1 ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("PMI-1")
    timeline = page.locator(".timeline")
    expect(timeline).to_contain_text("payment_intent.funded")
    expect(timeline).to_contain_text("Repeat")
    timeline.get_by_role("link", name="Raw body").first.click()
    expect(page.locator("body")).to_contain_text('"resourceVersion"')
    page.go_back()


def dismiss_a_review(page: Page) -> None:
    page.get_by_role("link", name="Needs attention").click()
    task = page.locator(".task", has_text="Review required")
    deposit = task.get_by_role("link").inner_text()
    task.get_by_label("Note").fill("Cleared by <b>phone</b>")
    task.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_role("status")).to_contain_text("Dismissed")
    expect(task).to_have_count(0)
    page.reload()
    expect(page.get_by_role("status")).to_have_count(0)
    page.get_by_role("searchbox").fill(deposit)
    page.keyboard.press("Enter")
    expect(page.locator(".timeline")).to_contain_text("Cleared by <b>phone</b>")


def retry_and_skip_a_push(page: Page) -> None:
    page.get_by_role("link", name="Pushes").click()
    push = page.locator("tr", has_text="410").filter(has_text="PMI-1").last
    push.get_by_role("button", name="Retry now").click()
    expect(page.get_by_role("status")).to_contain_text("Due to be tried again")
    push.get_by_role("button", name="Skip").click()
    expect(page.get_by_role("status")).to_contain_text("Skipped")
    expect(push).to_contain_text("Skipped")


def cancel_one_order_and_accept_another(page: Page) -> None:
    page.get_by_role("link", name="Orders").click()
    page.get_by_role("link", name="order-2").click()
    page.get_by_role("button", name="Cancel the order").click()
    expect(page.locator(".task")).to_contain_text("It was cancelled")
    page.get_by_role("searchbox").fill("order-1")
    page.keyboard.press("Enter")
    page.get_by_label("Why it counts as paid").fill("Agreed by phone")
    page.get_by_role("button", name="Accept as paid").click()
    expect(page.get_by_role("status")).to_contain_text("Accepted")
    expect(page.locator(".timeline")).to_contain_text("Agreed by phone")


def follow_a_figure_and_close_its_month(page: Page) -> None:
    page.get_by_role("link", name="Books").click()
    page.get_by_label("Month", exact=True).fill("2026-09")
    page.get_by_role("button", name="Show").click()
    books = page.url
    expect(page.get_by_role("img", name="on each day").first).to_be_visible()
    row = page.locator("tr", has_text="Payments").filter(has_not_text="ETH")
    row.get_by_role("link").first.click()
    expect(page.locator("tbody time").first).to_contain_text("CEST")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert '"PMI-1"' in download.value.path().read_text("utf-8-sig")
    page.get_by_role("link", name="PMI-1").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("PMI-1")
    page.goto(books)
    page.get_by_role("link", name="Close this month").click()
    page.get_by_role("button", name="Close for good").click()
    expect(page.get_by_role("status")).to_contain_text("Closed")
    expect(page.get_by_role("link", name="Close this month")).to_have_count(0)


def erase_a_payment_and_read_the_audit(page: Page) -> None:
    page.get_by_role("searchbox").fill("PMI-1")
    page.keyboard.press("Enter")
    page.get_by_text("Erase the buyer's data").click()
    page.get_by_label("Why, for the audit").fill("Ticket 12")
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_role("status")).to_contain_text("Erased")
    expect(page.get_by_role("link", name="Raw body")).to_have_count(0)
    page.get_by_role("link", name="Audit").click()
    expect(page.locator("tr", has_text="Ticket 12")).to_contain_text("finance")


def every_page(page: Page, console: str) -> list[str]:
    links = page.locator("nav a").evaluate_all("all => all.map(link => link.href)")
    assert len(links) > 10 and all(link.startswith(console) for link in links)
    others = [
        "orders/order-1",
        "orders/order-long",
        "payments/PMI-1",
        f"payments/{LONG_EVENT['data']['txId']}",
        "books?month=2026-09",
        "books/entries",
        "books/close?month=2026-09",
        "search?q=pmi-1",
        "report?from=soon",
        "nowhere",
    ]
    return [*links, *(console + path for path in others)]


def can_be_read(page: Page, urls: list[str], axe: str) -> None:
    """No page has a fault that axe knows, or a part that does not fit."""
    faults = []
    for url in urls:
        page.goto(url)
        page.evaluate(axe)
        for theme, width in [("light", 1280), ("dark", 1280), ("dark", 360)]:
            page.emulate_media(color_scheme=theme)
            page.set_viewport_size({"width": width, "height": 800})
            faults += [(url, width, text) for text in page.evaluate(MISFITS)]
            for rule in page.evaluate("axe.run({preload: false})")["violations"]:
                faults.append((url, theme, width, rule["id"], rule["nodes"][0]["html"]))
    assert not faults, "\n".join(map(str, faults))


def a_phone_has_each_button_in_its_place(page: Page, console: str) -> None:
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(console + "pushes")
    expect(page.get_by_role("search").get_by_role("button")).to_have_text("Search")
    for name in ["Search", "Skip"]:
        box = page.get_by_role("button", name=name).first.bounding_box()
        assert 0 < box["x"] < box["x"] + box["width"] <= 360, name
    page.set_viewport_size({"width": 1280, "height": 800})


def a_viewer_is_offered_no_action(page: Page, urls: list[str]) -> None:
    for url in urls:
        page.goto(url)
        expect(page.locator("form[method=post] button")).to_have_text(["Sign out"])


def sign_out(page: Page) -> None:
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")


def main() -> None:
    axe = Path(sys.argv[2]).read_text()
    with receiver(os.path.abspath(sys.argv[1])) as console, sync_playwright() as tools:
        browser = tools.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        logged: list[str] = []
        asked: list[str] = []
        page.on("console", lambda message: logged.append(message.text))
        page.on("request", lambda request: asked.append(request.url))
        can_be_read(page, [console], axe)
        sign_in(page, VIEWER_TOKEN, "support")
        urls = every_page(page, console)
        a_viewer_is_offered_no_action(page, urls)
        sign_out(page)
        sign_in(page, TOKEN, "finance")
        can_be_read(page, urls, axe)
        a_phone_has_each_button_in_its_place(page, console)
        find_a_payment(page)
        dismiss_a_review(page)
        retry_and_skip_a_push(page)
        cancel_one_order_and_accept_another(page)
        follow_a_figure_and_close_its_month(page)
        erase_a_payment_and_read_the_audit(page)
        can_be_read(page, [page.url, console + "payments/PMI-1"], axe)
        sign_out(page)
        assert not [line for line in logged if "Content Security Policy" in line]
        # A browser looks for the icon of a raw body at the host's root.
        strays = {url for url in asked if not url.startswith(console)}
        assert all(url.endswith("/favicon.ico") for url in strays), strays
    print("the console works in Chromium")


if __name__ == "__main__":
    main()
