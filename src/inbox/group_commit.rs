//! Group commit: one writer commits all waiting items in one transaction, and then replies to each sender. There is no
//! timer. Items that arrive during one commit go into the next.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures_util::FutureExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};
use tokio::time::{Instant, timeout};

use crate::store::Conn;
use crate::support::throttle::Throttle;

const MAX_ITEMS: usize = 512;
const MAX_BATCH_BYTES: usize = 4 << 20;
/// The memory that an item uses in addition to its own bytes.
const OVERHEAD: usize = 512;
/// How long a sender waits for its commit. Relay waits 10 s, so responding in under 5 s leaves time for the network.
const DEADLINE: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum Unavailable {
    #[error("too many deliveries are waiting to be stored")]
    Overloaded,
    #[error("the database could not store the delivery")]
    Database,
}

pub(super) trait Writer: Send + Sync + 'static {
    type Item: Send + Sync;
    type Receipt: Send;
    /// Whether to pause after each commit for as long as it took (at most 100 ms), so that other writers get a turn.
    const GIVES_WAY: bool;

    fn begin(&self) -> impl Future<Output = Result<Conn>> + Send;

    /// Writes and commits the items, and returns a receipt for each item in order.
    fn write(
        &self,
        conn: Conn,
        items: &[&Self::Item],
    ) -> impl Future<Output = Result<Vec<Self::Receipt>>> + Send;
}

struct Waiting<W: Writer> {
    item: W::Item,
    reply: oneshot::Sender<W::Receipt>,
    room: OwnedSemaphorePermit,
}

pub(super) struct GroupCommit<W: Writer> {
    /// The channel is unbounded, but `room` limits the bytes that wait in it.
    queue: mpsc::UnboundedSender<Waiting<W>>,
    room: Arc<Semaphore>,
    failed_at: Mutex<Option<Instant>>,
}

impl<W: Writer> GroupCommit<W> {
    pub fn start(writer: W, max_waiting_bytes: usize) -> Self {
        let (queue, waiting) = mpsc::unbounded_channel();
        // The writer runs in its own task, so that a request's timeout cannot cancel a transaction.
        tokio::spawn(run(writer, waiting));
        Self {
            queue,
            room: Arc::new(Semaphore::new(max_waiting_bytes)),
            failed_at: Mutex::default(),
        }
    }

    pub async fn submit(&self, bytes: usize, item: W::Item) -> Result<W::Receipt, Unavailable> {
        let room = u32::try_from(bytes + OVERHEAD)
            .ok()
            .and_then(|bytes| self.room.clone().try_acquire_many_owned(bytes).ok());
        let (reply, receipt) = oneshot::channel();
        self.queue
            .send(Waiting {
                item,
                reply,
                room: room.ok_or(Unavailable::Overloaded)?,
            })
            .map_err(|_| Unavailable::Database)?;
        let receipt = timeout(DEADLINE, receipt).await.ok().and_then(Result::ok);
        *self
            .failed_at
            .lock()
            .unwrap_or_else(PoisonError::into_inner) = receipt.is_none().then(Instant::now);
        receipt.ok_or(Unavailable::Database)
    }

    /// Returns how long ago the most recent item failed, or `None` if it did not fail.
    pub fn failed_ago(&self) -> Option<Duration> {
        self.failed_at
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .map(|at| at.elapsed())
    }
}

async fn run<W: Writer>(writer: W, mut queue: mpsc::UnboundedReceiver<Waiting<W>>) {
    let log = Throttle::default();
    while let Some(first) = queue.recv().await {
        // Get the connection before gathering the batch, so that items arriving during the wait join the batch.
        let conn = writer.begin().await;
        let began = Instant::now();
        let mut bytes = first.room.num_permits();
        let mut batch = vec![first];
        while batch.len() < MAX_ITEMS
            && bytes < MAX_BATCH_BYTES
            && let Ok(next) = queue.try_recv()
        {
            bytes += next.room.num_permits();
            batch.push(next);
        }
        let result = match conn {
            Ok(conn) => commit_or_split(&writer, conn, batch).await,
            Err(error) => Err(error),
        };
        if let Err(error) = result
            && let Some(omitted) = log.pass()
        {
            tracing::error!(
                omitted,
                "cannot store deliveries, so they get 503: {error:#}"
            );
        }
        if W::GIVES_WAY {
            tokio::time::sleep(began.elapsed().min(Duration::from_millis(100))).await;
        }
    }
}

/// Commits the batch. If that fails, each item is retried alone, so that one bad item cannot fail the others.
async fn commit_or_split<W: Writer>(
    writer: &W,
    conn: Conn,
    mut batch: Vec<Waiting<W>>,
) -> Result<()> {
    let mut result = commit(writer, conn, &mut batch).await;
    if batch.len() > 1 {
        for waiting in batch
            .into_iter()
            .filter(|waiting| !waiting.reply.is_closed())
        {
            result = result.and(commit(writer, writer.begin().await?, &mut vec![waiting]).await);
        }
    }
    result
}

/// Commits the batch, replies to each sender and empties the batch. On failure the batch is left unchanged.
async fn commit<W: Writer>(writer: &W, conn: Conn, batch: &mut Vec<Waiting<W>>) -> Result<()> {
    let items: Vec<&W::Item> = batch.iter().map(|waiting| &waiting.item).collect();
    let receipts = AssertUnwindSafe(writer.write(conn, &items))
        .catch_unwind()
        .await
        .map_err(|_| anyhow!("the writer panicked"))??;
    for (waiting, receipt) in batch.drain(..).zip(receipts) {
        let _ = waiting.reply.send(receipt); // The sender may have given up; Relay will send it again.
    }
    Ok(())
}
