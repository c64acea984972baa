//! Sums that are kept for each day and each quarter of an hour, so that the report and the books need not read every
//! resource or entry.

pub(super) mod sql;

use std::collections::BTreeMap;
use std::ops::{AddAssign, Neg};
use std::time::Duration;

use crate::projection::{Kind, Label, Projection};
use crate::store::{Value, column_text};
use crate::time::{Moment, Period, Timestamp};

/// Every time zone's days are made of these.
pub(super) const QUARTER: Duration = Duration::from_secs(15 * 60);

/// The figures of one row of a table of sums.
pub(super) trait Summed: Default + AddAssign + Neg<Output = Self> {
    const TABLE: &str;
    const COLUMNS: &str;

    fn is_empty(&self) -> bool;
    fn values(&self) -> Vec<Value<'static>>;
    fn parse(figures: &[&str]) -> Option<Self>;
}

/// The length and the start of a stretch of time, and an account.
pub(super) type SumKey = (Duration, Moment, Account);
pub(super) type ByTime<T> = BTreeMap<SumKey, T>;

/// What may be added together. An empty token or network is none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Account {
    pub kind: Kind,
    pub token: String,
    pub network: String,
}

impl Account {
    pub(super) fn of(projection: &Projection) -> Self {
        let label =
            |label| column_text(projection.evidence.label(label).unwrap_or_default()).into_owned();
        Self {
            kind: projection.kind,
            token: label(Label::Token),
            network: label(Label::Network),
        }
    }

    /// Equal for accounts that differ only in letter case.
    pub fn folded(&self) -> Self {
        Self {
            kind: self.kind,
            token: self.token.to_ascii_lowercase(),
            network: self.network.to_ascii_lowercase(),
        }
    }

    /// The token and the network, as JSON has them.
    pub fn labels(self) -> [Option<String>; 2] {
        [self.token, self.network].map(|label| Some(label).filter(|label| !label.is_empty()))
    }
}

/// Joins the accounts that differ only in letter case, under the spellings that sort first.
pub(super) fn in_any_case<T>(
    entries: impl IntoIterator<Item = (Account, T)>,
) -> Vec<(Account, Vec<T>)> {
    let mut joined = BTreeMap::new();
    for (account, entry) in entries {
        let (first, entries) = joined
            .entry(account.folded())
            .or_insert_with(|| (account.clone(), Vec::new()));
        first.token = account.token.min(first.token.clone());
        first.network = account.network.min(first.network.clone());
        entries.push(entry);
    }
    joined.into_values().collect()
}

/// Covers a period with stretches of the longest `lengths` that fit, and with remainders, which have none.
pub(super) fn split(
    period: Period,
    lengths: &[Duration],
) -> Vec<(Option<Duration>, (Moment, Moment))> {
    let (from, to) = period.bounds();
    let Some((&length, shorter)) = lengths.split_first().filter(|_| from < to) else {
        return if from < to {
            vec![(None, (from, to))]
        } else {
            Vec::new()
        };
    };
    let first = period.from.map_or(from, |from| {
        (from.0 + (length - Duration::from_micros(1))).floor(length)
    });
    let last = period.to.map_or(to, |to| to.0.floor(length));
    if first >= last {
        return split(period, shorter);
    }
    let end = |from, to| {
        split(
            Period {
                from: Some(Timestamp(from)),
                to: Some(Timestamp(to)),
            },
            shorter,
        )
    };
    [
        end(from, first),
        vec![(Some(length), (first, last))],
        end(last, to),
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::time::DAY;

    proptest! {
        #[test]
        fn a_period_is_split_with_no_gap_and_no_overlap(from in 0..1_i64 << 40, length in 1..1_i64 << 40, unit in prop::sample::select(vec![1, 900_000_000])) {
            let [from, to] = [from / unit, (from + length) / unit + 1].map(|at| Moment(at * unit));
            let mut reached = from;
            for (length, (start, end)) in split(Period { from: Some(Timestamp(from)), to: Some(Timestamp(to)) }, &[DAY, QUARTER]) {
                prop_assert_eq!(start, reached);
                match length {
                    Some(length) => prop_assert_eq!((start.floor(length), end.floor(length)), (start, end)),
                    None => prop_assert!(unit == 1 && end.since(start) < 2 * QUARTER, "a zone's days need no resource"),
                }
                reached = end;
            }
            prop_assert_eq!(reached, to);
        }
    }
}
