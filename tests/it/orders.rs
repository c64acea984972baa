//! Orders, through the API and the feed.

use crate::rig::*;

on_both!(
    an_order_signals_once_and_only_to_those_who_ask,
    a_payment_belongs_to_one_order,
    an_operator_accepts_cancels_and_dismisses,
    expiry_survives_a_restart_and_fetches_what_is_listed,
    a_reused_reference_meets_a_limit,
    an_order_changes_with_its_payment_or_not_at_all,
    kills_and_racing_instances_signal_no_order_twice,
);

fn unclaimed(service: &Service) -> Value {
    pluck(&service.all("/v1/payments?order=none"), "id")
}

fn an_order_signals_once_and_only_to_those_who_ask(db: Db) {
    let (everything, paid) = (Peer::new(|_, _| status(204)), Peer::new(|_, _| status(204)));
    let service = Service::new(db).pushing_to(&everything).started();
    assert_eq!(
        [(); 2].map(|()| service.put_order("a", json!({})).status()),
        [201, 200]
    );
    for (version, amount) in (1..).zip(["100.00", "60", "100.00"]) {
        service.deliver(&[paying("PMI-1", "a", version, amount)]);
    }
    let changes = service.all("/v1/changes?only=order.*");
    assert_eq!(
        pluck(&changes, "transitions"),
        json!([
            ["order.open"],
            ["order.paid"],
            ["order.reversed"],
            ["order.restored"]
        ])
    );
    let order = json!({ "reference": "a", "amount": "100", "token": "USDC", "network": null, "expiresAt": null, "tolerance": "0",
        "state": "paid", "received": "100.00", "payments": ["PMI-1"], "attention": [], "revision": 4 });
    assert_eq!(
        (&changes[3]["order"], &service.get("/v1/orders/a")),
        (&order, &order)
    );
    assert_eq!(
        execute(
            service.url(),
            "SELECT state || ' ' || received FROM orders WHERE received_whole = 100"
        ),
        ["paid 100.00"]
    );
    assert_eq!(
        pluck(&service.all("/v1/orders/a/history"), "type"),
        json!(["placed", "payment", "payment", "payment"])
    );
    for (terms, code) in [
        (json!({ "amount": 100.0, "token": "usdc" }), 200),
        (json!({ "amount": "99" }), 409),
        (json!({ "network": "base" }), 409),
    ] {
        assert_eq!(service.put_order("a", terms).status(), code);
    }
    assert_eq!(
        service.call("POST", "/v1/orders/a/cancel", "").status(),
        409
    );

    assert_eq!(
        pluck(&service.all("/v1/changes"), "type"),
        json!(vec!["payment.updated"; 3])
    );
    assert_eq!(
        service.get("/v1/changes?limit=1")["items"][0]["type"],
        "payment.updated"
    );
    assert_eq!(service.all("/v1/changes?only=*").len(), 8);
    eventually(0, || service.all("/v1/forwards").len());
    assert_eq!(
        (everything.revisions("PMI-1"), everything.count()),
        (vec![1, 2, 3], 3)
    );

    let mut service = service
        .pushing_to(&paid)
        .with("RECEIVER_FORWARD_ONLY", "order.paid");
    service.stop();
    service.restart();
    service.deliver(&[paying("PMI-2", "b", 1, "100")]);
    service.place("b", json!({}));
    eventually(json!([["order.paid"]]), || {
        paid.calls()
            .iter()
            .map(|call| call.json()["transitions"].clone())
            .collect::<Value>()
    });
    eventually(json!(["payment", "payment", "payment", "order"]), || {
        pluck(
            &service.all("/v1/forwards?status=delivered"),
            "resourceKind",
        )
    });
}

