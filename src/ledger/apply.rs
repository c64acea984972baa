//! Applies pending events, many in one transaction.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use futures_util::FutureExt;

use super::Ledger;
use super::edit::{Edit, Overtaken};
use crate::projection::{Evidence, Key, Summary};
use crate::relay::reading::Reading;
use crate::store::events::{self, StoredEvent};
use crate::store::readings::{self, Effect, Flag, ReadingRow};
use crate::store::{pending, queue, resources, traffic};
use crate::time::{Moment, backoff};

/// Beyond this many events, the log has one line for their batch.
const LOGGED_SINGLY: usize = 32;

#[derive(Default)]
pub(crate) struct Applied {
    pub events: usize,
    /// How many more are due, counted as far as a full batch.
    pub waiting: usize,
}

impl Ledger {
    /// Events of one resource in one batch share a write. On SQLite, deliveries wait for those writes.
    pub fn full_batch(&self) -> usize {
        if self.store.is_sqlite() { 256 } else { 2048 }
    }

    /// Applies the oldest events that are due. One that cannot be applied is put off, and holds up no other.
    pub async fn apply_batch(&self) -> Result<Applied> {
        match self.apply_due(self.draft().await?).await {
            Err(error) if error.is::<Overtaken>() => self.apply_due(self.edit().await?).await,
            applied => applied,
        }
    }

    async fn apply_due(&self, mut edit: Edit<'_>) -> Result<Applied> {
        let events = pending::due(&mut edit.conn, edit.now, self.full_batch()).await?;
        if events.is_empty() {
            return edit.conn.rollback().await.map(|()| Applied::default());
        }
        let waiting = match self.apply_caught(edit, &events).await {
            Err(error) if !error.is::<Overtaken>() => {
                tracing::warn!("a batch of events failed, so each is applied alone: {error:#}");
                for &event in &events {
                    self.apply_alone(event).await?;
                }
                self.full_batch()
            }
            waiting => waiting?,
        };
        Ok(Applied { events: events.len(), waiting })
    }

    async fn apply_alone(&self, event: i64) -> Result<()> {
        let mut edit = self.edit().await?;
        let Some(failures) = pending::failures(&mut edit.conn, event).await? else { return edit.conn.rollback().await };
        let Err(error) = self.apply_caught(edit, &[event]).await else { return Ok(()) };
        let wait = backoff(Duration::from_secs(1), u32::try_from(failures + 1)?, fastrand::u8(..));
        let mut conn = self.store.write().await?;
        pending::postpone(&mut conn, event, self.clock.now() + wait, &format!("{error:#}")).await?;
        let event_id = events::load(&mut conn, &[event]).await?.pop().map(|stored| stored.id);
        tracing::error!(event_id, "cannot apply the event; trying again in {} s: {error:#}", wait.as_secs());
        conn.commit().await
    }

    async fn apply_caught(&self, edit: Edit<'_>, seqs: &[i64]) -> Result<usize> {
        AssertUnwindSafe(self.apply(edit, seqs))
            .catch_unwind()
            .await
            .unwrap_or_else(|_| Err(anyhow!("applying it panicked")))
    }

