//! The books: entries that are only ever added, their sums for a period, and closing.

pub(super) mod booking;
mod row;
pub(super) mod sql;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use chrono::NaiveDate;
use tokio::time::{Instant, sleep};

use super::audit::{Action, Remark};
use super::head::{self, Head};
use super::sums::{self, Account, QUARTER, Summed, in_any_case, split};
use super::unit::{Mode, UnitOfWork};
use super::{Ledger, Page, PageRequest};
use crate::projection::books::Turnover;
use crate::store::{Conn, Value};
use crate::time::{DAY, Moment, Period, Timestamp};
use crate::zone::Zone;

pub(crate) use row::{BookEntry, BookRow, PeriodBooks};
pub(crate) use sql::EntryFilter;

/// How long a request waits for an upgrade to end.
const UPGRADE_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Debug, thiserror::Error)]
pub(crate) enum BooksError {
    #[error(
        "an upgrade has yet to write the entries of {0} resources; try again when the status has outdated 0"
    )]
    Upgrading(i64),
    #[error("to: {0} is in the future, and only the past can be closed")]
    Future(Timestamp),
    #[error("the books are closed to {0} already, and a close only moves forward")]
    Backward(Timestamp),
    #[error(
        "the ledger's time zone is {stored}, so a period cannot be closed in {given}; `relay-receiver books zone {given}` changes the zone"
    )]
    OtherZone { stored: Zone, given: Zone },
    #[error(transparent)]
    Store(#[from] anyhow::Error),
}

impl Summed for Turnover {
    const TABLE: &str = "book_sums";
    const COLUMNS: &str = "received, reversed, settled, fees, withheld, unknown_amounts";

    fn is_empty(&self) -> bool {
        self.is_zero()
    }

    fn values(&self) -> Vec<Value<'static>> {
        self.0
            .iter()
            .map(|sum| sum.to_plain_string().into())
            .collect()
    }

    fn parse(figures: &[&str]) -> Option<Self> {
        let sums: Option<Vec<_>> = figures.iter().map(|figure| figure.parse().ok()).collect();
        sums?.try_into().ok().map(Self)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Books<'a>(&'a Ledger);

impl Ledger {
    pub fn books(&self) -> Books<'_> {
        Books(self)
    }
}

impl Books<'_> {
    /// A snapshot in which no entry is missing, as some are during an upgrade.
    async fn whole(self) -> Result<(Conn, Head), BooksError> {
        let deadline = Instant::now() + UPGRADE_PATIENCE;
        loop {
            let mut conn = self.0.store.snapshot().await?;
            let head = head::read(&mut conn).await?;
            if head.outdated == 0 {
                return Ok((conn, head));
            }
            conn.rollback().await?;
            if Instant::now() > deadline {
                return Err(BooksError::Upgrading(head.outdated));
            }
            sleep(Duration::from_millis(50)).await;
        }
    }

    /// Each account that has a balance in the period, or a movement.
    pub async fn of(self, period: Period) -> Result<PeriodBooks, BooksError> {
        let (mut conn, head) = self.whole().await?;
        let earlier = match period.from {
            Some(from) => {
                turnovers(
                    &mut conn,
                    Period {
                        from: None,
                        to: Some(from),
                    },
                )
                .await?
            }
            None => BTreeMap::new(),
        };
        let within = turnovers(&mut conn, period).await?;
        conn.rollback().await?;
        let earlier = earlier
            .into_iter()
            .map(|(account, sums)| (account, [sums, Turnover::default()]));
        let within = within
            .into_iter()
            .map(|(account, sums)| (account, [Turnover::default(), sums]));
        let rows = in_any_case(earlier.chain(within))
            .into_iter()
            .filter_map(|(account, parts)| {
                let [mut earlier, mut within]: [Turnover; 2] = Default::default();
                for [before, during] in parts {
                    earlier += before;
                    within += during;
                }
                BookRow::new(account, &earlier, &within)
            });
        Ok(PeriodBooks {
            period,
            closed_to: head.closed_to.map(Timestamp),
            items: rows.collect(),
            last_entry: head.entries,
        })
    }

    /// What moved on each of a zone's days, by the account in lower case.
    pub async fn days(
        self,
        period: Period,
        zone: Zone,
    ) -> Result<BTreeMap<(Account, NaiveDate), Turnover>> {
        let mut days = BTreeMap::<_, Turnover>::new();
        let mut conn = self.0.store.read().await?;
        for ((_, start, account), sums) in
            sums::sql::between(&mut conn, QUARTER, period.bounds()).await?
        {
            *days
                .entry((account.folded(), zone.day_of(start)))
                .or_default() += sums;
        }
        days.retain(|_, sums| !sums.is_zero());
        Ok(days)
    }

    /// In the order of their dates.
    pub async fn entries(
        self,
        filter: &EntryFilter,
        request: PageRequest,
    ) -> Result<Page<BookEntry>, BooksError> {
        let (mut conn, _) = self.whole().await?;
        let page = sql::list(&mut conn, filter, request).await?;
        conn.rollback().await?;
        Ok(page)
    }

    /// Closes all before `to`, and stores the zone that `to` was read in. A repeat changes nothing.
    pub async fn close(
        self,
        to: Timestamp,
        zone: Zone,
        remark: Remark<'_>,
    ) -> Result<(), BooksError> {
        if to.0 > self.0.clock.now() {
            return Err(BooksError::Future(to));
        }
        self.whole().await?.0.rollback().await?;
        let mut unit = UnitOfWork::begin(self.0, Mode::Locked).await?;
        if let Some(closed_to) = unit.head.closed_to.filter(|closed_to| *closed_to > to.0) {
            unit.abandon().await?;
            return Err(BooksError::Backward(Timestamp(closed_to)));
        }
        if let Some(stored) = unit.head.stored_zone()?.filter(|stored| *stored != zone) {
            unit.abandon().await?;
            return Err(BooksError::OtherZone {
                stored,
                given: zone,
            });
        }
        unit.head.zone = Some(zone.to_string());
        unit.head.closed_to = Some(to.0);
        unit.audit(remark, Action::Close, format!("books before {to}"), None)?;
        unit.commit().await?;
        tracing::info!(%to, "closed the books");
        Ok(())
    }
}

/// Whole days and quarters of an hour come from the stored sums. Only what is left at the ends reads entries.
async fn turnovers(conn: &mut Conn, period: Period) -> Result<BTreeMap<Account, Turnover>> {
    let mut totals = BTreeMap::<_, Turnover>::new();
    let mut add = |_: Moment, account, sums| *totals.entry(account).or_default() += sums;
    for (length, bounds) in split(period, &[DAY, QUARTER]) {
        match length {
            Some(length) => sums::sql::between(conn, length, bounds)
                .await?
                .into_iter()
                .for_each(|((_, start, account), sums)| add(start, account, sums)),
            None => sql::each_amount(conn, bounds, &mut add).await?,
        }
    }
    Ok(totals)
}
