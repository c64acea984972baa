//! The books: what moved and when, and that what is closed stays as it is.

use crate::rig::*;

on_both!(
    each_month_has_its_own_money_in_any_order,
    days_are_the_zones_own,
    a_late_event_corrects_what_an_answer_had_booked,
    a_closed_period_never_changes,
    a_busy_resource_is_booked_rightly_in_any_order_and_without_its_bodies,
    a_token_that_is_told_late_takes_the_money_with_it,
    entries_are_listed_by_date_and_found_by_figure,
);

fn each_month_has_its_own_money_in_any_order(db: Db) {
    let service = Service::new(db).started();
    for order in [
        [0, 1, 2],
        [0, 2, 1],
        [1, 0, 2],
        [1, 2, 0],
        [2, 0, 1],
        [2, 1, 0],
    ] {
        let life = over_two_months(&format!("{order:?}"));
        order
            .iter()
            .for_each(|&index| service.deliver(&[life[index].clone(), life[index].clone()]));
    }
    assert_eq!(service.books("month=2026-09"), ["USDC 0 240 0 0 0 0 240"]);
    assert_eq!(service.books("month=2026-10"), ["USDC 240 360 0 594 0 6 0"]);
    assert_eq!(service.books("month=2026-11"), [""; 0]);
    service.deliver(&[
        dated("back", 1, "funded", "10-31T23:59"),
        dated("back", 2, "partial", "11-01T00:00"),
    ]);
    assert_eq!(service.books("month=2026-11"), ["USDC 100 0 60 0 0 0 40"]);
    service.run(&["rebuild", "--check"]).exits(0);
}

fn days_are_the_zones_own(db: Db) {
    let service = Service::new(db)
        .with("RECEIVER_TIME_ZONE", "Europe/Berlin")
        .started();
    // Berlin's clocks go back on 25 October, so that day has 25 hours.
    let times = ["10-24T21:59", "10-24T22:00", "10-25T22:59", "10-25T23:00"];
    service.deliver(&times.map(|at| dated(at, 1, "funded", at)));
    assert_eq!(
        service.books("from=2026-10-25&to=2026-10-26"),
        ["USDC 100 200 0 0 0 0 300"]
    );
    assert_eq!(
        service.books("from=2026-10-25&to=2026-10-26&zone=UTC"),
        ["USDC 200 200 0 0 0 0 400"]
    );
    assert_eq!(
        service.books("from=2026-10-24T21:59:01Z&to=2026-10-25T22:59:01Z"),
        ["USDC 100 200 0 0 0 0 300"]
    );
    for (query, cause) in [
        ("month=2026-13", "month:"),
        ("month=2026-09&to=2026-10-01", "give it alone"),
        ("zone=Berlin", "zone:"),
        ("from=2026-10-01&to=2026-10-01", "to is not included"),
        ("from=2026-10-02&to=2026-10-01", "is after"),
        ("form=2026-10-01", "form"),
    ] {
        for route in ["books", "books/entries"] {
            let reply = service.call("GET", &format!("/v1/{route}?{query}"), "");
            assert_eq!(reply.status(), 400, "{query}");
            assert_has(&reply.text(), cause);
        }
    }
    assert_has(
        &service.call("GET", "/payments/10-24T22:00", "").text(),
        "2026-10-25 00:00:00 CEST",
    );
    assert_has(
        &service.run(&["books", "--time-zone", "CEST"]).exits(2),
        "RECEIVER_TIME_ZONE",
    );
}

