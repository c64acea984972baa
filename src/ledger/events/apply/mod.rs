//! Applies pending events, many in one unit of work.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use futures_util::FutureExt;

use super::readings::{self, Before, ReadingRow};
use super::{Events, StoredEvent, pending, sql, traffic};
use crate::ledger::feed::NewChange;
use crate::ledger::profiles::ProfileHistory;
use crate::ledger::unit::{Mode, Overtaken, UnitOfWork};
use crate::ledger::work::{self, Priority, Queue, Slot};
use crate::ledger::{Outage, head};
use crate::projection::books::Observed;
use crate::projection::{Key, Removal};
use crate::relay::reading::Reading;
use crate::store::{Conn, queue};

/// Beyond this many events, the log has one line for their batch.
const LOGGED_SINGLY: usize = 32;

#[derive(Default)]
pub(crate) struct Applied {
    pub events: usize,
    /// How many more wait, counted as far as a full batch.
    pub waiting: usize,
}

/// Events, parsed before the ledger's lock is taken.
struct Batch {
    events: Vec<(Reading, StoredEvent)>,
    profiles: Arc<ProfileHistory>,
}

impl Events<'_> {
    /// Events of one resource in one batch share a write. On SQLite, deliveries wait for those writes.
    pub fn full_batch(self) -> usize {
        if self.0.store.is_sqlite() { 256 } else { 2048 }
    }

    /// Applies the oldest events. If they fail together they are halved, until the one at fault is alone and can be
    /// set aside.
    pub async fn apply_batch(self) -> Result<Applied> {
        let events =
            pending::waiting(&mut self.0.store.read_to_write().await?, self.full_batch()).await?;
        if events.is_empty() {
            return Ok(Applied::default());
        }
        // An order is judged once in a unit, and a replay's result must not depend on which events share one.
        let singly =
            self.0.is_replay && head::read(&mut self.0.store.read().await?).await?.orders > 0;
        let mut parts: Vec<&[i64]> = events
            .chunks(if singly { 1 } else { events.len() })
            .rev()
            .collect();
        while let Some(part) = parts.pop() {
            match (self.apply_caught(part).await, part) {
                (Ok(()), _) => {}
                (Err(error), _) if error.is::<Outage>() => return Err(error),
                (Err(error), &[event]) => self.set_aside(event, &error).await?,
                (Err(error), _) => {
                    tracing::warn!(
                        events = part.len(),
                        "a batch of events failed, so it is halved: {error:#}"
                    );
                    let (first, second) = part.split_at(part.len() / 2);
                    parts.extend([second, first]);
                }
            }
        }
        // After the commit, so that the events of every job that it deleted are counted.
        let waiting =
            pending::count_waiting(&mut self.0.store.read_to_write().await?, self.full_batch())
                .await?;
        Ok(Applied {
            events: events.len(),
            waiting,
        })
    }

    /// Tries an event that was set aside.
    pub async fn retry(self, event: i64) -> Result<()> {
        let applied = self.apply_caught(&[event]).await;
        if let Err(error) = &applied {
            return self.set_aside(event, error).await.and(applied);
        }
        let mut conn = self.0.store.write().await?;
        let mut writes = conn.writes();
        if pending::among(&mut conn, &[event]).await?.is_empty() {
            work::sql::clear(
                &mut writes,
                &[Slot::new(Queue::Event, event, Priority::Urgent)],
            )?;
        }
        conn.commit_with(writes).await
    }

    async fn set_aside(self, event: i64, error: &anyhow::Error) -> Result<()> {
        let (mut conn, now) = (self.0.store.write().await?, self.0.clock.now());
        let event_id = sql::load(&mut conn, &[event])
            .await?
            .pop()
            .map(|stored| stored.id);
        tracing::error!(
            event_id,
            "cannot apply the event, so it is set aside and tried again alone: {error:#}"
        );
        let mut writes = conn.writes();
        pending::set_aside(&mut writes, event, &format!("{error:#}"))?;
        work::sql::set(
            &mut writes,
            &[(Slot::new(Queue::Event, event, Priority::Urgent), now)],
            now,
        )?;
        conn.commit_with(writes).await
    }

    async fn apply_caught(self, events: &[i64]) -> Result<()> {
        let applying = async {
            let mut batch = self.parse(events).await?;
            // On SQLite the lock keeps deliveries out too, so the work is done without it.
            let mode = if self.0.store.is_sqlite() {
                Mode::Draft
            } else {
                Mode::Locked
            };
            batch
                .apply_or_redo(UnitOfWork::begin(self.0, mode).await?)
                .await
        };
        AssertUnwindSafe(applying)
            .catch_unwind()
            .await
            .unwrap_or_else(|_| Err(anyhow!("applying it panicked")))
    }

    async fn parse(self, events: &[i64]) -> Result<Batch> {
        let mut conn = self.0.store.read_to_write().await?;
        let generation = head::read(&mut conn).await?.profile;
        let profiles = self.0.profile_cache.get(&mut conn, generation).await?;
        let read = |event: StoredEvent| (event.read(&profiles.in_force), event);
        let mut events: Vec<_> = sql::load(&mut conn, events)
            .await?
            .into_iter()
            .map(read)
            .collect();
        if !self.0.is_replay {
            events
                .sort_by_key(|(reading, _)| reading.event.as_ref().ok().map(|event| event.version));
        }
        Ok(Batch { events, profiles })
    }
}

