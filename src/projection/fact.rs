//! What the observations say of one fact.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::rank::{Highest, Rank};
use super::{Amount, FactState, Observation, Statement};
use crate::time::Moment;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct FactEvidence {
    /// Every statement but `received`.
    stated: Highest<Stated>,
    /// Apart, since it never replaces `funded`.
    #[serde(skip_serializing_if = "Highest::is_empty")]
    received: Highest<Stated>,
    /// When each state was first stated, by any observation, however low.
    pub since: BTreeMap<FactState, Moment>,
    /// The most money that any observation stated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub most: Option<Amount>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Stated {
    state: FactState,
    pub amount: Option<Amount>,
    pub fingerprint: String,
    pub outstanding: Option<bool>,
}

impl FactEvidence {
    pub fn observe(
        &mut self,
        rank: &Rank,
        floats: bool,
        statement: &Statement,
        observation: &Observation,
        moved_at: Option<Moment>,
    ) {
        let Statement { state, amount } = statement;
        let highest = if *state == FactState::Received {
            &mut self.received
        } else {
            &mut self.stated
        };
        highest.offer(rank, floats, || Stated {
            state: *state,
            amount: amount.clone(),
            fingerprint: observation.fingerprint.clone(),
            outstanding: observation.outstanding,
        });
        let at = moved_at
            .filter(|_| state.money_moved())
            .map_or(rank.at(), |told| told.min(rank.at()));
        self.since
            .entry(*state)
            .and_modify(|since| *since = at.min(*since))
            .or_insert(at);
        if state.has_money() && *amount > self.most {
            self.most.clone_from(amount);
        }
    }

    pub fn lift(&mut self, version: i64, known_at: Moment) {
        self.stated.lift(version, known_at);
        self.received.lift(version, known_at);
    }

    /// The statement that gives the amount.
    pub fn highest(&self) -> Option<&(Rank, Stated)> {
        self.stated
            .get()
            .into_iter()
            .chain(self.received.get())
            .max_by_key(|(rank, _)| rank)
    }

    pub fn state(&self) -> Option<FactState> {
        match self.stated.value() {
            Some(Stated {
                state: FactState::Funded,
                ..
            }) => Some(FactState::Funded),
            _ => self.highest().map(|(_, stated)| stated.state),
        }
    }

    /// Whether there is less money now than `earlier`. An amount that is not known is no less.
    pub fn is_below(&self, earlier: &Amount) -> bool {
        match self.highest() {
            Some((_, now)) if now.state.has_money() => {
                now.amount.as_ref().is_some_and(|now| now < earlier)
            }
            _ => earlier.is_positive(),
        }
    }

    /// Whether a lower observation says that money moved which now has not, or that more did.
    pub fn is_reversed(&self) -> bool {
        self.since
            .keys()
            .any(|&once| once.money_moved() && Some(once) != self.state())
            || self.most.as_ref().is_some_and(|most| self.is_below(most))
    }
}
