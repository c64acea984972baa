//! Which order a payment belongs to.

use crate::rig::*;

on_both!(
    money_without_an_order_is_listed_until_it_has_one,
    an_order_that_lists_a_payment_takes_it_from_one_that_it_names,
    two_orders_cannot_list_one_payment,
    a_payment_stays_with_the_order_that_it_paid,
    only_a_payment_that_was_not_needed_can_move,
    a_reused_reference_meets_a_limit,
    an_erased_payment_can_be_removed_from_an_order,
);

fn unclaimed(service: &Service) -> Value {
    pluck(&service.all("/v1/payments?order=none"), "id")
}

fn money_without_an_order_is_listed_until_it_has_one(db: Db) {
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
    ]);
    service.deliver(&[payment("gone", 2, "created")]);
    assert_eq!(unclaimed(&service), json!(["early", "later"]));

    let first_page = service.get("/v1/payments?order=none&limit=1");
    let after = first_page["next"].as_str().unwrap();
    assert_eq!(
        service.get(&format!("/v1/payments?order=none&limit=1&after={after}"))["items"][0]["id"],
        "later"
    );
}

/// `b` is paid by `P`, whose reference names `a`, and by `bare`, which has no reference.
fn paid_by_its_list(db: Db) -> Service {
    let service = Service::new(db).started();
    service.place("a", json!({}));
    service.deliver(&[paying("P", "a", 1, "40"), payment("bare", 1, "funded")]);
    service.place("b", json!({ "amount": "140", "payments": ["P", "bare"] }));
    service
}

fn an_order_that_lists_a_payment_takes_it_from_one_that_it_names(db: Db) {
    let service = paid_by_its_list(db);
    assert_eq!(
        ["a", "b"].map(|order| service.verdict(order)),
        ["open 0", "paid 140.00"]
    );
}

fn two_orders_cannot_list_one_payment(db: Db) {
    let service = paid_by_its_list(db);
    let refused = service.put_order("c", json!({ "payments": ["new", "P"] }));
    assert_eq!(refused.status(), 409);
    assert_has(&refused.text(), r#"\"b\" lists the payment \"P\""#);
    assert_eq!(service.call("GET", "/v1/payments/new", "").status(), 404);
}

fn a_payment_stays_with_the_order_that_it_paid(db: Db) {
    let service = paid_by_its_list(db);
    service.place("b", json!({ "amount": "140" }));
    assert_eq!(service.verdict("b"), "paid 140.00");

    service.deliver(&[
        payment("bare", 2, "partial"),
        paying("P", "nobody", 2, "40"),
    ]);
    service.place("b", json!({ "amount": "140" }));
    assert_eq!(
        ["a", "b"].map(|order| service.verdict(order)),
        ["open 0", "reversed 80.00"]
    );
    assert_eq!(unclaimed(&service), json!([]));
    service.run(&["rebuild", "--check"]).exits(0);
}

fn only_a_payment_that_was_not_needed_can_move(db: Db) {
    let service = Service::new(db).started();
    service.deliver(&[
        paying("first", "d", 1, "100"),
        paying("second", "d", 1, "100"),
    ]);
    service.place("d", json!({}));
    assert_eq!(
        [
            service.put_order_listing("e", "second"),
            service.put_order_listing("f", "first")
        ],
        [201, 409]
    );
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

fn an_erased_payment_can_be_removed_from_an_order(db: Db) {
    let service = Service::new(db).started();
    service.place("a", json!({ "payments": ["P"] }));
    service.deliver(&[paying("P", "someone-else", 1, "40")]);
    service.run(&["erase", "payment", "P"]).exits(0);
    assert_eq!(service.verdict("a"), "underpaid 40");
    service.call("DELETE", "/v1/orders/a/payments/P", "");
    assert_eq!(service.verdict("a"), "open 0");
}
