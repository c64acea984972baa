//! The rule: an observation moves money by how much it changes the amounts that count.

use std::collections::{BTreeMap, BTreeSet};

use bigdecimal::{BigDecimal, Signed, Zero};
use serde::{Deserialize, Serialize};

use super::{Movement, Movements};
use crate::projection::rank::Rank;
use crate::projection::{Amount, Answer, EntryType, Event, FactName, FactState, Kind, Observation};
use crate::time::Moment;

/// All that the books need of an observation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Line {
    #[serde(flatten)]
    pub rank: Rank,
    /// It is an answer without a version, which ranks with the events that Relay knew of when its GET began.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub floats: bool,
    /// Zero in a state that does not count, and `None` where it counts and has no amount.
    pub amounts: BTreeMap<FactName, Option<Amount>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    moved_at: BTreeMap<FactName, Moment>,
}

/// An observation that has been merged, and is yet to be booked.
#[derive(Clone, Debug)]
pub(crate) struct Observed {
    pub(super) line: Line,
    /// For an event: since when Relay knew of it.
    pub(super) known_at: Option<Moment>,
}

impl Observed {
    pub fn of_event(event: &Event) -> Self {
        Self {
            line: Line {
                rank: Rank::of_event(event),
                floats: false,
                amounts: amounts(&event.observation),
                moved_at: BTreeMap::new(),
            },
            known_at: Some(event.known_at()),
        }
    }

    pub fn of_answer(answer: &Answer, known_version: Option<i64>) -> Self {
        Self {
            line: Line {
                rank: Rank::of_answer(answer, known_version),
                floats: answer.version.is_none(),
                amounts: amounts(&answer.observation),
                moved_at: answer.moved_at.clone(),
            },
            known_at: None,
        }
    }

    /// An event's version, and since when Relay knew of it. It lifts the floating answers that were begun later.
    pub fn lift(&self) -> Option<(i64, Moment)> {
        self.line.rank.version.zip(self.known_at)
    }
}

fn amounts(observation: &Observation) -> BTreeMap<FactName, Option<Amount>> {
    let counted = observation.facts.iter().filter_map(|(&name, said)| {
        let counts = match name.rule().books? {
            EntryType::Received => matches!(
                said.state,
                FactState::Partial | FactState::Received | FactState::Funded
            ),
            _ => said.state == FactState::Settled,
        };
        Some((
            name,
            if counts {
                said.amount.clone()
            } else {
                Some(Amount::of_sum("0"))
            },
        ))
    });
    counted.collect()
}

/// Where a resource's money stands after some of its lines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Balance {
    /// The amounts that count, but for those that are zero.
    amounts: BTreeMap<FactName, BigDecimal>,
    withheld: BigDecimal,
    /// The facts that count, and whose amount no line has given.
    unknown: BTreeSet<FactName>,
}

impl Balance {
    /// Takes the next line in rank order, and adds what it moves to `moved`.
    pub fn advance(&mut self, kind: Kind, line: &Line, moved: &mut Movements) {
        let mut post = |entry_type, occurred_at, amount: BigDecimal| {
            if !amount.is_zero() {
                let source = line.rank.source().to_owned();
                *moved
                    .entry(Movement {
                        occurred_at,
                        source,
                        entry_type,
                    })
                    .or_default() += amount;
            }
        };
        let mut settled_at = None;
        for (&name, amount) in &line.amounts {
            // An amount that is left out is no less than the one before.
            let Some(amount) = amount.as_ref().map(Amount::value) else {
                if !self.amounts.contains_key(&name) && self.unknown.insert(name) {
                    post(EntryType::UnknownAmount, line.rank.at(), 1.into());
                }
                continue;
            };
            if self.unknown.remove(&name) {
                post(EntryType::UnknownAmount, line.rank.at(), (-1).into());
            }
            let change = &amount - self.amounts.remove(&name).unwrap_or_default();
            if !amount.is_zero() {
                self.amounts.insert(name, amount);
            }
            // An answer's time field tells when money moved, and not when it was taken back.
            let told = line.moved_at.get(&name).filter(|_| change.is_positive());
            let at = told.map_or(line.rank.at(), |told| line.rank.at().min(*told));
            if name == FactName::Settlement && !change.is_zero() {
                settled_at = Some(at);
            }
            match name.rule().books {
                Some(EntryType::Received) if change.is_negative() => {
                    post(EntryType::Reversed, at, -change)
                }
                Some(entry_type) => post(entry_type, at, change),
                None => {}
            }
        }
        if let Some(at) = settled_at {
            let kept = self.kept(kind);
            post(EntryType::Withheld, at, &kept - &self.withheld);
            self.withheld = kept;
        }
    }

    /// What came in for a settled payment, and did not go out.
    fn kept(&self, kind: Kind) -> BigDecimal {
        let signed = self.amounts.iter().map(|(name, amount)| {
            if name.goes_out() {
                -amount
            } else {
                amount.clone()
            }
        });
        if kind == Kind::Payment && self.amounts.contains_key(&FactName::Settlement) {
            signed.sum::<BigDecimal>().max(BigDecimal::zero())
        } else {
            BigDecimal::zero()
        }
    }
}
