//! An order as it is stored.

use anyhow::{Context, Result};

use crate::ledger::seq::OrderSeq;
use crate::rules::order::{Terms, Timers, TrackedOrder, Verdict};
use crate::rules::{Amount, Order};
use crate::store::{Value, list_text, values};
use crate::support::time::{Moment, Timestamp};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OrderRecord {
    pub seq: OrderSeq,
    pub reference: String,
    pub revision: i64,
    pub tracked: TrackedOrder,
}

/// The columns that can change, which is all but `seq`, `reference` and `placed_at`.
pub(super) const CHANGING: &str = "amount, token, network, listed, expires_at, tolerance, cancelled_at, has_expired, accepted, \
    dismissed, has_too_many, has_signalled, paid_by, attached, resolved, needs_acceptance, fetch_at, review_due_at, \
    is_review_overdue, revision, state, received, payments, attention";

#[derive(sqlx::FromRow)]
pub(super) struct OrderRow {
    pub seq: OrderSeq,
    reference: String,
    placed_at: Moment,
    is_restoring: bool,
    amount: String,
    token: String,
    network: Option<String>,
    listed: String,
    expires_at: Option<Timestamp>,
    tolerance: String,
    cancelled_at: Option<Moment>,
    has_expired: i64,
    accepted: Option<String>,
    dismissed: String,
    has_too_many: i64,
    has_signalled: i64,
    paid_by: String,
    attached: String,
    resolved: Option<String>,
    needs_acceptance: i64,
    fetch_at: Option<Moment>,
    review_due_at: Option<Moment>,
    is_review_overdue: i64,
    revision: i64,
    state: String,
    received: String,
    payments: String,
    attention: Option<String>,
}

impl OrderRow {
    /// Decodes the row. A damaged verdict becomes `None`, and is recomputed the next time that the order is judged.
    pub fn decode(self) -> Result<OrderRecord> {
        let verdict = || {
            Some(Verdict {
                state: self.state.parse().ok()?,
                received: Amount::of_sum(&self.received),
                is_cancelled: self.cancelled_at.is_some(),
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
        let tracked = TrackedOrder {
            terms: terms().with_context(|| {
                format!("the terms of the order {:?} are damaged", self.reference)
            })?,
            placed_at: self.placed_at,
            timers: Timers {
                fetch_at: self.fetch_at,
                review_due_at: self.review_due_at,
                is_review_overdue: self.is_review_overdue != 0,
            },
            attached: serde_json::from_str(&self.attached)?,
            resolved: self
                .resolved
                .as_deref()
                .map(serde_json::from_str)
                .transpose()?,
            needs_acceptance: self.needs_acceptance != 0,
            is_restoring: self.is_restoring,
            cancelled_at: self.cancelled_at,
            has_expired: self.has_expired != 0,
            accepted: self
                .accepted
                .as_deref()
                .and_then(|accepted| serde_json::from_str(accepted).ok()),
            dismissed: serde_json::from_str(&self.dismissed).unwrap_or_default(),
            has_too_many: self.has_too_many != 0,
            has_signalled: self.has_signalled != 0,
            paid_by: serde_json::from_str(&self.paid_by)?,
            verdict: verdict(),
        };
        Ok(OrderRecord {
            seq: self.seq,
            reference: self.reference,
            revision: self.revision,
            tracked,
        })
    }
}

impl OrderRecord {
    pub fn order(&self) -> Order {
        self.tracked.order(&self.reference, self.revision)
    }

    /// Returns the values of `seq`, `reference` and `placed_at`, followed by those of the [`CHANGING`] columns.
    pub(super) fn row(&self) -> Result<Vec<Value<'_>>> {
        let (tracked, terms) = (&self.tracked, &self.tracked.terms);
        let verdict = tracked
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
            tracked.placed_at,
            terms.amount.as_str(),
            &terms.token,
            terms.network.as_ref(),
            list_text(&terms.payments),
            terms.expires_at.map(|at| at.0),
            terms.tolerance.as_str(),
            tracked.cancelled_at,
            tracked.has_expired,
            tracked
                .accepted
                .as_ref()
                .map(serde_json::to_string)
                .transpose()?,
            serde_json::to_string(&tracked.dismissed)?,
            tracked.has_too_many,
            tracked.has_signalled,
            serde_json::to_string(&tracked.paid_by)?,
            serde_json::to_string(&tracked.attached)?,
            tracked
                .resolved
                .as_ref()
                .map(serde_json::to_string)
                .transpose()?,
            tracked.needs_acceptance,
            tracked.timers.fetch_at,
            tracked.timers.review_due_at,
            tracked.timers.is_review_overdue,
            self.revision,
            verdict.state.as_str(),
            verdict.received.as_str(),
            list_text(&verdict.payments),
            Some(attention.join(",")).filter(|reasons| !reasons.is_empty()),
        ])
    }
}
