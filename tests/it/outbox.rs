//! Changes that the app refuses or does not answer, and changes that an operator sends again.

use crate::rig::*;

on_both!(
    refused_resources_hold_up_no_other,
    a_small_backlog_flows_as_soon_as_the_app_is_back,
    a_delivered_or_skipped_change_is_sent_again_with_its_id,
    everything_since_a_time_is_sent_again_in_order_and_through_the_filter,
);

/// With waits so long that no retry comes by its backoff.
fn pushing_to(db: Db, app: &Peer) -> Service {
    Service::new(db)
        .pushing_to(app)
        .with("RECEIVER_RETRY_BASE", "1h")
}

fn refused_resources_hold_up_no_other(db: Db) {
    let app = Peer::new(|call, _| {
        status(if call.text().contains("good") {
            204
        } else {
            500
        })
    });
    let service = pushing_to(db, &app).started();
    let refused: Vec<_> = (0..600)
        .map(|number| payment(&format!("PMI-{number}"), 1, "funded"))
        .collect();
    storm(&[service.port], &refused, 0, || ());
    service.deliver(&[payment("good", 1, "funded")]);
    eventually([1], || app.revisions("good"));
    eventually(601, || app.count());
}

fn a_small_backlog_flows_as_soon_as_the_app_is_back(db: Db) {
    let (up, is_up) = Gate::pair();
    let app = Peer::new(move |_, _| status(if is_up.is_open() { 204 } else { 503 }));
    let service = pushing_to(db, &app).started();
    service.deliver(&["a", "b", "c", "d"].map(|id| payment(id, 1, "funded")));
    eventually(true, || app.count() >= 4);
    up.open();
    eventually(0, || service.all("/v1/forwards").len());
}

fn a_delivered_or_skipped_change_is_sent_again_with_its_id(db: Db) {
    let app = Peer::new(|_, earlier| status(if earlier == 0 { 500 } else { 204 }));
    let service = pushing_to(db, &app).started();
    service.deliver(&[payment("PMI-1", 1, "funded")]);
    eventually(json!([1]), || {
        pluck(&service.all("/v1/forwards"), "attempts")
    });
    let id = app.calls()[0].headers["webhook-id"].clone();
    let act = |action: &str| {
        service
            .call("POST", &format!("/v1/forwards/{id}/{action}"), "")
            .status()
    };
    assert_eq!(act("skip"), 204);
    for calls in [2, 3] {
        assert_eq!(act("retry"), 200);
        eventually((calls, 0), || {
            (app.count(), service.all("/v1/forwards").len())
        });
    }
    assert!(
        app.calls()
            .iter()
            .all(|call| call.headers["webhook-id"] == id)
    );
}

fn everything_since_a_time_is_sent_again_in_order_and_through_the_filter(db: Db) {
    let app = Peer::new(|_, _| ok(""));
    let service = pushing_to(db, &app)
        .with("RECEIVER_FORWARD_ONLY", "funding.*")
        .started();
    service.deliver(&[payment("PMI-1", 1, "created")]);
    let since = json!({ "since": time(0) }).to_string();
    for (stage, version) in STAGES.into_iter().zip(1..).skip(1) {
        service.deliver(&[payment("PMI-1", version, stage)]);
    }
    eventually((3, 0), || (app.count(), service.all("/v1/forwards").len()));
    let resend = |handler: &str, body: &str| {
        service.call("POST", &format!("/v1/handlers/{handler}/resend"), body)
    };
    assert_eq!(resend("push", &since).json(), json!({ "resent": 2 }));
    eventually([1, 2, 3, 2, 3], || app.revisions("PMI-1"));
    let refusals = [
        resend("other", &since),
        resend("push", "{}"),
        resend("push", r#"{"since": "yesterday"}"#),
    ];
    assert_eq!(refusals.map(|reply| reply.status()), [404, 400, 400]);
    assert_eq!(service.all("/v1/audit").pop().unwrap()["action"], "resend");
}
