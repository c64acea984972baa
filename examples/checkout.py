"""A checkout page that follows its order until it is paid.

    RECEIVER_APP_TOKEN=… python3 examples/checkout.py http://127.0.0.1:8081

The browser talks only to this server, so the token stays here. The page only tells the
buyer what is happening. Ship from the feed, as follow_feed.py does, since a buyer may
close the page.
"""

import argparse
import json
import os
import re
import secrets
from datetime import UTC, datetime, timedelta
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

Order = dict[str, Any]
ORDER_PAGE = re.compile(r"/orders/(order-[0-9a-f]+)(?:\?seen=(\d{1,9}))?")


def message(order: Order) -> str:
    missing = f"{order['outstanding']} {order['token']}"
    if order["state"] == "paid":
        return "Paid. Thank you!"
    if order["state"] in ("review", "reversed"):
        return "We are checking your payment."
    expires_at = datetime.fromisoformat(order["expiresAt"])
    if order["cancelledAt"] or expires_at < datetime.now(UTC):
        return "This order is closed. Please send no more money."
    if order["state"] == "underpaid":
        return f"Send {missing} more."
    return f"Waiting for {missing}."


class Shop(BaseHTTPRequestHandler):
    receiver: str

    def call(self, method: str, path: str, body: object = None) -> Order:
        request = Request(
            f"{self.receiver}/v1/orders/{path}",
            json.dumps(body).encode() if body else None,
            {"Authorization": f"Bearer {os.environ['RECEIVER_APP_TOKEN']}"},
            method=method,
        )
        with urlopen(request, timeout=40) as response:
            order: Order = json.load(response)
            return order

    def do_POST(self) -> None:
        # Anyone who knows the reference can see the page, so it is hard to guess.
        reference = f"order-{secrets.token_hex(12)}"
        expires_at = datetime.now(UTC) + timedelta(minutes=30)
        # A real shop creates the payment at Relay here, and adds its id as "payments".
        terms = {"amount": "25.00", "token": "USDC"}
        self.call("PUT", reference, terms | {"expiresAt": expires_at.isoformat()})
        self.send_response(303)
        self.send_header("Location", f"/orders/{reference}")
        self.end_headers()

    def do_GET(self) -> None:
        match = ORDER_PAGE.fullmatch(self.path)
        if not match:
            form = '<form method="post" action="/buy"><button>Buy</button></form>'
            return self.show(form)
        reference, seen = match.groups()
        # The receiver answers as soon as the order is newer than the page has seen.
        waiting = f"?wait=30s&revision={seen}" if seen else ""
        try:
            order = self.call("GET", reference + waiting)
        except OSError as error:
            if isinstance(error, HTTPError) and error.code == 404:
                return self.send_error(404)
            return self.show("<p>One moment, please.</p>", refresh="5")
        # The browser keeps showing this page while it waits for the next one.
        next_page = f"1; url=/orders/{reference}?seen={order['revision']}"
        self.show(
            f"<h1>{escape(message(order))}</h1><p>Reference: {reference}</p>",
            refresh=None if order["state"] == "paid" else next_page,
        )

    def show(self, content: str, refresh: str | None = None) -> None:
        page = f"<!doctype html><title>Checkout</title>{content}".encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(page)))
        if refresh:
            self.send_header("Refresh", refresh)
        self.end_headers()
        self.wfile.write(page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("receiver")
    parser.add_argument("--port", type=int, default=8000)
    args = parser.parse_args()
    Shop.receiver = args.receiver
    print(f"The shop is at http://127.0.0.1:{args.port}/", flush=True)
    ThreadingHTTPServer(("127.0.0.1", args.port), Shop).serve_forever()


if __name__ == "__main__":
    main()
