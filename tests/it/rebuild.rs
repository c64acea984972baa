//! Correcting the profile: `doctor`, `profile` and `rebuild`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::rig::*;

on_both!(
    four_wrong_names_are_found_and_mended,
    new_ids_take_force_and_signal_no_order_again,
    a_mistyped_id_field_can_be_undone,
    a_signal_that_no_event_traces_still_follows_the_new_id,
    a_check_says_what_would_become_of_orders,
    an_interrupted_rebuild_is_finished_by_the_next,
);

fn rebuild_with(service: &Service, profile: &str, flags: &[&str]) -> Ran {
    let profile = service.write("relay.toml", profile);
    service.run(&[&["rebuild", "--relay-profile", &profile], flags].concat())
}

fn force(service: &mut Service, profile: &str) {
    service.stop();
    rebuild_with(service, profile, &["--force"]).exits(0);
    service.restart();
}

fn four_wrong_names_are_found_and_mended(db: Db) {
    let real_deposit = |id: &str| {
        deposit(id, 1, "deposit_confirmed").with_data(
            json!({ "deposit": { "id": null, "depositId": id, "hash": null, "txHash": "0xcd", "status": "confirmed" } }),
        )
    };
    let api = Peer::new(move |call, _| {
        let id = call.last_segment();
        ok(
            json!({ "data": if id.starts_with("D-") { real_deposit(id)["data"].take() } else { payment_data(id, "funded") } }),
        )
    });
    let app = Peer::new(|_, _| ok(""));
    let mut service = Service::new(db)
        .fetching_from(&api)
        .pushing_to(&app)
        .with("RECEIVER_RETRY_BASE", "1h")
        .started();
    let paid_out = event(
        "payment_intent.paid_out",
        2,
        payment_data("PMI-1", "funded").with(json!({ "settledAmount": "99.00" })),
    );
    service.deliver(&[payment("PMI-1", 1, "funded"), paid_out, real_deposit("D-1")]);
    service.reconcile("PMI-2");
    eventually(1, || service.all("/v1/payments/PMI-2/history").len());

    let diagnosis = service.run(&["doctor", "--write", "relay.toml"]).exits(1);
    for advice in [
        "customer_deposit.id",
        r#"try "deposit.depositId""#,
        "fields.tx_hash",
        r#"try "deposit.txHash""#,
        "payment_intent.paid_out",
        "api.answer_wrapper",
    ] {
        assert_has(&diagnosis, advice);
    }
    let profile = service.path("relay.toml").display().to_string();
    let with_profile =
        |words: &[&str]| service.run(&[words, &["--relay-profile", &profile]].concat());
    assert_has(
        &with_profile(&["profile"]).exits(0),
        "id = \"deposit.depositId\" # overridden",
    );
    let changes = service.all("/v1/changes").len();
    let check = with_profile(&["rebuild", "--check", "--json"]);
    assert_eq!(
        (
            check.code,
            pluck(check.json()["items"].as_array().unwrap(), "id")
        ),
        (1, json!(["PMI-1", "PMI-2", "D-1"]))
    );
    assert_eq!(service.all("/v1/changes").len(), changes);

    with_profile(&["rebuild"]).exits(0);
    assert_eq!(service.all("/v1/changes").len(), changes + 3);
    assert_eq!(
        [
            service.state("PMI-1", "settlement"),
            service.state("PMI-2", "funding")
        ],
        ["settled", "funded"]
    );
    assert_eq!(service.get("/v1/customer-deposits/D-1")["txHash"], "0xcd");
    assert_eq!(
        (
            &service.status()["events"]["held"],
            &service.status()["events"]["total"]
        ),
        (&json!(0), &json!(3))
    );
    eventually(changes + 3, || app.count());
    with_profile(&["doctor"]).exits(0);

    // The service still has the old profile, before a restart and after it.
    service.deliver(&[real_deposit("D-2")]);
    service.restart();
    service.deliver(&[real_deposit("D-3")]);
    assert_has(&service.log(), "a rebuild has replaced this profile");
    assert_eq!(service.signalled(), ["D-1", "D-2", "D-3", "PMI-1", "PMI-2"]);
    service
        .run(&["rebuild", "--check", "--relay-profile", &profile])
        .exits(0);
}

fn new_ids_take_force_and_signal_no_order_again(db: Db) {
    let mut service = Service::new(db).started();
    let hashed = |id, version, name, hash: &str| {
        deposit(id, version, name).with_data(json!({ "deposit": { "hash": hash } }))
    };
    // Under the built-in profile, the id B covers two deposits.
    for sent in [
        hashed("A", 1, "deposit_confirmed", "a"),
        hashed("B", 1, "deposit_confirmed", "b1"),
        hashed("B", 1, "deposit_confirmed", "b2"),
    ] {
        service.deliver(&[sent]);
    }
    service.set(
        "RELAY_PROFILE",
        service.write(
            "relay.toml",
            "customer_deposit.id = ['wallet.id', 'deposit.hash']",
        ),
    );
    service.stop();
    service.restart();
    service.deliver(&[hashed("A", 2, "deposit_confirmed", "a")]);
    let ids = |service: &Service| pluck(&service.all("/v1/customer-deposits"), "id");
    assert_has(&service.run(&["rebuild"]).exits(1), "--force");
    assert_has(
        &service.run(&["rebuild", "--check"]).exits(1),
        "takes --force",
    );
    assert_eq!(ids(&service), json!(["A", "B"]));
    assert_has(
        &service.run(&["rebuild", "--force"]).exits(1),
        "Stop every instance",
    );
    service.stop();
    service.run(&["rebuild", "--force"]).exits(0);
    service.restart();
    service.deliver(&[hashed("A", 3, "merchant_settled", "a")]);
    let mut found = ids(&service).as_array().unwrap().clone();
    found.sort_by_key(Value::to_string);
    assert_eq!(found, ["CW-1:a", "CW-1:b1", "CW-1:b2"]);
    assert_eq!(service.signalled(), ["A", "B", "CW-1:b2"]);
    assert_eq!(service.get("/v1/report")["items"][0]["funded"], "300");
    service.run(&["rebuild", "--check"]).exits(0);
}

