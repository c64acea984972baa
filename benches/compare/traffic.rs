//! The load's events, as whole HTTP requests, signed before the clock starts.

use crate::rig::*;

const UNDER_WAY: usize = 2000;

#[derive(Clone, Copy)]
pub enum Dialect {
    Relay,
    Stripe,
}

/// Whole lives of `events / 4` payments, each in order, with about 2,000 under way at once.
pub fn lives(dialect: Dialect, events: usize) -> Vec<Vec<u8>> {
    let mut unborn = (0..events / STAGES.len()).map(|_| (uuid(), 0));
    let mut living: Vec<_> = unborn.by_ref().take(UNDER_WAY).collect();
    let mut requests = Vec::with_capacity(events);
    while !living.is_empty() {
        let index = fastrand::usize(..living.len());
        let (id, stage) = &mut living[index];
        requests.push(signed(&match dialect {
            Dialect::Relay => relay_event(id, *stage as i64 + 1, STAGES[*stage]),
            Dialect::Stripe => stripe_event(id, *stage),
        }));
        *stage += 1;
        if *stage == STAGES.len() {
            living.swap_remove(index);
            living.extend(unborn.next());
        }
    }
    requests
}

pub fn relay_event(id: &str, version: i64, stage: &str) -> Value {
    let labels =
        json!({ "token": "USDC", "network": "base", "reference": format!("order-{}", &id[..13]) });
    payment(id, version, stage).with(json!({ "id": uuid(), "data": labels }))
}

fn stripe_event(id: &str, stage: usize) -> Value {
    let (name, status, received) = [
        ("created", "requires_payment_method", 0),
        ("partially_funded", "requires_action", 4000),
        ("processing", "processing", 10_000),
        ("succeeded", "succeeded", 10_000),
    ][stage];
    let intent = json!({ "id": id, "object": "payment_intent", "status": status, "amount": 10_000,
        "amount_received": received, "currency": "usd", "description": format!("order-{}", &id[..13]) });
    json!({ "id": uuid(), "object": "event", "type": format!("payment_intent.{name}"),
        "created": 1_790_000_000 + stage, "data": { "object": intent } })
}

/// Stripe signs as Relay does.
pub fn signed(event: &Value) -> Vec<u8> {
    let body = event.bytes();
    let headers = [
        ("content-type", "application/json"),
        ("content-length", &body.len().to_string()),
        ("relay-event-id", event["id"].as_str().unwrap()),
        ("relay-signature", &signature(&body, SECRET, 0)),
    ];
    [head("POST", "/relay/webhooks", &headers).into_bytes(), body].concat()
}

pub fn uuid() -> String {
    let hex = format!("{:032x}", fastrand::u128(..));
    format!(
        "{}-{}-4{}-a{}-{}",
        &hex[..8],
        &hex[8..12],
        &hex[13..16],
        &hex[17..20],
        &hex[20..]
    )
}
