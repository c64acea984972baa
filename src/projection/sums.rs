//! What a resource adds to the report.

use std::ops::{AddAssign, Neg};

use bigdecimal::{BigDecimal, Zero};

use super::{Amount, EntryType, Evidence, FactName, FactState, Kind};
use crate::time::Moment;

/// Exact sums, of one kind, token and network.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sums {
    pub funded: BigDecimal,
    pub partial: BigDecimal,
    pub received: BigDecimal,
    pub settled: BigDecimal,
    pub fees: BigDecimal,
    pub awaiting_settlement: BigDecimal,
    /// Facts that belong in a sum and have no amount.
    pub unknown_amounts: i64,
}

/// The facts of a resource that the report counts: each one's state, amount and `since`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Position(pub Vec<(FactName, FactState, Option<Amount>, Moment)>);

impl Position {
    pub fn of(evidence: &Evidence) -> Self {
        let fact = |name| {
            Some((
                name,
                evidence.state(name)?,
                evidence.amount(name).cloned(),
                evidence.since(name)?,
            ))
        };
        Self(
            FactName::all()
                .filter(|name| name.has_amount())
                .filter_map(fact)
                .collect(),
        )
    }

    /// What each fact adds, at its `since`.
    pub fn entries(&self, kind: Kind) -> impl Iterator<Item = (Moment, Sums)> {
        let settled = self
            .0
            .iter()
            .any(|(name, state, ..)| (*name, *state) == (FactName::Settlement, FactState::Settled));
        self.0
            .iter()
            .filter_map(move |(name, state, amount, since)| {
                let mut sums = Sums {
                    unknown_amounts: amount.is_none().into(),
                    ..Sums::default()
                };
                let sum = match (name.rule().books?, state) {
                    (EntryType::Received, FactState::Funded) => &mut sums.funded,
                    (EntryType::Received, FactState::Partial) => &mut sums.partial,
                    (EntryType::Received, FactState::Received) => &mut sums.received,
                    (EntryType::Settled, FactState::Settled) => &mut sums.settled,
                    (EntryType::Fees, FactState::Settled) => &mut sums.fees,
                    _ => return None,
                };
                *sum = amount.as_ref().map(Amount::value).unwrap_or_default();
                if kind.settles_its_funding() && !settled {
                    sums.awaiting_settlement = sums.funded.clone();
                }
                Some((*since, sums))
            })
    }
}

impl Sums {
    pub fn amounts(&self) -> [&BigDecimal; 6] {
        [
            &self.funded,
            &self.partial,
            &self.received,
            &self.settled,
            &self.fees,
            &self.awaiting_settlement,
        ]
    }

    /// Money that is there, and that Relay has not called funded.
    pub fn unfunded(&self) -> BigDecimal {
        &self.partial + &self.received
    }

    pub fn is_zero(&self) -> bool {
        self.unknown_amounts == 0 && self.amounts().into_iter().all(Zero::is_zero)
    }
}

impl AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        self.funded += other.funded;
        self.partial += other.partial;
        self.received += other.received;
        self.settled += other.settled;
        self.fees += other.fees;
        self.awaiting_settlement += other.awaiting_settlement;
        self.unknown_amounts += other.unknown_amounts;
    }
}

impl Neg for Sums {
    type Output = Self;

    fn neg(self) -> Self {
        Self {
            funded: -self.funded,
            partial: -self.partial,
            received: -self.received,
            settled: -self.settled,
            fees: -self.fees,
            awaiting_settlement: -self.awaiting_settlement,
            unknown_amounts: -self.unknown_amounts,
        }
    }
}

impl std::iter::Sum for Sums {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut total = Self::default();
        all.for_each(|sums| total += sums);
        total
    }
}