fn a_late_event_corrects_what_an_answer_had_booked(db: Db) {
    let api = Peer::new(|call, _| {
        ok(payment_data(call.last_segment(), "funded")
            .with(json!({ "token": "USDC", "network": "base", "paidAt": "2026-08-15T00:00:00Z" })))
    });
    let mut service = Service::new(db).fetching_from(&api).started();
    for id in ["told", "untold"] {
        service.reconcile(id);
        eventually("funded", || service.state(id, "funding"));
    }
    assert_eq!(service.books("to=2026-10-01"), [""; 0]);
    service.deliver(&[dated("told", 1, "funded", "09-10T00:00")]);
    let entries = service.all("/v1/books/entries?resource=told");
    assert_eq!(pluck(&entries, "amount"), json!(["100", "100", "-100"]));
    assert_eq!(
        [&entries[1]["at"], &entries[1]["source"]],
        [&entries[2]["at"], &json!("fetch")]
    );
    assert_eq!(service.books("to=2026-10-01"), ["USDC 0 100 0 0 0 0 100"]);

    service.stop();
    service.set(
        "RELAY_PROFILE",
        service.write("profile.toml", "[payment.fields]\nfunded_at = 'paidAt'"),
    );
    service.run(&["rebuild"]).exits(0);
    service.restart();
    assert_eq!(service.books("month=2026-08"), ["USDC 0 100 0 0 0 0 100"]);
}

fn a_closed_period_never_changes(db: Db) {
    let api = Peer::new(|call, _| {
        ok(payment_data(call.last_segment(), "partial")
            .with(json!({ "resourceVersion": 9, "paidAt": "2026-09-03T00:00:00Z" })))
    });
    let mut service = Service::new(db).fetching_from(&api);
    service.set(
        "RELAY_PROFILE",
        service.write("first.toml", "[payment.fields]\nfunded_at = 'paidAt'"),
    );
    let mut service = service.started();
    service.deliver(&[dated("a", 2, "funded", "09-20T12:00").with_data(json!({ "gross": "103" }))]);
    let close = |service: &Service, to: &str| {
        service
            .call("POST", "/v1/books/close", &json!({ "to": to }).to_string())
            .status()
    };
    assert_eq!(
        [
            "2026-10-01",
            "2026-10-01",
            "2026-09-30",
            "2999-01-01",
            "soon"
        ]
        .map(|to| close(&service, to)),
        [200, 200, 409, 400, 400]
    );
    let september = |service: &Service| {
        (
            service.get("/v1/books?month=2026-09"),
            service.all("/v1/books/entries?month=2026-09"),
        )
    };
    let before = september(&service);
    assert_eq!(
        (&before.0["closedTo"], before.1.len()),
        (&json!("2026-10-01T00:00:00.000Z"), 1)
    );

    service.deliver(&[dated("a", 1, "partial", "09-02T12:00").with_data(json!({ "gross": "40" }))]);
    service.reconcile("b");
    eventually("partial", || service.state("b", "funding"));
    service.run(&["rebuild"]).exits(0);
    let late = service.all("/v1/books/entries?from=2026-10-01");
    assert_eq!(
        [pluck(&late, "amount"), pluck(&late, "late")],
        [json!(["40", "-40", "40"]), json!([true, true, true])]
    );
    assert!(late.iter().all(|entry| entry["at"] == before.0["closedTo"]));

    service.stop();
    service.set(
        "RELAY_PROFILE",
        service.write(
            "second.toml",
            "[payment.fields]\namount = 'gross'\ntoken = 'network'",
        ),
    );
    assert_has(
        &service.run(&["rebuild", "--check"]).exits(1),
        "books: entries to add",
    );
    service.run(&["rebuild"]).exits(0);
    service.run(&["rebuild", "--check"]).exits(0);
    service.restart();
    assert_eq!(september(&service), before);
    assert_eq!(
        service.books("month=2026-10"),
        ["base 0 103 0 0 0 0 103", "USDC 100 -100 0 0 0 0 0"]
    );
    assert_has(
        &service.call("GET", "/metrics", "").text(),
        "relay_receiver_books_closed_to_timestamp_seconds 1790812800",
    );
}

