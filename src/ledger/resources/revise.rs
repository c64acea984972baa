//! Replaces a stored resource with what its bodies give today: in an upgrade, a repair or a rebuild.

use std::time::Duration;

use anyhow::Result;
use tokio::time::Instant;

use super::entry::Entry;
use super::journal::{self, JournalEntry};
use super::record::{Condition, FORMAT};
use super::reread::{Reader, Reread};
use super::{Arriving, Record, Resources, schedule, sql};
use crate::ledger::books::booking::{self, Unbooked};
use crate::ledger::events::readings::{self, Effect};
use crate::ledger::report::Booking;
use crate::ledger::unit::{Mode, UnitOfWork};
use crate::ledger::work::{self, Priority, Queue, Slot};
use crate::projection::{Key, Summary, Timing};
use crate::store::Conn;

/// A unit of the upgrade ends after so many resources, or so long.
const UPGRADE_AT_MOST: i64 = 200;
const UPGRADE_FOR: Duration = Duration::from_millis(100);
/// So many share each statement.
const UPGRADE_AT_ONCE: i64 = 25;

impl UnitOfWork<'_> {
    /// Reads those again that are outdated or damaged.
    pub(super) async fn refresh(&mut self, entries: Vec<&mut Entry>) -> Result<()> {
        let stale: Vec<_> = entries
            .into_iter()
            .filter(|entry| entry.record.condition != Condition::Current)
            .collect();
        let records: Vec<&Record> = stale.iter().map(|entry| &entry.record).collect();
        let profiles = self.profiles.clone();
        let rereads = Reader::keeping_ids(&profiles, self.ledger)
            .reread(&mut self.conn, &records, &Arriving::new())
            .await?;
        for (entry, reread) in stale.into_iter().zip(rereads) {
            let cause = if entry.record.is_damaged() {
                "damaged"
            } else {
                "upgrade"
            };
            self.replace(entry, reread, Some(cause))?;
        }
        Ok(())
    }

    pub fn replace(
        &mut self,
        entry: &mut Entry,
        reread: Reread,
        cause: Option<&str>,
    ) -> Result<()> {
        readings::save(&mut self.writes, &reread.readings)?;
        entry
            .merged
            .extend(reread.readings.iter().map(|row| (row.event, row.version)));
        journal::revise(&mut self.writes, &reread.fetches)?;
        self.head.held += reread.newly_held;
        self.head.applied -= reread.newly_held;
        if entry.record.is_damaged() {
            // The same bodies gave what was lost, so that is taken as published and booked, unless it was never signalled.
            entry.booked = Booking::of(&reread.projection, entry.record.format);
            if entry.record.signal.is_some() || !reread.projection.evidence.is_funded() {
                entry.published = Summary::of(&reread.projection);
            }
        }
        if !reread.differences.is_empty() {
            let line = JournalEntry {
                step: self.next_step(),
                resource: entry.record.seq,
                at: self.now,
                entry_type: journal::REBUILD.to_owned(),
                cause: cause.map(str::to_owned),
                effect: Effect(Summary::of(&reread.projection).effect(&entry.published)),
                ..JournalEntry::default()
            };
            journal::add(&mut self.writes, &[line], None)?;
            entry.is_revised = true;
        }
        entry.marked = reread.marked;
        entry.scheduled = None;
        entry.unbooked = Unbooked {
            observed: reread.observed,
            booked: Some(reread.booked),
        };
        let record = &mut entry.record;
        (record.projection, record.listed) = (reread.projection, reread.listed);
        (record.condition, record.format, record.steady) = (Condition::Current, FORMAT, None);
        Ok(())
    }
}

impl Record {
    /// What stands in for one that is not stored.
    pub(in crate::ledger) fn absent(key: &Key) -> Self {
        Self::new(0, key.clone(), Default::default())
    }

    /// Which of the rows that are derived from its state disagree with it, and how its books differ from `reread`.
    pub(in crate::ledger) async fn faults(
        &self,
        conn: &mut Conn,
        timing: &Timing,
        reread: &Reread,
        columns: &sql::Columns,
    ) -> Result<Vec<String>> {
        if self.condition != Condition::Current || self.seq == 0 {
            return Ok(Vec::new());
        }
        let mut is_scheduled = true;
        // Whether a sweep is left depends on settings, which a command may not share with the service.
        for (slot, _) in schedule::due(self, timing)
            .iter()
            .filter(|(slot, _)| slot.priority != Priority::Routine)
        {
            is_scheduled &= work::sql::exists(conn, slot).await?;
        }
        let checks = [
            ("columns", columns.agree_with(self)),
            ("attention rows", reread.marked == self.projection.attention),
            ("schedule", is_scheduled),
        ];
        Ok(checks
            .into_iter()
            .filter(|(_, is_sound)| !is_sound)
            .map(|(part, _)| format!("{part}: damaged"))
            .chain(
                booking::difference(
                    conn,
                    self,
                    &reread.projection,
                    &reread.observed,
                    &reread.booked,
                )
                .await?,
            )
            .collect())
    }
}

impl Resources<'_> {
    /// Reads some resources of an earlier format again, the newest first. False once none is left.
    pub async fn upgrade_some(self) -> Result<bool> {
        let mut unit = UnitOfWork::begin(self.0, Mode::Locked).await?;
        let (began, mut entries) = (Instant::now(), Vec::new());
        let last = (unit.head.outdated - UPGRADE_AT_MOST).max(0);
        while unit.head.outdated > last && began.elapsed() < UPGRADE_FOR {
            let after = (unit.head.outdated - UPGRADE_AT_ONCE).max(last);
            let mut records = sql::by_seqs(
                &mut unit.conn,
                &Vec::from_iter(after + 1..=unit.head.outdated),
            )
            .await?;
            records.retain(|record| record.condition != Condition::Current);
            let mut some: Vec<Entry> = records
                .into_iter()
                .map(|record| unit.entry(record))
                .collect();
            unit.refresh(some.iter_mut().collect()).await?;
            entries.extend(some);
            unit.head.outdated = after;
        }
        unit.save(entries).await?;
        let is_done = unit.head.outdated == 0;
        if is_done {
            work::sql::clear(
                &mut unit.writes,
                &[Slot::new(Queue::Upgrade, Queue::WHOLE, Priority::Urgent)],
            )?;
        }
        unit.commit().await?;
        self.0.store.give_way(began).await;
        Ok(!is_done)
    }
}
