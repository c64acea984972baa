//! Work that is due, leased and tried again, and the ledger's lock.

use std::time::{Duration, Instant};

use crate::rig::*;

on_both!(
    a_list_goes_behind_a_single_request,
    a_failing_batch_is_halved_until_the_culprit_is_alone,
    a_wait_that_was_chosen_while_the_clock_was_ahead_is_no_longer_for_it,
    a_report_in_any_zone_reads_no_resource,
    fetches_that_no_instance_can_make_do_not_pile_up,
);

fn fetches_that_no_instance_can_make_do_not_pile_up(db: Db) {
    let mut service = Service::new(db).started();
    service.deliver(&[payment("old", 1, "created"), payment("new", 1, "created")]);
    let fetches = |service: &Service| {
        execute(
            service.url(),
            "SELECT id FROM work JOIN resources ON seq = subject WHERE queue = 'fetch' ORDER BY id",
        )
    };
    assert_eq!(fetches(&service), ["new", "old"]);
    execute(
        service.url(),
        "UPDATE work SET due_at = 1 WHERE subject IN (SELECT seq FROM resources WHERE id = 'old')",
    );
    service.restart();
    eventually(["new"], || fetches(&service));
}

fn a_list_goes_behind_a_single_request(db: Db) {
    let api = Peer::new(|call, _| ok(payment_data(call.last_segment(), "settled")));
    let service = Service::new(db)
        .fetching_from(&api)
        .with("RELAY_API_RATE", 10)
        .started();
    let list: String = (0..1000)
        .map(|number| format!("listed-{number}\n"))
        .collect();
    service
        .run(&[
            "reconcile",
            "payment",
            "--from",
            &service.write("ids.txt", list),
        ])
        .exits(0);
    eventually(true, || api.count() > 0);
    service.reconcile("single");
    let asked_before = api.count();
    eventually(true, || api.asked().contains(&"single".to_owned()));
    let place = api.asked().iter().position(|id| id == "single").unwrap();
    assert!(place <= asked_before + 32, "{place} went first");
}

fn a_failing_batch_is_halved_until_the_culprit_is_alone(db: Db) {
    let mut service = Service::new(db).started();
    service.deliver(
        &(0..200)
            .map(|number| payment(&format!("PMI-{number}"), 1, "funded"))
            .collect::<Vec<_>>(),
    );
    service.kill();
    // Back to pending, so that they are one batch.
    execute(
        service.url(),
        "DELETE FROM observations; INSERT INTO pending (event) SELECT seq FROM events; UPDATE ledger SET events_read = 0, commits = 0",
    );
    break_inserts(service.url(), "observations", "NEW.event = 77");
    service.restart();
    eventually(json!([199, 1]), || {
        json!([
            service.status()["events"]["applied"],
            service.status()["events"]["failing"]
        ])
    });
    eventually(true, || service.log().matches("set aside").count() >= 3);
    let commits: u32 = execute(service.url(), "SELECT CAST(commits AS TEXT) FROM ledger")[0]
        .parse()
        .unwrap();
    assert!((7..=10).contains(&commits), "{commits}");
    assert!(
        service.log().matches("halved").count() <= 8,
        "its retries take no other event with them"
    );
    allow_inserts(service.url(), "observations");
    service.drain();
    eventually(0, || {
        execute(
            service.url(),
            "SELECT queue FROM work WHERE queue = 'event'",
        )
        .len()
    });
}

fn a_wait_that_was_chosen_while_the_clock_was_ahead_is_no_longer_for_it(db: Db) {
    let (mended, is_mended) = Gate::pair();
    let peer = Peer::new(move |_, _| {
        if is_mended.is_open() {
            ok(payment_data("fetched", "created"))
        } else {
            status(500)
        }
    });
    let mut service = Service::new(db)
        .pushing_to(&peer)
        .fetching_from(&peer)
        .with("RECEIVER_RETRY_BASE", "2s")
        .started();
    service.deliver(&[payment("pushed", 1, "created")]);
    service.reconcile("fetched");
    eventually(2, || {
        execute(
            service.url(),
            "SELECT queue FROM work WHERE chosen_at < due_at AND due_at < chosen_at + 9000000
            UNION ALL SELECT handler FROM outbox WHERE attempts > 0",
        )
        .len()
    });
    service.kill();
    // As an instance leaves them whose clock is an hour ahead.
    let hour = 3_600_000_000_i64;
    let stored = execute(
        service.url(),
        "SELECT state FROM resources WHERE id = 'fetched'",
    );
    let mut state: Value = serde_json::from_str(&stored[0]).unwrap();
    for time in [
        "/heard_at",
        "/requested_at",
        "/failing/since",
        "/failing/failed_at",
        "/failing/retry_at",
    ] {
        let time = state["schedule"].pointer_mut(time).unwrap();
        *time = json!(time.as_i64().unwrap() + hour);
    }
    execute(service.url(), &format!(
        "UPDATE resources SET state = '{state}' WHERE id = 'fetched';
        UPDATE work SET due_at = due_at + {hour}, chosen_at = chosen_at + {hour}, leased_until = due_at + {hour};
        UPDATE outbox SET due_at = due_at + {hour}, attempted_at = attempted_at + {hour};
        UPDATE handlers SET leased_until = leased_until + {hour}"
    ));
    mended.open();
    service.restart();
    service.deliver(&[payment("pushed", 2, "funded")]);
    eventually("unpaid", || service.state("fetched", "funding"));
    eventually(0, || service.all("/v1/forwards").len());
}

