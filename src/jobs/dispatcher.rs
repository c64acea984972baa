//! Leases the work that is due, and runs a job for each lease. A new kind of work needs a [`Queue`], a line in
//! `queues` and an arm in `perform`.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::fetch::Fetcher;
use super::supervisor::{Supervisor, Worker};
use crate::ledger::Ledger;
use crate::ledger::work::{LEASE, Lease, POLL, Queue};
use crate::store::queue::WorkerSpec;
use crate::throttle::Throttle;

/// A job that works in steps begins none with less of its lease left.
const STEP: Duration = Duration::from_secs(5);

pub(super) struct Dispatcher {
    ledger: Arc<Ledger>,
    fetcher: Option<Fetcher>,
    keep_for: Option<Duration>,
    /// This instance's own, since another may lack what a job needs, such as Relay's key.
    job_queue: String,
    stopping: CancellationToken,
    log: Throttle,
}

impl Dispatcher {
    pub fn start(
        supervisor: &Supervisor,
        ledger: Arc<Ledger>,
        fetcher: Option<Fetcher>,
        keep_for: Option<Duration>,
    ) {
        let job_queue = format!("work:{:016x}", fastrand::u64(..));
        let dispatcher = Arc::new(Self {
            ledger,
            fetcher,
            keep_for,
            job_queue,
            stopping: supervisor.stopping(),
            log: Throttle::default(),
        });
        let concurrency = dispatcher.queues().iter().map(|(_, at_once)| at_once).sum();
        let spec = WorkerSpec {
            queue: dispatcher.job_queue.clone(),
            concurrency,
            timeout: LEASE,
            wakeup: Arc::default(),
        };
        let shared = dispatcher.clone();
        let worker = supervisor.worker(spec, move |lease| shared.clone().run_job(lease));
        supervisor.spawn(dispatcher.run(worker));
    }

    /// Each with the most leases at once, among all instances.
    fn queues(&self) -> Vec<(Queue, usize)> {
        let fetches = self
            .fetcher
            .as_ref()
            .map(|fetcher| (Queue::Fetch, fetcher.at_once));
        fetches
            .into_iter()
            .chain([
                (Queue::Event, 4),
                (Queue::Overdue, 1),
                (Queue::Expiry, 1),
                (Queue::Upgrade, 1),
            ])
            .chain(self.keep_for.map(|_| (Queue::Prune, 1)))
            .collect()
    }

    async fn perform(&self, lease: &Lease) -> Result<()> {
        let (ledger, has_time) = (&self.ledger, || {
            lease.outlasts(STEP) && !self.stopping.is_cancelled()
        });
        match (&lease.queue, &self.fetcher) {
            (Queue::Fetch, Some(fetcher)) => fetcher.run(lease).await?,
            (Queue::Event, _) => ledger.events().retry(lease.subject).await?,
            (Queue::Overdue, _) => while has_time() && ledger.resources().mark_overdue().await? {},
            (Queue::Expiry, _) => while has_time() && ledger.orders().expire_some().await? {},
            (Queue::Upgrade, _) => while has_time() && ledger.resources().upgrade_some().await? {},
            (Queue::Prune, _) => {
                while let Some(keep_for) = self.keep_for
                    && has_time()
                    && ledger.prune_some(keep_for).await?
                {}
            }
            (Queue::Fetch | Queue::Forward(_) | Queue::Alert, _) => {}
        }
        Ok(())
    }

    /// If this panics or times out, the lease runs out.
    async fn run_job(self: Arc<Self>, lease: Lease) -> Result<()> {
        let Err(error) = self.perform(&lease).await else {
            return self.ledger.work().release(&lease).await;
        };
        let wait = self.ledger.work().fail(&lease).await?;
        if let Some(omitted) = self.log.pass() {
            tracing::error!(queue = %lease.queue, omitted, "background work failed; trying again in {} s: {error:#}", wait.as_secs());
        }
        Ok(())
    }

    async fn run(self: Arc<Self>, worker: Arc<Worker>) {
        loop {
            let mut wait = POLL;
            for (queue, at_once) in self.queues() {
                match self
                    .ledger
                    .work()
                    .dispatch(&queue, at_once, &self.job_queue)
                    .await
                {
                    Ok((enqueued, until_more)) => {
                        wait = wait.min(until_more);
                        if enqueued > 0 {
                            worker.wake();
                        }
                    }
                    Err(error) => {
                        if let Some(omitted) = self.log.pass() {
                            tracing::error!(omitted, "cannot schedule work: {error:#}");
                        }
                        break;
                    }
                }
            }
            let _ = timeout(wait, self.ledger.wakeups.work_due.notified()).await;
        }
    }
}
