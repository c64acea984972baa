//! Restarts apalis workers. A database error ends a worker, and a hung connection stalls it permanently.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use anyhow::{Result, bail};
use futures_util::FutureExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use crate::store::Store;
use crate::store::queue::{self, WorkerSpec};
use crate::support::throttle::Throttle;

const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(500);
const STALLED_AFTER: Duration = Duration::from_secs(5);

pub(super) struct Supervisor {
    store: Store,
    stopping: CancellationToken,
    tasks: TaskTracker,
    _stop_on_drop: DropGuard,
}

pub(super) struct Worker {
    wakeup: Arc<Notify>,
    /// Whether a job has been enqueued and no job has started since.
    awaited: AtomicBool,
    running: TaskTracker,
    log: Throttle,
}

impl Worker {
    pub fn wake(&self) {
        self.awaited.store(true, SeqCst);
        self.wakeup.notify_one();
    }

    pub fn is_busy(&self) -> bool {
        !self.running.is_empty()
    }

    /// Returns when the worker seems stalled: it is idle although a job was enqueued. Another instance may have taken
    /// that job, but an unnecessary restart does no harm.
    async fn watch(&self) -> Result<()> {
        let mut since = None;
        self.awaited.store(false, SeqCst);
        loop {
            sleep(Duration::from_secs(1)).await;
            since = (self.awaited.load(SeqCst) && !self.is_busy())
                .then(|| since.unwrap_or_else(Instant::now));
            if since.is_some_and(|since: Instant| since.elapsed() > STALLED_AFTER) {
                return Ok(());
            }
        }
    }

    async fn report(&self, queue: &str, result: Result<()>) {
        let Err(error) = result else { return };
        if let Some(omitted) = self.log.pass() {
            tracing::error!(
                queue,
                omitted,
                "background work failed, and will be tried again: {error:#}"
            );
        }
        sleep(PAUSE_AFTER_FAILURE).await;
    }
}

impl Supervisor {
    pub fn new(store: Store) -> Self {
        let stopping = CancellationToken::new();
        Self {
            store,
            _stop_on_drop: stopping.clone().drop_guard(),
            stopping,
            tasks: TaskTracker::new(),
        }
    }

    pub fn stopping(&self) -> CancellationToken {
        self.stopping.clone()
    }

    /// Runs a task, and cancels it at shutdown.
    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.tasks
            .spawn(self.stopping().run_until_cancelled_owned(task));
    }

    /// Runs a task that stops by itself when its token is cancelled. Shutdown waits for the task.
    pub fn spawn_graceful<Task: Future<Output = ()> + Send + 'static>(
        &self,
        task: impl FnOnce(CancellationToken) -> Task,
    ) {
        self.tasks.spawn(task(self.stopping()));
    }

    pub fn worker<Job, Run>(
        &self,
        spec: WorkerSpec,
        run: impl Fn(Job) -> Run + Send + Sync + 'static,
    ) -> Arc<Worker>
    where
        Job: Serialize + DeserializeOwned + Send + Sync + Unpin + 'static,
        Run: Future<Output = Result<()>> + Send + 'static,
    {
        let (awaited, running, log) = Default::default();
        let worker = Arc::new(Worker {
            wakeup: spec.wakeup.clone(),
            awaited,
            running,
            log,
        });
        let (state, name) = (worker.clone(), Arc::<str>::from(&*spec.queue));
        let handler: queue::Handler<Job> = Arc::new(move |job| {
            state.awaited.store(false, SeqCst);
            let (shared, name, job) = (state.clone(), name.clone(), run(job));
            state
                .running
                .track_future(async move { shared.report(&name, job.await).await })
                .boxed()
        });
        let (store, state, tasks) = (self.store.clone(), worker.clone(), self.tasks.clone());
        self.spawn(async move {
            loop {
                let working = std::panic::AssertUnwindSafe(queue::work(&store, &spec, tasks.clone(), handler.clone()));
                let ended = tokio::select! {
                    ended = working.catch_unwind() => ended.unwrap_or_else(|_| bail!("the worker panicked")).and_then(|()| bail!("the worker ended")),
                    stalled = state.watch() => stalled.inspect(|()| queue::reconnect(&store)),
                };
                state.report(&spec.queue, ended).await;
            }
        });
        worker
    }

    pub async fn stop(&self, deadline: Instant) {
        self.stopping.cancel();
        self.tasks.close();
        if timeout_at(deadline, self.tasks.wait()).await.is_err() {
            tracing::warn!("some jobs did not finish in time; their work will be done again");
        }
    }
}
