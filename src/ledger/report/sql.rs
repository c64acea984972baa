//! The `sums` table. Amounts are text and are added up here, since SQLite has no decimals.

use std::time::Duration;

use anyhow::{Context, Result};

use super::{Account, SumsByTime};
use crate::projection::Sums;
use crate::store::{Conn, Value, Writes, values};
use crate::time::Moment;

const KEY: &str = "minutes, start, kind, token, network";
const AMOUNTS: &str =
    "funded, partial, received, settled, fees, awaiting_settlement, unknown_amounts";

type Key = (Duration, Moment, Account);
type Stored = (
    i64,
    Moment,
    String,
    String,
    String,
    String,
    String,
    String,
    String,
    String,
    String,
    i64,
);

/// The sums are `None` if they are damaged.
fn decode(stored: Stored) -> Result<(Key, Option<Sums>)> {
    let (
        minutes,
        start,
        kind,
        token,
        network,
        funded,
        partial,
        received,
        settled,
        fees,
        awaiting,
        unknown_amounts,
    ) = stored;
    let sums = || {
        Some(Sums {
            funded: funded.parse().ok()?,
            partial: partial.parse().ok()?,
            received: received.parse().ok()?,
            settled: settled.parse().ok()?,
            fees: fees.parse().ok()?,
            awaiting_settlement: awaiting.parse().ok()?,
            unknown_amounts,
        })
    };
    let length = Duration::from_secs(minutes.unsigned_abs().saturating_mul(60));
    Ok((
        (
            length,
            start,
            Account {
                kind: kind.parse()?,
                token,
                network,
            },
        ),
        sums(),
    ))
}

fn minutes(length: Duration) -> i64 {
    (length.as_secs() / 60).cast_signed()
}

fn key_values((length, start, account): &Key) -> Vec<Value<'_>> {
    values![
        minutes(*length),
        *start,
        account.kind.as_str(),
        &account.token,
        &account.network
    ]
}

/// Only in a unit of work. A damaged row stays as it is, for a rebuild to find.
pub async fn add(conn: &mut Conn, writes: &mut Writes, mut moved: SumsByTime) -> Result<()> {
    moved.retain(|_, sums| !sums.is_zero());
    let sql = format!(
        "SELECT {KEY}, {AMOUNTS} FROM ({{rows}}) AS wanted CROSS JOIN sums
        WHERE minutes = column1 AND start = column2 AND kind = column3 AND token = column4 AND network = column5"
    );
    for stored in conn
        .bulk(&sql, moved.keys().map(key_values).collect())
        .await?
    {
        match decode(stored)? {
            (key, Some(before)) => *moved.entry(key).or_default() += before,
            (key, None) => drop(moved.remove(&key)),
        }
    }
    let rows = moved.iter().map(|(key, sums)| {
        let mut row = key_values(key);
        row.extend(sums.amounts().map(|amount| amount.to_plain_string().into()));
        row.push(sums.unknown_amounts.into());
        row
    });
    let updates = AMOUNTS
        .split(", ")
        .map(|name| format!("{name} = excluded.{name}"))
        .collect::<Vec<_>>()
        .join(", ");
    writes.rows(&format!("INSERT INTO sums ({KEY}, {AMOUNTS}) {{rows}} ON CONFLICT ({KEY}) DO UPDATE SET {updates}"), rows.collect())
}

pub async fn between(
    conn: &mut Conn,
    length: Duration,
    (from, to): (Moment, Moment),
) -> Result<SumsByTime> {
    let sql = format!(
        "SELECT {KEY}, {AMOUNTS} FROM sums WHERE minutes = $1 AND start >= $2 AND start < $3"
    );
    let sound = |stored| {
        let (key, sums) = decode(stored)?;
        Ok((
            key,
            sums.context("a stored sum is damaged; `relay-receiver rebuild` mends it")?,
        ))
    };
    conn.all(&sql, values![minutes(length), from, to])
        .await?
        .into_iter()
        .map(sound)
        .collect()
}

pub async fn all(conn: &mut Conn) -> Result<Vec<(Key, Option<Sums>)>> {
    conn.all(&format!("SELECT {KEY}, {AMOUNTS} FROM sums"), vec![])
        .await?
        .into_iter()
        .map(decode)
        .collect()
}

pub fn delete(writes: &mut Writes, keys: &[Key]) -> Result<()> {
    let sql = format!("DELETE FROM sums WHERE ({KEY}) IN ({{rows}})");
    writes.rows(&sql, keys.iter().map(key_values).collect())
}
