//! What a handler is owed, and what an operator can do about it. `changes.rs` has signing and order.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use crate::rig::*;

on_both!(
    a_handler_is_owed_what_was_written_while_no_instance_had_it,
    a_handler_can_be_forgotten_once_no_instance_runs_it,
    a_filter_leaves_only_the_signal,
    one_push_can_be_skipped_or_hurried,
    an_app_that_is_down_gets_probes_and_then_its_whole_backlog,
    a_long_line_behind_a_slow_change_keeps_its_order,
    pushes_need_no_lock_on_the_ledger,
);

fn funded(count: usize) -> Vec<Value> {
    (0..count)
        .map(|number| payment(&format!("PMI-{number}"), 1, "funded"))
        .collect()
}

fn pushed(app: &Peer) -> BTreeSet<String> {
    app.calls()
        .iter()
        .map(|call| call.headers["webhook-id"].clone())
        .collect()
}

fn backlogs(service: &Service) -> Value {
    service
        .all("/v1/handlers")
        .iter()
        .map(|handler| json!([handler["name"], handler["backlog"]]))
        .collect()
}

fn a_handler_is_owed_what_was_written_while_no_instance_had_it(db: Db) {
    let app = Peer::new(|_, _| ok(""));
    let mut service = Service::new(db).started();
    service.deliver(&[payment("before", 1, "funded")]);
    service.stop();
    let mut service = service.pushing_to(&app).started();
    service.stop();
    let mut service = service.without("RECEIVER_FORWARD_URL").started();
    service.deliver(&funded(5));
    assert_eq!(
        (backlogs(&service), service.problems()),
        (json!([["push", 5]]), json!(["backlog_unserved"]))
    );
    assert_eq!(service.all("/v1/forwards?status=pending").len(), 5);
    service.stop();
    let service = service.pushing_to(&app).started();
    eventually(json!([["push", 0]]), || backlogs(&service));
    assert_eq!(
        (
            app.count(),
            service.all("/v1/forwards?status=delivered").len(),
            service.problems()
        ),
        (5, 5, json!([]))
    );
}

#[test]
fn instances_with_and_without_the_handler_push_each_change_once() {
    if !has_postgres() {
        return;
    }
    let app = Peer::new(|_, _| ok(""));
    let mut first = Service::new(Db::Postgres).pushing_to(&app).started();
    let (standby, without) = (
        first.sibling().started(),
        first.sibling().without("RECEIVER_FORWARD_URL").started(),
    );
    storm(
        &[standby.port, without.port],
        &stream("PMI", 60, 1),
        100,
        || first.stop(),
    );
    without.assert_lives_complete(60);
    eventually(json!([["push", 0]]), || backlogs(&without));
    let changes = without.all("/v1/changes").len();
    assert_eq!((app.count(), pushed(&app).len()), (changes, changes));
}

#[test]
fn an_instance_that_has_lost_the_lease_records_nothing_and_stops() {
    let (answer, may_answer) = Gate::pair();
    let app = Peer::new(move |_, _| {
        may_answer.wait();
        ok("")
    });
    let service = Service::new(Db::Sqlite).pushing_to(&app).started();
    service.deliver(&[payment("PMI-1", 1, "created")]);
    service.deliver(&[payment("PMI-1", 2, "funded")]);
    eventually(1, || app.count());
    execute(
        service.url(),
        "UPDATE handlers SET holder = 1, leased_until = leased_until + 10000000",
    );
    answer.open();
    eventually(true, || service.log().contains("taken the handler over"));
    assert_eq!((app.count(), backlogs(&service)), (1, json!([["push", 2]])));
}

