//! Which problems there are now. The API, `status --check`, the console and the metrics all show this one list.

use std::time::Duration;

use super::{Problem, ProblemName, Status};
use crate::ledger::gauges::{Gauge, Gauges};
use crate::ledger::outbox::HandlerState;
use crate::support::time::{Moment, Timestamp};

/// What has lasted less long may be a restart or a deploy.
const PATIENCE: Duration = Duration::from_secs(60);

/// What the problems depend on besides the status. Each pair says how many things nobody has acknowledged, and gives
/// the number of the last.
pub(super) struct Findings {
    pub held: (i64, i64),
    pub rejected: (i64, i64),
    pub unclaimed: (i64, i64),
    pub secrets_differ: bool,
    /// The time of the backup, while the ledger is restoring.
    pub backup_at: Option<Timestamp>,
}

pub(super) fn find(
    status: &Status,
    handlers: &[HandlerState],
    gauges: &Gauges,
    findings: Findings,
    now: Moment,
) -> Vec<Problem> {
    use ProblemName::*;
    let Findings {
        held: (held, last_held),
        rejected: (rejected, last_rejected),
        unclaimed: (unclaimed, last_unclaimed),
        secrets_differ,
        backup_at,
    } = findings;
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
            PaymentsUnclaimed => Some(last_unclaimed),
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
    let is_news =
        |name: ProblemName, count| count > gauges.count(&Gauge::Acknowledged(name.into()));

    add(Restoring, backup_at.map(|at| {
        format!("This ledger was restored from a backup of {at}, and orders from that backup will not ship yet. Repeat the cancellations and other decisions made since then, check `relay-receiver restore finish --check`, and run `relay-receiver restore finish`.")
    }));
    add(PaymentsUnclaimed, (unclaimed > 0).then(|| {
        format!("Payments with money that belong to no order: {unclaimed}. A buyer may have mistyped a reference. Attach each to its order, or refund it.")
    }));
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