fn a_mistyped_id_field_can_be_undone(db: Db) {
    let mut service = Service::new(db).started();
    service.deliver(&[deposit("A", 1, "deposit_confirmed")]);
    rebuild_with(&service, "customer_deposit.id = 'deposit.hsah'", &[]).exits(1);
    force(&mut service, "customer_deposit.id = 'deposit.hsah'");
    assert_eq!(service.status()["events"]["held"], 1);
    force(&mut service, "customer_deposit.id = 'deposit.hash'");
    assert_eq!(
        service.get("/v1/customer-deposits/0xA")["facts"]["funding"]["state"],
        "funded"
    );
    force(&mut service, "customer_deposit.id = 'deposit.id'");
    assert_eq!(
        (
            pluck(&service.all("/v1/customer-deposits"), "id"),
            service.signalled()
        ),
        (json!(["A"]), vec!["A".to_owned()])
    );
}

fn a_signal_that_no_event_traces_still_follows_the_new_id(db: Db) {
    let api = Peer::new(|_, _| ok(payment_data("fetched", "funded").with(json!({ "uid": "U-1" }))));
    let mut service = Service::new(db).fetching_from(&api).started();
    service.reconcile("fetched");
    eventually("funded", || service.state("fetched", "funding"));
    assert_has(
        &rebuild_with(&service, "payment.id = 'uid'", &[]).exits(1),
        "--force",
    );

    // The event that gives this signal lacks the new id.
    service.deliver(&[payment("told", 1, "funded")]);
    service.deliver(&[payment("told", 2, "settled").with_data(json!({ "uid": "U-2" }))]);
    force(&mut service, "payment.id = 'iud'");
    force(&mut service, "payment.id = 'uid'");
    service.deliver(&[payment("fetched", 1, "funded").with_data(json!({ "uid": "U-1" }))]);
    assert_eq!(
        [
            service.state("U-1", "funding"),
            service.state("U-2", "funding")
        ],
        ["funded", "funded"]
    );
    assert_eq!(service.signalled(), ["fetched", "told"]);
    rebuild_with(&service, "payment.id = 'uid'", &[]).exits(0);
}

fn a_check_says_what_would_become_of_orders(db: Db) {
    let service = Service::new(db).started();
    service.place("order-1", json!({}));
    service.deliver(&[
        payment("PMI-1", 1, "funded").with_data(json!({ "token": "USDC", "memo": "order-1" }))
    ]);
    let profile = "payment.fields.reference = 'memo'";
    let listed = rebuild_with(&service, profile, &["--check"]).exits(1);
    assert_has(&listed, "order order-1");
    assert_has(&listed, r#"state: "open" -> "paid""#);
    assert!(service.paid().is_empty());
    rebuild_with(&service, profile, &[]).exits(0);
    assert_eq!(service.paid(), ["order-1"]);
}

#[test]
fn a_get_that_a_rebuild_adds_is_used_and_outlasts_a_forgotten_setting() {
    let api = Peer::new(|call, _| ok(payment_data(call.last_segment(), "settled")));
    let mut service = Service::new(Db::Sqlite)
        .fetching_from(&api)
        .with("RELAY_PROFILE", "relay.toml");
    service.write("relay.toml", "payment.get = ''");
    service.restart();
    service.deliver(&[
        payment("PMI-1", 1, "created"),
        payment("PMI-1", 3, "partial"),
    ]);
    eventually(0, || {
        execute(
            service.url(),
            "SELECT queue FROM work WHERE queue = 'fetch' AND priority < 2",
        )
        .len()
    });
    service.write("relay.toml", "payment.get = '/v2/{id}'");
    service.run(&["rebuild"]).exits(0);
    eventually("funded", || service.state("PMI-1", "funding"));

    service.set("RELAY_PROFILE", "");
    service.restart();
    service.reconcile("PMI-2");
    eventually("funded", || service.state("PMI-2", "funding"));
    assert_eq!(api.calls()[1].target, "/v2/PMI-2");
}

fn an_interrupted_rebuild_is_finished_by_the_next(db: Db) {
    let service = Service::new(db).started();
    let tagged = |events: Vec<Value>| {
        events
            .into_iter()
            .map(|event| event.with_data(json!({ "asset": "USDT" })))
            .collect::<Vec<_>>()
    };
    storm(&[service.port], &tagged(stream("old", 150, 1)), 0, || ());
    service.drain();
    let arguments = [
        "rebuild",
        "--relay-profile",
        &service.write("relay.toml", "payment.fields.token = 'asset'"),
    ];
    storm(&[service.port], &tagged(stream("new", 50, 2)), 0, || {
        let mut first = service
            .command(BINARY)
            .args(arguments)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        assert_has(
            &BufReader::new(first.stdout.take().unwrap())
                .lines()
                .next()
                .unwrap()
                .unwrap(),
            "payment old-",
        );
        first.kill().unwrap();
        first.wait().unwrap();
        service.run(&arguments).exits(0);
    });
    service.assert_lives_complete(200);
    let report = service.get("/v1/report")["items"]
        .as_array()
        .unwrap()
        .clone();
    assert_eq!(
        [pluck(&report, "token"), pluck(&report, "settled")],
        [json!(["USDT"]), json!(["19800"])]
    );
    service
        .run(&[&arguments[..], &["--check"]].concat())
        .exits(0);
}
