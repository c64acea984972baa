//! A 204 is true, whatever then happens to the process. `KILLS` asks for more kills.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::rig::*;

on_both!(
    kill_9_loses_nothing_that_was_acknowledged,
    work_that_a_dead_process_had_claimed_is_taken_up,
    an_event_that_cannot_be_applied_or_stored_holds_up_no_other
);

fn kill_9_loses_nothing_that_was_acknowledged(db: Db) {
    let kills = repetitions("KILLS", 5);
    side_by_side(kills.div_ceil(100), 10, |ledger| {
        kill_one_ledger(db, 100 * ledger..kills.min(100 * (ledger + 1)))
    });
}

/// Each round kills the service once, and seeds the moment.
fn kill_one_ledger(db: Db, rounds: std::ops::Range<u64>) {
    let (busy, overlaps) = (
        Mutex::new(BTreeSet::new()),
        Arc::new(Mutex::new(Vec::new())),
    );
    let found = overlaps.clone();
    let app = Peer::new(move |call, earlier| {
        let id = call.json()["resource"]["id"].to_string();
        if !busy.lock().unwrap().insert(id.clone()) {
            found.lock().unwrap().push(id.clone());
        }
        std::thread::sleep(Duration::from_millis(earlier as u64 % 7 * 20));
        busy.lock().unwrap().remove(&id);
        status(if earlier % 11 == 0 { 500 } else { 204 })
    });
    let mut service = Service::new(db).pushing_to(&app).started();
    let mut sent = Vec::new();
    for round in rounds.clone() {
        let events = stream(&format!("PMI{round}"), 25, round);
        storm(
            &[service.port],
            &events,
            fastrand::Rng::with_seed(round).usize(1..60),
            || service.restart(),
        );
        sent.extend(events);
        // A restart waits for the dead one's lease. Every other round, the next kill comes while pushes are under way.
        let pushes = app.count();
        eventually(true, || {
            round % 2 == 1 || app.count() > pushes || service.all("/v1/forwards").is_empty()
        });
    }
    service.assert_lives_complete(25 * rounds.count());
    for event in sent {
        assert_eq!(
            service
                .call(
                    "GET",
                    &format!("/v1/events/{}/body", event["id"].as_str().unwrap()),
                    ""
                )
                .body,
            event.bytes()
        );
    }
    eventually(0, || service.status()["forwards"]["pending"].clone());
    let pushed: BTreeSet<_> = app
        .calls()
        .into_iter()
        .map(|call| call.headers["webhook-id"].clone())
        .collect();
    assert_eq!(
        pushed,
        service
            .all("/v1/changes")
            .iter()
            .map(|change| change["id"].as_str().unwrap().to_owned())
            .collect()
    );
    assert_eq!(*overlaps.lock().unwrap(), Vec::<String>::new());
    let mut latest = BTreeMap::new();
    for resource in app
        .calls()
        .iter()
        .map(|call| call.json()["resource"].clone())
    {
        let revision = resource["revision"].as_i64().unwrap();
        let before = latest
            .insert(resource["id"].to_string(), revision)
            .unwrap_or(0);
        assert!(
            (before..=before + 1).contains(&revision),
            "{before}, then {resource}"
        );
    }
    service.run(&["rebuild", "--check"]).exits(0);
}

fn work_that_a_dead_process_had_claimed_is_taken_up(db: Db) {
    let killed = Gate::default();
    let hanging = |answer: Value, killed: Gate| {
        Peer::new(move |_, _| {
            killed.wait();
            ok(&answer)
        })
    };
    let (api, app) = (
        hanging(payment_data("fetched", "created"), killed.clone()),
        hanging(json!({}), killed.clone()),
    );
    let mut service = Service::new(db)
        .fetching_from(&api)
        .pushing_to(&app)
        .started();
    service.reconcile("fetched");
    service.deliver(&[payment("pushed", 1, "funded")]);
    eventually([1, 1], || [api.count(), app.count()]);
    service.kill();
    let died = Instant::now();
    killed.open();
    service.restart();
    let pushes = || {
        app.calls()
            .into_iter()
            .filter(|call| call.json()["resource"]["id"] == "pushed")
            .collect::<Vec<_>>()
    };
    eventually([2, 2], || [api.count(), pushes().len()]);
    assert!(api.calls()[1].at.max(pushes()[1].at) - died < Duration::from_secs(15));
}

#[test]
fn events_whose_job_was_lost_are_applied() {
    let mut service = Service::new(Db::Sqlite).started();
    service.kill();
    let event = payment("PMI-1", 1, "funded").with(json!({ "id": "e" }));
    execute(
        service.url(),
        &format!(
            "INSERT INTO events VALUES (1, 'e', NULL, CAST('{event}' AS BLOB), '', 0, 1, 0, NULL); INSERT INTO pending (event) VALUES (1)"
        ),
    );
    service.restart();
    eventually("funded", || service.state("PMI-1", "funding"));
    eventually(0, || execute(service.url(), "SELECT id FROM Jobs").len());
}

