//! What an operator should look at. The API, `status --check`, the console and the metrics all show this one list.

use std::time::Duration;

use serde::Serialize;
use utoipa::ToSchema;

use super::Status;
use super::gauges::{self, Gauge, Gauges};
use crate::ledger::audit::{Action, Remark};
use crate::ledger::events::readings;
use crate::ledger::forwards::HandlerState;
use crate::ledger::{Ledger, quarantine};
use crate::time::{Moment, Timestamp};

/// What has lasted less long may be a restart or a deploy.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Serialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum ProblemName {
    ApplyingStalled,
    BacklogUnserved,
    PushesFailing,
    PushesDead,
    HeldEvents,
    BadKey,
    FetchingPaused,
    DeliveriesRejected,
    DeliveriesLost,
    DeliveriesTooLarge,
    DeliveriesMisrouted,
    DeliveriesUnsigned,
    LogGrowing,
    SecretsDiffer,
    AlertsFailing,
    DeliveriesRefused,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = StatusProblem)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Problem {
    pub name: ProblemName,
    /// What is wrong, and what to do.
    pub detail: String,
    /// Only on a problem that can be acknowledged. Pass it as `upTo`, so that what has happened since stays listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub up_to: Option<i64>,
}

impl Problem {
    /// Only the instance knows of this, since the database cannot be told.
    pub fn deliveries_refused() -> Self {
        let detail = "This instance could not store the last delivery, which got 503. Relay retries for a few hours. Read the log, and check the database and its disk.";
        Self {
            name: ProblemName::DeliveriesRefused,
            detail: detail.to_owned(),
            up_to: None,
        }
    }
}

