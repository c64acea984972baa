//! For the instance that has a handler's lease: what to give it next, and what became of that.

use anyhow::Result;
use bytes::Bytes;

use super::Forwards;
use super::handlers::{self, Cursor};
use super::sql::{self, ForwardRow, ForwardStatus};
use crate::ledger::work::{self, Lease, Priority, Queue, Slot, leases};
use crate::ledger::{feed, head};
use crate::projection::Only;
use crate::store::within_budget;
use crate::time::Moment;

#[derive(Clone, Copy, Debug, Default, sqlx::FromRow)]
pub(crate) struct Tries {
    pub attempts: i64,
    pub failing_since: Option<Moment>,
}

/// A change on its way to a handler.
#[derive(Clone, Debug, Default, sqlx::FromRow)]
pub(crate) struct Outgoing {
    pub change: i64,
    pub resource: i64,
    pub event_id: Option<String>,
    #[sqlx(try_from = "Vec<u8>")]
    pub body: Bytes,
    pub has_row: bool,
    /// An earlier change of its resource has a row, and is still owed.
    pub is_blocked: bool,
    #[sqlx(flatten)]
    pub tries: Tries,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fate {
    Delivered,
    /// With no `retry_at`, it is dead.
    Failed {
        error: String,
        retry_at: Option<Moment>,
    },
    /// It needs a row, and has not been tried.
    Waiting,
}

#[derive(Debug, Default)]
pub(crate) struct Progress {
    pub cursor: Cursor,
    /// Of the changes that have a row, or need one.
    pub fates: Vec<(Outgoing, Fate)>,
    pub down_since: Option<Moment>,
}

impl Forwards<'_> {
    /// The changes after `reached` that the handler wants, and how far the feed was read for them.
    pub async fn untried(
        self,
        handler: &str,
        only: &Only,
        reached: i64,
        limit: usize,
    ) -> Result<(Vec<Outgoing>, i64)> {
        let mut conn = self.0.store.read_to_write().await?;
        let Some(last) = feed::sql::page_end(&mut conn, reached, limit).await? else {
            return Ok((Vec::new(), reached));
        };
        let mut found = sql::outgoing(
            &mut conn,
            handler,
            &(reached + 1..=last).collect::<Vec<_>>(),
        )
        .await?;
        found.retain(|outgoing| !outgoing.has_row && feed::passes(only, &outgoing.body));
        Ok((found, last))
    }

    /// Rises whenever stored changes are rewritten.
    pub async fn erasures(self) -> Result<i64> {
        Ok(head::read(&mut self.0.store.read_to_write().await?)
            .await?
            .erasures)
    }

    /// What the last holder of the lease left open.
    pub async fn left_open(self, handler: &str, cursor: &Cursor) -> Result<Vec<Outgoing>> {
        let mut found = sql::outgoing(
            &mut self.0.store.read_to_write().await?,
            handler,
            &cursor.open,
        )
        .await?;
        found.retain(|outgoing| !outgoing.has_row);
        Ok(found)
    }

    /// Up to `limit` changes of a priority whose rows are due by `horizon`, other than those in `have`, and when the
    /// next one is due.
    pub async fn due(
        self,
        handler: &str,
        priority: Priority,
        horizon: Moment,
        limit: usize,
        have: &[i64],
    ) -> Result<(Vec<Outgoing>, Option<Moment>)> {
        let mut conn = self.0.store.read_to_write().await?;
        let mut upcoming = work::sql::upcoming(
            &mut conn,
            &Queue::Forward(handler.to_owned()),
            priority,
            limit + have.len() + 1,
        )
        .await?;
        upcoming.retain(|(change, _)| have.binary_search(change).is_err());
        let due: Vec<i64> = upcoming
            .iter()
            .filter(|(_, at)| *at <= horizon)
            .take(limit)
            .map(|(change, _)| *change)
            .collect();
        let fitting = within_budget(&feed::sql::sizes(&mut conn, &due).await?);
        let next = upcoming
            .iter()
            .find(|(change, _)| !fitting.contains(change))
            .map(|(_, at)| *at);
        Ok((sql::outgoing(&mut conn, handler, &fitting).await?, next))
    }

