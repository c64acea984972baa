//! Rejected deliveries.

use crate::rig::*;

on_both!(
    a_wrong_secret_or_clock_loses_nothing,
    a_flood_of_forgeries_stays_within_bounds,
    a_flood_evicts_nothing_that_could_be_relays
);

fn a_flood_evicts_nothing_that_could_be_relays(db: Db) {
    let mut service = Service::new(db)
        .with("RELAY_WEBHOOK_SECRET", "whsec_typo")
        .started();
    let padded = |id: &str, size| {
        payment(id, 1, "funded")
            .with_data(json!({ "note": "x".repeat(size) }))
            .bytes()
    };
    let flood = |count, delivery: &(dyn Fn() -> (Vec<u8>, i64) + Sync)| {
        let forge = |(body, skew): (Vec<u8>, i64)| {
            assert_eq!(
                service
                    .post_signed(&body, &signature(&body, "whsec_guess", skew))
                    .status(),
                400
            )
        };
        std::thread::scope(|scope| {
            (0..10)
                .for_each(|_| drop(scope.spawn(|| (0..count / 10).for_each(|_| forge(delivery())))))
        });
    };
    // Larger than the forgeries that cannot be Relay's, and smaller than those that could.
    (0..5).for_each(|number| {
        assert_eq!(
            service.post(&padded(&format!("real-{number}"), 63_000)),
            400
        )
    });
    flood(280, &|| (padded("forged", 62_000), -10_000_000));
    flood(280, &|| {
        (
            format!("{}{}", fastrand::u64(..), "x".repeat(62_000)).into_bytes(),
            0,
        )
    });
    flood(530, &|| (padded("forged", 65_000), 0));
    service.set("RELAY_WEBHOOK_SECRET", SECRET);
    service.restart();
    eventually(5, || service.signalled().len());
    assert_has(&service.run(&["doctor"]).out, "were evicted");
}

fn a_wrong_secret_or_clock_loses_nothing(db: Db) {
    let mut service = Service::new(db)
        .with("RELAY_WEBHOOK_SECRET", "whsec_typo")
        .started();
    for (id, secret, skew) in [
        ("real", SECRET, 0),
        ("forged", "whsec_guess", 0),
        ("mistimed", SECRET, -900),
        ("old", SECRET, -3600),
    ] {
        let body = payment(id, 1, "funded").bytes();
        let header = signature(&body, secret, skew);
        assert_eq!(
            [(); 2].map(|()| service.post_signed(&body, &header).status()),
            [400; 2]
        );
    }
    // As if the last had come an hour ago, when its timestamp was right.
    execute(
        service.url(),
        "UPDATE quarantine SET received_at = received_at - 3600000000 WHERE seq = (SELECT max(seq) FROM quarantine)",
    );
    service.set("RELAY_WEBHOOK_SECRET", SECRET);
    service.restart();
    eventually(["old", "real"], || service.signalled());
    let left = service.all("/v1/quarantine");
    assert_eq!(
        pluck(&left, "cause"),
        json!(["no_secret_matches", "timestamp_out_of_tolerance"])
    );
    let admit = |kept: &Value| {
        service
            .call(
                "POST",
                &format!("/v1/quarantine/{}/admit", kept["id"].as_str().unwrap()),
                "",
            )
            .status()
    };
    assert_eq!(
        [admit(&left[0]), admit(&left[1]), admit(&left[1])],
        [409, 200, 404]
    );
    eventually(["mistimed", "old", "real"], || service.signalled());
    assert_eq!(
        service
            .post_signed(b"{}", &signature(b"{}", SECRET, 412))
            .status(),
        400
    );
    [
        "no secret matches",
        "the signature is right and the clock is 41",
    ]
    .iter()
    .for_each(|part| assert_has(&service.log(), part));
}

fn a_flood_of_forgeries_stays_within_bounds(db: Db) {
    let service = Service::new(db).started();
    let forge = |size: usize| {
        let header = format!(
            "t={},v1={}",
            fastrand::u64(10_000_000_000..20_000_000_000),
            "0".repeat(64)
        );
        assert_eq!(
            service.post_signed(&vec![b'x'; size], &header).status(),
            400
        );
    };
    let counts = || {
        ["noSecretMatches", "timestampOutOfTolerance", "evicted"]
            .map(|name| service.status()["quarantine"][name].as_i64().unwrap())
    };
    service.post_signed(b"{}", &signature(b"{}", SECRET, 900));
    execute(
        service.url(),
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9990)
        INSERT INTO quarantine (id, cause, received_at, size, signature, body) SELECT 'q' || i, 'no_secret_matches', 0, 1, '', body FROM n, quarantine",
    );
    (0..25).for_each(|_| forge(10));
    forge((64 << 10) + 1);
    assert_eq!(counts(), [10_000, 1, 16]);
    execute(service.url(), "DELETE FROM quarantine WHERE size = 1");
    std::thread::scope(|scope| {
        (0..16).for_each(|_| drop(scope.spawn(|| (0..34).for_each(|_| forge(64 << 10)))));
        service.deliver(&[payment("real", 1, "funded")]);
    });
    let [kept, mistimed, evicted] = counts();
    assert_eq!([mistimed, kept + evicted], [1, 26 + 16 * 34]);
    let bytes = execute(
        service.url(),
        "SELECT CAST(sum(size) AS TEXT) FROM quarantine WHERE cause = 'no_secret_matches'",
    );
    assert!(
        (((32 << 20) - (65 << 10))..=32 << 20).contains(&bytes[0].parse::<i64>().unwrap()),
        "{bytes:?}"
    );
    assert!(service.log().matches("no secret matches").count() < 10);
}
