"""Uses the console in Chromium as an operator would.

python3 tests/browser/console.py target/debug/relay-receiver
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import Request, urlopen

from playwright.sync_api import Page, expect, sync_playwright

TOKEN = "admin-token-for-the-browser"
SCENARIOS = ["fixtures/repeats-change-nothing", "fixtures/review-of-the-deposit"]
ORDERS = {
    "order-1": {"amount": "500", "token": "USDC", "payments": ["PMI-1"]},
    "order-2": {"amount": "5", "token": "USDC"},
}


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
            "RECEIVER_ADMIN_TOKEN": TOKEN,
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


def sign_in(page: Page) -> None:
    page.get_by_label("Admin token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not the admin token")
    page.get_by_label("Admin token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Overview")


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
    page.get_by_role("searchbox").fill(deposit)
    page.keyboard.press("Enter")
    expect(page.locator(".timeline")).to_contain_text("Cleared by <b>phone</b>")


def retry_and_skip_a_push(page: Page) -> None:
    page.get_by_role("link", name="Pushes").click()
    push = page.locator("tr", has_text="410").filter(has_text="PMI-1").last
    push.get_by_role("button", name="Retry now").click()
    expect(page.get_by_role("status")).to_contain_text("being sent now")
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
    row = page.locator("tr", has_text="Payments")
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


def no_page_overflows_a_phone(page: Page) -> None:
    page.set_viewport_size({"width": 360, "height": 740})
    links = page.locator("nav a").evaluate_all("all => all.map(link => link.href)")
    assert len(links) > 5
    own = ["orders/order-1", "payments/PMI-1", "books/entries"]
    for url in [page.url, *links, *(links[0] + path for path in own)]:
        page.goto(url)
        assert page.locator("html").evaluate("html => html.scrollWidth") <= 360, url


def main() -> None:
    with receiver(os.path.abspath(sys.argv[1])) as console, sync_playwright() as tools:
        browser = tools.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        logged: list[str] = []
        page.on("console", lambda message: logged.append(message.text))
        page.goto(console)
        sign_in(page)
        find_a_payment(page)
        dismiss_a_review(page)
        retry_and_skip_a_push(page)
        cancel_one_order_and_accept_another(page)
        follow_a_figure_and_close_its_month(page)
        no_page_overflows_a_phone(page)
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
        assert not [line for line in logged if "Content Security Policy" in line]
    print("the console works in Chromium")


if __name__ == "__main__":
    main()
