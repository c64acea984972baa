//! The counts that say whether all is well.

use std::collections::BTreeMap;

use anyhow::Result;
use secrecy::SecretString;
use serde::Serialize;
use strum::VariantArray;
use utoipa::ToSchema;

use super::Ledger;
use crate::projection::Attention;
use crate::relay::signature;
use crate::store::forwards::{self, ForwardStatus};
use crate::store::leases::{self, Class, Work};
use crate::store::notes::{self, Note};
use crate::store::quarantine::{self, Cause};
use crate::store::{attention, events, head, pending};
use crate::time::Timestamp;

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Status {
    pub events: EventCounts,
    /// How many resources show each reason.
    pub attention: BTreeMap<Attention, i64>,
    pub changes: i64,
    pub fetches: FetchStatus,
    pub forwards: ForwardCounts,
    pub quarantine: QuarantineCounts,
    pub secrets: Vec<SecretUse>,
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
            && (self.fetches.due == 0 || !self.fetches.enabled)
    }
}

impl Ledger {
    pub async fn status(&self, secrets: &[SecretString], fetching: bool) -> Result<Status> {
        let now = self.clock.now();
        let mut conn = self.store.snapshot().await?;
        let head = head::read(&mut conn).await?;
        let backlog = pending::backlog(&mut conn).await?;
        let notes = notes::read(&mut conn).await?;
        let mut reasons: BTreeMap<Attention, i64> = Attention::VARIANTS.iter().map(|reason| (*reason, 0)).collect();
        for (reason, count) in attention::counts(&mut conn).await? {
            reasons.insert(reason.parse()?, count);
        }
        let (mut fetches_due, mut forwards_due) = (0, 0);
        for class in [Class::Urgent, Class::Routine] {
            fetches_due += leases::count_due(&mut conn, &Work::Fetch, class, now).await?;
            for handler in &self.handlers {
                forwards_due += leases::count_due(&mut conn, &Work::Forward(handler.clone()), class, now).await?;
            }
        }
        let last_matched = |secret| notes.time(&Note::SecretMatchedAt(signature::fingerprint(secret)));
        let status = Status {
            events: EventCounts {
                total: head.applied + head.held + backlog.pending,
                pending: backlog.pending,
                applied: head.applied,
                held: head.held,
                failing: backlog.failing,
                too_large: notes.count(&Note::TooLarge),
                oldest_pending_at: backlog.oldest,
                last_received_at: events::last_received_at(&mut conn).await?,
            },
            attention: reasons,
            changes: head.changes,
            fetches: FetchStatus {
                enabled: fetching,
                due: fetches_due,
                bad_key: notes.time(&Note::KeyRefusedAt) > notes.time(&Note::KeyAcceptedAt),
                paused_until: notes.fetch_pause(),
            },
            forwards: ForwardCounts {
                pending: forwards::count(&mut conn, ForwardStatus::Pending).await?,
                due: forwards_due,
                dead: forwards::count(&mut conn, ForwardStatus::Dead).await?,
            },
            quarantine: QuarantineCounts {
                no_secret_matches: quarantine::usage(&mut conn, Cause::NoSecretMatches).await?.0,
                timestamp_out_of_tolerance: quarantine::usage(&mut conn, Cause::TimestampOutOfTolerance).await?.0,
                evicted: notes.count(&Note::Evictions),
            },
            secrets: secrets
                .iter()
                .zip(1..)
                .map(|(secret, position)| SecretUse { position, last_matched_at: last_matched(secret) })
                .collect(),
        };
        conn.rollback().await?;
        Ok(status)
    }
}
