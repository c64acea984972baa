//! The ledger's time zone.

use crate::rig::*;

on_both!(
    a_date_means_the_same_everywhere,
    a_closed_month_keeps_its_zone
);

fn a_date_means_the_same_everywhere(db: Db) {
    let service = Service::new(db)
        .with("RECEIVER_TIME_ZONE", "Asia/Tokyo")
        .started();
    service.deliver(&[dated("PMI-1", 1, "funded", "09-30T16:00")]);
    let service = service.without("RECEIVER_TIME_ZONE").started();
    for command in [
        &["books"][..],
        &["report"],
        &["export", "facts"],
        &["export", "resources"],
    ] {
        let finds = |more: &[&str]| {
            service
                .run(&[command, &["--to", "2026-10-01"], more].concat())
                .exits(0)
                .contains("USDC")
        };
        assert_eq!(
            [finds(&[]), finds(&["--zone", "UTC"])],
            [false, true],
            "{command:?}"
        );
    }
    for path in [
        "/v1/books",
        "/v1/report",
        "/v1/payments",
        "/payments",
        "/report",
    ] {
        let finds = |more| {
            service
                .html(&format!("{path}?to=2026-10-01{more}"))
                .contains("100")
        };
        assert_eq!([finds(""), finds("&zone=UTC")], [false, true], "{path}");
    }
    assert_has(
        &service.run(&["doctor"]).out,
        "Asia/Tokyo, by the IANA data 20",
    );
}

fn a_closed_month_keeps_its_zone(db: Db) {
    let service = Service::new(db).started();
    service.deliver(&[dated("PMI-1", 1, "funded", "09-30T16:00")]);
    service
        .run(&["books", "close", "--to", "2026-10-01"])
        .exits(0);
    let september = service.books("month=2026-09");
    let mut service = service.with("RECEIVER_TIME_ZONE", "Asia/Tokyo");
    let close = r#"{"to": "2026-10-05", "zone": "Asia/Tokyo"}"#;
    assert_eq!(service.call("POST", "/v1/books/close", close).status(), 409);
    service.stop();
    for command in ["serve", "books", "doctor"] {
        assert_has(&service.run(&[command]).exits(2), "books zone Asia/Tokyo");
    }
    // Format 2 stored no zone.
    execute(service.url(), "UPDATE ledger SET zone = NULL");
    service.run(&["books"]).exits(2);
    service.run(&["books", "--time-zone", "UTC"]).exits(0);

    service.run(&["books", "zone", "Asia/Tokyo"]).exits(0);
    service.restart();
    assert_eq!(
        (september.len(), service.books("month=2026-09").len()),
        (1, 0)
    );
    assert_eq!(
        pluck(&service.all("/v1/audit"), "action"),
        json!(["close", "zone"])
    );
}
