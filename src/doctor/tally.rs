//! What a sample adds up to with one profile, by the ledger's own reading and merge.

use std::collections::BTreeMap;

use super::Sample;
use crate::json::Json;
use crate::projection::{Amount, Evidence, FactName, Key, Kind, Label, Position, Sums};
use crate::relay::envelope::Envelope;
use crate::relay::profile::Profile;
use crate::relay::reading::HoldReason;
use crate::time::Moment;

/// In each count, since what is counted comes from outside.
const MAX_CAUSES: usize = 20;

#[derive(Default)]
pub(crate) struct Tally {
    pub events: usize,
    pub held: Causes,
    /// Such as a test from Relay's dashboard. They are not among the others.
    pub held_without_money: Causes,
    pub unreadable_answers: Causes,
    /// The money of the events, by token in upper case.
    pub money: BTreeMap<Option<String>, Sums>,
    /// How often money moved and has no amount.
    pub unknown_amounts: BTreeMap<(Kind, FactName), usize>,
    pub resources: BTreeMap<Key, Evidence>,
}

#[derive(Default)]
pub(crate) struct Causes {
    pub total: usize,
    pub counts: BTreeMap<String, usize>,
}

impl Causes {
    fn add(&mut self, cause: String) {
        self.total += 1;
        if self.counts.len() < MAX_CAUSES || self.counts.contains_key(&cause) {
            *self.counts.entry(cause).or_default() += 1;
        }
    }
}

impl Tally {
    pub(super) fn of(profile: &Profile, sample: &Sample) -> Self {
        let mut tally = Self {
            events: sample.events.len(),
            ..Self::default()
        };
        for (id, body) in &sample.events {
            let reading = profile.read_event(id, body, Moment::default());
            match (reading.key, reading.event) {
                (key, Ok(event)) => key
                    .into_iter()
                    .for_each(|key| tally.resources.entry(key).or_default().merge_event(&event)),
                (None, Err(held))
                    if held.reason == HoldReason::UnknownType && !may_hold_money(body) =>
                {
                    tally.held_without_money.add(held.detail)
                }
                (_, Err(held)) => tally.held.add(format!("{}: {}", held.reason, held.detail)),
            }
        }
        let mut positions = Vec::new();
        for (key, evidence) in &tally.resources {
            let position = Position::of(evidence);
            *tally
                .money
                .entry(evidence.label(Label::Token).map(str::to_ascii_uppercase))
                .or_default() += position.entries(key.kind).map(|(_, sums)| sums).sum();
            positions.push((key.kind, position));
        }
        for (key, body) in &sample.answers {
            match profile.read_answer(key, body, Moment::default()) {
                Ok(answer) => {
                    let mut alone = Evidence::default();
                    alone.accept_answer(&answer, None);
                    positions.push((key.kind, Position::of(&alone)));
                }
                Err(detail) => tally
                    .unreadable_answers
                    .add(format!("{}: {detail}", key.kind)),
            }
        }
        for (kind, position) in positions {
            for (name, ..) in position
                .0
                .into_iter()
                .filter(|(_, state, amount, _)| state.has_money() && amount.is_none())
            {
                *tally.unknown_amounts.entry((kind, name)).or_default() += 1;
            }
        }
        tally
    }

    pub fn held_events(&self) -> usize {
        self.held.total + self.held_without_money.total
    }

    /// Of a kind, the resource whose answer should have the most to show.
    pub fn furthest(&self, kind: Kind) -> Option<(&Key, &Evidence)> {
        let moved = |evidence: &Evidence| {
            Position::of(evidence)
                .0
                .iter()
                .filter(|(_, state, ..)| state.money_moved())
                .count()
        };
        self.resources
            .iter()
            .filter(|(key, _)| key.kind == kind)
            .max_by_key(|(_, evidence)| (moved(evidence), evidence.first_observed_at))
    }
}

fn may_hold_money(body: &[u8]) -> bool {
    let data = Envelope::parse(body)
        .ok()
        .and_then(|envelope| envelope.pruned_member("data"));
    data.is_none_or(|data| has_decimal(&data))
}

fn has_decimal(json: &Json) -> bool {
    match json {
        Json::Object(members) => members.values().any(has_decimal),
        Json::List(items) => items.iter().any(has_decimal),
        _ => json
            .scalar()
            .is_some_and(|text| text.parse::<Amount>().is_ok()),
    }
}
