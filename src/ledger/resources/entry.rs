//! A resource in a unit of work: loading it, publishing its change, and saving it with all that is derived from it.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::record::{Condition, Record};
use super::{schedule, sql};
use crate::ledger::attention::Marks;
use crate::ledger::books::booking::{BookRows, Unbooked};
use crate::ledger::events::readings;
use crate::ledger::report::{self, Booking};
use crate::ledger::unit::UnitOfWork;
use crate::ledger::work::{self, POLL, Slot};
use crate::projection::{Amount, Attention, FactName, Key, Projection, Summary};
use crate::time::Moment;

pub(in crate::ledger) struct Entry {
    pub record: Record,
    /// The events merged in this unit, each with its version. Their readings are not yet written.
    pub merged: Vec<(i64, Option<i64>)>,
    pub unbooked: Unbooked,
    /// It gets a change even if its summary is the same.
    pub is_revised: bool,
    // What the other tables have of it so far.
    pub(super) published: Summary,
    pub(super) marked: Vec<Attention>,
    /// What each of those is about.
    stakes: Vec<Stake>,
    pub(super) booked: Booking,
    /// `None` if unknown.
    pub scheduled: Option<Vec<(Slot, Moment)>>,
}

type Stake = (Attention, (FactName, Option<Amount>));

/// Of the reasons that more money can come under while they show.
fn stakes(projection: &Projection) -> Vec<Stake> {
    let growing = [
        Attention::Failed,
        Attention::Reversed,
        Attention::ReviewRequired,
    ]
    .into_iter()
    .filter(|reason| projection.attention.contains(reason));
    growing
        .flat_map(|reason| {
            projection
                .evidence
                .at_stake(reason)
                .into_iter()
                .map(move |part| (reason, part))
        })
        .collect()
}

