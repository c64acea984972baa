//! apalis, and every workaround that its 1.0.0 needs.
//!
//! Our own tables say what is due and count the attempts; apalis carries each job to one worker.
//! So a job is used up once claimed: no result is written back, and claimed rows are deleted.
//! That avoids apalis's retries, which ignore their delay, and its acknowledgements, which cost a
//! synced transaction each and slow down as finished jobs pile up.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use apalis::prelude::{BackendExt, BoxDynError, TaskBuilder, WorkerBuilder, WorkerBuilderExt};
use apalis_postgres::PostgresStorage;
use apalis_sqlite::SqliteStorage;
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, Stream, StreamExt, stream};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Notify;

use super::connection::Link;
use super::database::{Pools, Purpose};
use super::value::values;
use super::{Conn, Store};
use crate::time::{DAY, Moment};

pub(crate) const APPLY: &str = "apply";
/// The merchant's own app may have queues in the same tables.
const PREFIX: &str = "relay-receiver:";
/// How soon a job that another process has enqueued is noticed.
const IDLE_POLL: Duration = Duration::from_secs(1);

/// Enqueues in the caller's transaction. No idempotency key: a repeated one would abort it.
pub(crate) async fn push(conn: &mut Conn, queue: &str, jobs: &[impl Serialize + Sync]) -> Result<()> {
    // Long due, or a job would wait wherever our clock is ahead of the database's.
    let task = |job| Ok(TaskBuilder::new(serde_json::to_vec(job)?).run_at_timestamp(1).build());
    let tasks = jobs.iter().map(task).collect::<Result<Vec<_>>>()?;
    let queue = format!("{PREFIX}{queue}");
    let pushing = async {
        match conn.link()? {
            Link::Sqlite(link) => apalis_sqlite::queries::push_tasks(&mut **link, &queue, &tasks).await?,
            Link::Postgres(link) => apalis_postgres::queries::push_tasks(&mut **link, &queue, tasks).await?,
        }
        Ok(())
    };
    tokio::time::timeout(super::connection::STATEMENT_TIMEOUT, pushing).await?
}

/// Leaves an apply job waiting as of the caller's commit. SQLite has one writer, so there a job
/// that is waiting now cannot start before that, and will do.
pub(crate) async fn push_apply(conn: &mut Conn) -> Result<()> {
    let waiting = "SELECT 1 FROM Jobs WHERE job_type = $1 AND status = 'Pending' LIMIT 1";
    if conn.dialect(true, false) && conn.optional::<()>(waiting, values![format!("{PREFIX}{APPLY}")]).await?.is_some() {
        return Ok(());
    }
    push(conn, APPLY, &[()]).await
}

/// Deletes the waiting jobs of a queue, for a caller that is about to do their work.
pub(crate) async fn absorb(conn: &mut Conn, queue: &str) -> Result<()> {
    let sql = conn.dialect(
        "DELETE FROM Jobs WHERE job_type = $1",
        "DELETE FROM apalis.jobs WHERE id IN (SELECT id FROM apalis.jobs WHERE job_type = $1 AND status = 'Pending' FOR UPDATE SKIP LOCKED)",
    );
    conn.execute(sql, values![format!("{PREFIX}{queue}")]).await
}

/// apalis deletes nothing by itself, and its `vacuum_before` deletes the wrong jobs.
pub(crate) async fn tidy(conn: &mut Conn) -> Result<()> {
    let (jobs, workers, seen) = conn
        .dialect(("Jobs", "Workers", "last_seen"), ("apalis.jobs", "apalis.workers", "extract(epoch FROM last_seen)"));
    let ours = format!("SELECT id FROM {workers} WHERE worker_type LIKE '{PREFIX}%'");
    conn.execute(&format!("DELETE FROM {jobs} WHERE lock_by IN ({ours})"), vec![]).await?;
    let long_gone = format!("DELETE FROM {workers} WHERE id IN ({ours}) AND {seen} < $1");
    conn.execute(&long_gone, values![(Moment::now() - DAY).unix_seconds()]).await
}

pub(crate) type Handler<Job> = Arc<dyn Fn(Job) -> BoxFuture<'static, ()> + Send + Sync>;

/// Runs a worker until the database fails it. `bell` is rung after a commit that enqueued a job.
/// To stop it, drop it: apalis's own graceful stop can hold a connection for 30 s.
pub(crate) async fn work<Job>(
    store: &Store,
    queue: &str,
    concurrency: usize,
    bell: Arc<Notify>,
    handler: Handler<Job>,
) -> Result<()>
where
    Job: Serialize + DeserializeOwned + Send + Sync + Unpin + 'static,
{
    let queue = format!("{PREFIX}{queue}");
    // A name that was in use when a process was killed cannot be registered again.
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
            let config =
                <$config>::default().queue(&queue).batch_size(concurrency).lock_tasks(false).persist_results(false);
            let backend = $storage.with_config(config).poll_with_stream(wakeups(bell));
            WorkerBuilder::new(name).backend(backend).concurrency(concurrency).build(run).run().boxed()
        }};
    }
    let working = match &*store.0 {
        Pools::Sqlite(pools) => run_on!(SqliteStorage::<Job>::new(pools.pool(Purpose::Write)), apalis_sqlite::Config),
        Pools::Postgres(pools) => run_on!(PostgresStorage::<Job>::new(&pools.for_workers()), apalis_postgres::Config),
    };
    Ok(working.await?)
}

/// For a worker that has stalled.
pub(crate) fn reconnect(store: &Store) {
    if let Pools::Postgres(pools) = &*store.0 {
        pools.replace_for_workers();
    }
}

/// Left alone, an idle worker looks for jobs every 30 s. It also looks whenever its task is woken,
/// which is all that this stream does: it never yields, since after an item apalis stops listening.
/// A wake-up is lost if it comes in mid-query, so each ring is echoed at growing intervals.
fn wakeups(bell: Arc<Notify>) -> impl Stream<Item = ()> + Unpin + Send {
    stream::once(async move {
        let mut pause = IDLE_POLL;
        loop {
            pause = match tokio::time::timeout(pause, bell.notified()).await {
                Ok(()) => Duration::from_millis(8),
                Err(_) => IDLE_POLL.min(pause * 4),
            };
        }
    })
    .boxed()
}
