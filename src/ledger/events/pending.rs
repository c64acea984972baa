//! The `pending` table: events that wait to be applied. One with an `error` has been set aside, and is tried alone.

use anyhow::Result;

use crate::store::{Conn, Writes, column_text, values, within_budget};
use crate::time::Timestamp;

pub async fn add(conn: &mut Conn, events: &[i64]) -> Result<()> {
    conn.write_rows(
        "INSERT INTO pending (event) {rows}",
        events.iter().map(|event| values![*event]).collect(),
    )
    .await
}

pub(in crate::ledger) const WAITING: &str =
    "SELECT event, (SELECT CAST(length(body) AS BIGINT) FROM events WHERE seq = event)
    FROM pending WHERE error IS NULL ORDER BY event LIMIT $1";

/// The oldest, as many as their bodies allow.
pub(in crate::ledger) async fn waiting(conn: &mut Conn, limit: usize) -> Result<Vec<i64>> {
    Ok(within_budget(&conn.all(WAITING, values![limit]).await?))
}

/// Counts no further than `limit`.
pub(super) async fn count_waiting(conn: &mut Conn, limit: usize) -> Result<usize> {
    let sql = "SELECT count(*) FROM (SELECT 1 FROM pending WHERE error IS NULL ORDER BY event LIMIT $1) AS waiting";
    Ok(conn.count(sql, values![limit]).await?.try_into()?)
}

/// Those of `events` that are pending, in order.
pub(super) async fn among(conn: &mut Conn, events: &[i64]) -> Result<Vec<i64>> {
    let sql = "SELECT event FROM ({rows}) AS wanted CROSS JOIN pending WHERE event = column1 ORDER BY event";
    let found = conn
        .bulk(sql, events.iter().map(|event| values![*event]).collect())
        .await?;
    Ok(found.into_iter().map(|(event,)| event).collect())
}

pub(super) fn remove(writes: &mut Writes, events: &[i64]) -> Result<()> {
    writes.rows(
        "DELETE FROM pending WHERE event IN ({rows})",
        events.iter().map(|event| values![*event]).collect(),
    )
}

pub(super) fn set_aside(writes: &mut Writes, event: i64, error: &str) -> Result<()> {
    writes.one(
        "UPDATE pending SET error = $2 WHERE event = $1",
        values![event, column_text(error)],
    )
}

#[derive(sqlx::FromRow)]
pub(in crate::ledger) struct Backlog {
    pub pending: i64,
    pub failing: i64,
    pub oldest: Option<Timestamp>,
}

pub(in crate::ledger) async fn backlog(conn: &mut Conn) -> Result<Backlog> {
    let sql = "SELECT count(*) AS pending, count(error) AS failing,
        (SELECT received_at FROM events WHERE seq = (SELECT min(event) FROM pending)) AS oldest FROM pending";
    conn.one(sql, vec![]).await
}

const UNACCOUNTED: &str = "NOT EXISTS (SELECT 1 FROM readings WHERE event = seq) AND NOT EXISTS (SELECT 1 FROM pending WHERE event = seq)";

/// The events numbered in `(after, until]` that are neither pending nor read, which only damage can cause.
pub(in crate::ledger) async fn unaccounted(
    conn: &mut Conn,
    after: i64,
    until: i64,
) -> Result<Vec<i64>> {
    conn.numbers(
        &format!("SELECT seq FROM events WHERE seq > $1 AND seq <= $2 AND {UNACCOUNTED}"),
        values![after, until],
    )
    .await
}

pub(in crate::ledger) fn restore(writes: &mut Writes, events: &[i64]) -> Result<()> {
    let sql = format!(
        "INSERT INTO pending (event) SELECT seq FROM events WHERE seq IN ({{rows}}) AND {UNACCOUNTED}"
    );
    writes.rows(&sql, events.iter().map(|event| values![*event]).collect())
}
