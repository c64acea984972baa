//! Gives changes to a handler. One instance at a time has the handler's lease, and the others stand by.
//!
//! These are no apalis jobs: a job for each change costs two synced writes, where one record here covers hundreds.

mod breaker;
pub(crate) mod push;
mod tenure;
#[cfg(test)]
mod tests;
mod window;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use self::tenure::Tenure;
use crate::ledger::Ledger;
use crate::ledger::forwards::{Cursor, Fate, Outgoing};
use crate::ledger::reader::LedgerReader;
use crate::ledger::work::Lease;
use crate::metrics::{ForwardOutcome, Metrics};
use crate::outbound::TIMEOUT;
use crate::projection::Only;
use crate::throttle::Throttle;
use crate::time::{DAY, backoff};

const DEAD_AFTER: Duration = DAY.saturating_mul(3);
const STANDBY_POLL: Duration = Duration::from_millis(500);

/// A handler's failure that names the earliest time for the next try.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct RetryLater {
    message: String,
    wait: Duration,
}

/// Takes a change as it is stored.
type Call = dyn Fn(Bytes, LedgerReader) -> BoxFuture<'static, Result<()>> + Send + Sync;

#[derive(Clone)]
pub(crate) struct NamedHandler {
    pub name: String,
    pub only: Only,
    pub call: Arc<Call>,
    /// Where a replay hears of failures, while there is room.
    pub failures: Option<mpsc::Sender<Failure>>,
}

pub(crate) struct Failure {
    pub handler: String,
    pub change: Bytes,
    pub error: String,
}

pub(super) struct Forwarder {
    pub ledger: Arc<Ledger>,
    pub metrics: Arc<Metrics>,
    pub handler: NamedHandler,
    pub concurrency: usize,
    pub log: Throttle,
}

/// What came of one call.
struct Called {
    change: i64,
    is_first_try: bool,
    fate: Fate,
    asked_wait: Duration,
}

impl Forwarder {
    pub async fn claim(&self) -> Result<Option<(Lease, Cursor)>> {
        self.ledger
            .forwards()
            .claim(&self.handler.name, &self.handler.only)
            .await
    }

    pub async fn run(
        self: Arc<Self>,
        mut claimed: Option<(Lease, Cursor)>,
        stopping: CancellationToken,
    ) {
        loop {
            if let Some((lease, cursor)) = claimed {
                let served = Tenure::new(self.clone(), lease)
                    .serve(cursor, &stopping)
                    .await;
                served.unwrap_or_else(|error| self.report(&error));
            }
            if stopping
                .run_until_cancelled(sleep(STANDBY_POLL))
                .await
                .is_none()
            {
                return;
            }
            claimed = self
                .claim()
                .await
                .inspect_err(|error| self.report(error))
                .ok()
                .flatten();
        }
    }

    fn report(&self, error: &anyhow::Error) {
        if let Some(omitted) = self.log.pass() {
            tracing::error!(
                handler = self.handler.name,
                omitted,
                "cannot forward changes, and will try again: {error:#}"
            );
        }
    }

    async fn call(
        self: Arc<Self>,
        Outgoing {
            change,
            event_id,
            body,
            tries,
            ..
        }: Outgoing,
    ) -> Called {
        let span = tracing::debug_span!("forward", handler = self.handler.name, event_id, change);
        let reader = LedgerReader(self.ledger.clone());
        let calling = AssertUnwindSafe(async { (self.handler.call)(body.clone(), reader).await })
            .catch_unwind();
        let result = match timeout(TIMEOUT, calling.instrument(span.clone())).await {
            Ok(Ok(result)) => result,
            Ok(Err(panic)) => {
                let message = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                Err(anyhow!(
                    "the handler panicked: {}",
                    message.unwrap_or("no message")
                ))
            }
            Err(_) => Err(anyhow!("no answer within {} s", TIMEOUT.as_secs())),
        };
        self.metrics.forward(if result.is_ok() {
            ForwardOutcome::Delivered
        } else {
            ForwardOutcome::Failed
        });
        let called = Called {
            change,
            is_first_try: tries.attempts == 0,
            fate: Fate::Delivered,
            asked_wait: Duration::ZERO,
        };
        let Err(error) = result else {
            tracing::debug!(parent: &span, "forwarded");
            return called;
        };
        let (now, failures) = (
            self.ledger.clock.now(),
            u32::try_from(tries.attempts + 1).unwrap_or(u32::MAX),
        );
        let asked_wait = error
            .downcast_ref::<RetryLater>()
            .map_or(Duration::ZERO, |later| later.wait);
        let wait =
            backoff(self.ledger.timing.retry_base, failures, fastrand::u8(..)).max(asked_wait);
        let (is_dead, error) = (
            tries
                .failing_since
                .is_some_and(|since| now.since(since) >= DEAD_AFTER),
            format!("{error:#}"),
        );
        if let Some(omitted) = self.log.pass() {
            tracing::warn!(
                handler = self.handler.name,
                event_id,
                is_dead,
                omitted,
                error,
                "a change was not taken"
            );
        }
        if let Some(failures) = &self.handler.failures {
            let _ = failures.try_send(Failure {
                handler: self.handler.name.clone(),
                change: body,
                error: error.clone(),
            });
        }
        Called {
            fate: Fate::Failed {
                error,
                retry_at: (!is_dead).then_some(now + wait),
            },
            asked_wait,
            ..called
        }
    }
}
