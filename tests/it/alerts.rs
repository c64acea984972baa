//! What the chat is told.

use std::time::Duration;

use crate::rig::*;

on_both!(
    a_digest_says_what_happened_and_how_much_and_the_next_waits_a_minute,
    a_chat_that_is_down_delays_nothing_and_is_told_later
);

fn alerting(service: Service, chat: &Peer) -> Service {
    service.with("RECEIVER_ALERT_URL", format!("{}/hooks/hush", chat.url))
}

fn text(call: &Message) -> String {
    assert_eq!(
        (&*call.target, &*call.headers["content-type"]),
        ("/hooks/hush", "application/json")
    );
    call.json()["text"].as_str().unwrap().to_owned()
}

fn a_digest_says_what_happened_and_how_much_and_the_next_waits_a_minute(db: Db) {
    let chat = Peer::new(|_, _| ok("ok"));
    let service = Service::new(db)
        .with("RECEIVER_ACCOUNT", "production")
        .with("RECEIVER_ADMIN_URL", "https://ops.example")
        .with("RECEIVER_ADMIN_PATH", "/relay")
        .started();
    service.place("order-1", json!({ "amount": "60" }));
    let refund = payment("PMI-2", 2, "updated").with_data(json!({ "status": "refunded" }));
    service.deliver(&[
        paying("PMI-1", "order-1", 1, "100"),
        paying("PMI-2", "x", 1, "25"),
        refund,
        event("unheard.of", 1, json!({})),
    ]);
    service.deliver(&["<!channel> @all `", "D-2"].map(|id| deposit(id, 1, "fee_review_required")));
    service.deliver(&[
        payment("healed", 1, "created"),
        payment("healed", 3, "funded"),
        payment("healed", 2, "partial"),
    ]);
    let mut service = alerting(service, &chat);
    service.restart();
    let _second = (db == Db::Postgres).then(|| service.sibling().started());
    eventually(1, || chat.count());
    let told = text(&chat.calls()[0]);
    for part in [
        "ledger of `production`",
        "✕ Webhooks could not be read. Unreadable webhooks: 1.",
        "! Review required: 2, about 2.00 `USDC`. Relay is holding this money for a review.",
        "• Customer deposit `D-2`: fee of 1.00 `USDC` <https://ops.example/relay/customer-deposits/D-2|Open>",
        "! Reversed: 1, about 25.00 `USDC`.",
        "• Order `order-1`: paid, with 100.00 of 60.00 `USDC`",
    ] {
        assert_has(&told, part);
    }
    assert!(
        !told.contains("<!") && !told.contains('@') && !told.contains("Version gap"),
        "{told}"
    );

    service.call("POST", "/v1/problems/held_events/acknowledge", "");
    service.deliver(&[deposit("D-2", 2, "merchant_review_required")]);
    service.restart();
    std::thread::sleep(Duration::from_secs(5));
    assert_eq!(
        chat.count(),
        1,
        "neither another instance nor a restart shortens the pause"
    );
    execute(
        service.url(),
        "UPDATE work SET due_at = 0 WHERE queue = 'alert'; UPDATE notes SET value = 0 WHERE name = 'alerted_at'",
    );
    service.restart();
    eventually(2, || chat.count());
    let told = text(&chat.calls()[1]);
    assert!(
        told.contains("✓ Over: Webhooks could not be read.")
            && told.contains("Review required: 1, about 100.00")
            && !told.contains("Reversed"),
        "{told}"
    );
}

fn a_chat_that_is_down_delays_nothing_and_is_told_later(db: Db) {
    let (mended, is_mended) = Gate::pair();
    let chat = Peer::new(move |_, earlier| match earlier {
        0 => Answer(429, vec![("retry-after", "4".to_owned())], String::new()),
        _ if is_mended.is_open() => ok("ok"),
        _ => status(500),
    });
    let service = alerting(Service::new(db), &chat).started();
    service.deliver(&[
        deposit("D-1", 1, "deposit_review_required"),
        event("unheard.of", 1, json!({})),
    ]);
    eventually(json!(["held_events", "alerts_failing"]), || {
        service.problems()
    });
    assert!(chat.calls()[1].at - chat.calls()[0].at >= Duration::from_secs(4));
    service.call("POST", "/v1/problems/held_events/acknowledge", "");
    service.deliver(&stream("PMI", 5, 1));
    eventually(true, || {
        text(chat.calls().last().unwrap()).contains("is over")
    });
    mended.open();
    eventually(json!([]), || service.problems());
    let told = text(chat.calls().last().unwrap());
    assert!(
        told.contains("`D-1`") && told.contains("Began, and is over: Webhooks could not be read"),
        "{told}"
    );
    assert_has(
        &service.call("GET", "/metrics", "").text(),
        "alerts_total{outcome=\"delivered\"} 1",
    );
    assert!(service.log().contains("cannot send an alert") && !service.log().contains("hush"));
}

#[test]
fn a_database_that_takes_no_delivery_is_a_problem_and_is_told() {
    let chat = Peer::new(|_, _| ok("ok"));
    let service = alerting(Service::new(Db::Sqlite), &chat).started();
    refuse_inserts(service.url(), "events", "true");
    let sent = payment("PMI-1", 1, "funded").bytes();
    assert_eq!(
        (service.post(&sent), service.problems()),
        (503, json!(["deliveries_refused"]))
    );
    eventually(1, || chat.count());
    assert_has(&text(&chat.calls()[0]), "takes no writes");
    allow_inserts(service.url(), "events");
    assert_eq!((service.post(&sent), service.problems()), (204, json!([])));
}

#[test]
fn a_database_that_is_down_is_told_by_one_instance() {
    if !has_postgres() {
        return;
    }
    let (cluster, chat) = (Cluster::start_new(), Peer::new(|_, _| ok("ok")));
    let first = alerting(Service::on(&cluster.new_database()), &chat).started();
    let _second = first.sibling().started();
    std::thread::sleep(Duration::from_secs(3));
    cluster.stop("immediate");
    eventually(1, || chat.count());
    assert_has(&text(&chat.calls()[0]), "The database is down");
    std::thread::sleep(Duration::from_secs(10));
    cluster.start();
    eventually(2, || chat.count());
    assert_has(&text(&chat.calls()[1]), "The database is back");
    assert!(chat.calls()[1].at - chat.calls()[0].at >= Duration::from_secs(60));
}

#[test]
fn the_chats_reason_for_a_refusal_is_logged() {
    let chat = Peer::new(|_, _| Answer(410, Vec::new(), "channel_is_archived".to_owned()));
    let service = Service::new(Db::Sqlite)
        .with("RECEIVER_ALERT_URL", &chat.url)
        .started();
    service.deliver(&[deposit("CD-1", 1, "deposit_review_required")]);
    eventually(true, || service.log().contains("channel_is_archived"));
}
