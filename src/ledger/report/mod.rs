//! The report: where things stand, by the time that each fact's state began.

mod row;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use bigdecimal::BigDecimal;

use super::resources::{self, Filter};
use super::sums::{Account, ByTime, QUARTER, SumKey, Summed, in_any_case, split, sql};
use super::{Ledger, PageRequest, head};
use crate::projection::{Position, Projection, Sums};
use crate::store::{Conn, Value};
use crate::time::{DAY, Moment, Period};

pub(crate) use row::{Report, ReportRow};

impl Summed for Sums {
    const TABLE: &str = "sums";
    const COLUMNS: &str =
        "funded, partial, received, settled, fees, awaiting_settlement, unknown_amounts";

    fn is_empty(&self) -> bool {
        self.is_zero()
    }

    fn values(&self) -> Vec<Value<'static>> {
        let amounts = self.amounts().map(|amount| amount.to_plain_string().into());
        amounts
            .into_iter()
            .chain([self.unknown_amounts.into()])
            .collect()
    }

    fn parse(figures: &[&str]) -> Option<Self> {
        let [funded, partial, received, settled, fees, awaiting, unknown] = figures else {
            return None;
        };
        Some(Self {
            funded: funded.parse().ok()?,
            partial: partial.parse().ok()?,
            received: received.parse().ok()?,
            settled: settled.parse().ok()?,
            fees: fees.parse().ok()?,
            awaiting_settlement: awaiting.parse().ok()?,
            unknown_amounts: unknown.parse().ok()?,
        })
    }
}

/// What one resource adds to the stored sums.
#[derive(PartialEq)]
pub(super) struct Booking {
    pub account: Account,
    position: Position,
    lengths: &'static [Duration],
}

impl Booking {
    /// Format 1 kept sums only by the day.
    pub fn of(projection: &Projection, format: i64) -> Self {
        Self {
            account: Account::of(projection),
            position: Position::of(&projection.evidence),
            lengths: if format == 1 { &[DAY] } else { &[DAY, QUARTER] },
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = (SumKey, Sums)> {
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
pub(super) fn rebook(moved: &mut ByTime<Sums>, before: &Booking, after: &Booking) {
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
        let days = sql::between::<Sums>(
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
                } = Booking::of(&record.projection, resources::FORMAT);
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
