//! Delivers undelivered changes (the outbox) to one handler. The instance that holds the handler's lease runs this
//! loop, and the other instances stand by.
//!
//! Each iteration records the results so far, reads the changes that are due, and starts a call for each. The calls are
//! not apalis jobs: one job per change would cost two synced commits, while one commit here covers hundreds of changes.

mod call;
mod handler;
mod pacing;
pub(crate) mod push;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use strum::VariantArray;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout_at};

use self::call::{Caller, Finished};
use self::pacing::Pacing;
use super::job::Context;
use super::supervisor::Supervisor;
use crate::ledger::outbox::{Attempt, Lane, Lease};
use crate::ledger::seq::{OutboxSeq, SubjectSeq};

pub(crate) use handler::{Failure, NamedHandler};

/// How soon the loop notices a retry that falls due, or a change that another process has written.
const POLL: Duration = Duration::from_millis(200);
const STANDBY_POLL: Duration = Duration::from_millis(500);
/// The loop collects results for this long, so that they share a commit.
const GATHER_FOR: Duration = Duration::from_millis(25);
/// A call starts within 1 s after a renewal is due and takes at most 10 s, so the lease of 13.5 s outlasts it.
const RENEW_EVERY: Duration = Duration::from_millis(1500);
/// The loop stops prefetching while the changes in memory take this many bytes.
const MAX_BYTES: usize = 8 << 20;

/// Starts the loop. It tries to take the lease before it returns, so that the handler counts as served from the start.
pub(super) async fn start(supervisor: &Supervisor, context: &Arc<Context>, handler: NamedHandler) {
    let lease = Lease {
        handler: handler.name.clone(),
        holder: fastrand::i64(1..),
    };
    let caller = Arc::new(Caller::new(context.clone(), handler));
    let mut has_lease = take_lease(&caller, &lease).await;
    supervisor.spawn_graceful(|stopping| async move {
        loop {
            if has_lease {
                let served = DeliveryLoop::new(caller.clone(), &lease).serve().await;
                served.unwrap_or_else(|error| caller.report(&error));
            }
            if stopping
                .run_until_cancelled(sleep(STANDBY_POLL))
                .await
                .is_none()
            {
                return;
            }
            has_lease = take_lease(&caller, &lease).await;
        }
    });
}

async fn take_lease(caller: &Caller, lease: &Lease) -> bool {
    let taken = caller.context.ledger.outbox().take_lease(lease).await;
    taken
        .inspect_err(|error| caller.report(error))
        .unwrap_or(false)
}

struct DeliveryLoop<'a> {
    caller: Arc<Caller>,
    lease: &'a Lease,
    renewed_at: Option<Instant>,
    pacing: Pacing,
    calls: JoinSet<Finished>,
    /// The resources and orders that have a call in `calls`. `bytes` is the total size of their changes.
    busy: HashSet<SubjectSeq>,
    bytes: usize,
    /// `attempts` and `blocked` hold the results that the next iteration records.
    attempts: Vec<Attempt>,
    blocked: Vec<OutboxSeq>,
}

impl<'a> DeliveryLoop<'a> {
    fn new(caller: Arc<Caller>, lease: &'a Lease) -> Self {
        let settings = &caller.context.settings;
        Self {
            pacing: Pacing::new(settings.forward_concurrency, settings.timing.retry_base),
            caller,
            lease,
            renewed_at: None,
            calls: JoinSet::new(),
            busy: HashSet::new(),
            bytes: 0,
            attempts: Vec::new(),
            blocked: Vec::new(),
        }
    }

    /// Runs until shutdown or a database error. The lease is released only after all calls have finished.
    async fn serve(mut self) -> Result<()> {
        let served = self.run().await;
        while self.calls.join_next().await.is_some() {}
        served.and(
            self.caller
                .context
                .ledger
                .outbox()
                .release_lease(self.lease)
                .await,
        )
    }

    async fn run(&mut self) -> Result<()> {
        let context = self.caller.context.clone();
        loop {
            let changed = context.ledger.wakeups.changed.notified();
            self.record().await?;
            let is_stopping = context.stopping.is_cancelled();
            if is_stopping && self.calls.is_empty() {
                return Ok(());
            } else if !is_stopping {
                self.start_due_calls().await?;
            }
            // Rows that are blocked by an earlier change may have hidden other due rows, so read again at once.
            let wait = if self.blocked.is_empty() {
                POLL
            } else {
                Duration::ZERO
            };
            tokio::select! {
                Some(finished) = self.calls.join_next() => {
                    self.finish(finished?);
                    let deadline = Instant::now() + GATHER_FOR;
                    while let Ok(Some(finished)) = timeout_at(deadline, self.calls.join_next()).await {
                        self.finish(finished?);
                    }
                }
                () = changed => {}
                () = sleep(wait) => {}
                () = context.stopping.cancelled(), if !is_stopping => {}
            }
            while let Some(finished) = self.calls.try_join_next() {
                self.finish(finished?);
            }
        }
    }

    /// Stores the results and renews the lease. The next change of a resource or an order is read only after this, so
    /// even after a crash an app never receives an earlier change again after a later one.
    async fn record(&mut self) -> Result<()> {
        let must_renew = self.renewed_at.is_none_or(|at| at.elapsed() >= RENEW_EVERY);
        if must_renew || !self.attempts.is_empty() || !self.blocked.is_empty() {
            self.renewed_at = Some(Instant::now());
            let outbox = self.caller.context.ledger.outbox();
            outbox
                .record(
                    self.lease,
                    &self.attempts,
                    &self.blocked,
                    self.pacing.down_since,
                )
                .await?;
            self.attempts.clear();
            self.blocked.clear();
        }
        Ok(())
    }

    async fn start_due_calls(&mut self) -> Result<()> {
        let ledger = self.caller.context.ledger.clone();
        // The deadline is set before the reads, so that a slow database cannot push a call past the end of the lease.
        let start_by = self
            .renewed_at
            .map_or(Instant::now(), |at| (at + RENEW_EVERY).min(Instant::now()))
            + call::START_WITHIN;
        for &lane in Lane::VARIANTS {
            let Some(wanted) = self.pacing.wanted(lane, ledger.clock.now()) else {
                continue;
            };
            if self.bytes >= MAX_BYTES {
                break;
            }
            let (due, blocked) = ledger.outbox().due(self.lease, wanted, &self.busy).await?;
            self.blocked.extend(blocked);
            for change in due {
                self.pacing.note_start(lane);
                self.busy.insert(change.row.subject);
                self.bytes += change.body.len();
                self.calls
                    .spawn(self.caller.clone().call(lane, change, start_by));
            }
        }
        Ok(())
    }

    fn finish(&mut self, finished: Finished) {
        self.busy.remove(&finished.row.subject);
        self.bytes -= finished.size;
        let (was_down, now) = (
            self.pacing.down_since.is_some(),
            self.caller.context.ledger.clock.now(),
        );
        self.pacing.note_end(finished.lane, finished.answer, now);
        let handler = &self.lease.handler;
        match (was_down, self.pacing.down_since.is_some()) {
            (false, true) => tracing::warn!(
                handler,
                "the app is down, so it gets one change at a time until it answers again"
            ),
            (true, false) => tracing::info!(handler, "the app is back"),
            _ => {}
        }
        let row = finished.row;
        self.attempts
            .extend(finished.result.map(|result| Attempt { row, result }));
    }
}
