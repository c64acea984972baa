//! The apply job. The inbox enqueues one with each batch that it stores, and it takes every pending event.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::supervisor::{Supervisor, Worker};
use crate::ledger::Ledger;
use crate::store::queue::{self, WorkerSpec};

/// After a batch of this many events the job rests, so that the next one grows and shares its fixed costs.
const BUSY_FROM: usize = 16;
const REST: Duration = Duration::from_millis(80);
/// Then it leaves the rest to the next job.
const RUNS_FOR: Duration = Duration::from_secs(60);

pub(super) fn start(supervisor: &Supervisor, ledger: &Arc<Ledger>) -> Arc<Worker> {
    let wakeup = ledger.wakeups.events_stored.clone();
    let spec = WorkerSpec {
        queue: queue::APPLY.to_owned(),
        concurrency: 1,
        timeout: 10 * RUNS_FOR,
        wakeup,
    };
    let (ledger, stopping) = (ledger.clone(), supervisor.stopping());
    supervisor.worker(spec, move |(): ()| {
        let applying =
            apply_all(ledger.clone(), stopping.clone()).instrument(tracing::debug_span!("apply"));
        // On a thread of its own, since a large batch computes for longer than deliveries should wait.
        async move { spawn_blocking(move || Handle::current().block_on(applying)).await? }
    })
}

async fn apply_all(ledger: Arc<Ledger>, stopping: CancellationToken) -> Result<()> {
    let (events, began) = (ledger.events(), Instant::now());
    while !stopping.is_cancelled() && began.elapsed() < RUNS_FOR {
        let applied = events.apply_batch().await?;
        if applied.events >= BUSY_FROM && applied.waiting < events.full_batch() && !ledger.is_replay
        {
            tokio::time::sleep(REST).await;
        } else if applied.waiting == 0 {
            return Ok(());
        }
    }
    if !stopping.is_cancelled() && events.enqueue_if_waiting().await? {
        ledger.wakeups.events_stored.notify_one();
    }
    Ok(())
}
