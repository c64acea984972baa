//! One row for each reason that a resource shows: the work queue.

use anyhow::Result;

use super::page::Listing;
use super::value::values;
use super::{Conn, Page, PageRequest};
use crate::projection::{Attention, Kind};
use crate::time::{Moment, Timestamp};

#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub reason: Attention,
    pub kind: Kind,
    pub resource: i64,
}

pub(crate) async fn raise(conn: &mut Conn, marks: &[(Mark, i64)], since: Moment) -> Result<()> {
    let rows =
        marks.iter().map(|(mark, step)| values![mark.reason.as_str(), mark.kind.as_str(), mark.resource, *step, since]);
    conn.write_rows(
        "INSERT INTO attention (reason, kind, resource, step, since) {rows} ON CONFLICT DO NOTHING",
        rows.collect(),
    )
    .await
}

pub(crate) async fn clear(conn: &mut Conn, marks: &[Mark]) -> Result<()> {
    let rows = marks.iter().map(|mark| values![mark.reason.as_str(), mark.kind.as_str(), mark.resource]);
    let sql = "DELETE FROM attention WHERE step IN (
        SELECT step FROM ({rows}) AS wanted CROSS JOIN attention WHERE reason = column1 AND kind = column2 AND resource = column3)";
    conn.write_rows(sql, rows.collect()).await
}

pub(crate) async fn counts(conn: &mut Conn) -> Result<Vec<(String, i64)>> {
    conn.all("SELECT reason, count(*) FROM attention GROUP BY reason", vec![]).await
}

#[derive(sqlx::FromRow)]
pub(crate) struct QueueItem {
    step: i64,
    pub reason: String,
    pub resource: i64,
    pub since: Timestamp,
}

pub(crate) async fn queue(conn: &mut Conn, reason: Option<Attention>, request: PageRequest) -> Result<Page<QueueItem>> {
    let mut listing = Listing::new("SELECT step, reason, resource, since FROM attention");
    listing.compare("reason =", reason.map(Attention::as_str));
    listing.page(conn, "step", request, |item: &QueueItem| item.step).await
}
