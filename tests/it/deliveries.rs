//! Verification and storage.

use std::io::Write;

use crate::rig::*;

on_both!(
    the_guides_delivery_is_funded_and_not_settled,
    odd_bodies_are_held_with_the_field_named_and_harm_nothing,
    any_character_in_any_field_is_kept,
    simultaneous_bodies_with_one_id_are_one_event_and_one_conflict,
    more_gaps_than_are_remembered_still_close,
    sigterm_finishes_a_delivery_in_flight_and_exits_0,
);

fn the_guides_delivery_is_funded_and_not_settled(db: Db) {
    let service = Service::new(db)
        .with("RECEIVER_SETTLE_WITHIN", "3650d")
        .started();
    let body = include_str!("../../fixtures/guide-event-is-funded-and-not-settled/events.jsonl")
        .replace(", ", ",\r\n  ");
    assert_eq!(service.post(body.as_bytes()), 204);
    service.drain();
    let id = "56bb88e4-682a-4211-9847-144becfb5266";
    let funding = json!({ "state": "funded", "amount": "126.750000", "version": 3, "source": id, "since": "2026-09-20T12:05:20.000Z" });
    let expected = json!({
        "kind": "payment", "id": "PMI-example", "version": 3, "revision": 1, "status": "successful",
        "token": null, "network": null, "reference": null, "walletId": null, "txHash": null,
        "facts": { "funding": funding, "settlement": null }, "attention": [],
        "credited": null,
        "data": { "txId": "PMI-example", "status": "successful", "confirmedAmount": "126.750000", "outstandingAmount": "0" },
    });
    assert_eq!(service.payment("PMI-example"), expected);
    assert_eq!(
        service
            .call("GET", &format!("/v1/events/{id}/body"), "")
            .body,
        body.as_bytes()
    );
}

#[test]
fn signature_headers_get_the_verdict_of_relays_sample() {
    let service = Service::new(Db::Sqlite)
        .with("RELAY_WEBHOOK_SECRET", format!(" ,whsec_old, {SECRET}\r\n"))
        .started();
    let (body, now) = (
        payment("PMI-1", 1, "funded").bytes(),
        chrono::Utc::now().timestamp(),
    );
    let (good, other) = (
        digest(&body, now, SECRET),
        digest(&body, now, "whsec_other"),
    );
    for (lines, expected) in [
        (vec![format!("v1={other}, v0=x ,\tv1={good},t={now}")], 204),
        (vec![format!("t={now}"), format!("v1={good}")], 204),
        (vec![format!("t={now},v1={}", good.to_uppercase())], 400),
        (vec![format!("t={now},v1={good}"), format!("t={now}")], 400),
        (
            vec![format!(
                "t=+{now},v1={}",
                digest(&body, format!("+{now}"), SECRET)
            )],
            400,
        ),
        (vec![signature(&body, "", 0)], 400),
        (vec![], 400),
    ] {
        let headers: Vec<_> = lines
            .iter()
            .map(|line| ("relay-signature", line.as_str()))
            .collect();
        assert_eq!(
            request(service.port, "POST", "/relay/webhooks/", &headers, &body)
                .unwrap()
                .status(),
            expected,
            "{lines:?}"
        );
    }
    let secrets = service.status()["secrets"].clone();
    assert!(
        secrets[0]["lastMatchedAt"].is_null() && secrets[1]["lastMatchedAt"].is_string(),
        "{secrets}"
    );
}

#[test]
fn a_body_is_bounded_and_never_decompressed() {
    let service = Service::new(Db::Sqlite)
        .with("RECEIVER_MAX_BODY", "2KiB")
        .started();
    assert_eq!(
        [2048, 2049].map(|size| service.post(&vec![b' '; size])),
        [204, 413]
    );
    let mut chunked = connect(service.port).unwrap();
    let head = head(
        "POST",
        "/relay/webhooks",
        &[
            ("relay-signature", &signature(b"", SECRET, 0)),
            ("transfer-encoding", "chunked"),
        ],
    );
    write!(chunked, "{head}801\r\n{}\r\n", " ".repeat(0x801)).unwrap();
    assert_eq!(Message::read(chunked).unwrap().status(), 413);
    eventually(2, || {
        service.run(&["status", "--json"]).json()["events"]["tooLarge"].clone()
    });

    let gzipped = b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xab\xae\x05\0\x43\xbf\xa6\xa3\x02\0\0\0";
    let headers = [
        ("relay-signature", &*signature(gzipped, SECRET, 0)),
        ("content-encoding", "gzip"),
    ];
    assert_eq!(
        request(service.port, "POST", "/relay/webhooks", &headers, gzipped)
            .unwrap()
            .status(),
        204
    );
    assert_eq!(
        service
            .call("GET", &format!("/v1/events/{}/body", body_id(gzipped)), "")
            .body,
        gzipped
    );
}

