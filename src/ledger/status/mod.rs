//! The counts that say whether all is well.

pub(crate) mod gauges;
mod problems;

use std::collections::BTreeMap;

use anyhow::Result;
use secrecy::SecretString;
use serde::Serialize;
use strum::VariantArray;
use utoipa::ToSchema;

use self::gauges::Gauge;
use super::events::{self, pending};
use super::quarantine::{self, Cause};

use super::work::{self, Queue};
use super::{Ledger, account, attention, forwards, head, orders};
use crate::projection::{Attention, OrderAttention, OrderState};
use crate::relay::signature;
use crate::time::Timestamp;

pub(crate) use problems::{AcknowledgeError, Problem, ProblemName};

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Status {
    /// The ledger's RECEIVER_ACCOUNT.
    pub account: Option<String>,
    pub events: EventCounts,
    /// How many resources show each reason.
    pub attention: BTreeMap<Attention, i64>,
    pub orders: OrderCounts,
    pub books: BookCounts,
    pub changes: i64,
    pub fetches: FetchStatus,
    pub forwards: ForwardCounts,
    pub quarantine: QuarantineCounts,
    pub secrets: Vec<SecretUse>,
    /// How many resources an upgrade has yet to read again.
    pub outdated: i64,
    /// How often a resource's bodies and changes were removed for their age.
    pub pruned: i64,
    /// Empty when all is well.
    pub problems: Vec<Problem>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EventCounts {
    pub total: i64,
    pub pending: i64,
    pub applied: i64,
    pub held: i64,
    /// Pending events that could not be applied, and are being retried.
    pub failing: i64,
    /// Deliveries that got 413.
    pub too_large: i64,
    pub oldest_pending_at: Option<Timestamp>,
    pub last_received_at: Option<Timestamp>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FetchStatus {
    /// Whether Relay's API is configured.
    pub enabled: bool,
    pub due: i64,
    /// Relay refused the key, and has not accepted it since.
    pub bad_key: bool,
    pub paused_until: Option<Timestamp>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct OrderCounts {
    pub total: i64,
    /// In this state, which waits for a person.
    pub review: i64,
    /// Likewise.
    pub reversed: i64,
    /// How many show each reason.
    pub attention: BTreeMap<OrderAttention, i64>,
    pub expiries_due: i64,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BookCounts {
    pub closed_to: Option<Timestamp>,
    pub entries: i64,
    /// Those that belong in a period that was closed.
    pub late_entries: i64,
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct ForwardCounts {
    pub pending: i64,
    pub due: i64,
    pub dead: i64,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct QuarantineCounts {
    pub no_secret_matches: i64,
    pub timestamp_out_of_tolerance: i64,
    pub evicted: i64,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SecretUse {
    /// In RELAY_WEBHOOK_SECRET, from 1.
    pub position: usize,
    pub last_matched_at: Option<Timestamp>,
}

impl Status {
    /// No work is due. What waits for a later time does not count.
    pub fn is_idle(&self) -> bool {
        self.events.pending == self.events.failing
            && self.forwards.due == 0
            && self.outdated == 0
            && self.orders.expiries_due == 0
            && (self.fetches.due == 0 || !self.fetches.enabled)
    }
}

impl Ledger {
    pub async fn status(&self, secrets: &[SecretString], fetching: bool) -> Result<Status> {
        let now = self.clock.now();
        let mut conn = self.store.snapshot().await?;
        let head = head::read(&mut conn).await?;
        let backlog = pending::backlog(&mut conn).await?;
        let gauges = gauges::read(&mut conn).await?;
        let handlers = forwards::handlers::all(&mut conn, head.changes, now).await?;
        let reasons = attention::counts(&mut conn).await?;
        let last_matched =
            |secret| gauges.time(&Gauge::SecretMatchedAt(signature::fingerprint(secret)));
        let mut status = Status {
            account: head.account.clone(),
            events: EventCounts {
                total: head.applied + head.held + backlog.pending,
                pending: backlog.pending,
                applied: head.applied,
                held: head.held,
                failing: backlog.failing,
                too_large: gauges.count(&Gauge::TooLarge),
                oldest_pending_at: backlog.oldest,
                last_received_at: events::sql::last_received_at(&mut conn).await?,
            },
            attention: count_each(&reasons),
            orders: OrderCounts {
                total: head.orders,
                review: orders::sql::count_in(&mut conn, OrderState::Review).await?,
                reversed: orders::sql::count_in(&mut conn, OrderState::Reversed).await?,
                attention: count_each(&reasons),
                expiries_due: work::sql::count_due(&mut conn, &Queue::Expiry, now).await?,
            },
            books: BookCounts {
                closed_to: head.closed_to.map(Timestamp),
                entries: head.entries,
                late_entries: head.late_entries,
            },
            changes: head.changes,
            fetches: FetchStatus {
                enabled: fetching,
                due: work::sql::count_due(&mut conn, &Queue::Fetch, now).await?,
                bad_key: gauges.time(&Gauge::KeyRefusedAt) > gauges.time(&Gauge::KeyAcceptedAt),
                paused_until: gauges.fetch_pause(),
            },
            forwards: ForwardCounts {
                pending: handlers
                    .iter()
                    .map(|handler| handler.backlog - handler.dead)
                    .sum(),
                due: handlers.iter().map(|handler| handler.due).sum(),
                dead: handlers.iter().map(|handler| handler.dead).sum(),
            },
            quarantine: QuarantineCounts {
                no_secret_matches: quarantine::sql::usage(&mut conn, Cause::NoSecretMatches)
                    .await?
                    .0,
                timestamp_out_of_tolerance: quarantine::sql::usage(
                    &mut conn,
                    Cause::TimestampOutOfTolerance,
                )
                .await?
                .0,
                evicted: gauges.count(&Gauge::Evictions),
            },
            secrets: secrets
                .iter()
                .zip(1..)
                .map(|(secret, position)| SecretUse {
                    position,
                    last_matched_at: last_matched(secret),
                })
                .collect(),
            outdated: head.outdated,
            pruned: gauges.count(&Gauge::Pruned),
            problems: Vec::new(),
        };
        let acknowledged = |name| gauges.count(&Gauge::Acknowledged(name));
        let held =
            events::readings::held_after(&mut conn, acknowledged(ProblemName::HeldEvents)).await?;
        let rejected =
            quarantine::sql::newer(&mut conn, acknowledged(ProblemName::DeliveriesRejected))
                .await?;
        let secrets_differ = account::secrets_differ(&mut conn).await?;
        status.problems = problems::find(
            &status,
            &handlers,
            &gauges,
            [held, rejected],
            secrets_differ,
            now,
        );
        conn.rollback().await?;
        Ok(status)
    }
}

fn count_each<R: VariantArray + Copy + Ord + Into<&'static str>>(
    counts: &[(String, i64)],
) -> BTreeMap<R, i64> {
    let count = |reason: R| {
        counts
            .iter()
            .find(|(name, _)| name == reason.into())
            .map_or(0, |(_, count)| *count)
    };
    R::VARIANTS
        .iter()
        .map(|&reason| (reason, count(reason)))
        .collect()
}
