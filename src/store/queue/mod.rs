//! The job queue, built on apalis, with the workarounds that apalis 1.0.0 needs. Each problem in apalis is marked as a
//! "trap" and has a test in `tests.rs`.
//!
//! apalis hands a job to one worker, and its layers limit concurrency and run time, catch panics and add tracing. The
//! receiver's own tables record what is due and count the attempts. Traps: apalis's retries ignore their delay, and its
//! acknowledgements each cost a synced transaction and slow down as finished jobs pile up. So a claimed job is never
//! retried or acknowledged through apalis.

#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use apalis::prelude::{
    BackendExt, BoxDynError, ParallelizeExt, TaskBuilder, WorkerBuilder, WorkerBuilderExt,
};
use apalis_postgres::PostgresStorage;
use apalis_sqlite::SqliteStorage;
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, Stream, StreamExt, stream};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Notify;

use tokio_util::task::TaskTracker;

use super::access::Purpose;
use super::connection::Link;
use super::database::Pools;
use super::value::values;
use super::{Conn, Outage, Store};
use crate::support::time::{DAY, Moment};

/// The prefix of the receiver's queue names, since the merchant's own app may have queues in the same tables.
const PREFIX: &str = "relay-receiver:";
/// How soon a job that another process has enqueued is noticed.
const IDLE_POLL: Duration = Duration::from_secs(1);

/// Enqueues in the caller's transaction. Trap: a repeated idempotency key would abort the transaction, so none is set.
pub(crate) async fn push(
    conn: &mut Conn,
    queue: &str,
    jobs: &[impl Serialize + Sync],
) -> Result<()> {
    // Trap: a job due "now" is delayed if our clock is ahead of the database's, so use a time in the past.
    let task = |job| {
        Ok(TaskBuilder::new(serde_json::to_vec(job)?)
            .run_at_timestamp(1)
            .build())
    };
    let tasks = jobs.iter().map(task).collect::<Result<Vec<_>>>()?;
    let queue = format!("{PREFIX}{queue}");
    let pushing = async {
        match conn.link()? {
            Link::Sqlite(link) => {
                apalis_sqlite::queries::push_tasks(&mut **link, &queue, &tasks).await?
            }
            Link::Postgres(link) => {
                apalis_postgres::queries::push_tasks(link.connection(), &queue, tasks).await?
            }
        }
        Ok(())
    };
    tokio::time::timeout(super::access::STATEMENT_TIMEOUT, pushing)
        .await
        .map_err(|_| Outage::no_answer())?
}

/// Whether a queue has a job that no worker has claimed yet.
pub(crate) async fn has_waiting(conn: &mut Conn, queue: &str) -> Result<bool> {
    let jobs = conn.dialect("Jobs", "apalis.jobs");
    let sql = format!("SELECT 1 FROM {jobs} WHERE job_type = $1 AND status = 'Pending' LIMIT 1");
    conn.exists(&sql, values![format!("{PREFIX}{queue}")]).await
}

/// Deletes claimed jobs and dead workers. Traps: apalis never does, and its `vacuum_before` deletes the wrong jobs.
pub(crate) async fn tidy(conn: &mut Conn) -> Result<()> {
    let (jobs, workers, seen) = conn.dialect(
        ("Jobs", "Workers", "last_seen"),
        (
            "apalis.jobs",
            "apalis.workers",
            "extract(epoch FROM last_seen)",
        ),
    );
    let ours = format!("SELECT id FROM {workers} WHERE worker_type LIKE '{PREFIX}%'");
    conn.execute(
        &format!("DELETE FROM {jobs} WHERE lock_by IN ({ours})"),
        vec![],
    )
    .await?;
    // Delete workers not seen for a day, and their unclaimed jobs unless another worker serves the same queue.
    let long_gone =
        format!("DELETE FROM {workers} WHERE id IN ({ours}) AND {seen} < $1 RETURNING worker_type");
    let unserved = format!(
        "DELETE FROM {jobs} WHERE job_type = $1 AND NOT EXISTS (SELECT 1 FROM {workers} WHERE worker_type = $1)"
    );
    for (queue,) in conn
        .all::<(String,)>(&long_gone, values![(Moment::now() - DAY).unix_seconds()])
        .await?
    {
        conn.execute(&unserved, values![queue]).await?;
    }
    Ok(())
}

pub(crate) type Handler<Job> = Arc<dyn Fn(Job) -> BoxFuture<'static, ()> + Send + Sync>;

pub(crate) struct WorkerSpec {
    pub queue: String,
    pub concurrency: usize,
    /// The time limit for each job.
    pub timeout: Duration,
    /// Notified after a commit that enqueued a job.
    pub wakeup: Arc<Notify>,
}

/// Runs a worker until a database error stops it. Trap: apalis's graceful stop can hold a connection for 30 s. So stop
/// the worker by dropping it, and then wait for `tasks`, where its jobs keep running.
pub(crate) async fn work<Job>(
    store: &Store,
    spec: &WorkerSpec,
    tasks: TaskTracker,
    handler: Handler<Job>,
) -> Result<()>
where
    Job: Serialize + DeserializeOwned + Send + Sync + Unpin + 'static,
{
    let (queue, concurrency) = (format!("{PREFIX}{}", spec.queue), spec.concurrency);
    // Trap: the name of a worker whose process was killed cannot be registered again, so use a random one.
    let name = format!("{queue}:{:016x}", fastrand::u64(..));
    let run = move |job: Job| {
        let done = handler(job);
        async move {
            done.await;
            Ok::<(), BoxDynError>(())
        }
    };
    macro_rules! run_on {
        ($storage:expr, $config:ty) => {{
            let config = <$config>::default()
                .queue(&queue)
                .batch_size(concurrency)
                .lock_tasks(false)
                .persist_results(false);
            let backend = $storage
                .with_config(config)
                .poll_with_stream(wakeups(spec.wakeup.clone()));
            let worker = WorkerBuilder::new(name)
                .backend(backend)
                .concurrency(concurrency)
                .parallelize(move |job| tasks.spawn(job));
            worker
                .enable_tracing()
                .timeout(spec.timeout)
                .catch_panic()
                .build(run)
                .run()
                .boxed()
        }};
    }
    let working = match &*store.0 {
        Pools::Sqlite(pools) => run_on!(
            SqliteStorage::<Job>::new(pools.pool(Purpose::Write)),
            apalis_sqlite::Config
        ),
        Pools::Postgres(pools) => run_on!(
            PostgresStorage::<Job>::new(&pools.for_workers()),
            apalis_postgres::Config
        ),
    };
    Ok(working.await?)
}

/// Replaces the workers' PostgreSQL connection. Call this when a worker has stalled.
pub(crate) fn reconnect(store: &Store) {
    if let Pools::Postgres(pools) = &*store.0 {
        pools.replace_for_workers();
    }
}

/// Returns a stream that never yields, and only wakes the worker's task, which makes the worker look for jobs.
///
/// Traps: by default an idle worker polls only every 30 s, and it stops listening to a stream after the first item. A
/// wake-up that comes during a query is lost, so each wake-up is repeated at growing intervals.
fn wakeups(wakeup: Arc<Notify>) -> impl Stream<Item = ()> + Unpin + Send {
    stream::once(async move {
        let mut pause = IDLE_POLL;
        loop {
            pause = match tokio::time::timeout(pause, wakeup.notified()).await {
                Ok(()) => Duration::from_millis(8),
                Err(_) => IDLE_POLL.min(pause * 4),
            };
        }
    })
    .boxed()
}
