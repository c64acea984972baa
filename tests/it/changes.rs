//! The feed and the pushes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::rig::*;

on_both!(
    an_order_is_signalled_once_and_a_return_is_restored,
    a_waiting_reader_gets_the_next_change,
    pushes_are_signed_and_ordered_and_one_failure_holds_up_no_other,
    a_dead_push_blocks_its_resource_until_it_is_retried,
    an_app_that_was_down_gets_everything_a_few_at_a_time,
    a_retry_does_not_wait_for_a_lull,
);

fn an_order_is_signalled_once_and_a_return_is_restored(db: Db) {
    let service = Service::new(db).started();
    let funded = payment("PMI-1", 1, "funded");
    for sent in [
        funded.clone(),
        funded,
        payment("PMI-1", 2, "funded"),
        payment("PMI-1", 3, "partial"),
        payment("PMI-1", 4, "settled"),
    ] {
        service.deliver(&[sent]);
    }
    let changes = service.all("/v1/changes");
    let expected = json!([
        ["funding.funded", "status.successful"],
        ["funding.partial", "status.pending", "attention.reversed"],
        [
            "funding.restored",
            "settlement.settled",
            "status.successful"
        ],
    ]);
    assert_eq!(pluck(&changes, "transitions"), expected);
    assert_eq!(
        (&changes[2]["type"], &changes[2]["resource"]),
        (&json!("payment.updated"), &service.payment("PMI-1"))
    );
}

