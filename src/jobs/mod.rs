//! Background work. The tables say what is due, the scheduler enqueues it, and apalis runs it; so
//! a job that is lost delays its work and never loses it.

mod fetch;
pub(crate) mod forward;
pub(crate) mod push;
mod scheduler;
mod supervisor;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use self::fetch::Fetcher;
use self::forward::{Forwarder, NamedHandler};
use self::scheduler::{Lane, Scheduler};
use self::supervisor::Supervisor;
use crate::inbox::Inbox;
use crate::ledger::Ledger;
use crate::metrics::Metrics;
use crate::relay::client::ApiAccess;
use crate::store::leases::Work;
use crate::store::queue;

/// The most GETs, and the most calls of one handler, under way at once.
const MAX_AT_ONCE: usize = 16;
/// After a batch of this many events the applier rests, so that the next one grows and shares its fixed costs.
const BUSY_FROM: usize = 16;
const REST: Duration = Duration::from_millis(80);

pub(crate) struct Jobs(Supervisor);

impl Jobs {
    pub fn start(
        ledger: &Arc<Ledger>,
        inbox: &Arc<Inbox>,
        metrics: &Arc<Metrics>,
        api: Option<&ApiAccess>,
        handlers: &[NamedHandler],
    ) -> Result<Self> {
        let supervisor = Supervisor::new(ledger.store.clone());
        let stopping = supervisor.stopping();
        let applier = ledger.clone();
        let apply = supervisor.worker(queue::APPLY, 1, ledger.bells.events_stored.clone(), move |(): ()| {
            let (ledger, stopping) = (applier.clone(), stopping.clone());
            // On a thread of its own, since a large batch computes for longer than deliveries should wait.
            async move { spawn_blocking(move || Handle::current().block_on(apply_all(&ledger, &stopping))).await? }
        });
        let mut lanes = Vec::new();
        if let Some(access) = api {
            let fetcher = Arc::new(Fetcher::new(ledger.clone(), metrics.clone(), access.clone())?);
            let worker = supervisor
                .worker(&Work::Fetch.to_string(), MAX_AT_ONCE, Arc::default(), move |lease| fetcher.clone().run(lease));
            // No more than the rate limit lets through in two seconds, so that a request never queues for longer.
            lanes.push(Lane { work: Work::Fetch, window: MAX_AT_ONCE.min(2 * access.rate as usize), worker });
        }
        for handler in handlers {
            let work = Work::Forward(handler.name.clone());
            let forwarder = Arc::new(Forwarder {
                ledger: ledger.clone(),
                metrics: metrics.clone(),
                handler: handler.clone(),
                log: Default::default(),
            });
            let worker = supervisor
                .worker(&work.to_string(), MAX_AT_ONCE, Arc::default(), move |lease| forwarder.clone().run(lease));
            lanes.push(Lane { work, window: MAX_AT_ONCE, worker });
        }
        supervisor.spawn(Scheduler { ledger: ledger.clone(), inbox: inbox.clone(), apply, lanes }.run());
        Ok(Self(supervisor))
    }

    /// Takes no more jobs, and gives those under way until `deadline`.
    pub async fn stop(&self, deadline: Instant) {
        self.0.stop(deadline).await;
    }
}

/// The apply job. It takes every pending event, and not only those that were stored with it.
async fn apply_all(ledger: &Ledger, stopping: &CancellationToken) -> Result<()> {
    while !stopping.is_cancelled() {
        let applied = ledger.apply_batch().await?;
        if applied.events >= BUSY_FROM && applied.waiting < ledger.full_batch() && !ledger.one_by_one {
            tokio::time::sleep(REST).await;
        } else if applied.waiting == 0 {
            break;
        }
    }
    Ok(())
}
