//! Merges one resource's stored bodies afresh, in the order that they were first merged.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use super::Difference;
use super::plan::Plan;
use crate::json::excerpt;
use crate::ledger::apply::{Before, reading_row};
use crate::ledger::fetch::judge;
use crate::ledger::{FetchOutcome, Ledger};
use crate::projection::{Evidence, Key, Projection, Resource, Summary};
use crate::relay::profile::Profile;
use crate::store::events::StoredEvent;
use crate::store::journal::{self, JournalEntry};
use crate::store::readings::{self, Effect, ReadingRow};
use crate::store::resources::Record;
use crate::store::{Conn, batches_within_budget};
use crate::time::Moment;

pub(super) struct Refolded {
    pub projection: Projection,
    pub listed: bool,
    /// Those that differ from what is stored.
    pub readings: Vec<ReadingRow>,
    pub fetches: Vec<JournalEntry>,
    /// Negative if held events can now be applied.
    pub newly_held: i64,
    pub difference: Option<Difference>,
    pub needs_writing: bool,
}

pub(super) async fn refold(
    ledger: &Ledger,
    conn: &mut Conn,
    plan: &mut Plan,
    key: &Key,
    record: Option<&Record>,
) -> Result<Refolded> {
    let seq = record.map_or(0, |record| record.seq);
    let mut outline = readings::outline(conn, seq).await?;
    outline.extend(plan.moves.arriving(key).await?);
    outline.sort_unstable();
    outline.dedup();
    let sized: Vec<(i64, i64)> = outline.into_iter().map(|(_, event, size)| (event, size)).collect();
    let mut answers = VecDeque::from(journal::answered(conn, seq).await?);
    let was_fetched = !answers.is_empty();
    let mut fold = Fold::new(&plan.profile, key, seq, ledger.timing.fetch_delay);
    for some in batches_within_budget(&sized) {
        for (row, event) in readings::with_bodies(conn, &some).await? {
            while let Some(fetch) = answers.pop_front_if(|fetch| fetch.step < row.step) {
                fold.answer(conn, fetch).await?;
            }
            fold.event(&row, &event);
        }
    }
    for fetch in answers {
        fold.answer(conn, fetch).await?;
    }
    fold.known.sort_unstable();
    fold.evidence.recount(fold.known.iter().map(|(version, _)| *version));

    // Both sides are reviewed at one moment, so that the clock makes no difference between them.
    let now = ledger.clock.now();
    let mut old = record.map_or_else(|| Projection::new(key.kind, now), |record| record.projection.clone());
    let mut new = old.clone();
    new.replace_evidence(fold.evidence, fold.mended, now, &ledger.timing);
    let resumed = !plan.profile.of(key.kind).get.is_empty() && new.resume_fetching();
    old.review(now, &ledger.timing);
    new.review(now, &ledger.timing);
    let was_listed = record.is_some_and(|record| record.listed);
    let abandoned = !old.evidence.is_empty() && (fold.lost_events || !was_fetched);
    let listed = !new.evidence.is_empty() || (was_listed && !abandoned);
    let mut changes = differences(&Resource::of(&old, &key.id, 0), &Resource::of(&new, &key.id, 0))?;
    if listed != was_listed {
        changes = vec![if listed {
            format!("new: {}", Summary::of(&new).effect(&Summary::default()).join(", "))
        } else {
            "gone: its events have another id now".to_owned()
        }];
    }
    let needs_writing = resumed
        || !changes.is_empty()
        || !fold.readings.is_empty()
        || !fold.fetches.is_empty()
        || serde_json::to_vec(&old.evidence)? != serde_json::to_vec(&new.evidence)?;
    let difference = (!changes.is_empty()).then(|| Difference { key: key.clone(), changes });
    Ok(Refolded {
        projection: new,
        listed,
        readings: fold.readings,
        fetches: fold.fetches,
        newly_held: fold.newly_held,
        difference,
        needs_writing,
    })
}