impl UnitOfWork<'_> {
    /// One that is not there is made, and not yet listed. Each is by today's rules.
    pub async fn load(&mut self, keys: &[&Key]) -> Result<BTreeMap<Key, Entry>> {
        let mut entries = self.load_as_stored(keys).await?;
        self.refresh(entries.values_mut().collect()).await?;
        Ok(entries)
    }

    pub async fn load_one(&mut self, key: &Key) -> Result<Entry> {
        let mut entries = self.load(&[key]).await?;
        entries.remove(key).context("a resource was not loaded")
    }

    /// Saving them writes all their work afresh. That of one which is not there is dropped, or it would stay due.
    pub async fn load_to_reschedule(&mut self, seqs: &[i64]) -> Result<Vec<Entry>> {
        let slots: Vec<Slot> = seqs.iter().flat_map(|seq| schedule::slots(*seq)).collect();
        work::sql::clear(&mut self.writes, &slots)?;
        let records = sql::by_seqs(&mut self.conn, seqs).await?;
        let mut entries: Vec<Entry> = records
            .into_iter()
            .map(|record| self.entry(record))
            .collect();
        self.refresh(entries.iter_mut().collect()).await?;
        for entry in &mut entries {
            entry.scheduled = Some(Vec::new());
        }
        Ok(entries)
    }

    pub async fn load_as_stored(&mut self, keys: &[&Key]) -> Result<BTreeMap<Key, Entry>> {
        let mut distinct = keys.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        let found = sql::by_keys(&mut self.conn, &distinct).await?;
        let mut entries: BTreeMap<Key, Entry> = found
            .into_iter()
            .map(|record| (record.key.clone(), self.entry(record)))
            .collect();
        for &key in keys {
            if !entries.contains_key(key) {
                let record = self.create(key);
                entries.insert(key.clone(), self.entry(record));
            }
        }
        Ok(entries)
    }

    fn create(&mut self, key: &Key) -> Record {
        self.head.resources += 1;
        Record::new(self.head.resources, key.clone(), self.now)
    }

    pub(super) fn entry(&self, record: Record) -> Entry {
        let is_current = record.condition == Condition::Current;
        Entry {
            merged: Vec::new(),
            unbooked: Unbooked::default(),
            is_revised: false,
            published: Summary::of(&record.projection),
            marked: record.projection.attention.clone(),
            stakes: stakes(&record.projection),
            booked: record.booking(),
            scheduled: is_current.then(|| schedule::due(&record, &self.ledger.timing)),
            record,
        }
    }

    /// Writes a change if the resource differs from its last one.
    pub fn publish(&mut self, entry: &mut Entry) -> Result<()> {
        entry
            .record
            .projection
            .review(self.now, &self.ledger.timing);
        let summary = Summary::of(&entry.record.projection);
        if std::mem::take(&mut entry.is_revised) || summary != entry.published {
            let transitions = summary.transitions(&entry.published, entry.record.signal.is_some());
            self.add_change(
                &mut entry.record,
                transitions,
                entry.merged.last().map(|(event, _)| *event),
            )?;
            entry.published = summary;
        }
        Ok(())
    }

    /// Publishes and stores them, and the orders that they belong to.
    pub async fn save(&mut self, mut entries: Vec<Entry>) -> Result<()> {
        self.save_alone(&mut entries).await?;
        self.review_orders(&entries, Vec::new()).await.map(drop)
    }

    /// For a caller that goes on to review their orders.
    pub async fn save_alone(&mut self, entries: &mut [Entry]) -> Result<()> {
        let (mut marks, mut book_rows) = (Marks::default(), BookRows::default());
        entries.sort_by_key(|entry| entry.record.seq);
        for entry in entries.iter_mut() {
            if entry.record.projection.evidence.needs_recount() {
                let mut versions = readings::versions(&mut self.conn, entry.record.seq).await?;
                versions.extend(entry.merged.iter().filter_map(|(_, version)| *version));
                versions.sort_unstable();
                entry.record.projection.evidence.recount(versions);
            }
            self.publish(entry)?;
            let unbooked = std::mem::take(&mut entry.unbooked);
            self.book(
                &mut entry.record,
                &entry.booked.account,
                unbooked,
                &mut book_rows,
            )
            .await?;
            report::rebook(&mut self.sums, &entry.booked, &entry.record.booking());
            let Record {
                key,
                seq,
                projection,
                ..
            } = &entry.record;
            marks.change(
                key.kind.as_str(),
                *seq,
                &entry.marked,
                &projection.attention,
            );
            let mut grown: Vec<Attention> = stakes(projection)
                .into_iter()
                .filter(|stake| !entry.stakes.contains(stake))
                .map(|(reason, _)| reason)
                .collect();
            grown.retain(|reason| entry.marked.contains(reason));
            marks.renew(key.kind.as_str(), *seq, &grown);
        }
        sql::save(
            &mut self.writes,
            &entries
                .iter()
                .map(|entry| &entry.record)
                .collect::<Vec<_>>(),
        )?;
        self.save_marks(marks)?;
        self.save_books(book_rows)?;
        self.save_schedules(entries)
    }

    fn save_schedules(&mut self, entries: &[Entry]) -> Result<()> {
        let (mut moved, mut gone) = (Vec::new(), Vec::new());
        for Entry {
            record, scheduled, ..
        } in entries
        {
            let due = schedule::due(record, &self.ledger.timing);
            let before: Vec<Slot> = match scheduled {
                Some(scheduled) => scheduled.iter().map(|(slot, _)| slot.clone()).collect(),
                None => schedule::slots(record.seq).into(),
            };
            gone.extend(
                before
                    .into_iter()
                    .filter(|slot| due.iter().all(|(kept, _)| kept != slot)),
            );
            moved.extend(due.into_iter().filter(|due| {
                scheduled
                    .as_ref()
                    .is_none_or(|before| !before.contains(due))
            }));
        }
        let work = self.ledger.work();
        self.has_work_due |= moved
            .iter()
            .any(|(slot, at)| *at < work.horizon(&slot.queue) + POLL);
        work::sql::clear(&mut self.writes, &gone)?;
        work::sql::set(&mut self.writes, &moved, self.now)
    }
}
