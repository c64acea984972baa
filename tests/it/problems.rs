//! One list of problems, in the API, `status --check` and the metrics. `console.rs` looks at the overview.

use crate::rig::*;

on_both!(
    what_counts_things_past_can_be_acknowledged_until_there_is_more,
    what_goes_on_is_listed_until_it_ends
);

#[track_caller]
fn assert_problems(service: &Service, expected: &[&str]) {
    eventually(json!(expected), || service.problems());
    let metrics = service.call("GET", "/metrics", "").text();
    let firing = metrics
        .lines()
        .filter(|line| line.starts_with("relay_receiver_problem{") && line.ends_with(" 1"));
    let mut firing: Vec<&str> = firing.map(|line| line.split('"').nth(1).unwrap()).collect();
    firing.sort_by_key(|name| expected.iter().position(|other| other == name));
    assert_eq!(firing, expected);
    eventually(json!(expected), || {
        pluck(
            service.run(&["status", "--json"]).json()["problems"]
                .as_array()
                .unwrap(),
            "name",
        )
    });
    service
        .run(&["status", "--check"])
        .exits((!expected.is_empty()).into());
}

fn acknowledge(service: &Service, name: &str) -> u16 {
    service
        .call("POST", &format!("/v1/problems/{name}/acknowledge"), "")
        .status()
}

fn what_counts_things_past_can_be_acknowledged_until_there_is_more(db: Db) {
    let service = Service::new(db).with("RECEIVER_MAX_BODY", "1KiB").started();
    assert_problems(&service, &[]);
    let all = ["held_events", "deliveries_rejected", "deliveries_too_large"];
    for _ in 0..2 {
        let body = payment("PMI-1", 1, "funded").bytes();
        assert_eq!(
            [
                service.post(&[b' '; 2000]),
                service
                    .post_signed(&body, &signature(&body, "wrong", 0))
                    .status()
            ],
            [413, 400]
        );
        service.deliver(&[event("unheard.of", 1, json!({}))]);
        assert_problems(&service, &all);
        assert_eq!(all.map(|name| acknowledge(&service, name)), [204; 3]);
        assert_problems(&service, &[]);
    }
    execute(
        service.url(),
        "UPDATE notes SET value = 3 WHERE name = 'evictions'",
    );
    assert_problems(&service, &["deliveries_lost"]);
    assert_eq!(
        ["deliveries_lost", "bad_key", "other"].map(|name| acknowledge(&service, name)),
        [204, 409, 404]
    );
    assert_problems(&service, &[]);
}

fn what_goes_on_is_listed_until_it_ends(db: Db) {
    let (mended, is_mended) = Gate::pair();
    let peer = Peer::new(move |call, _| match call.last_segment() {
        "limited" => Answer(429, vec![("retry-after", "60".to_owned())], String::new()),
        _ if is_mended.is_open() => ok(payment_data("refused", "created")),
        _ => status(401),
    });
    let service = Service::new(db)
        .pushing_to(&peer)
        .fetching_from(&peer)
        .started();
    service.deliver(&[payment("PMI-1", 1, "created")]);
    eventually(true, || peer.count() > 1);
    assert_problems(&service, &[]);

    let age = |seconds: u64| {
        execute(
            service.url(),
            &format!("UPDATE outbox SET failing_since = failing_since - {seconds}000000"),
        )
    };
    eventually(json!(["pushes_failing"]), || {
        (age(60), service.problems()).1
    });
    assert_problems(&service, &["pushes_failing"]);
    eventually(json!(["pushes_dead"]), || {
        (age(259_200), service.problems()).1
    });
    break_inserts(service.url(), "resources", "NEW.id = 'poison'");
    service.post(&payment("poison", 1, "created").bytes());
    execute(
        service.url(),
        "UPDATE events SET received_at = received_at - 60000000",
    );
    service.reconcile("refused");
    assert_problems(&service, &["applying_stalled", "pushes_dead", "bad_key"]);

    mended.open();
    allow_inserts(service.url(), "resources");
    service.call("POST", "/v1/forwards/retry", "");
    service.reconcile("refused");
    assert_problems(&service, &[]);
    service.reconcile("limited");
    assert_problems(&service, &["fetching_paused"]);
}
