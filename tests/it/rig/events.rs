//! Events, spelt out here and not by the profile, so that a slip in the profile fails a test.

use chrono::{SecondsFormat, TimeDelta, Utc};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub const SECRET: &str = "whsec_test";

pub fn time(seconds_from_now: i64) -> String {
    (Utc::now() + TimeDelta::seconds(seconds_from_now)).to_rfc3339_opts(SecondsFormat::Micros, true)
}

pub fn event(event_type: &str, version: i64, data: Value) -> Value {
    let id = format!("evt-{:016x}", fastrand::u64(..));
    json!({ "id": id, "type": event_type, "schemaVersion": "1", "occurredAt": time(0), "resourceVersion": version, "data": data })
}

pub const STAGES: [&str; 4] = ["created", "partial", "funded", "settled"];

pub fn payment_data(id: &str, stage: &str) -> Value {
    let (status, paid, due) = match stage {
        "created" => ("pending", "0", "100.00"),
        "partial" => ("pending", "40.00", "60.00"),
        "expired" => ("expired", "0", "100.00"),
        _ => ("successful", "100.00", "0"),
    };
    let data =
        json!({ "txId": id, "status": status, "confirmedAmount": paid, "outstandingAmount": due });
    if stage == "settled" {
        data.with(json!({ "settlementStatus": "settled", "settledAmount": "99.00" }))
    } else {
        data
    }
}

pub fn payment(id: &str, version: i64, stage: &str) -> Value {
    event(
        &format!("payment_intent.{stage}"),
        version,
        payment_data(id, stage),
    )
}

/// A funded payment in USDC that names an order.
pub fn paying(id: &str, reference: &str, version: i64, amount: &str) -> Value {
    payment(id, version, "funded").with_data(json!({ "reference": reference, "confirmedAmount": amount, "token": "USDC", "network": "base" }))
}

/// A payment in USDC at a time of 2026, such as `09-30T22:30`.
pub fn dated(id: &str, version: i64, stage: &str, at: &str) -> Value {
    payment(id, version, stage).with(json!({ "occurredAt": format!("2026-{at}:00Z"), "data": { "token": "USDC", "network": "base" } }))
}

/// 40 late on the last day of September; in October 60 more, and 99 settled.
pub fn over_two_months(id: &str) -> [Value; 3] {
    [
        dated(id, 1, "partial", "09-30T22:30"),
        dated(id, 2, "funded", "10-01T09:00"),
        dated(id, 3, "settled", "10-02T09:00"),
    ]
}

/// Whole lives of payments, shuffled, with a fifth of the events repeated.
pub fn stream(prefix: &str, payments: usize, seed: u64) -> Vec<Value> {
    let life = |number| {
        STAGES
            .iter()
            .zip(1..)
            .map(move |(stage, version)| payment(&format!("{prefix}-{number}"), version, stage))
    };
    let mut events: Vec<Value> = (0..payments).flat_map(life).collect();
    events.extend(events.iter().step_by(5).cloned().collect::<Vec<_>>());
    fastrand::Rng::with_seed(seed).shuffle(&mut events);
    events
}

pub fn deposit(id: &str, version: i64, name: &str) -> Value {
    let deposit = json!({ "id": id, "amount": "100.00", "merchantAmount": "99.00", "feeAmount": "1.00", "token": "USDC", "network": "base", "hash": format!("0x{id}") });
    event(
        &format!("customer_wallet.{name}"),
        version,
        json!({ "wallet": { "id": "CW-1" }, "deposit": deposit }),
    )
}

/// A confirmed deposit to the wallet `CW-` and the customer's name.
pub fn topping_up(id: &str, customer: &str, version: i64, amount: &str) -> Value {
    let wallet = json!({ "id": format!("CW-{customer}"), "reference": customer });
    deposit(id, version, "deposit_confirmed")
        .with_data(json!({ "wallet": wallet, "deposit": { "amount": amount } }))
}

/// A confirmed transaction of the merchant's wallet `W-1`. Its name is `deposit` or `withdrawal`.
pub fn transfer(id: &str, name: &str, amount: &str) -> Value {
    let transaction = json!({ "id": id, "amount": amount, "confirmations": 3, "requiredConfirmations": 3, "token": "USDC", "network": "base" });
    event(
        &format!("wallet.{name}"),
        1,
        json!({ "wallet": { "id": "W-1" }, "transaction": transaction }),
    )
}

pub trait Edit {
    /// Merges objects, at any depth.
    fn with(self, patch: Value) -> Self;
    fn with_data(self, patch: Value) -> Self;
    fn bytes(&self) -> Vec<u8>;
}

impl Edit for Value {
    fn with(mut self, patch: Value) -> Self {
        let (Value::Object(members), true) = (patch.clone(), self.is_object()) else {
            return patch;
        };
        for (name, value) in members {
            self[&name] = self[&name].take().with(value);
        }
        self
    }

    fn with_data(self, patch: Value) -> Self {
        self.with(json!({ "data": patch }))
    }

    fn bytes(&self) -> Vec<u8> {
        self.to_string().into_bytes()
    }
}

pub fn digest(body: &[u8], timestamp: impl std::fmt::Display, secret: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).unwrap();
    hex::encode(
        mac.chain_update(format!("{timestamp}."))
            .chain_update(body)
            .finalize()
            .into_bytes(),
    )
}

pub fn signature(body: &[u8], secret: &str, skew: i64) -> String {
    let timestamp = Utc::now().timestamp() + skew;
    format!("t={timestamp},v1={}", digest(body, timestamp, secret))
}

pub fn body_id(body: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(body)))
}
