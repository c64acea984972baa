//! The forward job: one change to one handler.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::time::timeout;

use crate::ledger::Ledger;
use crate::metrics::{Metrics, PushOutcome};
use crate::outbound::TIMEOUT;
use crate::projection::Change;
use crate::store::leases::{self, Lease, Work};
use crate::store::{Conn, forwards, head};
use crate::throttle::Throttle;
use crate::time::{DAY, backoff};

const DEAD_AFTER: Duration = DAY.saturating_mul(3);

/// A handler's failure that names the earliest time for the next try.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct RetryLater {
    pub message: String,
    pub wait: Duration,
}

#[derive(Clone)]
pub(crate) struct NamedHandler {
    pub name: String,
    pub call: Arc<dyn Fn(Change) -> BoxFuture<'static, Result<()>> + Send + Sync>,
}

pub(super) struct Forwarder {
    pub ledger: Arc<Ledger>,
    pub metrics: Arc<Metrics>,
    pub handler: NamedHandler,
    pub log: Throttle,
}

impl Forwarder {
    pub async fn run(self: Arc<Self>, lease: Lease) -> Result<()> {
        let Self { ledger, metrics, handler, log } = &*self;
        let due = forwards::if_due(&mut ledger.store.read().await?, lease.subject, ledger.clock.now()).await?;
        let Some(forward) = due.filter(|_| lease.outlasts(TIMEOUT)) else {
            return self.finish(ledger.store.write().await?, lease).await;
        };
        let result = self.call(&forward.body).await;
        let now = ledger.clock.now();
        let mut conn = ledger.store.write().await?;
        match &result {
            Ok(()) => {
                head::lock(&mut conn).await?;
                forwards::complete(&mut conn, &forward, now).await?;
            }
            Err(error) => {
                let asked = error.downcast_ref::<RetryLater>().map_or(Duration::ZERO, |later| later.wait);
                let wait = backoff(ledger.timing.retry_base, u32::try_from(forward.attempts + 1)?, fastrand::u8(..))
                    .max(asked);
                let is_dead = forward.failing_since.is_some_and(|since| now.since(since) >= DEAD_AFTER);
                forwards::fail(&mut conn, forward.seq, now, (!is_dead).then_some(now + wait), &format!("{error:#}"))
                    .await?;
                if let Some(omitted) = log.pass() {
                    tracing::warn!(
                        handler = handler.name,
                        is_dead,
                        omitted,
                        error = format!("{error:#}"),
                        "a change was not taken"
                    );
                }
            }
        }
        metrics.push(if result.is_ok() { PushOutcome::Delivered } else { PushOutcome::Failed });
        self.finish(conn, lease).await
    }

    async fn finish(&self, mut conn: Conn, lease: Lease) -> Result<()> {
        leases::release(&mut conn, &Work::Forward(self.handler.name.clone()), lease).await?;
        conn.commit().await?;
        self.ledger.bells.work_scheduled.notify_one();
        Ok(())
    }

    async fn call(&self, change: &[u8]) -> Result<()> {
        let calling = AssertUnwindSafe(async { (self.handler.call)(serde_json::from_slice(change)?).await });
        match timeout(TIMEOUT, calling.catch_unwind()).await {
            Ok(Ok(result)) => result,
            Ok(Err(panic)) => {
                let message =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                anyhow::bail!("the handler panicked: {}", message.unwrap_or("no message"))
            }
            Err(_) => anyhow::bail!("no answer within {} s", TIMEOUT.as_secs()),
        }
    }
}