fn a_busy_resource_is_booked_rightly_in_any_order_and_without_its_bodies(db: Db) {
    let api = Peer::new(|call, _| {
        ok(payment_data(call.last_segment(), "partial").with(json!({ "confirmedAmount": "121" })))
    });
    let service = Service::new(db)
        .fetching_from(&api)
        .with("RECEIVER_FETCH_DELAY", "1h")
        .started();
    // One more on each minute, of two hours that lie in two months.
    let event = |version: i64| {
        let at = format!(
            "{}:{:02}",
            if version <= 60 {
                "09-30T23"
            } else {
                "10-01T00"
            },
            (version - 1) % 60
        );
        dated("busy", version, "partial", &at)
            .with_data(json!({ "confirmedAmount": version.to_string() }))
    };
    let mut versions: Vec<i64> = (2..=120).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut versions);
    service.deliver(&[event(1)]);
    // An answer without a version, which each of the events lifts.
    service.reconcile("busy");
    eventually("121", || {
        service.payment("busy")["facts"]["funding"]["amount"].clone()
    });
    versions[..80]
        .iter()
        .for_each(|version| service.deliver(&[event(*version)]));
    service.run(&["rebuild", "--check"]).exits(0);
    execute(service.url(), "UPDATE events SET body = substr(body, 1, 0)");
    versions[80..]
        .iter()
        .for_each(|version| service.deliver(&[event(*version)]));
    assert_eq!(service.books("month=2026-09"), ["USDC 0 60 0 0 0 0 60"]);
    assert_eq!(
        service.books("from=2026-10-01&to=2026-10-01T00:30:00Z"),
        ["USDC 60 30 0 0 0 0 90"]
    );
    assert_eq!(service.books("from=2026-10-02"), ["USDC 120 1 0 0 0 0 121"]);
}

fn a_token_that_is_told_late_takes_the_money_with_it(db: Db) {
    let service = Service::new(db).started();
    let [partial, funded, settled] = over_two_months("a");
    service.deliver(&[partial.with_data(json!({ "token": null }))]);
    assert_eq!(service.books("month=2026-09"), ["- 0 40 0 0 0 0 40"]);
    service.deliver(&[funded]);
    assert_eq!(service.books("month=2026-09"), ["USDC 0 40 0 0 0 0 40"]);
    let count = service.all("/v1/books/entries").len();
    service.deliver(&[settled.with_data(json!({ "token": "usdc", "settledAmount": null }))]);
    assert_eq!(
        service.all("/v1/books/entries").len(),
        count,
        "letter case moves nothing"
    );
    let unknown = |month: &str| {
        pluck(
            service.get(&format!("/v1/books?month=2026-{month}"))["items"]
                .as_array()
                .unwrap(),
            "unknownAmounts",
        )
    };
    service.deliver(&[dated("a", 4, "settled", "12-01T00:00")]);
    assert_eq!(
        ["09", "10", "11", "12"].map(unknown),
        [[0], [1], [1], [0]].map(|count| json!(count))
    );
    service.run(&["rebuild", "--check"]).exits(0);
}

fn entries_are_listed_by_date_and_found_by_figure(db: Db) {
    let service = Service::new(db).started();
    service.deliver(&over_two_months("a"));
    service.deliver(&[
        dated("b", 1, "funded", "09-01T00:00")
            .with_data(json!({ "token": null, "reference": "order-b" })),
        deposit("D", 1, "fee_settled"),
    ]);
    let (mut types, mut after) = (Vec::new(), Some(String::new()));
    while let Some(place) = after {
        let page = service.get(&format!("/v1/books/entries?kind=payment&limit=1{place}"));
        types.push(
            format!(
                "{} {}",
                page["items"][0]["resource"], page["items"][0]["type"]
            )
            .replace('"', ""),
        );
        after = page["next"].as_str().map(|next| format!("&after={next}"));
    }
    assert_eq!(
        types,
        [
            "b received",
            "a received",
            "a received",
            "a settled",
            "a withheld"
        ]
    );
    for (query, amounts) in [
        ("token=none", json!(["100"])),
        (
            "token=usdc&network=BASE&type=received&month=2026-10",
            json!(["60"]),
        ),
        ("resource=D", json!(["1"])),
        ("resource=c", json!([])),
    ] {
        assert_eq!(
            pluck(
                &service.all(&format!("/v1/books/entries?{query}")),
                "amount"
            ),
            amounts,
            "{query}"
        );
    }
    let view = "SELECT resource || ' ' || type || ' ' || amount || ' ' || reference FROM book_entries WHERE token IS NULL AND NOT late AND at < '2026-09-02'";
    assert_eq!(execute(service.url(), view), ["b received 100 order-b"]);
}