fn a_payment_belongs_to_one_order(db: Db) {
    let service = Service::new(db).started();
    service.deliver(&[
        paying("early", "nobody", 1, "5"),
        paying("P", "a", 1, "40"),
        payment("empty", 1, "created"),
    ]);
    assert_eq!(unclaimed(&service), json!(["early", "P"]));
    service.place("a", json!({}));
    service.deliver(&[
        paying("later", "nobody", 1, "5"),
        paying("gone", "nobody", 1, "5"),
        payment("bare", 1, "funded"),
    ]);
    service.deliver(&[payment("gone", 2, "created")]);
    assert_eq!(unclaimed(&service), json!(["early", "later", "bare"]));
    let second = service.get("/v1/payments?order=none&limit=1")["next"].clone();
    assert_eq!(
        service.get(&format!(
            "/v1/payments?order=none&limit=1&after={}",
            second.as_str().unwrap()
        ))["items"][0]["id"],
        "later"
    );

    service.place("b", json!({ "amount": "140", "payments": ["P", "bare"] }));
    assert_eq!(
        ["a", "b"].map(|order| service.verdict(order)),
        ["open 0", "paid 140.00"]
    );
    let refused = service.put_order("c", json!({ "payments": ["new", "P"] }));
    assert_eq!(
        (
            refused.status(),
            service.call("GET", "/v1/payments/new", "").status()
        ),
        (409, 404)
    );
    assert_has(&refused.text(), r#"\"b\" lists the payment \"P\""#);
    service.place("b", json!({ "amount": "140" }));
    assert_eq!(service.verdict("b"), "paid 140.00");
    service.deliver(&[
        paying("first", "d", 1, "100"),
        paying("second", "d", 1, "100"),
    ]);
    let listing = |order, payments: Value| {
        service
            .put_order(order, json!({ "payments": payments }))
            .status()
    };
    assert_eq!(
        [
            listing("d", json!([])),
            listing("e", json!(["second"])),
            listing("f", json!(["first"]))
        ],
        [201, 201, 409],
        "only what is not needed can move"
    );
    service.deliver(&[payment("bare", 2, "partial")]);
    service.place("b", json!({ "amount": "140" }));
    assert_eq!(
        ["a", "b"].map(|order| service.verdict(order)),
        ["open 0", "reversed 80.00"]
    );
    service.deliver(&[paying("P", "nobody", 2, "40")]);
    assert_eq!(
        (service.verdict("a"), unclaimed(&service)),
        ("open 0".to_owned(), json!(["early", "later"]))
    );
    service.run(&["rebuild", "--check"]).exits(0);
}

fn an_operator_accepts_cancels_and_dismisses(db: Db) {
    let service = Service::new(db).started();
    let post = |path: &str, body: Value| {
        service
            .call("POST", &format!("/v1/orders/{path}"), &body.to_string())
            .status()
    };
    ["short", "over", "cancelled"]
        .iter()
        .for_each(|reference| service.place(reference, json!({})));
    assert_eq!(
        [
            post("cancelled/cancel", json!({})),
            post("unknown/cancel", json!({}))
        ],
        [200, 404]
    );
    service.place("cancelled", json!({}));
    assert_eq!(service.verdict("cancelled"), "cancelled 0");
    service.deliver(&[
        paying("1", "short", 1, "90"),
        paying("2", "over", 1, "1000"),
        paying("3", "cancelled", 1, "100"),
    ]);
    let listed = |filter: &str| pluck(&service.all(&format!("/v1/orders?{filter}")), "reference");
    assert_eq!(
        [
            "state=underpaid",
            "attention=any",
            "attention=paid_late",
            "attention=any&state=paid"
        ]
        .map(listed),
        [
            json!(["short"]),
            json!(["over", "cancelled"]),
            json!(["cancelled"]),
            json!(["over"])
        ]
    );
    let counts = &service.status()["orders"];
    assert_eq!(
        [
            &counts["total"],
            &counts["review"],
            &counts["attention"]["overpaid"]
        ],
        [3, 1, 1]
    );
    assert_has(
        &service.call("GET", "/metrics", "").text(),
        "relay_receiver_attention_orders{reason=\"paid_late\"} 1",
    );

    let as_app = request(
        service.admin_port,
        "POST",
        "/v1/orders/short/accept",
        &[("authorization", &format!("Bearer {APP_TOKEN}"))],
        b"{}",
    );
    assert_eq!(
        [
            as_app.unwrap().status(),
            post("short/accept", json!({ "revision": 1 }))
        ],
        [403, 409]
    );
    assert_eq!(
        [(); 2].map(|()| post("short/accept", json!({ "note": "a regular" }))),
        [200; 2]
    );
    assert_eq!(service.paid(), ["over", "short"]);
    assert_eq!(
        pluck(&service.all("/v1/orders/short/history"), "detail"),
        json!(["received 0", "received 90", "a regular"])
    );
    assert_eq!(
        ["overpaid", "overpaid", "reversed"]
            .map(|reason| post("over/dismiss", json!({ "reason": reason }))),
        [200, 409, 400]
    );
    service.deliver(&[
        paying("1", "short", 2, "89"),
        paying("2", "over", 2, "1000.0"),
    ]);
    assert_eq!(
        ["short", "over"].map(|order| service.verdict(order)),
        ["reversed 89", "paid 1000.0"]
    );
}

fn expiry_survives_a_restart_and_fetches_what_is_listed(db: Db) {
    let relay = Peer::new(|call, _| ok(payment_data(call.last_segment(), "funded")));
    let mut service = Service::new(db).fetching_from(&relay).started();
    for (reference, listed) in [
        ("unpaid", json!([])),
        ("lost", json!(["PMI-lost"])),
        ("extended", json!([])),
    ] {
        service.place(
            reference,
            json!({ "expiresAt": time(3), "payments": listed }),
        );
    }
    service.place("extended", json!({ "expiresAt": time(3600) }));
    service.restart();
    eventually(["expired 0", "review 100.00 paid_late", "open 0"], || {
        ["unpaid", "lost", "extended"].map(|order| service.verdict(order))
    });
    assert_eq!(relay.asked(), ["PMI-lost"]);
    service.deliver(&[paying("slow", "unpaid", 1, "100").with(json!({ "occurredAt": time(-60) }))]);
    service.place(
        "lost",
        json!({ "expiresAt": time(3600), "payments": ["PMI-lost"] }),
    );
    assert_eq!(service.paid(), ["lost", "unpaid"]);
}

fn a_reused_reference_meets_a_limit(db: Db) {
    let service = Service::new(db).started();
    let pay = |range: std::ops::Range<usize>, reference| {
        service.deliver(
            &range
                .map(|id| paying(&format!("P{id}"), reference, 1, "1"))
                .collect::<Vec<_>>(),
        )
    };
    service.place("first", json!({}));
    pay(0..100, "first");
    assert_eq!(service.verdict("first"), "paid 100");
    pay(100..103, "first");
    pay(200..302, "last");
    service.place("last", json!({}));
    assert_eq!(
        ["first", "last"].map(|order| service.verdict(order)),
        ["paid 100 too_many_payments"; 2]
    );
    assert_eq!(
        unclaimed(&service),
        json!(["P100", "P101", "P102", "P300", "P301"])
    );
    service.run(&["rebuild", "--check"]).exits(0);
}

fn an_order_changes_with_its_payment_or_not_at_all(db: Db) {
    let service = Service::new(db).started();
    service.place("a", json!({}));
    break_inserts(service.url(), "placed_orders", "true");
    assert_eq!(service.post(&paying("PMI-1", "a", 1, "100").bytes()), 204);
    eventually(1, || service.status()["events"]["failing"].clone());
    assert_eq!((service.signalled().len(), service.paid().len()), (0, 0));
    allow_inserts(service.url(), "placed_orders");
    eventually(["a"], || service.paid());
}

fn kills_and_racing_instances_signal_no_order_twice(db: Db) {
    let mut service = Service::new(db).started();
    let second = (db == Db::Postgres).then(|| service.sibling().started());
    let ports: Vec<u16> = second
        .iter()
        .chain([&service])
        .map(|instance| instance.port)
        .collect();
    let name = |event: Value| {
        event
            .clone()
            .with_data(json!({ "reference": event["data"]["txId"], "token": "USDC" }))
    };
    let events: Vec<Value> = stream("P", 150, 1).into_iter().map(name).collect();
    let mut references: Vec<String> = (0..150).map(|number| format!("P-{number}")).collect();
    storm(&ports, &events, 50, || {
        for some in references.chunks(50) {
            some.iter()
                .for_each(|reference| service.place(reference, json!({})));
            service.restart();
        }
    });
    service.assert_lives_complete(150);
    references.sort();
    assert_eq!(service.paid(), references);
}