fn a_handler_can_be_forgotten_once_no_instance_runs_it(db: Db) {
    let app = Peer::new(|_, _| status(500));
    let mut service = Service::new(db).pushing_to(&app).started();
    service.deliver(&funded(3));
    eventually(true, || app.count() > 3);
    assert_eq!(
        service.call("DELETE", "/v1/handlers/push", "").status(),
        409
    );
    service.stop();
    let service = service.without("RECEIVER_FORWARD_URL").started();
    assert_eq!(
        [0, 1].map(|_| service.call("DELETE", "/v1/handlers/push", "").status()),
        [204, 404]
    );
    assert_eq!(
        (backlogs(&service), service.problems()),
        (json!([]), json!([]))
    );
    assert!(execute(service.url(), "SELECT handler FROM outbox").is_empty());
}

fn a_filter_leaves_only_the_signal(db: Db) {
    let app = Peer::new(|_, _| ok(""));
    let service = Service::new(db)
        .pushing_to(&app)
        .with("RECEIVER_FORWARD_ONLY", "funding.funded, attention.*")
        .started();
    for (stage, version) in ["created", "funded", "partial", "settled"]
        .into_iter()
        .zip(1..)
    {
        service.deliver(&[payment("PMI-1", version, stage)]);
    }
    eventually(json!([["push", 0]]), || backlogs(&service));
    assert_eq!(
        (
            app.revisions("PMI-1"),
            service.all("/v1/forwards?status=delivered").len()
        ),
        (vec![2, 3], 2)
    );
    let all = service.all("/v1/changes");
    assert_eq!(
        service.get("/v1/changes?only=funding.funded"),
        json!({ "items": [all[1]], "next": all[3]["cursor"] })
    );
    assert_eq!(
        service.get("/v1/changes?only=status.*&limit=1"),
        json!({ "items": [all[0]], "next": all[0]["cursor"] })
    );
    assert_eq!(
        service.get("/v1/changes?only=fee.*")["next"],
        all[3]["cursor"]
    );
    assert_eq!(service.all("/v1/changes?only=*"), all);
    for never in [
        "funding.settled",
        "funded",
        "attention.x",
        "status.",
        "fund*",
        "",
    ] {
        let refusal = service.call("GET", &format!("/v1/changes?only={never}"), "");
        assert_eq!(
            (refusal.status(), refusal.text().contains("only")),
            (400, true),
            "{never}"
        );
    }
    assert_has(
        &service
            .run(&["serve", "--forward-only", "funding.paid"])
            .exits(2),
        "RECEIVER_FORWARD_ONLY",
    );
}

fn one_push_can_be_skipped_or_hurried(db: Db) {
    let app = Peer::new(|call, _| {
        let resource = &call.json()["resource"];
        status(if resource["revision"] == 1 { 410 } else { 204 })
    });
    let service = Service::new(db)
        .pushing_to(&app)
        .with("RECEIVER_RETRY_BASE", "1h")
        .started();
    service.deliver(&[payment("PMI-1", 1, "created")]);
    service.deliver(&[payment("PMI-1", 2, "funded")]);
    eventually(json!([1, 0]), || {
        pluck(&service.all("/v1/forwards"), "attempts")
    });
    eventually(Value::Null, || {
        service.all("/v1/forwards")[1]["dueAt"].clone()
    });
    let ids = pluck(&service.all("/v1/forwards"), "id");
    let act = |index: usize, action: &str| {
        service
            .call(
                "POST",
                &format!("/v1/forwards/{}/{action}", ids[index].as_str().unwrap()),
                "",
            )
            .status()
    };
    assert_eq!(
        [
            act(1, "retry"),
            act(0, "retry?handler=other"),
            act(0, "retry")
        ],
        [409, 404, 200]
    );
    eventually(json!([2, 0]), || {
        pluck(&service.all("/v1/forwards"), "attempts")
    });
    assert_eq!([act(0, "skip"), act(0, "skip")], [204, 409]);
    eventually([1, 1, 2], || app.revisions("PMI-1"));
    eventually(json!([["push", 0]]), || backlogs(&service));
    assert_eq!(
        pluck(&service.all("/v1/forwards?status=skipped"), "id"),
        json!([ids[0]])
    );
    assert_eq!(
        service
            .call("POST", "/v1/forwards/chg_0123456789abcdef/skip", "")
            .status(),
        404
    );
}