/// `held` and `rejected` are the held events and the quarantined deliveries that nobody has acknowledged: how many, and
/// the number of the last.
pub(super) fn find(
    status: &Status,
    handlers: &[HandlerState],
    gauges: &Gauges,
    [(held, last_held), (rejected, last_rejected)]: [(i64, i64); 2],
    secrets_differ: bool,
    now: Moment,
) -> Vec<Problem> {
    use ProblemName::*;
    let Status {
        events,
        fetches,
        quarantine,
        ..
    } = status;
    let mut problems = Vec::new();
    let mut add = |name: ProblemName, detail: Option<String>| {
        let up_to = match name {
            HeldEvents => Some(last_held),
            DeliveriesRejected => Some(last_rejected).filter(|_| rejected > 0),
            _ => name.counter().map(|counter| gauges.count(&counter)),
        };
        problems.extend(detail.map(|detail| Problem {
            name,
            detail,
            up_to,
        }))
    };
    let is_long_ago = |at: &Timestamp| now.since(at.0) >= PATIENCE;
    let is_news = |name, count| count > gauges.count(&Gauge::Acknowledged(name));

    let oldest = events.oldest_pending_at.filter(is_long_ago);
    add(ApplyingStalled, oldest.map(|at| {
        format!("Events have waited since {at} to be applied: {}, of which {} keep failing. See that a service runs, and read its log.", events.pending, events.failing)
    }));
    for HandlerState {
        name,
        backlog,
        dead,
        is_served,
        failing_since,
        ..
    } in handlers
    {
        add(BacklogUnserved, (*backlog > 0 && !is_served).then(|| {
            format!("No instance runs the handler {name}, which is owed changes: {backlog}. Start one that has it, or forget it, in the console or with `DELETE /v1/handlers/{name}`.")
        }));
        add(PushesFailing, failing_since.filter(is_long_ago).map(|since| {
            format!("The handler {name} has been failing since {since}. Changes that it is owed: {backlog}.")
        }));
        add(PushesDead, (*dead > 0).then(|| {
            format!("Dead pushes of the handler {name}: {dead}. Later changes of their resources wait until they are retried or skipped.")
        }));
    }
    add(HeldEvents, (held > 0).then(|| {
        format!("Held events: {}. `relay-receiver doctor` says why, and `rebuild` applies them once the profile reads them.", events.held)
    }));
    add(BadKey, fetches.bad_key.then(|| "Nothing can be fetched, since Relay refuses the key. Correct RELAY_ACCESS_KEY and restart.".to_owned()));
    add(FetchingPaused, fetches.paused_until.map(|until| format!("Relay has asked for no GET before {until}. Lower RELAY_API_RATE if that happens often.")));
    // A correctly signed delivery is real money, so it stays a problem until it is admitted.
    add(DeliveriesRejected, (rejected > 0 || quarantine.timestamp_out_of_tolerance > 0).then(|| {
        let (unmatched, untimely) = (quarantine.no_secret_matches, quarantine.timestamp_out_of_tolerance);
        format!("Rejected deliveries are in the quarantine: {unmatched} match no secret, and {untimely} had the wrong time. If the former are Relay's, correct RELAY_WEBHOOK_SECRET and restart. For the latter, set the clock and admit them.")
    }));
    add(DeliveriesLost, is_news(DeliveriesLost, quarantine.evicted).then(|| {
        format!("Rejected deliveries that were too large to keep, or that the full quarantine has dropped: {}. If any was Relay's, replay it from Relay.", quarantine.evicted)
    }));
    add(DeliveriesTooLarge, is_news(DeliveriesTooLarge, events.too_large).then(|| {
        format!("Deliveries that were too large to take: {}. If any was Relay's, reconcile its resource.", events.too_large)
    }));
    let (misrouted, unsigned) = (
        gauges.count(&Gauge::Misrouted),
        gauges.count(&Gauge::Unsigned),
    );
    add(DeliveriesMisrouted, is_news(DeliveriesMisrouted, misrouted).then(|| {
        let path = gauges.misrouted_path().unwrap_or_default();
        format!("Correctly signed deliveries that came to a wrong path: {misrouted}, the last to {path}. They got 503, and Relay retries for a few hours. Send them to /relay/webhooks on the public listener.")
    }));
    add(DeliveriesUnsigned, is_news(DeliveriesUnsigned, unsigned).then(|| {
        format!("Deliveries with a Relay-Event-Id and no usable Relay-Signature: {unsigned}. If a proxy removes that header, correct it, and then replay the deliveries from Relay.")
    }));
    add(LogGrowing, gauges.time(&Gauge::LogBlockedAt).filter(|at| !is_long_ago(at)).map(|_| {
        "SQLite's -wal file is growing, since a reader keeps a transaction open. Close that reader.".to_owned()
    }));
    add(SecretsDiffer, secrets_differ.then(|| {
        "Instances with no signing secret in common share this ledger, so test money may ship real orders. Stop the one that does not belong, and set RECEIVER_ACCOUNT on both.".to_owned()
    }));
    add(AlertsFailing, gauges.time(&Gauge::AlertsFailingUntil).filter(|until| until.0 > now).map(|_| {
        "The chat does not take alerts; the log has its answer. Check RECEIVER_ALERT_URL. It is told once it is back.".to_owned()
    }));
    problems
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum AcknowledgeError {
    #[error("{0} counts nothing that is past; it goes when its cause does")]
    Ongoing(ProblemName),
    #[error(transparent)]
    Store(#[from] anyhow::Error),
}

impl ProblemName {
    /// The count of past deliveries that the problem reports, if it reports one.
    fn counter(self) -> Option<Gauge> {
        match self {
            Self::DeliveriesLost => Some(Gauge::Evictions),
            Self::DeliveriesTooLarge => Some(Gauge::TooLarge),
            Self::DeliveriesMisrouted => Some(Gauge::Misrouted),
            Self::DeliveriesUnsigned => Some(Gauge::Unsigned),
            _ => None,
        }
    }

    pub fn counts_things_past(self) -> bool {
        matches!(self, Self::HeldEvents | Self::DeliveriesRejected) || self.counter().is_some()
    }
}

impl Ledger {
    /// Hides a problem until there is more of what it counts. `up_to` is the [`Problem::up_to`] that the operator saw.
    pub async fn acknowledge(
        &self,
        name: ProblemName,
        up_to: Option<i64>,
        remark: Remark<'_>,
    ) -> Result<(), AcknowledgeError> {
        if !name.counts_things_past() {
            return Err(AcknowledgeError::Ongoing(name));
        }
        let mut conn = self.store.write().await?;
        let reached = match name.counter() {
            Some(counter) => gauges::read(&mut conn).await?.count(&counter),
            None if name == ProblemName::HeldEvents => readings::held_after(&mut conn, 0).await?.1,
            None => quarantine::sql::newer(&mut conn, 0).await?.1,
        };
        let seen = up_to.map_or(reached, |up_to| up_to.min(reached));
        gauges::set(&mut conn, &Gauge::Acknowledged(name), seen).await?;
        remark
            .record(&mut conn, Action::Acknowledge, format!("problem {name}"))
            .await?;
        Ok(conn.commit().await?)
    }
}
