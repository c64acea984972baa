//! Only money or an acceptance ships an order, and a payment ships one order at most.

use crate::rig::*;

on_both!(
    a_dismissal_ships_nothing,
    a_payment_stays_with_the_order_that_it_paid
);

fn a_dismissal_ships_nothing(db: Db) {
    let service = Service::new(db).started();
    let cases = [
        (
            "closed_with_funds",
            payment("closed_with_funds", 1, "expired"),
        ),
        ("reversed", paying("reversed", "reversed", 1, "150")),
        (
            "version_conflict",
            paying("version_conflict", "version_conflict", 2, "100")
                .with_data(json!({ "other": 1 })),
        ),
        (
            "held_event",
            payment("held_event", 3, "funded").with(json!({ "schemaVersion": "9" })),
        ),
    ];
    for (reason, cause) in cases {
        service.deliver(&[cause, paying(reason, reason, 2, "100")]);
        service.place(reason, json!({}));
        let body = json!({ "reason": reason, "note": "Refunded. Do NOT ship" }).to_string();
        let dismissed = service.call("POST", &format!("/v1/payments/{reason}/dismiss"), &body);
        assert_eq!(dismissed.status(), 200, "{reason}");
        service.place(reason, json!({ "tolerance": "1" }));
        assert_eq!(service.verdict(reason), "review 100", "{reason}");
    }
    service.run(&["rebuild"]).exits(0);
    assert_eq!(service.paid(), [""; 0]);
    service.call("POST", "/v1/orders/reversed/accept", "{}");
    assert_eq!(service.paid(), ["reversed"]);
}

fn a_payment_stays_with_the_order_that_it_paid(db: Db) {
    let service = Service::new(db).started();
    ["a", "b", "c"]
        .iter()
        .for_each(|reference| service.place(reference, json!({})));
    service.deliver(&[paying("PMI-1", "a", 1, "100")]);
    service.deliver(&[paying("PMI-1", "b", 2, "100")]);
    service.run(&["rebuild"]).exits(0);
    assert_eq!(
        ["a", "b"].map(|order| service.verdict(order)),
        ["paid 100", "open 0"]
    );

    service.deliver(&[payment("PMI-1", 3, "created")]);
    assert_eq!(service.verdict("a"), "reversed 0");
    let listing = service.put_order("b", json!({ "payments": ["PMI-1"] }));
    assert_eq!(listing.status(), 409);
    assert_has(&listing.text(), "has paid the order");

    // A payment that the order did not need is free to pay another.
    service.deliver(&[paying("PMI-2", "c", 1, "100")]);
    service.deliver(&[paying("PMI-3", "c", 1, "100")]);
    service.place("b", json!({ "payments": ["PMI-3"] }));
    assert_eq!(service.paid(), ["a", "b", "c"]);
    service.run(&["rebuild", "--check"]).exits(0);
}