impl Batch {
    async fn apply_or_redo(&mut self, unit: UnitOfWork<'_>) -> Result<()> {
        let ledger = unit.ledger;
        match self.apply(unit).await {
            Err(error) if error.is::<Overtaken>() => {
                self.apply(UnitOfWork::begin(ledger, Mode::Locked).await?)
                    .await
            }
            applied => applied,
        }
    }
    async fn apply(&mut self, mut unit: UnitOfWork<'_>) -> Result<()> {
        let seqs = self.keep_pending(&mut unit.conn).await?;
        // Under another profile they stay pending, and are parsed again.
        if seqs.is_empty() || !Arc::ptr_eq(&self.profiles, &unit.profiles) {
            return unit.abandon().await;
        }
        let keys: Vec<&Key> = self
            .events
            .iter()
            .filter_map(|(reading, _)| reading.key.as_ref())
            .collect();
        let mut entries = unit.load(&keys).await?;
        let mut rows = Vec::with_capacity(self.events.len());
        for (reading, stored) in &self.events {
            let mut row = ReadingRow::new(reading, stored.seq, unit.next_step());
            if let Some(key) = &reading.key {
                let entry = entries.get_mut(key).context("a resource was not loaded")?;
                let record = &mut entry.record;
                let before = Before::of(&record.projection.evidence);
                match &reading.event {
                    Ok(event) => {
                        record.projection.apply(event, unit.now);
                        entry.unbooked.observed.push(Observed::of_event(event));
                    }
                    Err(_) => record.projection.hold(stored.received_at, unit.now),
                }
                record.listed = true;
                before.complete(&mut row, record.seq, &record.projection.evidence);
                entry.merged.push((row.event, row.version));
                if unit.ledger.is_replay {
                    unit.publish(entry)?;
                }
            }
            *(if row.reason.is_none() {
                &mut unit.head.applied
            } else {
                &mut unit.head.held
            }) += 1;
            rows.push(row);
        }
        readings::add(&mut unit.writes, &rows)?;
        for (reading, stored) in &self.events {
            let key = reading.key.as_ref();
            if key
                .and_then(|key| entries.get(key))
                .is_some_and(|entry| entry.record.projection.is_erased)
            {
                sql::remove_body(&mut unit.writes, stored, key, reading, Removal::Erasure)?;
            }
        }
        unit.save(entries.into_values().collect()).await?;
        traffic::add(
            &mut unit.writes,
            self.events.iter().map(|(_, stored)| stored.received_at),
        )?;
        pending::remove(&mut unit.writes, &seqs)?;
        queue::delete_waiting(&mut unit.writes, queue::APPLY)?;
        self.log(&rows, &unit.commit().await?);
        Ok(())
    }

    /// Drops what another instance has applied meanwhile.
    async fn keep_pending(&mut self, conn: &mut Conn) -> Result<Vec<i64>> {
        let seqs = pending::among(
            conn,
            &self
                .events
                .iter()
                .map(|(_, stored)| stored.seq)
                .collect::<Vec<_>>(),
        )
        .await?;
        self.events
            .retain(|(_, stored)| seqs.binary_search(&stored.seq).is_ok());
        Ok(seqs)
    }

    fn log(&self, rows: &[ReadingRow], changes: &[NewChange]) {
        let singly = self.events.len() <= LOGGED_SINGLY;
        for ((reading, StoredEvent { id: event_id, .. }), row) in self.events.iter().zip(rows) {
            let (kind, resource) = reading
                .key
                .as_ref()
                .map(|key| (key.kind.as_str(), key.id.as_str()))
                .unzip();
            let change_id = || {
                changes
                    .iter()
                    .rfind(|change| Some(change.resource) == row.resource)
                    .map(|change| change.id.as_str())
            };
            match &reading.event {
                Ok(_) if singly => tracing::info!(
                    event_id,
                    kind,
                    resource,
                    version = row.version,
                    change_id = change_id(),
                    "applied"
                ),
                Ok(_) => tracing::debug!(
                    event_id,
                    kind,
                    resource,
                    version = row.version,
                    change_id = change_id(),
                    "applied"
                ),
                Err(held) => {
                    tracing::warn!(event_id, kind, resource, reason = %held.reason, detail = held.detail, "held")
                }
            }
        }
        if !singly {
            tracing::info!(events = self.events.len(), "applied a batch");
        }
    }
}

#[cfg(test)]
mod tests;