fn an_app_that_is_down_gets_probes_and_then_its_whole_backlog(db: Db) {
    let (up, is_up) = Gate::pair();
    let app = Peer::new(move |_, _| status(if is_up.is_open() { 204 } else { 503 }));
    let service = Service::new(db)
        .pushing_to(&app)
        .with("RECEIVER_RETRY_BASE", "1h")
        .started();
    let began = Instant::now();
    storm(&[service.port], &funded(1500), 0, || ());
    service.drain();
    service.run(&["status", "--wait-idle"]).exits(0);
    let (tries, probes) = (app.count(), began.elapsed().as_secs() as usize / 2 + 1);
    assert!((16..=48 + 3 * probes).contains(&tries), "{tries}");
    assert_eq!(
        (backlogs(&service), service.all("/v1/forwards").len()),
        (json!([["push", 1500]]), 1500)
    );
    up.open();
    eventually(json!([["push", 0]]), || backlogs(&service));
    assert_eq!(pushed(&app).len(), 1500);
}

#[test]
fn resources_that_hang_leave_room_for_one_that_does_not() {
    let (done, is_done) = Gate::pair();
    let seen = std::sync::Mutex::new(BTreeSet::new());
    let app = Peer::new(move |call, _| {
        let id = call.json()["resource"]["id"].as_str().unwrap().to_owned();
        if id.starts_with("PMI") && seen.lock().unwrap().insert(id.clone()) {
            return status(500);
        } else if id.starts_with("PMI") {
            is_done.wait();
        }
        ok("")
    });
    let service = Service::new(Db::Sqlite)
        .pushing_to(&app)
        .with("RECEIVER_FORWARD_CONCURRENCY", 4)
        .started();
    service.deliver(&funded(12));
    eventually(true, || pushed(&app).len() == 12 && app.count() >= 14);
    service.deliver(&[payment("healthy", 1, "funded")]);
    eventually([1], || app.revisions("healthy"));
    assert_eq!(
        app.count(),
        15,
        "two hang, and none of them had to time out first"
    );
    done.open();
}

fn a_long_line_behind_a_slow_change_keeps_its_order(db: Db) {
    let (answer, may_answer) = Gate::pair();
    let app = Peer::new(move |_, earlier| {
        may_answer.wait();
        status(if earlier == 5 { 500 } else { 204 })
    });
    let service = Service::new(db).pushing_to(&app).started();
    for version in 1..=40 {
        service
            .deliver(&[payment("PMI-1", version, "partial").with_data(json!({ "note": version }))]);
    }
    eventually(true, || {
        execute(
            service.url(),
            "SELECT status FROM outbox WHERE due_at IS NULL",
        )
        .len()
            > 32
    });
    answer.open();
    eventually(json!([["push", 0]]), || backlogs(&service));
    let mut revisions = app.revisions("PMI-1");
    revisions.dedup();
    assert_eq!(revisions, (1..=40).collect::<Vec<_>>());
}

fn pushes_need_no_lock_on_the_ledger(db: Db) {
    let (answer, may_answer) = Gate::pair();
    let app = Peer::new(move |_, _| {
        may_answer.wait();
        ok("")
    });
    let service = Service::new(db).pushing_to(&app).started();
    service.deliver(&[payment("PMI-1", 1, "created")]);
    service.deliver(&[payment("PMI-1", 2, "funded")]);
    let mut holder = Sql::connect(service.url());
    if db == Db::Postgres {
        holder.texts("BEGIN; SELECT identity FROM ledger FOR UPDATE");
    }
    let commits = || execute(service.url(), "SELECT CAST(commits AS TEXT) FROM ledger");
    let before = commits();
    answer.open();
    eventually(json!([["push", 0]]), || backlogs(&service));
    std::thread::sleep(Duration::from_millis(100));
    assert_eq!((app.revisions("PMI-1"), commits()), (vec![1, 2], before));
}
