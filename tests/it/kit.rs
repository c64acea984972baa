//! The `testing` module, as a fork's tests use it.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use relay_receiver::testing::{PaymentEvent, TestReceiver};
use relay_receiver::{BoxError, FactName, Kind, OrderState, Transition};

use crate::rig::*;

const HOUR: Duration = Duration::from_secs(3600);

fn pays(id: &str, reference: &str, amount: &str) -> PaymentEvent {
    PaymentEvent::funded(id, amount)
        .token("USDC")
        .reference(reference)
}

/// With a handler that notes each order's transitions, and the sum of its payments as it reads them. It fails while
/// `is_down`.
async fn watched(is_down: Arc<AtomicBool>) -> (TestReceiver, Arc<Mutex<Vec<String>>>) {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let receiver = TestReceiver::start(|receiver| {
        receiver.order_handler_with_ledger("watch", move |change, ledger| {
            let (log, is_down) = (log.clone(), is_down.load(SeqCst));
            async move {
                assert!(!is_down, "the shop is down");
                let payments = ledger.payments_of(&change.order.reference).await?;
                let amounts = payments
                    .iter()
                    .filter_map(|payment| payment.fact(FactName::Funding)?.amount.as_ref());
                let sum: relay_receiver::Amount = amounts.sum();
                for transition in change.typed_transitions() {
                    if let Transition::Order(state) = transition {
                        log.lock().unwrap().push(format!("{state} {sum}"));
                    }
                }
                Ok(())
            }
        })
    });
    (receiver.await.unwrap(), seen)
}

#[tokio::test]
async fn a_handler_reads_the_ledger_as_each_step_left_it() -> Result<(), BoxError> {
    let (receiver, seen) = watched(Arc::default()).await;
    let terms = json!({ "amount": "0.3", "token": "USDC", "expiresAt": receiver.now() + HOUR });
    receiver.place_order("in time", terms.clone()).await?;
    receiver
        .deliver(pays("PMI-1", "in time", "0.1").version(1))
        .await?;
    receiver
        .deliver(pays("PMI-1", "in time", "0.1").version(1))
        .await?;
    receiver.deliver(pays("PMI-2", "in time", "0.2")).await?;
    receiver.place_order("late", terms).await?;
    receiver.advance(2 * HOUR).await?;
    receiver.deliver(pays("PMI-3", "late", "0.3")).await?;
    assert_eq!(
        *seen.lock().unwrap(),
        [
            "open 0",
            "underpaid 0.1",
            "paid 0.3",
            "open 0",
            "expired 0",
            "review 0.3"
        ]
    );

    let (url, token) = receiver.api();
    let port = url.rsplit(':').next().unwrap().parse()?;
    let bearer = format!("Bearer {token}");
    let status = tokio::task::spawn_blocking(move || {
        request(
            port,
            "GET",
            "/v1/status",
            &[("authorization", &bearer)],
            b"",
        )
    });
    assert_eq!(status.await??.json()["events"]["total"], 3);
    Ok(())
}

#[tokio::test]
async fn a_step_fails_with_its_handler_and_time_brings_the_retry() -> Result<(), BoxError> {
    let is_down = Arc::new(AtomicBool::new(true));
    let (receiver, seen) = watched(is_down.clone()).await;
    let placed = receiver
        .place_order("order-1", json!({ "amount": "25", "token": "USDC" }))
        .await;
    assert_eq!(
        placed.unwrap_err().to_string(),
        r#"the handler watch failed at "order-1" ["order.open"]: the handler panicked: the shop is down"#
    );
    is_down.store(false, SeqCst);
    receiver.deliver(pays("PMI-1", "order-1", "25")).await?;
    assert!(
        seen.lock().unwrap().is_empty(),
        "it waits behind the change that failed"
    );
    receiver.advance(HOUR).await?;
    assert_eq!(*seen.lock().unwrap(), ["open 25", "paid 25"]);
    Ok(())
}

#[tokio::test]
async fn a_scenario_is_played_one_event_at_a_time_and_checked() -> Result<(), BoxError> {
    let folder = Service::new(Db::Sqlite);
    let events = [
        paying("PMI-1", "o", 1, "40"),
        paying("PMI-2", "o", 1, "60"),
        paying("PMI-2", "o", 2, "1"),
    ];
    folder.write("s/events.jsonl", json!(events).bytes());
    folder.write(
        "s/orders.json",
        json!({ "o": { "amount": "100", "token": "USDC" } }).bytes(),
    );
    folder.write(
        "s/expected.json",
        json!({ "order": { "o": { "state": "paid" } } }).bytes(),
    );
    let (receiver, seen) = watched(Arc::default()).await;
    let error = receiver
        .play(folder.path("s"))
        .await
        .unwrap_err()
        .to_string();
    assert_has(
        &error,
        r#"order.o.state: expected "paid", found "reversed""#,
    );
    assert_eq!(
        *seen.lock().unwrap(),
        ["open 0", "underpaid 40", "paid 100", "reversed 41"]
    );
    assert_has(
        &receiver.play(FIXTURES).await.unwrap_err().to_string(),
        "play each on a receiver of its own",
    );
    Ok(())
}

#[tokio::test]
async fn events_are_spelt_by_the_profile() -> Result<(), BoxError> {
    let folder = Service::new(Db::Sqlite);
    let profile = folder.write(
        "relay.toml",
        "[payment]\nid = 'intent.id'\nfields.reference = 'meta.order'\nfields.settlement_amount = 'payouts[*].amount'",
    );
    let receiver =
        TestReceiver::start_with(&[("RELAY_PROFILE", &profile)], |receiver| receiver).await?;
    receiver
        .place_order("order-1", json!({ "amount": "25", "token": "USDC" }))
        .await?;
    receiver.deliver(pays("PMI-1", "order-1", "25.00")).await?;
    receiver
        .deliver(PaymentEvent::settled("PMI-1", "24.75"))
        .await?;
    let ledger = receiver.ledger();
    assert_eq!(
        ledger.order_of("PMI-1").await?.unwrap().state,
        OrderState::Paid
    );
    let payment = ledger.resource(Kind::Payment, "PMI-1").await?.unwrap();
    assert_eq!(
        payment.fact(FactName::Settlement).unwrap().amount,
        Some("24.75".parse()?)
    );
    assert_has(payment.data.unwrap().get(), r#""intent":{"id":"PMI-1"}"#);

    let real = TestReceiver::start_with(
        &[("RECEIVER_DATABASE_URL", "sqlite://relay.db")],
        |receiver| receiver,
    )
    .await;
    assert_has(
        &real.unwrap_err().to_string(),
        "RECEIVER_DATABASE_URL: a test receiver takes only",
    );
    Ok(())
}

#[tokio::test]
async fn the_same_event_is_a_repeat_after_the_clock_has_moved() -> Result<(), BoxError> {
    let receiver = TestReceiver::start(|receiver| receiver).await?;
    let funded = || PaymentEvent::funded("PMI-1", "25").version(1);
    receiver.deliver(funded()).await?;
    receiver.advance(HOUR).await?;
    receiver.deliver(funded()).await?;
    let payment = receiver.ledger().resource(Kind::Payment, "PMI-1").await?;
    let payment = payment.unwrap();
    assert_eq!((payment.revision, payment.attention), (1, vec![]));
    Ok(())
}
