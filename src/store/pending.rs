//! Events that wait to be applied.

use anyhow::Result;

use super::page::within_budget;
use super::value::values;
use super::{Conn, column_text};
use crate::time::{Moment, Timestamp};

pub(crate) async fn add(conn: &mut Conn, events: &[i64]) -> Result<()> {
    conn.write_rows("INSERT INTO pending (event) {rows}", events.iter().map(|event| values![*event]).collect()).await
}

/// The oldest that are due, as many as their bodies allow.
pub(crate) async fn due(conn: &mut Conn, now: Moment, limit: usize) -> Result<Vec<i64>> {
    let sql = "SELECT event, (SELECT CAST(length(body) AS BIGINT) FROM events WHERE seq = event) FROM pending
        WHERE retry_at <= $1 ORDER BY event LIMIT $2";
    Ok(within_budget(&conn.all(sql, values![now, limit]).await?))
}

/// Counts no further than `limit`.
pub(crate) async fn count_due(conn: &mut Conn, now: Moment, limit: usize) -> Result<usize> {
    let sql = "SELECT count(*) FROM (SELECT 1 FROM pending WHERE retry_at <= $1 ORDER BY event LIMIT $2) AS due";
    let (count,): (i64,) = conn.one(sql, values![now, limit]).await?;
    Ok(count.try_into()?)
}

pub(crate) async fn remove(conn: &mut Conn, events: &[i64]) -> Result<()> {
    conn.write_rows("DELETE FROM pending WHERE event IN ({rows})", events.iter().map(|event| values![*event]).collect())
        .await
}

pub(crate) async fn failures(conn: &mut Conn, event: i64) -> Result<Option<i64>> {
    Ok(conn.numbers("SELECT failures FROM pending WHERE event = $1", values![event]).await?.pop())
}

pub(crate) async fn postpone(conn: &mut Conn, event: i64, retry_at: Moment, error: &str) -> Result<()> {
    let sql = "UPDATE pending SET failures = failures + 1, retry_at = $2, error = $3 WHERE event = $1";
    conn.execute(sql, values![event, retry_at, column_text(error)]).await
}

#[derive(sqlx::FromRow)]
pub(crate) struct Backlog {
    pub pending: i64,
    pub failing: i64,
    pub oldest: Option<Timestamp>,
}

pub(crate) async fn backlog(conn: &mut Conn) -> Result<Backlog> {
    let sql = "SELECT count(*) AS pending, count(error) AS failing,
        (SELECT received_at FROM events WHERE seq = (SELECT min(event) FROM pending)) AS oldest FROM pending";
    conn.one(sql, vec![]).await
}
