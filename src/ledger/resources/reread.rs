//! Merges each resource's stored bodies afresh, in the order that they were first merged.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use anyhow::Result;

use super::Record;
use super::event_queue::{Arriving, EventQueue};
use super::journal::{self, JournalEntry};
use crate::ledger::books::{self, sql::Booked};
use crate::ledger::events::readings::{Before, Effect, ReadingRow};
use crate::ledger::events::{Body, StoredEvent};
use crate::ledger::fetches::FetchOutcome;
use crate::ledger::profiles::ProfileHistory;
use crate::ledger::{Ledger, attention};
use crate::projection::books::Observed;
use crate::projection::{
    Answer, AnswerVerdict, Attention, Evidence, Key, Projection, Resource, Summary, Timing,
    differences,
};
use crate::relay::profile::Profile;
use crate::relay::reading::Reading;
use crate::relay::remains::AnswerRemains;
use crate::store::Conn;
use crate::time::Moment;

pub(in crate::ledger) struct Reread {
    pub projection: Projection,
    pub listed: bool,
    /// Those that differ from what is stored.
    pub readings: Vec<ReadingRow>,
    pub fetches: Vec<JournalEntry>,
    pub observed: Vec<Observed>,
    /// Negative if held events can now be applied.
    pub newly_held: i64,
    /// What an app would see differ.
    pub differences: Vec<String>,
    pub needs_writing: bool,
    // What the other tables have of it.
    pub marked: Vec<Attention>,
    pub booked: Booked,
}

pub(in crate::ledger) struct Reader<'a> {
    profile: &'a Profile,
    /// For a body that `profile` cannot read as this resource's.
    fallbacks: &'a [Profile],
    timing: Timing,
    now: Moment,
}

impl<'a> Reader<'a> {
    /// For a rebuild, which moves an event that names another resource now.
    pub fn new(profile: &'a Profile, ledger: &Ledger) -> Self {
        Self {
            profile,
            fallbacks: &[],
            timing: ledger.timing,
            now: ledger.clock.now(),
        }
    }

    /// Only a rebuild may take events from a resource, so what an earlier profile read is still read with it.
    pub fn keeping_ids(profiles: &'a ProfileHistory, ledger: &Ledger) -> Self {
        Self {
            fallbacks: &profiles.earlier,
            ..Self::new(&profiles.in_force, ledger)
        }
    }

    /// One for each record. Many share each statement.
    pub async fn reread(
        &self,
        conn: &mut Conn,
        records: &[&Record],
        arriving: &Arriving,
    ) -> Result<Vec<Reread>> {
        let seqs: Vec<i64> = records.iter().map(|record| record.seq).collect();
        let subjects: Vec<_> = records
            .iter()
            .map(|record| (record.key.kind.as_str(), record.seq))
            .collect();
        let (mut marked, mut booked) = (
            attention::of(conn, &subjects).await?,
            books::sql::booked(conn, &seqs).await?,
        );
        let mut answers = HashMap::<_, VecDeque<_>>::new();
        for fetch in journal::answered(conn, &seqs).await? {
            answers.entry(fetch.resource).or_default().push_back(fetch);
        }
        let mut events = EventQueue::of(conn, records, arriving).await?;
        let mut rereads = Vec::with_capacity(records.len());
        for (place, record) in records.iter().enumerate() {
            let mut answers = answers.remove(&record.seq).unwrap_or_default();
            let mut merge = Merge {
                was_fetched: !answers.is_empty(),
                ..Merge::default()
            };
            while let Some((row, event)) = events.next(conn, place).await? {
                while let Some(fetch) = answers.pop_front_if(|fetch| fetch.step < row.step) {
                    self.merge_answer(conn, &mut merge, record, fetch).await?;
                }
                merge.event(
                    record,
                    row,
                    event,
                    &self.read_event(&record.key, row, event),
                );
            }
            for fetch in answers {
                self.merge_answer(conn, &mut merge, record, fetch).await?;
            }
            merge.known.sort_unstable();
            merge
                .evidence
                .recount(merge.known.iter().map(|(version, _)| *version));
            let dismissals = if record.is_damaged() {
                journal::latest_dismissals(conn, record.seq).await?
            } else {
                Vec::new()
            };
            rereads.push(Reread {
                marked: marked.remove(&record.seq).unwrap_or_default(),
                booked: booked.remove(&record.seq).unwrap_or_default(),
                ..self.compare(record, merge, &dismissals)?
            });
        }
        Ok(rereads)
    }

    pub fn read_event(&self, key: &Key, old: &ReadingRow, event: &StoredEvent) -> Reading {
        let read = |profile: &Profile| event.read(profile);
        let keeps = |reading: &Reading| {
            reading.key.as_ref() == Some(key) && (reading.event.is_ok() || old.reason.is_some())
        };
        let reading = read(self.profile);
        if keeps(&reading) {
            reading
        } else {
            self.fallbacks
                .iter()
                .map(read)
                .find(keeps)
                .unwrap_or(reading)
        }
    }

    pub fn read_answer(&self, key: &Key, body: &Body, began_at: Moment) -> Result<Answer, String> {
        if let Some(remains) = &body.remains {
            return AnswerRemains::read(remains, began_at);
        }
        let read = |profile: &Profile| profile.read_answer(key, &body.bytes, began_at);
        read(self.profile).or_else(|why| {
            self.fallbacks
                .iter()
                .find_map(|profile| read(profile).ok())
                .ok_or(why)
        })
    }