fn odd_bodies_are_held_with_the_field_named_and_harm_nothing(db: Db) {
    let service = Service::new(db).started();
    let with = |patch: Value, raw: &str| {
        payment("PMI-odd", 1, "funded")
            .with(patch)
            .to_string()
            .replace("\"RAW\"", raw)
            .into_bytes()
    };
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    let odd = [
        (Vec::new(), "not a JSON object"),
        (b"[1]".to_vec(), "not a JSON object"),
        (b"{\"id\":\"\xff\"}".to_vec(), "not UTF-8"),
        (with(json!({ "id": "a\0b" }), ""), "id is"),
        (with(json!({ "id": "x".repeat(256) }), ""), "id is"),
        (with(json!({ "id": "RAW" }), r#""\ud800""#), "id is"),
        (
            with(json!({ "type": format!("\0{}", "é".repeat(9000)) }), ""),
            "type \"",
        ),
        (
            with(json!({ "occurredAt": "+275760-09-13T00:00:00Z" }), ""),
            "occurredAt is",
        ),
        (
            with(json!({ "resourceVersion": "RAW" }), "9223372036854775808"),
            "resourceVersion is",
        ),
        (
            with(json!({ "resourceVersion": -1 }), ""),
            "resourceVersion is",
        ),
        (with(json!({ "data": [] }), ""), "data is"),
        (
            with(json!({ "data": { "txId": "a\nb" } }), ""),
            "data.txId is",
        ),
        (
            with(
                json!({ "data": { "confirmedAmount": "RAW" } }),
                "1e999999999",
            ),
            "data.confirmedAmount is",
        ),
        (
            with(json!({ "data": { "confirmedAmount": "-1" } }), ""),
            "data.confirmedAmount is",
        ),
        (
            with(json!({ "data": { "note": "RAW" } }), &deep),
            "data: note is nested",
        ),
    ];
    let good: Vec<_> = (0..odd.len())
        .map(|number| payment(&format!("PMI-{number}"), 1, "funded").bytes())
        .collect();
    std::thread::scope(|scope| {
        for body in odd.iter().map(|(body, _)| body).chain(&good) {
            scope.spawn(|| assert_eq!(service.post(body), 204));
        }
    });
    service.drain();
    let held = service.all("/v1/events?status=held");
    assert_eq!(held.len(), odd.len());
    for event in held {
        let body = service
            .call(
                "GET",
                &format!("/v1/events/{}/body", event["id"].as_str().unwrap()),
                "",
            )
            .body;
        assert_has(
            event["detail"].as_str().unwrap(),
            odd.iter().find(|(sent, _)| *sent == body).unwrap().1,
        );
    }
    assert_eq!(service.signalled().len(), good.len());
    assert_eq!(
        service.payment("PMI-odd")["attention"],
        json!(["held_event"])
    );
}

fn any_character_in_any_field_is_kept(db: Db) {
    let service = Service::new(db).started();
    let long: String = std::iter::repeat_with(|| fastrand::char('一'..='龥'))
        .take(1500)
        .collect();
    let labels = json!({ "status": "a\0b", "token": "\0", "network": long, "reference": format!("{long}\0"), "cut": "RAW" });
    let sent = payment("a/b?c#d%e +é", i64::MAX, "funded").with_data(labels);
    assert_eq!(
        service.post(
            sent.to_string()
                .replace("\"RAW\"", r#"["\ud83d",1e400]"#)
                .as_bytes()
        ),
        204
    );
    service.deliver(&[payment("other", 0, "funded").with_data(json!({ "reference": long }))]);
    let found = service.payment("a%2Fb%3Fc%23d%25e%20%2B%C3%A9");
    assert_eq!(
        [&found["status"], &found["reference"], &found["version"]],
        [
            &sent["data"]["status"],
            &sent["data"]["reference"],
            &sent["resourceVersion"]
        ]
    );
    assert_eq!(found["data"]["cut"], json!(["���", "1e400"]));
    let reference: String = url::form_urlencoded::byte_serialize(long.as_bytes()).collect();
    assert_eq!(
        pluck(
            &service.all(&format!("/v1/payments?reference={reference}%00")),
            "id"
        ),
        json!([found["id"]])
    );
    assert_eq!(
        service.get("/v1/report")["items"].as_array().unwrap().len(),
        2
    );
    for path in ["/v1/payments/%00", "/v1/events/%00", "/v1/events/%ff/body"] {
        assert_eq!(service.call("GET", path, "").status(), 404);
    }
}

fn simultaneous_bodies_with_one_id_are_one_event_and_one_conflict(db: Db) {
    let service = Service::new(db).started();
    let twins =
        ["funded", "created"].map(|stage| payment("PMI-1", 1, stage).with(json!({ "id": "twin" })));
    storm(
        &[service.port],
        &twins.iter().cycle().take(40).cloned().collect::<Vec<_>>(),
        0,
        || (),
    );
    service.drain();
    let events = service.all("/v1/events");
    assert_eq!(
        [pluck(&events, "reason"), pluck(&events, "deliveries")],
        [json!([null, "id_conflict"]), json!([20, 20])]
    );
    let first = service.call("GET", "/v1/events/twin/body", "").body;
    assert_eq!(
        events[1]["id"],
        body_id(
            &twins
                .iter()
                .find(|twin| twin.bytes() != first)
                .unwrap()
                .bytes()
        )
    );
}

fn more_gaps_than_are_remembered_still_close(db: Db) {
    let service = Service::new(db).started();
    let versions = |from: i64| {
        (from..=101)
            .step_by(2)
            .map(|version| payment("PMI-1", version, "partial"))
            .collect::<Vec<_>>()
    };
    service.deliver(&versions(1));
    service.deliver(&versions(4));
    assert_eq!(
        service.payment("PMI-1")["attention"],
        json!(["version_gap"])
    );
    service.deliver(&[payment("PMI-1", 2, "partial")]);
    assert_eq!(service.payment("PMI-1")["attention"], json!([]));
    service.run(&["rebuild", "--check"]).exits(0);
}

fn sigterm_finishes_a_delivery_in_flight_and_exits_0(db: Db) {
    let mut service = Service::new(db).started();
    let body = payment("PMI-1", 1, "funded").bytes();
    let mut stream = connect(service.port).unwrap();
    let headers = [
        ("relay-signature", &*signature(&body, SECRET, 0)),
        ("content-length", &body.len().to_string()),
        ("expect", "100-continue"),
    ];
    stream
        .write_all(head("POST", "/relay/webhooks", &headers).as_bytes())
        .unwrap();
    assert_eq!(Message::read(&stream).unwrap().status(), 100);
    send_signal("TERM", [service.pid()]);
    eventually(true, || service.log().contains("stopping"));
    stream.write_all(&body).unwrap();
    assert_eq!(Message::read(stream).unwrap().status(), 204);
    assert_eq!(service.exit_code(), Some(0));
    service.restart();
    eventually("funded", || service.state("PMI-1", "funding"));
}

/// On SQLite a batch is drafted without the lock, and each request here takes the number of the next new resource.

#[test]
fn sqlites_log_is_copied_into_its_file() {
    let service = Service::new(Db::Sqlite).started();
    let large = |number| {
        payment(&format!("PMI-{number}"), 1, "funded")
            .with_data(json!({ "note": "x".repeat(900_000) }))
    };
    // Each is stored three times: as an event, in its resource, and in its change.
    service.deliver(&(0..8).map(large).collect::<Vec<_>>());
    eventually(true, || {
        service.path("relay.db").metadata().unwrap().len() > 10_000_000
    });
}
