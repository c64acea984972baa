//! Events that wait to be applied.

use anyhow::Result;

use super::page::within_budget;
use super::value::values;
use super::{Conn, column_text};
use crate::time::{Moment, Timestamp};

pub(crate) async fn add(conn: &mut Conn, events: &[i64]) -> Result<()> {
    conn.write_rows("INSERT INTO pending (event) {rows}", events.iter().map(|event| values![*event]).collect()).await
}

pub(crate) struct Batch {
    pub events: Vec<i64>,
    /// More are due than fit.
    pub more: bool,
}

/// The oldest that are due.
pub(crate) async fn due(conn: &mut Conn, now: Moment, limit: usize) -> Result<Batch> {
    let sql = "SELECT event, (SELECT CAST(length(body) AS BIGINT) FROM events WHERE seq = event) FROM pending
        WHERE retry_at <= $1 ORDER BY event LIMIT $2";
    let sized = conn.all(sql, values![now, limit + 1]).await?;
    let mut events = within_budget(&sized);
    events.truncate(limit);
    Ok(Batch { more: events.len() < sized.len(), events })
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
