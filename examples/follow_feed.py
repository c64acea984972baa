"""Follows the change feed, and ships each paid order once.

    RECEIVER_APP_TOKEN=… python3 examples/follow_feed.py http://127.0.0.1:8081 shop.db

The shop's tables are in shop.sql. With --once, it stops at the end of the feed.
"""

import argparse
import json
import os
import sqlite3
import sys
import time
from decimal import Decimal
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

# Reasons to wait for Relay or a person. The others are about money going out.
HOLD_BACK = {
    "amounts_disagree",
    "closed_with_funds",
    "held_event",
    "reversed",
    "version_conflict",
}


def fulfil(shop: sqlite3.Connection, change: dict[str, Any]) -> None:
    payment = change["resource"]
    if payment["kind"] != "payment":
        return
    # The signal comes once. It is noted, since shipping may wait for a later change.
    if "funding.funded" in change["transitions"]:
        shop.execute("INSERT OR IGNORE INTO paid VALUES (?)", [payment["id"]])
    order = shop.execute(
        "SELECT price FROM orders, paid"
        " WHERE reference = ? AND token = ? AND payment = ?",
        [payment["reference"], payment["token"], payment["id"]],
    ).fetchone()
    funding = payment["facts"]["funding"]
    if not order or not funding or funding["state"] != "funded":
        return
    is_enough = Decimal(funding["amount"]) >= Decimal(order[0])
    if is_enough and not HOLD_BACK.intersection(payment["attention"]):
        shop.execute(
            "INSERT OR IGNORE INTO shipments VALUES (?, ?)",
            [payment["reference"], payment["id"]],
        )


def next_page(receiver: str, cursor: str | None, wait: str) -> dict[str, Any]:
    query = urlencode({"wait": wait} | ({"after": cursor} if cursor else {}))
    headers = {"Authorization": f"Bearer {os.environ['RECEIVER_APP_TOKEN']}"}
    request = Request(f"{receiver}/v1/changes?{query}", headers=headers)
    with urlopen(request, timeout=40) as response:
        page: dict[str, Any] = json.load(response)
        return page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("receiver")
    parser.add_argument("database")
    parser.add_argument("--once", action="store_true")
    args = parser.parse_args()
    shop = sqlite3.connect(args.database)
    while True:
        (cursor,) = shop.execute("SELECT max(cursor) FROM feed").fetchone()
        try:
            page = next_page(args.receiver, cursor, "0s" if args.once else "30s")
        except (OSError, HTTPException) as error:
            if args.once or (isinstance(error, HTTPError) and error.code < 500):
                raise
            print(f"trying again in 5 s: {error}", file=sys.stderr)
            time.sleep(5)
            continue
        # One transaction, so that the cursor moves only with the work it stands for.
        with shop:
            for change in page["items"]:
                fulfil(shop, change)
            shop.execute("DELETE FROM feed")
            shop.execute("INSERT INTO feed VALUES (?)", [page["next"]])
        if args.once and not page["items"]:
            return


if __name__ == "__main__":
    main()
