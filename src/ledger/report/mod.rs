//! The books for a period.

mod row;
pub(super) mod sql;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use bigdecimal::BigDecimal;

use super::resources::{self, Filter};
use super::{Ledger, PageRequest, head};
use crate::projection::{Kind, Label, Position, Projection, Sums};
use crate::store::{Conn, column_text};
use crate::time::{DAY, Moment, Period, Timestamp};

pub(crate) use row::{Report, ReportRow};

/// Every time zone's days are made of these.
const QUARTER: Duration = Duration::from_secs(15 * 60);

/// What may be added together. An empty token or network is none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Account {
    pub kind: Kind,
    pub token: String,
    pub network: String,
}

/// By the length and the start of a stretch of time.
pub(super) type SumsByTime = BTreeMap<(Duration, Moment, Account), Sums>;

/// What one resource adds to the stored sums.
#[derive(PartialEq)]
pub(super) struct Booking {
    account: Account,
    position: Position,
    lengths: &'static [Duration],
}

impl Booking {
    /// Format 1 kept sums only by the day.
    pub fn of(projection: &Projection, is_outdated: bool) -> Self {
        let label =
            |label| column_text(projection.evidence.label(label).unwrap_or_default()).into_owned();
        let [token, network] = [Label::Token, Label::Network].map(label);
        Self {
            account: Account {
                kind: projection.kind,
                token,
                network,
            },
            position: Position::of(&projection.evidence),
            lengths: if is_outdated { &[DAY] } else { &[DAY, QUARTER] },
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = ((Duration, Moment, Account), Sums)> {
        self.position
            .entries(self.account.kind)
            .flat_map(move |(since, sums)| {
                self.lengths.iter().map(move |&length| {
                    (
                        (length, since.floor(length), self.account.clone()),
                        sums.clone(),
                    )
                })
            })
    }
}

/// Takes what a resource added out of the sums, and puts in what it adds now.
pub(super) fn rebook(moved: &mut SumsByTime, before: &Booking, after: &Booking) {
    if before != after {
        for (key, sums) in before
            .entries()
            .map(|(key, sums)| (key, -sums))
            .chain(after.entries())
        {
            *moved.entry(key).or_default() += sums;
        }
    }
}

/// Joins the accounts that differ only in letter case, under the spellings that sort first.
fn in_any_case<T>(entries: impl IntoIterator<Item = (Account, T)>) -> Vec<(Account, Vec<T>)> {
    let mut joined = BTreeMap::new();
    for (account, entry) in entries {
        let key = (
            account.kind,
            account.token.to_ascii_lowercase(),
            account.network.to_ascii_lowercase(),
        );
        let (first, entries) = joined
            .entry(key)
            .or_insert_with(|| (account.clone(), Vec::new()));
        first.token = account.token.min(first.token.clone());
        first.network = account.network.min(first.network.clone());
        entries.push(entry);
    }
    joined.into_values().collect()
}

/// An account's sums of all time.
pub(crate) struct AgedRow {
    pub account: Account,
    pub sums: Sums,
    /// What awaits settlement and was funded today, yesterday, within a week, and earlier.
    pub awaiting: [BigDecimal; 4],
}

#[derive(Clone, Copy)]
pub(crate) struct Reports<'a>(&'a Ledger);

impl Ledger {
    pub fn reports(&self) -> Reports<'_> {
        Reports(self)
    }
}

impl Reports<'_> {
    pub async fn by_age(self) -> Result<Vec<AgedRow>> {
        let today = self.0.clock.now().floor(DAY);
        let days = sql::between(
            &mut self.0.store.read().await?,
            DAY,
            Period::default().bounds(),
        )
        .await?;
        let days = days
            .into_iter()
            .filter(|(_, sums)| !sums.is_zero())
            .map(|((_, day, account), sums)| (account, (day, sums)));
        let rows = in_any_case(days).into_iter().map(|(account, days)| {
            let mut row = AgedRow {
                account,
                sums: Sums::default(),
                awaiting: Default::default(),
            };
            for (day, sums) in days {
                let age = [1, 2, 8]
                    .into_iter()
                    .filter(|days| today.since(day) >= DAY * *days)
                    .count();
                row.awaiting[age] += &sums.awaiting_settlement;
                row.sums += sums;
            }
            row
        });
        Ok(rows.collect())
    }

    /// Whole days and quarters of an hour come from the stored sums. Only what is left at the ends reads resources.
    pub async fn report(self, period: Period) -> Result<Report> {
        let mut conn = self.0.store.snapshot().await?;
        let lengths: &[Duration] = if head::read(&mut conn).await?.outdated > 0 {
            &[DAY]
        } else {
            &[DAY, QUARTER]
        };
        let mut books = BTreeMap::<Account, Sums>::new();
        for (length, bounds) in split(period, lengths) {
            match length {
                Some(length) => {
                    for ((.., account), sums) in sql::between(&mut conn, length, bounds).await? {
                        *books.entry(account).or_default() += sums;
                    }
                }
                None => self.add_resources(&mut conn, bounds, &mut books).await?,
            }
        }
        conn.rollback().await?;
        let books = in_any_case(books.into_iter().filter(|(_, sums)| !sums.is_zero()));
        let items = books
            .into_iter()
            .map(|(account, sums)| ReportRow::new(account, &sums.into_iter().sum()));
        Ok(Report {
            period,
            items: items.collect(),
        })
    }

    async fn add_resources(
        self,
        conn: &mut Conn,
        (from, to): (Moment, Moment),
        books: &mut BTreeMap<Account, Sums>,
    ) -> Result<()> {
        let (filter, mut pager) = (
            Filter {
                since: Some((from, to)),
                ..Filter::default()
            },
            PageRequest::first(1000).pager(),
        );
        while let Some(records) = pager
            .next(|page| resources::sql::list(conn, &filter, page))
            .await?
        {
            for record in self.0.resources().readable(conn, records).await? {
                let Booking {
                    account, position, ..
                } = Booking::of(&record.projection, false);
                for (_, sums) in position
                    .entries(account.kind)
                    .filter(|(since, _)| (from..to).contains(since))
                {
                    *books.entry(account.clone()).or_default() += sums;
                }
            }
        }
        Ok(())
    }
}

/// Covers a period with stretches of the longest `lengths` that fit, and with remainders, which have none.
fn split(period: Period, lengths: &[Duration]) -> Vec<(Option<Duration>, (Moment, Moment))> {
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