    async fn merge_answer(
        &self,
        conn: &mut Conn,
        merge: &mut Merge,
        record: &Record,
        old: JournalEntry,
    ) -> Result<()> {
        let body = journal::answer_at(conn, record.seq, old.step)
            .await?
            .unwrap_or_default();
        let known_version = merge
            .known
            .iter()
            .filter(|(_, at)| *at < old.at)
            .map(|(version, _)| *version)
            .max();
        let was = |outcome: FetchOutcome| old.outcome.as_deref() == Some(outcome.into());
        // The delay then in force decided whether it came late enough to confirm another.
        let confirm_after = match () {
            () if was(FetchOutcome::Merged) => Duration::ZERO,
            () if was(FetchOutcome::Unconfirmed) => Duration::MAX,
            () => self.timing.fetch_delay,
        };
        let answer = self.read_answer(&record.key, &body, old.at);
        let before = Summary::of_evidence(&merge.evidence);
        let mut new = old.clone();
        let outcome = new.judge(answer.map(|answer| {
            let verdict = merge
                .evidence
                .merge_answer(&answer, known_version, confirm_after);
            if verdict == AnswerVerdict::Merged {
                merge
                    .observed
                    .push(Observed::of_answer(&answer, known_version));
            }
            verdict
        }));
        new.effect = Effect(Summary::of_evidence(&merge.evidence).effect(&before));
        merge.mended =
            (was(FetchOutcome::Failed) && outcome != FetchOutcome::Failed).then_some(old.at);
        if new != old {
            merge.fetches.push(new);
        }
        Ok(())
    }

    fn compare(&self, record: &Record, merge: Merge, dismissals: &[String]) -> Result<Reread> {
        let (Self { now, timing, .. }, key) = (self, &record.key);
        let is_stored = record.seq != 0 && !record.is_damaged();
        let mut old = if is_stored {
            record.projection.clone()
        } else {
            Projection::new(key.kind, *now)
        };
        old.is_erased = record.projection.is_erased;
        let mut new = old.clone();
        new.replace_evidence(merge.evidence, merge.mended, *now, timing);
        let resumed = !self.profile.of(key.kind).get.is_empty() && new.resume_fetching();
        // Both sides are reviewed at one moment, so that the clock makes no difference between them.
        old.review(*now, timing);
        new.review(*now, timing);
        for reason in dismissals.iter().filter_map(|reason| reason.parse().ok()) {
            new.dismiss(reason, *now, timing);
            new.review(*now, timing);
        }
        let abandoned = !old.evidence.is_empty() && (merge.lost_events || !merge.was_fetched);
        let listed = !new.evidence.is_empty() || (record.listed && !abandoned);
        let differences = match (record.listed, listed) {
            _ if record.is_damaged() => vec!["state: damaged".to_owned()],
            (false, true) => vec![format!(
                "new: {}",
                Summary::of(&new).effect(&Summary::default()).join(", ")
            )],
            (true, false) => vec!["gone: its events have another id now".to_owned()],
            _ => differences(
                &Resource::of(&old, &key.id, 0),
                &Resource::of(&new, &key.id, 0),
            )?,
        };
        let needs_writing = resumed
            || record.format < super::FORMAT
            || !(differences.is_empty() && merge.readings.is_empty() && merge.fetches.is_empty())
            || serde_json::to_vec(&old.evidence)? != serde_json::to_vec(&new.evidence)?;
        let Merge {
            readings,
            fetches,
            observed,
            newly_held,
            ..
        } = merge;
        Ok(Reread {
            projection: new,
            listed,
            readings,
            fetches,
            observed,
            newly_held,
            differences,
            needs_writing,
            marked: Vec::new(),
            booked: Booked::new(),
        })
    }
}

#[derive(Default)]
struct Merge {
    evidence: Evidence,
    /// The version of each event so far, and since when Relay knew of it.
    known: Vec<(i64, Moment)>,
    readings: Vec<ReadingRow>,
    fetches: Vec<JournalEntry>,
    observed: Vec<Observed>,
    newly_held: i64,
    was_fetched: bool,
    lost_events: bool,
    /// When the last GET began, if its answer could not be read before and now can.
    mended: Option<Moment>,
}

impl Merge {
    fn event(
        &mut self,
        record: &Record,
        old: &ReadingRow,
        stored: &StoredEvent,
        reading: &Reading,
    ) {
        if reading.key.as_ref().is_some_and(|key| *key != record.key) {
            self.lost_events = true;
            return;
        }
        let before = Before::of(&self.evidence);
        match &reading.event {
            Ok(event) => {
                self.evidence.merge_event(event);
                self.observed.push(Observed::of_event(event));
                self.known.push((event.version, event.known_at()));
            }
            Err(_) => self.evidence.note_held(stored.received_at),
        }
        let mut row = ReadingRow::new(reading, old.event, old.step);
        before.complete(&mut row, record.seq, &self.evidence);
        if row != *old {
            self.newly_held += i64::from(row.reason.is_some()) - i64::from(old.reason.is_some());
            self.readings.push(row);
        }
    }
}
