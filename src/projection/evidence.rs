//! The merge. Events give the same `Evidence` in any order, and it does not grow with their number.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use strum::VariantArray;

use super::fact::{FactEvidence, Stated};
use super::labels::Inherited;
use super::rank::{Highest, Rank};
use super::versions::Versions;
use super::{
    Amount, Answer, Event, FactName, FactState, Kind, Label, Labels, Observation, Removal,
    Statement,
};
use crate::time::Moment;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Evidence {
    pub(super) top: Highest<Snapshot>,
    /// Boxed, since a map's node has room for eleven.
    pub(super) facts: BTreeMap<FactName, Box<FactEvidence>>,
    #[serde(skip_serializing_if = "Inherited::is_empty")]
    inherited: Inherited,
    /// The time of the earliest observation.
    pub first_observed_at: Option<Moment>,
    pub(super) versions: Versions,
    /// The fingerprint of one event of the highest version.
    newest_data: String,
    /// Another event of that version has other data.
    pub(super) conflict: bool,
    /// The highest version that an answer named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) answered_version: Option<i64>,
    /// When the last GET began whose answer counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answered_at: Option<Moment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_at: Option<Moment>,
    /// The highest version, or 0, of an observation that said closed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) closed: Option<i64>,
    /// An answer that may have come from a lagging replica: when its GET began, and its facts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) suspect: Option<(Moment, BTreeMap<FactName, Statement>)>,
}

/// What the highest observation alone decides.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Snapshot {
    pub labels: Labels,
    /// `null` once it was removed.
    pub data: Box<RawValue>,
    pub fingerprint: String,
    pub successful: bool,
    pub closed: bool,
    pub outstanding: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AnswerVerdict {
    Merged,
    /// It would take money back or undo a refund, and waits for a second answer that agrees.
    Suspect,
    /// Its version is below the highest seen.
    Stale,
}

impl Evidence {
    pub fn merge_event(&mut self, event: &Event) {
        let highest = self.versions.highest();
        if Some(event.version) > highest {
            self.newest_data.clone_from(&event.observation.fingerprint);
            self.conflict = false;
        } else if Some(event.version) == highest {
            self.conflict |= self.newest_data != event.observation.fingerprint;
        }
        self.versions.insert(event.version);
        self.top.lift(event.version, event.known_at());
        self.inherited.lift(event.version, event.known_at());
        for fact in self.facts.values_mut() {
            fact.lift(event.version, event.known_at());
        }
        self.observe(
            &Rank::of_event(event),
            false,
            &event.observation,
            &BTreeMap::new(),
        );
    }

    /// `known_version` is the highest among the merged events that Relay knew of when the GET
    /// began. A suspect answer is confirmed by one begun at least `confirm_after` later.
    pub fn merge_answer(
        &mut self,
        answer: &Answer,
        known_version: Option<i64>,
        confirm_after: Duration,
    ) -> AnswerVerdict {
        if answer.version.is_some() && answer.version < self.version() {
            return AnswerVerdict::Stale;
        }
        let mut merged = self.clone();
        merged.accept_answer(answer, known_version);
        if answer.version.is_none() && merged.takes_back_from(self) {
            let facts = &answer.observation.facts;
            let first_said = match &self.suspect {
                Some((at, said)) if said == facts => Some(*at),
                _ => None,
            };
            if first_said.is_none_or(|at| answer.began_at < at + confirm_after) {
                self.suspect = Some((first_said.unwrap_or(answer.began_at), facts.clone()));
                return AnswerVerdict::Suspect;
            }
        }
        *self = merged;
        AnswerVerdict::Merged
    }

    /// Merges an answer that is beyond suspicion.
    pub fn accept_answer(&mut self, answer: &Answer, known_version: Option<i64>) {
        let rank = Rank::of_answer(answer, known_version);
        self.observe(
            &rank,
            answer.version.is_none(),
            &answer.observation,
            &answer.moved_at,
        );
        self.suspect = None;
        self.answered_version = self.answered_version.max(answer.version);
        self.answered_at = self.answered_at.max(Some(answer.began_at));
    }

    /// Whether an answer ranks above every event.
    pub fn ends_in_answer(&self) -> bool {
        self.top.get().is_some_and(|(rank, _)| rank.is_answer())
    }

    /// Leaves what the remains of the same bodies would give.
    pub fn remove_data(&mut self, removal: Removal) {
        for top in self.top.values_mut() {
            top.data = RawValue::NULL.to_owned();
            top.labels.retain(|label, _| removal.keeps(*label));
        }
        if !removal.keeps(Label::Reference) {
            self.inherited.remove(Label::Reference);
        }
    }

    pub fn note_held(&mut self, received_at: Moment) {
        self.held_at = self.held_at.max(Some(received_at));
    }

