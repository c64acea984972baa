//! The table `entries`. Rows are only ever added, so a correction is a further entry.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use bigdecimal::BigDecimal;

use super::row::plain;
use crate::ledger::head::Head;
use crate::ledger::resources::ResourceRecord;
use crate::ledger::seq::ResourceSeq;
use crate::ledger::sums::Account;
use crate::rules::books::{Movement, Movements, corrections};
use crate::rules::{EntryType, Label};
use crate::store::{Conn, Value, Writes, column_text, one_column, values};
use crate::support::time::Moment;

/// The sums of a resource's entries, by account.
pub(in crate::ledger) type Booked = BTreeMap<Account, Movements>;

#[derive(sqlx::FromRow)]
struct Row {
    seq: i64,
    at: Moment,
    resource: ResourceSeq,
    occurred_at: Moment,
    source: String,
    entry_type: String,
    amount: String,
    kind: String,
    token: String,
    network: String,
}

const COLUMNS: &str =
    "seq, at, resource, occurred_at, source, type AS entry_type, amount, kind, token, network";

pub(in crate::ledger) struct Entry {
    /// The entry's date in the books.
    pub at: Moment,
    pub resource: ResourceSeq,
    pub account: Account,
    pub movement: Movement,
    pub amount: BigDecimal,
}

impl Row {
    fn decode(self) -> Result<Entry> {
        let damaged = || {
            format!(
                "the amount of entry {} is damaged; restore it from a backup",
                self.seq
            )
        };
        Ok(Entry {
            at: self.at,
            resource: self.resource,
            amount: self.amount.parse().with_context(damaged)?,
            account: Account {
                kind: self.kind.parse()?,
                token: self.token,
                network: self.network,
            },
            movement: Movement {
                occurred_at: self.occurred_at,
                source: self.source,
                entry_type: self.entry_type.parse::<EntryType>()?,
            },
        })
    }
}

/// Sums the entries of each resource. A resource without entries is left out of the result.
pub(in crate::ledger) async fn booked(
    conn: &mut Conn,
    resources: &[ResourceSeq],
) -> Result<HashMap<ResourceSeq, Booked>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM ({{rows}}) AS wanted CROSS JOIN entries WHERE resource = column1"
    );
    let mut booked = HashMap::<_, Booked>::new();
    for row in conn
        .bulk::<Row>(&sql, one_column(resources.iter().copied()))
        .await?
    {
        let entry = row.decode()?;
        let movements = booked
            .entry(entry.resource)
            .or_default()
            .entry(entry.account)
            .or_default();
        *movements.entry(entry.movement).or_default() += entry.amount;
    }
    Ok(booked)
}

/// Returns the entries to add so that the `booked` sums become the `due` sums in `account`. Anything booked in another
/// account, for example before Relay named the token, is reversed in that account.
pub(in crate::ledger) fn missing(
    booked: &Booked,
    account: Account,
    due: Movements,
) -> Vec<(Account, Movements)> {
    let due = corrections(&Movements::new(), due);
    let mut missing = BTreeMap::from([(account.folded(), (account, due))]);
    for (account, movements) in booked {
        let (_, due) = missing
            .entry(account.folded())
            .or_insert_with(|| (account.clone(), Movements::new()));
        *due = corrections(movements, std::mem::take(due));
    }
    missing.into_values().collect()
}

pub(in crate::ledger) fn new_row(
    record: &ResourceRecord,
    account: &Account,
    movement: Movement,
    amount: &BigDecimal,
    head: &mut Head,
    now: Moment,
) -> Vec<Value<'static>> {
    let at = movement.date(head.closed_to);
    head.entries += 1;
    head.late_entries += i64::from(at != movement.occurred_at);
    let reference = record.projection().label(Label::Reference);
    values![
        head.entries,
        at,
        movement.occurred_at,
        now,
        movement.entry_type.as_str(),
        plain(amount),
        record.seq,
        account.kind.as_str(),
        account.token.clone(),
        account.network.clone(),
        reference.map(|text| column_text(text).into_owned()),
        movement.source,
    ]
}

pub(in crate::ledger) fn insert(writes: &mut Writes, rows: Vec<Vec<Value>>) -> Result<()> {
    let sql = "INSERT INTO entries (seq, at, occurred_at, booked_at, type, amount, resource, kind, token, network, reference, source) {rows}";
    writes.rows(sql, rows)
}

pub(in crate::ledger) fn by_date_query() -> String {
    format!(
        "SELECT {COLUMNS} FROM entries WHERE (at, seq) > ($1, $2) AND at < $3 ORDER BY at, seq LIMIT 2000"
    )
}

/// Calls `take` with each entry whose date is in the period.
pub(in crate::ledger) async fn each(
    conn: &mut Conn,
    (from, to): (Moment, Moment),
    mut take: impl FnMut(Entry),
) -> Result<()> {
    let mut after = (from, 0);
    loop {
        let rows: Vec<Row> = conn
            .all(&by_date_query(), values![after.0, after.1, to])
            .await?;
        let Some(last) = rows.last() else {
            return Ok(());
        };
        after = (last.at, last.seq);
        for row in rows {
            take(row.decode()?);
        }
    }
}
