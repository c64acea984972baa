//! Retention: a pass over the resources once an hour, in steps that leave the lock free half of the time.

use std::time::Duration;

use anyhow::Result;
use tokio::time::Instant;

use super::changes;
use crate::ledger::feed::{self, Heading};
use crate::ledger::resources::{self, Record};
use crate::ledger::status::gauges::{self, Gauge};
use crate::ledger::unit::{Mode, UnitOfWork};
use crate::ledger::work::{self, Priority, Queue, Slot};
use crate::ledger::{Ledger, forwards, head};
use crate::projection::Removal;
use crate::store::{Conn, values};
use crate::time::{HOUR, Moment};

/// A step looks at so many numbers, reads so many states, and keeps the lock for about so long.
const STRIDE: i64 = 5000;
const AT_ONCE: usize = 64;
const LOCK_FOR: Duration = Duration::from_millis(25);

impl Ledger {
    /// Has the pass go on, or the next begin, after a wait.
    pub async fn schedule_pruning(&self, wait: Duration) -> Result<()> {
        let (conn, now) = (self.store.write().await?, self.clock.now());
        let mut writes = conn.writes();
        work::sql::set(
            &mut writes,
            &[(
                Slot::new(Queue::Prune, Queue::WHOLE, Priority::Urgent),
                now + wait,
            )],
            now,
        )?;
        conn.commit_with(writes).await
    }

    /// One step. False at the end of a pass.
    pub async fn prune_some(&self, keep_for: Duration) -> Result<bool> {
        if changes::list_unchained(self).await? {
            return Ok(true);
        }
        let (began, horizon) = (Instant::now(), self.clock.now() - keep_for);
        let mut conn = self.store.read().await?;
        let after = gauges::read(&mut conn).await?.count(&Gauge::PruningReached);
        let last = head::read(&mut conn).await?.resources;
        let (due, mut reached) = due_after(&mut conn, after, horizon).await?;
        drop(conn);
        if !due.is_empty() {
            reached = self.prune(&due, horizon).await?.unwrap_or(reached);
        }
        let mut conn = self.store.write().await?;
        gauges::set(
            &mut conn,
            &Gauge::PruningReached,
            if reached < last { reached } else { 0 },
        )
        .await?;
        conn.commit().await?;
        if reached >= last {
            return self.schedule_pruning(HOUR).await.map(|()| false);
        }
        self.store.give_way(began).await;
        Ok(true)
    }

    /// Tells how far it came, if its time ran out.
    async fn prune(&self, due: &[i64], horizon: Moment) -> Result<Option<i64>> {
        let mut unit = UnitOfWork::begin(self, Mode::Locked).await?;
        let (began, mut pruned, mut reached) = (Instant::now(), Vec::new(), None);
        for mut entry in unit.load_to_reschedule(due).await? {
            if reached.is_none() {
                entry.record.is_pruned = unit.prune(&mut entry.record, horizon).await?;
                reached = Some(entry.record.seq).filter(|_| began.elapsed() > LOCK_FOR);
            }
            pruned.push(entry);
        }
        gauges::add(
            &mut unit.conn,
            &Gauge::Pruned,
            pruned.iter().filter(|entry| entry.record.is_pruned).count(),
        )
        .await?;
        unit.save(pruned).await?;
        unit.commit().await.map(|_| reached)
    }
}

/// Some of the next resources that look due, and the last number that was looked at.
async fn due_after(conn: &mut Conn, after: i64, horizon: Moment) -> Result<(Vec<i64>, i64)> {
    let sql = "SELECT seq FROM resources WHERE seq > $1 AND seq <= $2 AND pruned = 0 AND observed_at < $3 ORDER BY seq LIMIT $4";
    let found = conn
        .numbers(sql, values![after, after + STRIDE, horizon, AT_ONCE])
        .await?;
    let fitting = resources::sql::fitting(conn, &found).await?;
    let reached = fitting.last().copied().unwrap_or(after + STRIDE);
    let mut records = resources::sql::by_seqs(conn, &fitting).await?;
    records.retain(|record| record.projection.may_be_pruned(horizon));
    Ok((records.iter().map(|record| record.seq).collect(), reached))
}

impl UnitOfWork<'_> {
    /// False if it has to wait: it has changed lately, or a handler is owed one of its changes.
    async fn prune(&mut self, record: &mut Record, horizon: Moment) -> Result<bool> {
        let sized = changes::of(&mut self.conn, record.seq).await?;
        let changes: Vec<i64> = sized.into_iter().map(|(change, _)| change).collect();
        let newest = feed::sql::by_seqs(&mut self.conn, changes.last().copied().as_slice())
            .await?
            .pop();
        let heading = newest
            .as_ref()
            .map(|change| serde_json::from_slice::<Heading>(&change.body).ok());
        if !record.projection.may_be_pruned(horizon)
            || heading
                .flatten()
                .is_some_and(|heading| heading.timestamp.0 >= horizon)
            || forwards::handlers::are_owed(&mut self.conn, record.seq, &changes).await?
        {
            return Ok(false);
        }
        self.remove_bodies(record, Removal::Pruning).await?;
        self.writes.rows(
            "DELETE FROM changes WHERE seq IN ({rows})",
            changes.iter().map(|change| values![*change]).collect(),
        )?;
        self.writes.one(
            "DELETE FROM forwards WHERE resource = $1",
            values![record.seq],
        )?;
        record.last_change = None;
        if let Some(newest) =
            newest.filter(|newest| newest.seq > feed::number_of(self.head.pruned_to.as_deref()))
        {
            self.head.pruned_to = Some(newest.cursor);
        }
        Ok(true)
    }
}