    fn observe(
        &mut self,
        rank: &Rank,
        floats: bool,
        observation: &Observation,
        moved_at: &BTreeMap<FactName, Moment>,
    ) {
        let Observation {
            labels,
            data,
            fingerprint,
            facts,
            successful,
            closed,
            outstanding,
        } = observation;
        match self.top.rival(floats) {
            Some((held, top)) if rank >= held => {
                self.inherited.keep(held, floats, &top.labels, labels)
            }
            Some((_, top)) => self.inherited.keep(rank, floats, labels, &top.labels),
            None => {}
        }
        self.first_observed_at = self.first_observed_at.into_iter().chain([rank.at()]).min();
        self.top.offer(rank, floats, || Snapshot {
            labels: labels.clone(),
            data: data.clone(),
            fingerprint: fingerprint.clone(),
            successful: *successful,
            closed: *closed,
            outstanding: *outstanding,
        });
        for (name, statement) in facts {
            self.facts.entry(*name).or_default().observe(
                rank,
                floats,
                statement,
                observation,
                moved_at.get(name).copied(),
            );
        }
        if *closed {
            self.closed = self.closed.max(rank.version.or(Some(0)));
        }
    }

    fn takes_back_from(&self, before: &Self) -> bool {
        let undone = |name: &FactName| {
            let is_final = |was: &FactState| was.money_moved() || *was == FactState::Refunded;
            before
                .state(*name)
                .filter(is_final)
                .is_some_and(|was| self.state(*name) != Some(was))
        };
        let lowered = before.amount(FactName::Funding).is_some_and(|was| {
            match self.amount(FactName::Funding) {
                Some(now) => now < was,
                None => before.has_funds() && was.is_positive(),
            }
        });
        lowered || before.facts.keys().any(undone)
    }

    /// True at most once in some thirty closed gaps, and only after more than that were open at once.
    pub fn needs_recount(&self) -> bool {
        self.versions.needs_recount()
    }

    pub fn recount(&mut self, ascending_versions: impl IntoIterator<Item = i64>) {
        self.versions = Versions::default();
        ascending_versions
            .into_iter()
            .for_each(|version| self.versions.insert(version));
    }

    /// The highest `resourceVersion` seen.
    pub fn version(&self) -> Option<i64> {
        self.versions.highest().max(self.answered_version)
    }

    /// Whether no event or answer, not even a held event, speaks of the resource.
    pub fn is_empty(&self) -> bool {
        self.top.get().is_none() && self.held_at.is_none()
    }

    pub fn label(&self, label: Label) -> Option<&str> {
        let tops = [false, true]
            .into_iter()
            .filter_map(|floats| self.top.rival(floats));
        let own = tops.filter_map(|(rank, top)| Some((rank, top.labels.get(&label)?)));
        let inherited = self.inherited.get(label).map(|(rank, value)| (rank, value));
        own.chain(inherited)
            .max_by_key(|(rank, _)| *rank)
            .map(|(_, value)| value.as_str())
    }

    pub fn labels(&self) -> Labels {
        Label::VARIANTS
            .iter()
            .filter_map(|&label| Some((label, self.label(label)?.to_owned())))
            .collect()
    }

    pub(super) fn stated(&self, name: FactName) -> Option<&Stated> {
        self.facts.get(&name)?.highest().map(|(_, stated)| stated)
    }

    pub fn state(&self, name: FactName) -> Option<FactState> {
        self.facts.get(&name)?.state()
    }

    pub fn amount(&self, name: FactName) -> Option<&Amount> {
        self.stated(name)?.amount.as_ref()
    }

    /// When the fact's present state was first stated.
    pub fn since(&self, name: FactName) -> Option<Moment> {
        self.facts
            .get(&name)?
            .since
            .get(&self.state(name)?)
            .copied()
    }

    pub fn is_funded(&self) -> bool {
        self.state(FactName::Funding) == Some(FactState::Funded)
    }

    pub(super) fn has_funds(&self) -> bool {
        self.state(FactName::Funding)
            .is_some_and(FactState::has_money)
    }

    pub(super) fn is_closed_without_funds(&self) -> bool {
        self.top.value().is_some_and(|top| top.closed) && !self.has_funds()
    }

    /// Since when money that came in has been waiting to go out.
    pub fn awaiting_settlement(&self, kind: Kind) -> Option<Moment> {
        let funded = self.state(FactName::Funding) == Some(FactState::Funded);
        let settled = self.state(FactName::Settlement) == Some(FactState::Settled);
        self.since(FactName::Funding)
            .filter(|_| kind.settles_its_funding() && funded && !settled)
    }

    /// Whether no further event is to be expected.
    pub fn is_finished(&self, kind: Kind) -> bool {
        let moved = |name| self.state(name).is_some_and(FactState::money_moved);
        let is_in = |name, state| self.state(name) == Some(state);
        let mut awaited = kind.facts().filter(|name| name.rule().is_awaited);
        if kind.facts().any(|name| is_in(name, FactState::Refunded)) {
            true
        } else if kind.settles_its_funding() {
            awaited.all(moved)
        } else {
            awaited.any(|name| moved(name) || is_in(name, FactState::Failed))
        }
    }
}