fn a_report_in_any_zone_reads_no_resource(db: Db) {
    let service = Service::new(db).started();
    let at = |id, time| payment(id, 1, "funded").with(json!({ "occurredAt": time }));
    service.deliver(&[
        at("a", "2026-09-19T18:14:59Z"),
        at("b", "2026-09-19T18:15:00Z"),
        at("c", "2026-09-20T12:00:00Z"),
        at("d", "2026-09-21T18:15:00Z"),
    ]);
    let funded = |from: &str, to: &str| {
        service.get(&format!("/v1/report?from={from}&to={to}"))["items"][0]["funded"].clone()
    };
    assert_eq!(
        funded("2026-09-19T18:14:59Z", "2026-09-21T18:15:01Z"),
        "400"
    );
    execute(service.url(), "ALTER TABLE resources RENAME TO elsewhere");
    assert_eq!(
        funded("2026-09-20T00:00:00%2B05:45", "2026-09-22T00:00:00%2B05:45"),
        "200"
    );
}

/// Its next connection must not be queued for the lock, or the others would wait for two time-outs.
#[test]
fn an_instance_that_freezes_with_the_lock_stalls_the_others_for_one_time_out() {
    if !has_postgres() {
        return;
    }
    let frozen = Service::new(Db::Postgres).started();
    let mut holder = Sql::connect(frozen.url());
    holder.texts("BEGIN; SELECT identity FROM ledger FOR UPDATE");
    let waiting = || {
        execute(frozen.url(), "SELECT query FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()").len()
    };
    assert_eq!(frozen.post(&payment("PMI-1", 1, "funded").bytes()), 204);
    eventually(1, waiting);
    let headers = [("authorization", &*format!("Bearer {ADMIN_TOKEN}"))];
    let _requests = ["a", "b", "c"].map(|id| {
        let mut stream = connect(frozen.admin_port).unwrap();
        std::io::Write::write_all(
            &mut stream,
            head("POST", &format!("/v1/payments/{id}/reconcile"), &headers).as_bytes(),
        )
        .unwrap();
        stream
    });
    std::thread::sleep(Duration::from_millis(500));
    send_signal("STOP", [frozen.pid()]);
    // Its threads run on until one of them has taken the signal.
    std::thread::sleep(Duration::from_millis(300));
    assert_eq!(waiting(), 1);
    holder.texts("COMMIT");
    let began = Instant::now();
    let other = frozen.sibling().started();
    eventually("funded", || other.state("PMI-1", "funding"));
    send_signal("CONT", [frozen.pid()]);
    assert!(
        began.elapsed() > Duration::from_secs(7),
        "the frozen one never had the lock"
    );
    frozen.deliver(&[payment("PMI-1", 2, "settled")]);
    assert_eq!(other.signalled(), ["PMI-1"]);
}

#[test]
fn a_delivery_can_be_followed_by_its_event_id_from_request_to_push() {
    let app = Peer::new(|_, _| ok(""));
    let service = Service::new(Db::Sqlite)
        .pushing_to(&app)
        .with("RECEIVER_LOG", "debug")
        .started();
    service.deliver(&[payment("PMI-1", 1, "funded").with(json!({ "id": "evt-followed" }))]);
    let lines = || {
        service
            .log()
            .lines()
            .filter(|line| line.contains("evt-followed") && !line.contains("WARN"))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    eventually(3, || lines().len());
    for (span, word) in [
        ("delivery{", "stored"),
        ("apply:", "applied"),
        ("forward{", "forwarded"),
    ] {
        assert!(
            lines()
                .iter()
                .any(|line| line.contains(span) && line.contains(word)),
            "{span} in {:#?}",
            lines()
        );
    }
    assert_has(&lines().concat(), &app.calls()[0].headers["webhook-id"]);
}

/// With no statistics yet, PostgreSQL would look each key up in an index that only ends in it.
#[test]
fn postgres_finds_work_and_forwards_by_their_keys() {
    if !has_postgres() {
        return;
    }
    let app = Peer::new(|_, _| ok(""));
    let mut service = Service::new(Db::Postgres)
        .pushing_to(&app)
        .with("RECEIVER_DATABASE_CONNECTIONS", 4)
        .started();
    for (stage, version) in [("funded", 1), ("settled", 2)] {
        let events: Vec<_> = (0..500)
            .map(|number| payment(&format!("PMI-{number}"), version, stage))
            .collect();
        storm(&[service.port], &events, 0, || ());
        service.drain();
    }
    eventually(1000, || app.count());
    service.run(&["rebuild", "--check"]).exits(0);
    service.stop();
    let used = "SELECT indexrelname::text FROM pg_stat_user_indexes WHERE idx_scan >= 1000
        AND indexrelname IN ('work_pkey', 'outbox_pkey', 'outbox_by_subject') ORDER BY 1";
    eventually(["outbox_by_subject", "outbox_pkey", "work_pkey"], || {
        execute(service.url(), used)
    });
}
