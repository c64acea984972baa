//! The books, summed by day. Sums are text and are added up here, since SQLite has no decimals.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Conn;
use super::value::values;
use crate::projection::{Kind, Sums};
use crate::time::Moment;

/// What may be added together. An empty token or network is none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Account {
    pub kind: Kind,
    pub token: String,
    pub network: String,
}

pub(crate) type Daily = BTreeMap<(Moment, Account), Sums>;

type Stored = (Moment, String, String, String, String, String, String, String, String, String, i64);
const COLUMNS: &str =
    "day, kind, token, network, funded, partial, received, settled, fees, awaiting_settlement, unknown_amounts";

fn decode(
    (day, kind, token, network, funded, partial, received, settled, fees, awaiting, unknown_amounts): Stored,
) -> Result<((Moment, Account), Sums)> {
    let sums = Sums {
        funded: funded.parse()?,
        partial: partial.parse()?,
        received: received.parse()?,
        settled: settled.parse()?,
        fees: fees.parse()?,
        awaiting_settlement: awaiting.parse()?,
        unknown_amounts,
    };
    Ok(((day, Account { kind: kind.parse()?, token, network }), sums))
}

/// Only under the ledger's lock.
pub(crate) async fn add(conn: &mut Conn, mut sums: Daily) -> Result<()> {
    sums.retain(|_, sums| !sums.is_zero());
    let keys = sums.keys().map(|(day, account)| values![*day, account.kind.as_str(), &account.token, &account.network]);
    let sql = format!(
        "SELECT {COLUMNS} FROM ({{rows}}) AS wanted CROSS JOIN totals
        WHERE day = column1 AND kind = column2 AND token = column3 AND network = column4"
    );
    for stored in conn.bulk(&sql, keys.collect()).await? {
        let (key, before) = decode(stored)?;
        *sums.entry(key).or_default() += before;
    }
    let rows = sums.iter().map(|((day, account), sums)| {
        let mut row = values![*day, account.kind.as_str(), &account.token, &account.network];
        row.extend(sums.amounts().map(|amount| amount.to_plain_string().into()));
        row.push(sums.unknown_amounts.into());
        row
    });
    let sql = format!(
        "INSERT INTO totals ({COLUMNS}) {{rows}} ON CONFLICT (day, kind, token, network) DO UPDATE SET
        funded = excluded.funded, partial = excluded.partial, received = excluded.received, settled = excluded.settled, fees = excluded.fees,
        awaiting_settlement = excluded.awaiting_settlement, unknown_amounts = excluded.unknown_amounts"
    );
    conn.write_rows(&sql, rows.collect()).await
}

pub(crate) async fn between(conn: &mut Conn, from: Moment, to: Moment) -> Result<Daily> {
    let sql = format!("SELECT {COLUMNS} FROM totals WHERE day >= $1 AND day < $2");
    conn.all(&sql, values![from, to]).await?.into_iter().map(decode).collect()
}