fn an_event_that_cannot_be_applied_or_stored_holds_up_no_other(db: Db) {
    let service = Service::new(db).started();
    break_inserts(service.url(), "resources", "NEW.id = 'poison'");
    refuse_inserts(service.url(), "events", "NEW.id = 'unstorable'");
    let (mut events, done) = (stream("PMI", 30, 1), Gate::default());
    events.insert(60, payment("poison", 1, "funded"));
    std::thread::scope(|scope| {
        let unstorable = payment("x", 1, "funded")
            .with(json!({ "id": "unstorable" }))
            .bytes();
        let (service, done) = (&service, &done);
        scope.spawn(move || {
            (0..2000)
                .take_while(|_| !done.is_open())
                .for_each(|_| assert_eq!(service.post(&unstorable), 503))
        });
        let senders: Vec<_> = events
            .chunks(20)
            .map(|some| {
                scope.spawn(move || some.iter().all(|event| service.post(&event.bytes()) == 204))
            })
            .collect();
        let all_stored = senders.into_iter().all(|sender| sender.join().unwrap());
        done.open();
        assert!(all_stored);
    });
    eventually(json!([120, 1]), || {
        json!([
            service.status()["events"]["applied"],
            service.status()["events"]["failing"]
        ])
    });
    assert_has(
        service.all("/v1/events?status=pending")[0]["detail"]
            .as_str()
            .unwrap(),
        "disk is full",
    );
    assert!(
        execute(
            service.url(),
            "SELECT CAST(coalesce(max(failures), 0) AS TEXT) FROM work WHERE queue = 'event'"
        )[0]
        .parse::<u32>()
        .unwrap()
            < 8
    );
    allow_inserts(service.url(), "resources");
    eventually("funded", || service.state("poison", "funding"));
}

#[test]
fn three_instances_start_at_once_and_one_dies_for_good() {
    if !has_postgres() {
        return;
    }
    let first = Service::new(Db::Postgres);
    let mut all = [first.sibling(), first.sibling(), first];
    all.iter_mut().for_each(Service::spawn);
    all.iter_mut().for_each(Service::await_ready);
    let thrice: Vec<Value> = stream("PMI", 100, 1)
        .into_iter()
        .flat_map(|event| [event.clone(), event.clone(), event])
        .collect();
    storm(
        &all.each_ref().map(|service| service.port),
        &thrice,
        700,
        || all[0].kill(),
    );
    all[1].assert_lives_complete(100);
    for clash in ["deadlock", "a batch of events failed"] {
        assert!(
            all.iter().all(|service| !service.log().contains(clash)),
            "{clash}"
        );
    }
}

#[test]
fn a_second_service_on_one_sqlite_file_is_refused() {
    let first = Service::new(Db::Sqlite).started();
    assert_has(
        &first.sibling().run(&["serve"]).exits(1),
        "another `serve` is already using this SQLite file",
    );
}

/// A kill leaves the page cache intact, so only the system calls show that a power cut is safe.
#[test]
fn sqlite_syncs_its_log_between_writing_an_event_and_answering_204() {
    if !cfg!(target_os = "linux") || !has_program("strace") {
        return;
    }
    let mut service = Service::new(Db::Sqlite);
    let strace = [
        "strace",
        "-D",
        "-f",
        "-y",
        "-s",
        "9000",
        "-e",
        "trace=pwrite64,fsync,fdatasync,sendto,writev",
        "-o",
        "trace",
        BINARY,
    ];
    service.program = strace.map(str::to_owned).into();
    service.restart();
    let ids: Vec<_> = (0..10)
        .map(|number| format!("traced-{number}-event"))
        .collect();
    ids.iter().for_each(|id| {
        service.deliver(&[
            payment(&id.replace("event", "payment"), 1, "funded").with(json!({ "id": id }))
        ])
    });
    let trace = || std::fs::read_to_string(service.path("trace")).unwrap();
    eventually(ids.len(), || trace().matches("HTTP/1.1 204").count());
    for (id, before_its_204) in ids.iter().zip(trace().split("HTTP/1.1 204")) {
        let (_, after_its_write) = before_its_204.split_once(id).unwrap();
        let mut calls = after_its_write
            .lines()
            .skip_while(|call| !(call.contains("sync(") && call.contains("relay.db-wal>")));
        assert!(
            calls.any(|call| call.contains("sync") && call.ends_with("= 0")),
            "{id} was not synced"
        );
    }
}

#[test]
fn postgres_commits_synchronously_whatever_its_default() {
    if !has_postgres() {
        return;
    }
    let service = Service::new(Db::Postgres);
    execute(
        service.url(),
        &format!(
            "ALTER DATABASE {} SET synchronous_commit = off",
            service.url().rsplit('/').next().unwrap()
        ),
    );
    let service = service.started();
    assert_eq!(execute(service.url(), "SHOW synchronous_commit"), ["off"]);
    for table in ["events", "quarantine", "changes"] {
        refuse_inserts(
            service.url(),
            table,
            "current_setting('synchronous_commit') = 'off'",
        );
    }
    storm(&[service.port], &stream("PMI", 20, 1), 0, || ());
    assert_eq!(
        service
            .post_signed(b"{}", &signature(b"{}", "wrong", 0))
            .status(),
        400
    );
    service.assert_lives_complete(20);
}
