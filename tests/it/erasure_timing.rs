//! An erasure that meets other work, or is interrupted.

use crate::rig::*;

on_both!(
    a_payment_that_arrives_during_an_erasure_belongs_to_one_order,
    a_mistimed_repeat_does_not_bring_a_body_back,
    erasing_a_payment_keeps_the_name_of_an_order_that_waits_for_a_decision,
);

const BUYER: &str = "buyer@example.com";

fn a_payment_that_arrives_during_an_erasure_belongs_to_one_order(db: Db) {
    let service = Service::new(db).started();
    service.place(BUYER, json!({}));
    assert_eq!(service.act(BUYER, "cancel", json!({})), 200);
    // So many that the erasure takes many transactions.
    let reference = json!({  "reference": BUYER });
    let others: Vec<_> = (0..99)
        .map(|number| {
            payment(&format!("PMI-{number:03}"), 1, "created").with_data(reference.clone())
        })
        .collect();
    storm(&[service.port], &others, 0, || ());
    service.drain();
    std::thread::scope(|scope| {
        scope.spawn(|| service.run(&["erase", "--reference", BUYER]).exits(0));
        eventually(Value::Null, || {
            service.payment("PMI-000")["reference"].clone()
        });
        service.deliver(&[paying("meanwhile", BUYER, 1, "100")]);
    });
    service.deliver(&[payment("meanwhile", 2, "settled")]);
    service.place(BUYER, json!({}));
    let has_it = |order: &&Value| {
        order["payments"]
            .as_array()
            .unwrap()
            .contains(&json!("meanwhile"))
    };
    assert_eq!(service.all("/v1/orders").iter().filter(has_it).count(), 1);
    assert!(service.all("/v1/orders?state=reversed").is_empty());
}

#[test]
fn an_erasure_that_was_killed_before_it_scrubbed_the_file_can_be_run_again() {
    let service = Service::new(Db::Sqlite).started();
    service.deliver(&[paying("PMI-1", BUYER, 1, "100")]);
    // The erasure stops where a kill during the scrub would: the reference is gone, and the scrub is still noted as due.
    break_inserts(
        service.url(),
        "notes",
        "NEW.name = 'scrub_owed' AND NEW.value = 0",
    );
    service.run(&["erase", "--reference", BUYER]).exits(1);
    assert!(service.payment("PMI-1")["reference"].is_null());
    allow_inserts(service.url(), "notes");
    assert_eq!(
        service
            .run(&["erase", "--reference", BUYER, "--json"])
            .json()["scrubbed"],
        true
    );
    assert!(!service.has_on_disk(BUYER));
    service.run(&["erase", "--reference", BUYER]).exits(2);
}

fn a_mistimed_repeat_does_not_bring_a_body_back(db: Db) {
    let service = Service::new(db).started();
    let event = paying("PMI-1", BUYER, 1, "100");
    service.deliver(std::slice::from_ref(&event));
    service.run(&["erase", "payment", "PMI-1"]).exits(0);
    let body = event.bytes();
    assert_eq!(
        service
            .post_signed(&body, &signature(&body, SECRET, -900))
            .status(),
        400
    );
    assert!(service.all("/v1/quarantine").is_empty() && !service.has_on_disk(BUYER));
}

fn erasing_a_payment_keeps_the_name_of_an_order_that_waits_for_a_decision(db: Db) {
    let service = Service::new(db).started();
    service.place("order-1", json!({}));
    service.deliver(&[paying("PMI-1", "order-1", 1, "100").with_data(json!({ "token": "DAI" }))]);
    let erased = service.call("POST", "/v1/payments/PMI-1/erase", "").json();
    assert_eq!(
        json!([erased["order"], erased["referenceStays"]]),
        json!([null, true])
    );
    assert_eq!(service.get("/v1/orders/order-1")["state"], "review");
}

#[test]
fn an_order_is_not_erased_while_relay_confirms_its_money() {
    let service = Service::new(Db::Sqlite).started();
    service.place("a", json!({}));
    let confirming = json!({ "type": "payment_intent.updated", "data": { "status": "pending" } });
    service.deliver(&[paying("P", "a", 1, "100").with(confirming)]);
    assert_eq!(service.verdict("a"), "review 100");
    assert_eq!(service.act("a", "erase", json!({})), 409);
    service.deliver(&[paying("P", "a", 2, "100")]);
    assert_eq!(service.paid(), ["a"]);
}