    /// Tells how many more are due.
    async fn apply(&self, mut edit: Edit<'_>, seqs: &[i64]) -> Result<usize> {
        let stored = events::load(&mut edit.conn, seqs).await?;
        let read = |event: StoredEvent| (edit.profile.read_event(&event.id, &event.body, event.received_at), event);
        let mut batch: Vec<(Reading, StoredEvent)> = stored.into_iter().map(read).collect();
        let keys: Vec<&Key> = batch.iter().filter_map(|(reading, _)| reading.key.as_ref()).collect();
        let mut entries = edit.open(&keys).await?;
        if !self.one_by_one {
            batch.sort_by_key(|(reading, _)| reading.event.as_ref().ok().map(|event| event.version));
        }
        let mut rows = Vec::with_capacity(batch.len());
        for (reading, stored) in &batch {
            let mut row = reading_row(reading, stored.seq, edit.next_step());
            if let Some(key) = &reading.key {
                let entry = entries.get_mut(key).context("a resource was not opened")?;
                let record = &mut entry.record;
                let before = Before::of(&record.projection.evidence);
                match &reading.event {
                    Ok(event) => record.projection.apply(event, edit.now),
                    Err(_) => record.projection.hold(stored.received_at, edit.now),
                }
                record.listed = true;
                before.complete(&mut row, record.seq, &record.projection.evidence);
                entry.new_versions.extend(row.version);
                if self.one_by_one {
                    edit.publish(entry)?;
                }
            }
            *(if row.reason.is_none() { &mut edit.head.applied } else { &mut edit.head.held }) += 1;
            rows.push(row);
        }
        readings::save(&mut edit.conn, &rows).await?;
        edit.save(entries.into_values().collect()).await?;
        traffic::add(&mut edit.conn, batch.iter().map(|(_, stored)| stored.received_at).collect()).await?;
        pending::remove(&mut edit.conn, seqs).await?;
        edit.lock().await?;
        // In this order, so that the events of every job that is deleted here are counted.
        queue::absorb(&mut edit.conn, queue::APPLY).await?;
        let waiting = pending::count_due(&mut edit.conn, self.clock.now(), self.full_batch()).await?;
        edit.commit().await?;
        log(&batch);
        Ok(waiting)
    }

    /// Marks settlements that the clock has made overdue. True if there may be more.
    pub async fn mark_overdue(&self) -> Result<bool> {
        let funded_before = |now: Moment| now - self.timing.settle_within;
        if resources::newly_overdue(&mut self.store.read().await?, funded_before(self.clock.now()), 1).await?.is_empty()
        {
            return Ok(false);
        }
        let mut edit = self.edit().await?;
        let overdue = resources::newly_overdue(&mut edit.conn, funded_before(edit.now), self.full_batch()).await?;
        let records = resources::by_seqs(&mut edit.conn, &overdue).await?;
        edit.save(records.into_iter().map(Into::into).collect()).await?;
        edit.commit().await?;
        Ok(true)
    }
}

/// The row of an event that names no resource. [`Before::complete`] adds what it did to one.
pub(super) fn reading_row(reading: &Reading, event: i64, step: i64) -> ReadingRow {
    let (applied, held) = (reading.event.as_ref().ok(), reading.event.as_ref().err());
    ReadingRow {
        event,
        step,
        resource: None,
        reason: held.map(|held| held.reason.to_string()),
        detail: held.map(|held| held.detail.clone()),
        version: applied.map(|event| event.version),
        known_at: applied.map(|event| event.known_at()),
        late: Flag(false),
        effect: Effect::default(),
    }
}

/// A resource just before an event.
pub(super) struct Before(Summary, Option<i64>);

impl Before {
    pub fn of(evidence: &Evidence) -> Self {
        Self(Summary::of_evidence(evidence), evidence.version())
    }

    pub fn complete(self, row: &mut ReadingRow, resource: i64, after: &Evidence) {
        row.resource = Some(resource);
        row.late = Flag(row.version.is_some() && row.version < self.1);
        row.effect = Effect(Summary::of_evidence(after).effect(&self.0));
    }
}

fn log(batch: &[(Reading, StoredEvent)]) {
    let singly = batch.len() <= LOGGED_SINGLY;
    for (reading, StoredEvent { id: event_id, .. }) in batch {
        let (kind, resource) = reading.key.as_ref().map(|key| (key.kind.as_str(), key.id.as_str())).unzip();
        match &reading.event {
            Ok(event) if singly => tracing::info!(event_id, kind, resource, version = event.version, "applied"),
            Ok(event) => tracing::debug!(event_id, kind, resource, version = event.version, "applied"),
            Err(held) => tracing::warn!(event_id, kind, resource, reason = %held.reason, detail = held.detail, "held"),
        }
    }
    if !singly {
        tracing::info!(events = batch.len(), "applied a batch");
    }
}