fn a_waiting_reader_gets_the_next_change(db: Db) {
    let service = Service::new(db).with("RECEIVER_LOG", "debug").started();
    service.deliver(&[payment("before", 1, "created")]);
    let head = service.get("/v1/changes?after=now")["next"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(
        service.get(&format!("/v1/changes?after={head}&wait=50ms")),
        json!({ "items": [], "next": head })
    );
    std::thread::scope(|scope| {
        let waits = || service.log().matches("a reader waits").count();
        let before = waits();
        let reader = scope.spawn(|| service.get(&format!("/v1/changes?after={head}&wait=30s")));
        eventually(true, || waits() > before);
        assert!(!reader.is_finished());
        service.deliver(&[payment("after", 1, "created")]);
        assert_eq!(
            reader.join().unwrap()["items"][0]["resource"]["id"],
            "after"
        );
    });
    for foreign in ["0-0123456789abcdef", "1-0123456789ab", "99-0123456789ab"] {
        assert_eq!(
            service
                .call("GET", &format!("/v1/changes?after={foreign}"), "")
                .status(),
            410
        );
    }
}

#[test]
fn a_live_reader_skips_nothing_while_three_instances_write() {
    if !has_postgres() {
        return;
    }
    let first = Service::new(Db::Postgres).started();
    let others = [first.sibling().started(), first.sibling().started()];
    let done = Gate::default();
    let followed = std::thread::scope(|scope| {
        let reader = scope.spawn(|| {
            let (mut followed, mut after) = (Vec::new(), String::new());
            loop {
                let was_done = done.is_open();
                let page = others[0].get(&format!("/v1/changes?wait=5ms{after}"));
                followed.extend(page["items"].as_array().unwrap().iter().cloned());
                after = format!("&after={}", page["next"].as_str().unwrap());
                if was_done && page["items"] == json!([]) {
                    return followed;
                }
            }
        });
        storm(
            &[first.port, others[0].port, others[1].port],
            &stream("PMI", 200, 1),
            0,
            || (),
        );
        first.drain();
        done.open();
        reader.join().unwrap()
    });
    first.assert_lives_complete(200);
    assert_eq!(
        pluck(&followed, "cursor"),
        pluck(&first.all("/v1/changes"), "cursor")
    );
}

fn pushes_are_signed_and_ordered_and_one_failure_holds_up_no_other(db: Db) {
    let (elsewhere, (mended, is_mended)) = (Peer::new(|_, _| ok("")), Gate::pair());
    let location = elsewhere.url.clone();
    let app = Peer::new(move |call, earlier| match earlier {
        0 => Answer(503, vec![("retry-after", "1".to_owned())], String::new()),
        _ if call.json()["resource"]["id"] == "stuck" && !is_mended.is_open() => {
            Answer(307, vec![("location", location.clone())], String::new())
        }
        _ => status(204),
    });
    let older = "whsec_b2xkZXItZm9yd2FyZGluZy1rZXktMjRi";
    let service = Service::new(db)
        .pushing_to(&app)
        .with(
            "RECEIVER_FORWARD_SECRET",
            format!("{FORWARD_SECRET},{older}"),
        )
        .started();
    service.deliver(&[payment("stuck", 1, "created")]);
    eventually(true, || app.count() > 1);
    assert!(app.calls()[1].at - app.calls()[0].at >= Duration::from_secs(1));
    service.deliver(&[payment("stuck", 2, "funded"), payment("free", 1, "funded")]);
    eventually([1], || app.revisions("free"));
    assert!(!app.revisions("stuck").contains(&2));
    mended.open();
    eventually(0, || service.all("/v1/forwards").len());
    assert!(app.revisions("stuck").ends_with(&[1, 2]));
    assert_eq!(elsewhere.count(), 0);
    let feed = service.all("/v1/changes");
    for call in app.calls() {
        let headers = call
            .headers
            .iter()
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
            .collect();
        for secret in [FORWARD_SECRET, older] {
            standardwebhooks::Webhook::new(secret)
                .unwrap()
                .verify(&call.body, &headers)
                .unwrap();
        }
        assert!(feed.contains(&call.json()) && call.json()["id"] == call.headers["webhook-id"]);
    }
}

fn a_dead_push_blocks_its_resource_until_it_is_retried(db: Db) {
    let (mended, is_mended) = Gate::pair();
    let app = Peer::new(move |_, _| status(if is_mended.is_open() { 200 } else { 500 }));
    let mut service = Service::new(db).pushing_to(&app).started();
    service.deliver(&[payment("PMI-1", 1, "created")]);
    service.deliver(&[payment("PMI-1", 2, "funded")]);
    eventually(false, || service.all("/v1/forwards")[0]["attempts"] == 0);
    execute(
        service.url(),
        "UPDATE outbox SET failing_since = failing_since - 259200000000",
    );
    eventually(json!(["dead", "pending"]), || {
        pluck(&service.all("/v1/forwards"), "status")
    });
    mended.open();
    service.restart();
    service.deliver(&[payment("other", 1, "created")]);
    eventually([1], || app.revisions("other"));
    assert!(!app.revisions("PMI-1").contains(&2));
    assert_eq!(
        service.call("POST", "/v1/forwards/retry", "").json(),
        json!({ "retried": 1 })
    );
    eventually(true, || app.revisions("PMI-1").ends_with(&[1, 2]));
}

fn an_app_that_was_down_gets_everything_a_few_at_a_time(db: Db) {
    let ((up, is_up), counts) = (
        Gate::pair(),
        Arc::new([(); 3].map(|()| AtomicUsize::new(0))),
    );
    let shared = counts.clone();
    let app = Peer::new(move |_, _| {
        let [now, most, taken] = &*shared;
        most.fetch_max(now.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        std::thread::sleep(Duration::from_millis(50));
        now.fetch_sub(1, Ordering::SeqCst);
        let takes = is_up.is_open();
        taken.fetch_add(takes.into(), Ordering::SeqCst);
        status(if takes { 200 } else { 502 })
    });
    let service = Service::new(db).pushing_to(&app).started();
    storm(&[service.port], &stream("PMI", 60, 1), 0, || ());
    service.assert_lives_complete(60);
    up.open();
    eventually(0, || service.status()["forwards"]["pending"].clone());
    assert_eq!(
        counts[2].load(Ordering::SeqCst),
        service.all("/v1/changes").len()
    );
    assert!((2..=16).contains(&counts[1].load(Ordering::SeqCst)));
}

fn a_retry_does_not_wait_for_a_lull(db: Db) {
    let (done, is_done) = Gate::pair();
    let app = Peer::new(move |call, _| {
        if call.json()["resource"]["id"] == "refused" {
            return status(500);
        }
        is_done.wait();
        ok("")
    });
    let service = Service::new(db).pushing_to(&app).started();
    service.deliver(
        &(0..13)
            .map(|number| payment(&format!("slow-{number}"), 1, "funded"))
            .collect::<Vec<_>>(),
    );
    service.deliver(&[payment("refused", 1, "funded")]);
    eventually(true, || app.count() >= 15);
    done.open();
    assert!(
        app.calls()[14].at - app.calls()[0].at < Duration::from_secs(10),
        "it waited for the others to time out"
    );
}
