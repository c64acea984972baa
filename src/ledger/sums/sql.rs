//! The tables of sums. Amounts are text and are added up here, since SQLite has no decimals.

use std::time::Duration;

use anyhow::{Context, Result};

use super::{Account, ByTime, SumKey, Summed};
use crate::store::{Conn, Value, Writes, values};
use crate::time::Moment;

const KEY: &str = "minutes, start, kind, token, network";

type Stored = (i64, Moment, String, String, String, String);

/// The figures come as one text, so that one type serves every table.
fn select<T: Summed>() -> String {
    format!("SELECT {KEY}, {}", T::COLUMNS.replace(", ", " || ' ' || "))
}

/// The figures are `None` if they are damaged.
fn decode<T: Summed>(
    (minutes, start, kind, token, network, figures): Stored,
) -> Result<(SumKey, Option<T>)> {
    let length = Duration::from_secs(minutes.unsigned_abs().saturating_mul(60));
    let account = Account {
        kind: kind.parse()?,
        token,
        network,
    };
    Ok((
        (length, start, account),
        T::parse(&figures.split(' ').collect::<Vec<_>>()),
    ))
}

fn minutes(length: Duration) -> i64 {
    (length.as_secs() / 60).cast_signed()
}

fn key_values((length, start, account): &SumKey) -> Vec<Value<'_>> {
    values![
        minutes(*length),
        *start,
        account.kind.as_str(),
        &account.token,
        &account.network
    ]
}

/// Only in a unit of work. A damaged row stays as it is, for a rebuild to find.
pub async fn add<T: Summed>(
    conn: &mut Conn,
    writes: &mut Writes,
    mut moved: ByTime<T>,
) -> Result<()> {
    moved.retain(|_, sums| !sums.is_empty());
    let (table, columns) = (T::TABLE, T::COLUMNS);
    let sql = format!(
        "{} FROM ({{rows}}) AS wanted CROSS JOIN {table}
        WHERE minutes = column1 AND start = column2 AND kind = column3 AND token = column4 AND network = column5",
        select::<T>()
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
    let rows = moved
        .iter()
        .map(|(key, sums)| [key_values(key), sums.values()].concat());
    let updates: Vec<_> = columns
        .split(", ")
        .map(|name| format!("{name} = excluded.{name}"))
        .collect();
    let sql = format!(
        "INSERT INTO {table} ({KEY}, {columns}) {{rows}} ON CONFLICT ({KEY}) DO UPDATE SET {}",
        updates.join(", ")
    );
    writes.rows(&sql, rows.collect())
}

pub async fn between<T: Summed>(
    conn: &mut Conn,
    length: Duration,
    (from, to): (Moment, Moment),
) -> Result<Vec<(SumKey, T)>> {
    let sql = format!(
        "{} FROM {} WHERE minutes = $1 AND start >= $2 AND start < $3",
        select::<T>(),
        T::TABLE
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

pub async fn all<T: Summed>(conn: &mut Conn) -> Result<Vec<(SumKey, Option<T>)>> {
    let sql = format!("{} FROM {}", select::<T>(), T::TABLE);
    conn.all(&sql, vec![])
        .await?
        .into_iter()
        .map(decode)
        .collect()
}

pub fn delete<T: Summed>(writes: &mut Writes, keys: &[SumKey]) -> Result<()> {
    let sql = format!("DELETE FROM {} WHERE ({KEY}) IN ({{rows}})", T::TABLE);
    writes.rows(&sql, keys.iter().map(key_values).collect())
}