    /// Writes many outcomes at once, and renews the lease. Also gives the open changes that an operator has skipped.
    /// `None` if the lease was lost, and then nothing is written.
    pub async fn record(
        self,
        handler: &str,
        lease: &Lease,
        progress: &Progress,
    ) -> Result<Option<(Lease, Vec<i64>)>> {
        let (mut conn, now) = (self.0.store.write().await?, self.0.clock.now());
        let Some(lease) = leases::renew(&mut conn, lease).await? else {
            return conn.rollback().await.map(|()| None);
        };
        handlers::save(&mut conn, handler, &progress.cursor, progress.down_since).await?;
        let (waiting, tried): (Vec<_>, Vec<_>) = progress
            .fates
            .iter()
            .partition(|(_, fate)| *fate == Fate::Waiting);
        let row = |(outgoing, fate): &&(Outgoing, Fate)| row(outgoing, fate, now);
        sql::add(
            &mut conn,
            handler,
            &waiting.iter().map(row).collect::<Vec<_>>(),
        )
        .await?;
        let written = sql::save_tried(
            &mut conn,
            handler,
            &tried.iter().map(row).collect::<Vec<_>>(),
        )
        .await?;
        sql::unschedule(&mut conn, handler, &written).await?;
        let retries = tried
            .iter()
            .filter(|(outgoing, _)| written.contains(&outgoing.change))
            .filter_map(|(outgoing, fate)| {
                let Fate::Failed { retry_at, .. } = fate else {
                    return None;
                };
                Some((
                    Slot::new(lease.queue.clone(), outgoing.change, Priority::Routine),
                    (*retry_at)?,
                ))
            });
        let mut writes = conn.writes();
        work::sql::set(&mut writes, &retries.collect::<Vec<_>>(), now)?;
        conn.write(writes).await?;
        let mut resources: Vec<i64> = progress
            .fates
            .iter()
            .map(|(outgoing, _)| outgoing.resource)
            .collect();
        resources.dedup();
        sql::schedule_next(&mut conn, handler, &resources, now).await?;
        let skipped = if progress.cursor.open.is_empty() {
            Vec::new()
        } else {
            sql::skipped_among(&mut conn, handler, &progress.cursor).await?
        };
        conn.commit().await.map(|()| Some((lease, skipped)))
    }

    /// Makes some of the handler's retries due now. False if none was left.
    pub async fn hurry(self, handler: &str) -> Result<bool> {
        let mut conn = self.0.store.write().await?;
        handlers::lock(&mut conn, handler).await?;
        let hurried = work::sql::hurry(
            &mut conn,
            &Queue::Forward(handler.to_owned()),
            self.0.clock.now(),
        )
        .await?;
        conn.commit().await.map(|()| hurried > 0)
    }
}

fn row(
    Outgoing {
        change,
        resource,
        tries,
        ..
    }: &Outgoing,
    fate: &Fate,
    now: Moment,
) -> ForwardRow {
    let untried = ForwardRow::untried(*change, *resource);
    let tried = ForwardRow {
        attempts: tries.attempts + 1,
        attempted_at: Some(now),
        ..untried.clone()
    };
    match fate {
        Fate::Waiting => untried,
        Fate::Delivered => ForwardRow {
            status: ForwardStatus::Delivered,
            ..tried
        },
        Fate::Failed { error, retry_at } => ForwardRow {
            status: if retry_at.is_some() {
                ForwardStatus::Pending
            } else {
                ForwardStatus::Dead
            },
            failing_since: tries.failing_since.or(Some(now)),
            error: Some(error.clone()),
            ..tried
        },
    }
}
