//! An order as it is stored.

use anyhow::{Context, Result};

use crate::ledger::events::readings::Flag;
use crate::projection::Order;
use crate::projection::order::{Standing, Terms, Verdict};
use crate::store::{Value, list_text, values};
use crate::time::{Moment, Timestamp};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OrderRecord {
    pub seq: i64,
    pub reference: String,
    pub placed_at: Timestamp,
    pub revision: i64,
    pub last_change: Option<i64>,
    pub standing: Standing,
}

/// Those after `seq`, `reference` and `placed_at`.
pub(super) const CHANGING: &str = "amount, token, network, listed, expires_at, tolerance, cancelled_at, has_expired, accepted, \
    dismissed, has_too_many, has_signalled, paid_by, revision, last_change, state, received, payments, attention";

#[derive(sqlx::FromRow)]
pub(super) struct Stored {
    pub seq: i64,
    reference: String,
    placed_at: Timestamp,
    amount: String,
    token: String,
    network: Option<String>,
    listed: String,
    expires_at: Option<Timestamp>,
    tolerance: String,
    cancelled_at: Option<Moment>,
    #[sqlx(try_from = "i64")]
    has_expired: Flag,
    accepted: Option<String>,
    dismissed: String,
    #[sqlx(try_from = "i64")]
    has_too_many: Flag,
    #[sqlx(try_from = "i64")]
    has_signalled: Flag,
    paid_by: String,
    revision: i64,
    last_change: Option<i64>,
    state: String,
    received: String,
    payments: String,
    attention: Option<String>,
}

impl Stored {
    /// A verdict that is damaged is left out, and the next review makes another.
    pub fn decode(self) -> Result<OrderRecord> {
        let verdict = || {
            Some(Verdict {
                state: self.state.parse().ok()?,
                received: self.received.clone(),
                payments: serde_json::from_str(&self.payments).ok()?,
                attention: self
                    .attention
                    .iter()
                    .flat_map(|reasons| reasons.split(','))
                    .map(|reason| reason.parse().ok())
                    .collect::<Option<_>>()?,
            })
        };
        let terms = || {
            Some(Terms {
                amount: self.amount.parse().ok()?,
                token: self.token.clone(),
                network: self.network.clone(),
                payments: serde_json::from_str(&self.listed).ok()?,
                expires_at: self.expires_at,
                tolerance: self.tolerance.parse().ok()?,
            })
        };
        let standing = Standing {
            terms: terms().with_context(|| {
                format!("the terms of the order {:?} are damaged", self.reference)
            })?,
            cancelled_at: self.cancelled_at,
            has_expired: self.has_expired.0,
            accepted: self
                .accepted
                .as_deref()
                .and_then(|accepted| serde_json::from_str(accepted).ok()),
            dismissed: serde_json::from_str(&self.dismissed).unwrap_or_default(),
            has_too_many: self.has_too_many.0,
            has_signalled: self.has_signalled.0,
            paid_by: serde_json::from_str(&self.paid_by)?,
            verdict: verdict(),
        };
        let Self {
            seq,
            reference,
            placed_at,
            revision,
            last_change,
            ..
        } = self;
        Ok(OrderRecord {
            seq,
            reference,
            placed_at,
            revision,
            last_change,
            standing,
        })
    }
}

impl OrderRecord {
    pub fn order(&self) -> Order {
        self.standing.order(&self.reference, self.revision)
    }

    /// `seq`, `reference` and `placed_at`, then [`CHANGING`].
    pub(super) fn row(&self) -> Result<Vec<Value<'_>>> {
        let (standing, terms) = (&self.standing, &self.standing.terms);
        let verdict = standing
            .verdict
            .as_ref()
            .context("an order is saved before its review")?;
        let attention: Vec<&str> = verdict
            .attention
            .iter()
            .map(|reason| reason.as_str())
            .collect();
        Ok(values![
            self.seq,
            &self.reference,
            self.placed_at.0,
            terms.amount.as_str(),
            &terms.token,
            terms.network.as_ref(),
            list_text(&terms.payments),
            terms.expires_at.map(|at| at.0),
            terms.tolerance.as_str(),
            standing.cancelled_at,
            standing.has_expired,
            standing
                .accepted
                .as_ref()
                .map(serde_json::to_string)
                .transpose()?,
            serde_json::to_string(&standing.dismissed)?,
            standing.has_too_many,
            standing.has_signalled,
            serde_json::to_string(&standing.paid_by)?,
            self.revision,
            self.last_change,
            verdict.state.as_str(),
            &verdict.received,
            list_text(&verdict.payments),
            Some(attention.join(",")).filter(|reasons| !reasons.is_empty()),
        ])
    }
}
