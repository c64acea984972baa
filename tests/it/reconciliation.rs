//! Falling back to GET. The intervals themselves are tested beside the schedule.

use std::time::{Duration, SystemTime};

use crate::rig::*;

on_both!(
    a_doubt_is_fetched_once_unless_an_event_raises_it_again,
    the_sweep_finds_a_lost_last_event_and_spares_the_finished,
    a_slow_answer_ranks_below_an_event_that_overtook_it,
    an_answer_that_outranks_a_newer_event_is_checked_again,
    a_lagging_replica_takes_nothing_back,
    failed_fetches_change_nothing_and_are_retried,
    a_retry_outlives_a_restart_and_ends_with_a_dismissal,
    a_429_pauses_all_fetching,
    requests_go_before_sweeps_within_the_rate,
);

pub fn relay(stage: &'static str) -> Peer {
    Peer::new(move |call, _| ok(payment_data(call.last_segment(), stage)))
}

pub fn fetches(service: &Service, id: &str) -> Vec<Value> {
    service
        .all(&format!("/v1/payments/{id}/history"))
        .into_iter()
        .filter(|entry| entry["type"] == "fetch")
        .collect()
}

/// Lets one more fetch delay pass, by waiting for a doubt that is raised now to be fetched.
fn outwait_the_delay(service: &Service) {
    let id = format!("marker{}", fastrand::u32(..));
    service.deliver(&[payment(&id, 1, "created"), payment(&id, 3, "created")]);
    eventually(false, || fetches(service, &id).is_empty());
}

fn a_doubt_is_fetched_once_unless_an_event_raises_it_again(db: Db) {
    let short = json!({ "outstandingAmount": "1" });
    let answer = payment_data("PMI-1", "funded").with(short.clone());
    let api =
        Peer::new(move |call, _| ok(answer.clone().with(json!({ "txId": call.last_segment() }))));
    let service = Service::new(db).fetching_from(&api).started();
    service.deliver(&[
        payment("whole", 1, "created"),
        payment("whole", 2, "funded"),
        payment("PMI-1", 1, "funded").with_data(short.clone()),
    ]);
    eventually(1, || fetches(&service, "PMI-1").len());
    outwait_the_delay(&service);
    assert_eq!(
        pluck(&fetches(&service, "PMI-1"), "reason"),
        json!(["amounts_disagree"])
    );
    service.deliver(&[payment("PMI-1", 2, "funded").with_data(short)]);
    eventually(2, || fetches(&service, "PMI-1").len());
    assert!(fetches(&service, "whole").is_empty());
    let first = &api.calls()[0];
    assert_eq!(
        (&*first.target, &*first.headers["accesskey"]),
        ("/v1/payment-intents/PMI-1", ACCESS_KEY)
    );
    let stored = "SELECT CASE WHEN answer IS NULL THEN 'time alone' ELSE 'body' END FROM journal JOIN resources ON seq = subject WHERE id = 'PMI-1' ORDER BY step";
    assert_eq!(execute(service.url(), stored), ["body", "time alone"]);
}

#[test]
fn a_late_event_settles_a_doubt_before_it_is_fetched_and_an_answer_settles_a_held_event() {
    let api = relay("funded");
    let service = Service::new(Db::Sqlite)
        .fetching_from(&api)
        .with("RECEIVER_FETCH_DELAY", "4s")
        .started();
    service.deliver(&[payment("late", 1, "created"), payment("late", 3, "funded")]);
    service.deliver(&[
        payment("late", 2, "partial"),
        payment("held", 1, "funded").with(json!({ "schemaVersion": 2 })),
    ]);
    eventually("funded", || service.state("held", "funding"));
    assert_eq!(
        (api.asked(), &service.payment("held")["attention"]),
        (vec!["held".to_owned()], &json!([]))
    );
}

fn the_sweep_finds_a_lost_last_event_and_spares_the_finished(db: Db) {
    let api = Peer::new(|call, _| {
        ok(payment_data(
            call.last_segment(),
            if call.last_segment() == "closed" {
                "expired"
            } else {
                "settled"
            },
        ))
    });
    let service = Service::new(db)
        .fetching_from(&api)
        .with("RECEIVER_SWEEP_AFTER", "200ms")
        .with("RECEIVER_SETTLE_WITHIN", "2s")
        .started();
    service.deliver(&[
        payment("done", 1, "settled"),
        payment("silent", 1, "created"),
        payment("closed", 1, "expired"),
    ]);
    eventually(json!(["late_money"]), || {
        pluck(&fetches(&service, "closed"), "reason")
    });
    outwait_the_delay(&service);
    let swept = fetches(&service, "silent");
    assert_eq!(
        [pluck(&swept, "reason"), pluck(&swept, "changed")],
        [
            json!(["sweep"]),
            json!([["funding.funded", "settlement.settled", "status.successful"]])
        ]
    );
    assert_eq!(
        [
            fetches(&service, "done").len(),
            fetches(&service, "closed").len()
        ],
        [0, 1]
    );
}