struct Fold<'a> {
    profile: &'a Profile,
    key: &'a Key,
    seq: i64,
    fetch_delay: Duration,
    evidence: Evidence,
    /// The version of each event so far, and since when Relay knew of it.
    known: Vec<(i64, Moment)>,
    readings: Vec<ReadingRow>,
    fetches: Vec<JournalEntry>,
    newly_held: i64,
    lost_events: bool,
    mended: Option<Moment>,
}

impl<'a> Fold<'a> {
    fn new(profile: &'a Profile, key: &'a Key, seq: i64, fetch_delay: Duration) -> Self {
        let (known, readings, fetches) = Default::default();
        Self {
            profile,
            key,
            seq,
            fetch_delay,
            evidence: Evidence::default(),
            known,
            readings,
            fetches,
            newly_held: 0,
            lost_events: false,
            mended: None,
        }
    }

    fn event(&mut self, old: &ReadingRow, stored: &StoredEvent) {
        let reading = self.profile.read_event(&stored.id, &stored.body, stored.received_at);
        if reading.key.as_ref().is_some_and(|key| key != self.key) {
            self.lost_events = true;
            return;
        }
        let before = Before::of(&self.evidence);
        match &reading.event {
            Ok(event) => {
                self.evidence.merge_event(event);
                self.known.push((event.version, event.known_at()));
            }
            Err(_) => self.evidence.note_held(stored.received_at),
        }
        let mut row = reading_row(&reading, old.event, old.step);
        before.complete(&mut row, self.seq, &self.evidence);
        if row != *old {
            self.newly_held += i64::from(row.reason.is_some()) - i64::from(old.reason.is_some());
            self.readings.push(row);
        }
    }

    async fn answer(&mut self, conn: &mut Conn, old: JournalEntry) -> Result<()> {
        let body = journal::answer_at(conn, self.seq, old.step).await?.unwrap_or_default();
        let known_version = self.known.iter().filter(|(_, at)| *at < old.at).map(|(version, _)| *version).max();
        let was = |outcome: FetchOutcome| old.outcome.as_deref() == Some(outcome.into());
        // The delay then in force decided whether it came late enough to confirm another.
        let confirm_after = match () {
            () if was(FetchOutcome::Merged) => Duration::ZERO,
            () if was(FetchOutcome::Unconfirmed) => Duration::MAX,
            () => self.fetch_delay,
        };
        let before = Summary::of_evidence(&self.evidence);
        let mut new = old.clone();
        let answer = self.profile.read_answer(self.key, &body, old.at);
        let outcome =
            judge(&mut new, answer.map(|answer| self.evidence.merge_answer(&answer, known_version, confirm_after)));
        new.effect = Effect(Summary::of_evidence(&self.evidence).effect(&before));
        self.mended = (was(FetchOutcome::Failed) && outcome != FetchOutcome::Failed).then_some(old.at);
        if new != old {
            self.fetches.push(new);
        }
        Ok(())
    }
}

fn differences(old: &Resource, new: &Resource) -> Result<Vec<String>> {
    let mut found = Vec::new();
    let data = |resource: &Resource| resource.data.as_ref().map(|data| data.get().to_owned());
    let without_data = |resource: &Resource| serde_json::to_value(Resource { data: None, ..resource.clone() });
    compare("", &without_data(old)?, &without_data(new)?, &mut found);
    if data(old) != data(new) {
        found.push("data".to_owned());
    }
    Ok(found)
}

fn compare(path: &str, old: &Value, new: &Value, found: &mut Vec<String>) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (name, old) in old {
                compare(
                    format!("{path}.{name}").trim_start_matches('.'),
                    old,
                    new.get(name).unwrap_or(&Value::Null),
                    found,
                );
            }
        }
        _ if old != new => {
            // A fact that appears or goes is named by its state alone.
            let [old, new] = [old, new].map(|value| excerpt(&value.get("state").unwrap_or(value).to_string()));
            found.push(format!("{path}: {old} -> {new}"));
        }
        _ => {}
    }
}
