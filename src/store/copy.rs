//! Copies every table from one database to another, of either kind.

use anyhow::Result;
use sqlx::{Column, ColumnIndex, Decode, Row, Type, TypeInfo};

use super::connection::Rows;
use super::page::within_budget;
use super::value::{Value, values};
use super::{Conn, Store, head};

/// Each table with its key and its large column. Leases and apalis's jobs stay behind: the work
/// that they stand for is in these tables, and is enqueued again.
const TABLES: [(&str, &str, &str); 14] = [
    ("events", "seq", "body"),
    ("pending", "event", "''"),
    ("readings", "event", "effect"),
    ("journal", "step", "answer"),
    ("resources", "seq", "state"),
    ("attention", "step", "''"),
    ("totals", "day", "''"),
    ("traffic", "hour", "''"),
    ("changes", "seq", "body"),
    ("forwards", "seq", "''"),
    ("quarantine", "seq", "body"),
    ("profiles", "generation", "document"),
    ("handlers", "CAST(0 AS BIGINT)", "''"),
    ("notes", "CAST(0 AS BIGINT)", "''"),
];

#[derive(Debug, thiserror::Error)]
#[error("the target is not empty: it has a ledger with {0} in it")]
pub(crate) struct NotEmpty(&'static str);

/// One snapshot of `source` in one transaction of `target`, so that an interrupted copy leaves the
/// target empty. `progress` is given each table's name and its rows so far. Tells how many events there were.
pub(crate) async fn copy(
    source: &Store,
    target: &Store,
    mut progress: impl FnMut(&'static str, usize),
) -> Result<usize> {
    let mut to = target.write().await?;
    head::lock(&mut to).await?;
    for table in ["events", "resources", "quarantine"] {
        anyhow::ensure!(
            to.all::<()>(&format!("SELECT 1 FROM {table} LIMIT 1"), vec![]).await?.is_empty(),
            NotEmpty(table)
        );
    }
    let mut from = source.snapshot().await?;
    head::save(&mut to, &head::read(&mut from).await?).await?;
    let mut events = 0;
    for (table, key, large) in TABLES {
        to.execute(&format!("DELETE FROM {table}"), vec![]).await?;
        let (mut after, mut copied) = (i64::MIN, 0);
        let sizes = format!(
            "SELECT {key}, CAST(coalesce(length({large}), 0) AS BIGINT) FROM {table} WHERE {key} > $1 ORDER BY 1 LIMIT 1000"
        );
        while let Some(&last) = within_budget(&from.all(&sizes, values![after]).await?).last() {
            copied += copy_range(&mut from, &mut to, table, key, after, last).await?;
            after = last;
            progress(table, copied);
        }
        if table == "events" {
            events = copied;
        }
    }
    if !target.is_sqlite() {
        for table in ["events", "forwards", "quarantine"] {
            to.execute(
                &format!("SELECT setval(pg_get_serial_sequence('{table}', 'seq'), max(seq)) FROM {table}"),
                vec![],
            )
            .await?;
        }
    }
    from.rollback().await?;
    to.commit().await?;
    Ok(events)
}

async fn copy_range(from: &mut Conn, to: &mut Conn, table: &str, key: &str, after: i64, last: i64) -> Result<usize> {
    let (columns, rows) = match from
        .undecoded(&format!("SELECT * FROM {table} WHERE {key} > $1 AND {key} <= $2"), values![after, last])
        .await?
    {
        Rows::Sqlite(rows) => as_values(&rows)?,
        Rows::Postgres(rows) => as_values(&rows)?,
    };
    let count = rows.len();
    to.write_rows(&format!("INSERT INTO {table} ({columns}) {{rows}}"), rows).await?;
    Ok(count)
}

fn as_values<R: Row>(rows: &[R]) -> Result<(String, Vec<Vec<Value<'static>>>)>
where
    usize: ColumnIndex<R>,
    for<'r> i64: Decode<'r, R::Database> + Type<R::Database>,
    for<'r> String: Decode<'r, R::Database> + Type<R::Database>,
    for<'r> Vec<u8>: Decode<'r, R::Database> + Type<R::Database>,
{
    let columns = rows.first().map_or(&[][..], R::columns);
    let value = |row: &R, index: usize| {
        Ok(match columns[index].type_info().name() {
            "INTEGER" | "INT8" => row.try_get::<Option<i64>, _>(index)?.into(),
            "BLOB" | "BYTEA" => row.try_get::<Option<Vec<u8>>, _>(index)?.into(),
            _ => row.try_get::<Option<String>, _>(index)?.into(),
        })
    };
    let rows =
        rows.iter().map(|row| (0..columns.len()).map(|index| value(row, index)).collect()).collect::<Result<_>>()?;
    Ok((columns.iter().map(Column::name).collect::<Vec<_>>().join(", "), rows))
}