fn a_slow_answer_ranks_below_an_event_that_overtook_it(db: Db) {
    let (gate, waiting) = Gate::pair();
    let api = Peer::new(move |_, _| {
        waiting.wait();
        ok(payment_data("PMI-1", "partial"))
    });
    let service = Service::new(db).fetching_from(&api).started();
    service.deliver(&[payment("PMI-1", 1, "created")]);
    service.reconcile("PMI-1");
    eventually(1, || api.count());
    service.deliver(&[payment("PMI-1", 2, "funded")]);
    gate.open();
    eventually(json!(["merged"]), || {
        pluck(&fetches(&service, "PMI-1"), "outcome")
    });
    assert_eq!(
        (service.state("PMI-1", "funding"), service.signalled()),
        (json!("funded"), vec!["PMI-1".to_owned()])
    );
    service.run(&["rebuild", "--check"]).exits(0);
}

fn an_answer_that_outranks_a_newer_event_is_checked_again(db: Db) {
    let (gate, waiting) = Gate::pair();
    let api = Peer::new(move |_, earlier| {
        if earlier > 0 {
            waiting.wait();
        }
        ok(payment_data(
            "PMI-1",
            if earlier == 0 { "partial" } else { "funded" },
        ))
    });
    let service = Service::new(db).fetching_from(&api).started();
    service.reconcile("PMI-1");
    eventually("partial", || service.state("PMI-1", "funding"));
    service.deliver(&[payment("PMI-1", 2, "created").with(json!({ "occurredAt": time(-60) }))]);
    assert_eq!(service.state("PMI-1", "funding"), "partial");
    gate.open();
    eventually(json!(["request", "contradiction"]), || {
        pluck(&fetches(&service, "PMI-1"), "reason")
    });
    service.run(&["rebuild", "--check"]).exits(0);
}

fn a_lagging_replica_takes_nothing_back(db: Db) {
    let api = Peer::new(|call, earlier| {
        ok(payment_data(
            call.last_segment(),
            if earlier == 1 { "settled" } else { "partial" },
        ))
    });
    let service = Service::new(db).fetching_from(&api).started();
    service.deliver(&[
        payment("lagged", 1, "funded"),
        payment("reversed", 1, "funded"),
    ]);
    for id in ["lagged", "reversed"] {
        service.reconcile(id);
        eventually(json!(["unconfirmed", "merged"]), || {
            pluck(&fetches(&service, id), "outcome")
        });
    }
    assert_eq!(
        pluck(&service.all("/v1/payments"), "attention"),
        json!([[], ["reversed"]])
    );
    assert_eq!(
        fetches(&service, "lagged")[1]["changed"],
        json!(["settlement.settled"])
    );
    service.run(&["rebuild", "--check"]).exits(0);
}

fn failed_fetches_change_nothing_and_are_retried(db: Db) {
    let elsewhere = relay("settled");
    let redirect = format!("{}/PMI-1", elsewhere.url);
    let settled = |patch| ok(payment_data("PMI-1", "settled").with(patch));
    let api = Peer::new(move |_, earlier| match earlier {
        0 => status(404),
        1 => status(500),
        2 => Answer(302, vec![("location", redirect.clone())], String::new()),
        3 => ok("<html>"),
        4 => settled(json!({ "note": "x".repeat(1 << 20) })),
        5 => settled(json!({ "txId": "PMI-2" })),
        6 => settled(json!({ "resourceVersion": 2 })),
        7 => status(403),
        _ => settled(json!({ "resourceVersion": "4" })),
    });
    let service = Service::new(db)
        .fetching_from(&api)
        .with("RECEIVER_RETRY_BASE", "5ms")
        .started();
    service.deliver(&[payment("PMI-1", 3, "funded")]);
    service.reconcile("PMI-1");
    eventually("settled", || service.state("PMI-1", "settlement"));
    let told = [
        "404",
        "500",
        "not followed",
        "not usable JSON",
        "larger than 1 MiB",
        "another id",
        "below the highest",
        "refused the key",
    ];
    for (fetch, detail) in fetches(&service, "PMI-1").iter().zip(told) {
        assert_has(fetch["detail"].as_str().unwrap(), detail);
    }
    let transitions = pluck(&service.all("/v1/changes"), "transitions");
    assert_eq!(
        transitions,
        json!([
            ["funding.funded", "status.successful"],
            ["attention.fetch_failing"],
            ["settlement.settled"]
        ])
    );
    let found = service.payment("PMI-1");
    assert_eq!(
        (&found["version"], &found["data"], elsewhere.count()),
        (&json!(4), &payment_data("PMI-1", "settled"), 0)
    );
    assert_eq!(service.status()["fetches"]["badKey"], false);
}

