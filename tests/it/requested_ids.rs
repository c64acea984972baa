//! The ids that an app or an operator asks to have fetched.

use crate::rig::*;

#[test]
fn an_id_cannot_change_the_path_and_a_kind_may_have_no_get() {
    let api = Peer::new(|_, _| status(404));
    let service = Service::new(Db::Sqlite)
        .fetching_from(&api)
        .with("RELAY_API_URL", format!("{}/base/", api.url))
        .with("RECEIVER_RETRY_BASE", "1h");
    service.write(
        "relay.toml",
        "customer_deposit.get = ''\n[api]\nkey_header = 'Authorization'\nkey_prefix = 'Bearer '",
    );
    let service = service.with("RELAY_PROFILE", "relay.toml").started();
    service.deliver(&[deposit("D", 2, "merchant_settled")]);
    service
        .run(&["reconcile", "payment", "..", "../a?b#c%2e\\"])
        .exits(0);
    assert_has(
        &service
            .run(&["reconcile", "customer-deposits", "D"])
            .exits(2),
        "customer_deposit.get is empty",
    );
    eventually(0, || {
        execute(
            service.url(),
            "SELECT id FROM resources JOIN work ON subject = seq WHERE id = 'D' AND queue = 'fetch' AND priority = 0",
        )
        .len()
    });
    service.run(&["status", "--wait-idle"]).exits(0);
    let [call] = &api.calls()[..] else {
        panic!("{:?}", api.asked())
    };
    assert_eq!(
        call.target,
        "/base/v1/payment-intents/..%2Fa%3Fb%23c%252e%5C"
    );
    assert_eq!(
        call.headers["authorization"],
        format!("Bearer {ACCESS_KEY}")
    );
}

#[test]
fn ids_are_read_as_people_export_them() {
    let service = Service::new(Db::Sqlite).started();
    let run = |content: &[u8]| {
        service.run(&[
            "reconcile",
            "payment",
            "--json",
            "--from",
            &service.write("ids.csv", content),
        ])
    };
    let utf16: Vec<u8> = "\u{FEFF}txId\r\nPMI-a\r\nPMI-b"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for content in [
        &b"PMI-a\nPMI-b"[..],
        b"\xef\xbb\xbf\"Payment ID\"\r\n\"PMI-a\"\r\n\r\n PMI-b \r\nPMI-a\r\n",
        b"sep=;\nPayment;\nPMI-a;\n;\nPMI-b;",
        b"id\rPMI-a,\rPMI-b,",
        &utf16,
    ] {
        assert_eq!(run(content).json()["ids"], json!(["PMI-a", "PMI-b"]));
    }
    for (content, named) in [
        ("id\nPMI-a,12.50", "line 2: it has several columns"),
        ("PMI-a\nTotal: 1", "line 2"),
        ("id\n\n", "no ids"),
    ] {
        assert_has(&run(content.as_bytes()).exits(2), named);
    }
}
