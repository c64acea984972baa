//! The books for a period.

use std::collections::BTreeMap;

use anyhow::Result;
use bigdecimal::BigDecimal;
use serde::Serialize;
use utoipa::ToSchema;

use super::Ledger;
use crate::projection::{Kind, Label, Position, Projection, Sums};
use crate::store::resources::{self, Filter};
use crate::store::totals::{self, Account};
use crate::store::{PageRequest, column_text};
use crate::time::{DAY, Moment, Timestamp};

/// `[from, to)`, open where a bound is absent.
#[derive(Clone, Copy, Debug, Default, Serialize, ToSchema)]
pub(crate) struct Period {
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
}

impl Period {
    pub fn new(from: Option<Timestamp>, to: Option<Timestamp>) -> Result<Self, String> {
        match from.zip(to) {
            Some((from, to)) if from > to => Err(format!("from ({from}) is after to ({to})")),
            Some((from, to)) if from == to => {
                Err(format!("from and to are both {to}, and to is not included; for one day, give the next as to"))
            }
            _ => Ok(Self { from, to }),
        }
    }

    pub fn bounds(self) -> (Moment, Moment) {
        (self.from.map_or(Moment(-i64::MAX), |from| from.0), self.to.map_or(Moment(i64::MAX), |to| to.0))
    }

    pub fn contains(self, moment: Moment) -> bool {
        let (from, to) = self.bounds();
        (from..to).contains(&moment)
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct Report {
    #[serde(flatten)]
    pub period: Period,
    pub items: Vec<ReportRow>,
}

/// Exact sums of the facts whose `since` is in the period.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ReportRow {
    pub kind: Kind,
    pub token: Option<String>,
    pub network: Option<String>,
    pub funded: String,
    pub partial: String,
    /// Money that is there, and that Relay has not called funded.
    pub received: String,
    pub settled: String,
    pub fees: String,
    /// The funded amounts of payments and customer deposits that are not settled.
    pub awaiting_settlement: String,
    /// Facts that belong in a sum and have no amount.
    pub unknown_amounts: i64,
}

impl ReportRow {
    /// Programs read the CSV, so a new column goes at the end.
    pub const COLUMNS: [&str; 10] = [
        "kind",
        "token",
        "network",
        "funded",
        "partial",
        "settled",
        "fees",
        "awaiting_settlement",
        "unknown_amounts",
        "received",
    ];

    pub fn amounts(&self) -> [&String; 6] {
        [&self.funded, &self.partial, &self.received, &self.settled, &self.fees, &self.awaiting_settlement]
    }

    pub fn cells(&self) -> [String; 10] {
        let [token, network] = [&self.token, &self.network].map(|label| label.clone().unwrap_or_default());
        let [funded, partial, received, settled, fees, awaiting] = self.amounts().map(String::clone);
        let unknown = self.unknown_amounts.to_string();
        [self.kind.to_string(), token, network, funded, partial, settled, fees, awaiting, unknown, received]
    }

    pub fn new(Account { kind, token, network }: Account, sums: &Sums) -> Self {
        let [funded, partial, received, settled, fees, awaiting_settlement] =
            sums.amounts().map(|sum| sum.normalized().to_plain_string());
        let [token, network] = [token, network].map(|label| Some(label).filter(|label| !label.is_empty()));
        Self {
            kind,
            token,
            network,
            funded,
            partial,
            received,
            settled,
            fees,
            awaiting_settlement,
            unknown_amounts: sums.unknown_amounts,
        }
    }
}

pub(super) fn account(projection: &Projection) -> Account {
    let label = |label| column_text(projection.evidence.label(label).unwrap_or_default()).into_owned();
    let [token, network] = [Label::Token, Label::Network].map(label);
    Account { kind: projection.kind, token, network }
}

/// Joins the accounts that differ only in letter case, under the spellings that sort first.
fn in_any_case<T>(entries: impl IntoIterator<Item = (Account, T)>) -> Vec<(Account, Vec<T>)> {
    let mut joined = BTreeMap::new();
    for (account, entry) in entries {
        let key = (account.kind, account.token.to_ascii_lowercase(), account.network.to_ascii_lowercase());
        let (first, entries) = joined.entry(key).or_insert_with(|| (account.clone(), Vec::new()));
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

impl Ledger {
    pub async fn books_by_age(&self) -> Result<Vec<AgedRow>> {
        let ((from, to), today) = (Period::default().bounds(), self.clock.now().floor(DAY));
        let days = totals::between(&mut self.store.read().await?, from, to).await?;
        let days =
            days.into_iter().filter(|(_, sums)| !sums.is_zero()).map(|((day, account), sums)| (account, (day, sums)));
        let rows = in_any_case(days).into_iter().map(|(account, days)| {
            let mut row = AgedRow { account, sums: Sums::default(), awaiting: Default::default() };
            for (day, sums) in days {
                let age = [1, 2, 8].into_iter().filter(|days| today.since(day) >= DAY * *days).count();
                row.awaiting[age] += &sums.awaiting_settlement;
                row.sums += sums;
            }
            row
        });
        Ok(rows.collect())
    }

    /// Whole days come from the daily totals. Any other period reads the resources themselves.
    pub async fn report(&self, period: Period) -> Result<Report> {
        let (from, to) = period.bounds();
        let mut books = BTreeMap::<Account, Sums>::new();
        let mut conn = self.store.snapshot().await?;
        if period.from.iter().chain(&period.to).all(|bound| bound.0.floor(DAY) == bound.0) {
            for ((_, account), sums) in totals::between(&mut conn, from, to).await? {
                *books.entry(account).or_default() += sums;
            }
        } else {
            let filter = Filter { since: Some((from, to)), ..Filter::default() };
            let mut next = Some(PageRequest::first(1000));
            while let Some(request) = next {
                let page = resources::list(&mut conn, &filter, request).await?;
                next = request.following(&page);
                for projection in page.items.iter().map(|record| &record.projection) {
                    for (_, sums) in Position::of(&projection.evidence)
                        .entries(projection.kind)
                        .filter(|(since, _)| period.contains(*since))
                    {
                        *books.entry(account(projection)).or_default() += sums;
                    }
                }
            }
        }
        conn.rollback().await?;
        let books = in_any_case(books.into_iter().filter(|(_, sums)| !sums.is_zero()));
        let items = books.into_iter().map(|(account, sums)| ReportRow::new(account, &sums.into_iter().sum()));
        Ok(Report { period, items: items.collect() })
    }
}