#[test]
fn a_get_that_hangs_times_out() {
    let (gate, waiting) = Gate::pair();
    let api = Peer::new(move |_, _| {
        waiting.wait();
        status(500)
    });
    let service = Service::new(Db::Sqlite)
        .fetching_from(&api)
        .with("RECEIVER_RETRY_BASE", "1h")
        .started();
    service.reconcile("PMI-1");
    eventually(json!(["no answer within 10 s"]), || {
        pluck(&fetches(&service, "PMI-1"), "detail")
    });
    gate.open();
}

fn a_retry_outlives_a_restart_and_ends_with_a_dismissal(db: Db) {
    let api = Peer::new(|_, _| status(401));
    let mut service = Service::new(db)
        .fetching_from(&api)
        .with("RECEIVER_RETRY_BASE", "600ms")
        .started();
    service.reconcile("PMI-1");
    eventually(2, || fetches(&service, "PMI-1").len());
    service.restart();
    eventually(json!(["fetch_failing"]), || {
        service.payment("PMI-1")["attention"].clone()
    });
    assert!(api.calls()[2].at - api.calls()[1].at >= Duration::from_millis(900));
    assert_eq!(service.status()["fetches"]["badKey"], true);
    assert_eq!(
        service
            .call(
                "POST",
                "/v1/payments/PMI-1/dismiss",
                r#"{"reason": "fetch_failing"}"#
            )
            .status(),
        200
    );
    assert!(
        execute(
            service.url(),
            "SELECT queue FROM work WHERE queue = 'fetch'"
        )
        .is_empty()
    );
    assert_has(&service.run(&["doctor"]).exits(1), "refused the key");
}

fn a_429_pauses_all_fetching(db: Db) {
    let api = Peer::new(|call, earlier| {
        let pause = |value| Answer(429, vec![("retry-after", value)], String::new());
        match (earlier, call.last_segment()) {
            (0, _) => pause(httpdate::fmt_http_date(
                SystemTime::now() + Duration::from_secs(3),
            )),
            (_, "forever") => pause("9".repeat(30)),
            (_, id) => ok(payment_data(id, "funded")),
        }
    });
    let service = Service::new(db).fetching_from(&api).started();
    service.reconcile("PMI-1");
    eventually(1, || fetches(&service, "PMI-1").len());
    service.reconcile("PMI-2");
    eventually(2, || service.signalled().len());
    assert!(api.calls()[1].at - api.calls()[0].at >= Duration::from_secs(2));
    service.reconcile("forever");
    eventually(1, || fetches(&service, "forever").len());
    assert!(
        (time(3500)..time(3601)).contains(
            &service.status()["fetches"]["pausedUntil"]
                .as_str()
                .unwrap()
                .to_owned()
        )
    );
}

fn requests_go_before_sweeps_within_the_rate(db: Db) {
    let api = relay("settled");
    let mut service = Service::new(db)
        .with("RECEIVER_SWEEP_AFTER", "1ms")
        .with("RELAY_API_RATE", 20)
        .started();
    service.deliver(
        &(0..40)
            .map(|number| payment(&format!("swept{number}"), 1, "created"))
            .collect::<Vec<_>>(),
    );
    service
        .run(&["reconcile", "payment", "asked", "asked"])
        .exits(0);
    assert_has(
        &service.run(&["status", "--wait-idle"]).exits(0),
        "fetches.due",
    );
    service = service.fetching_from(&api);
    let began = std::time::Instant::now();
    service.restart();
    service.run(&["status", "--wait-idle"]).exits(0);
    assert!(began.elapsed() >= Duration::from_secs(2));
    assert_eq!(api.count(), 41);
    // It was due last, and is among the jobs that start together.
    assert!(
        api.asked()[..16].contains(&"asked".to_owned()),
        "{:?}",
        api.asked()
    );
}

#[test]
fn with_three_instances_a_due_fetch_happens_once() {
    if !has_postgres() {
        return;
    }
    let api = relay("settled");
    let first = Service::new(Db::Postgres).fetching_from(&api).started();
    let _others = [first.sibling().started(), first.sibling().started()];
    first.write(
        "ids",
        (0..150)
            .map(|number| format!("PMI-{number}\n"))
            .collect::<String>(),
    );
    first
        .run(&["reconcile", "payments", "--from", "ids"])
        .exits(0);
    first.run(&["status", "--wait-idle"]).exits(0);
    assert_eq!((api.count(), first.signalled().len()), (150, 150));
}
