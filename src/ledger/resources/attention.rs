//! The `attention` table: one row for each reason that a resource shows.

use anyhow::Result;
use strum::VariantArray;

use super::Record;
use crate::projection::{Attention, Kind};
use crate::store::{Conn, Listing, Page, PageRequest, Writes, values};
use crate::time::{Moment, Timestamp};

#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub reason: Attention,
    pub kind: Kind,
    pub resource: i64,
}

/// Each mark with its step.
pub fn raise(writes: &mut Writes, marks: &[(Mark, i64)], since: Moment) -> Result<()> {
    let rows = marks.iter().map(|(mark, step)| {
        values![
            mark.reason.as_str(),
            mark.kind.as_str(),
            mark.resource,
            *step,
            since
        ]
    });
    writes.rows(
        "INSERT INTO attention (reason, kind, resource, step, since) {rows} ON CONFLICT DO NOTHING",
        rows.collect(),
    )
}

pub fn clear(writes: &mut Writes, marks: &[Mark]) -> Result<()> {
    let rows = marks
        .iter()
        .map(|mark| values![mark.reason.as_str(), mark.kind.as_str(), mark.resource]);
    let sql = "DELETE FROM attention WHERE step IN (
        SELECT step FROM ({rows}) AS wanted CROSS JOIN attention WHERE reason = column1 AND kind = column2 AND resource = column3)";
    writes.rows(sql, rows.collect())
}

pub async fn of(conn: &mut Conn, record: &Record) -> Result<Vec<Attention>> {
    // Naming every reason lets the primary key serve.
    let reasons: Vec<String> = Attention::VARIANTS
        .iter()
        .map(|reason| format!("'{reason}'"))
        .collect();
    let sql = format!(
        "SELECT reason FROM attention WHERE reason IN ({}) AND kind = $1 AND resource = $2",
        reasons.join(", ")
    );
    let found: Vec<(String,)> = conn
        .all(&sql, values![record.key.kind.as_str(), record.seq])
        .await?;
    let mut reasons = found
        .into_iter()
        .map(|(reason,)| reason.parse())
        .collect::<Result<Vec<_>, _>>()?;
    reasons.sort_unstable();
    Ok(reasons)
}

pub async fn counts(conn: &mut Conn) -> Result<Vec<(String, i64)>> {
    conn.all(
        "SELECT reason, count(*) FROM attention GROUP BY reason",
        vec![],
    )
    .await
}

#[derive(sqlx::FromRow)]
pub(crate) struct QueueItem {
    step: i64,
    pub reason: String,
    pub resource: i64,
    pub since: Timestamp,
}

pub async fn queue(
    conn: &mut Conn,
    reason: Option<Attention>,
    request: PageRequest,
) -> Result<Page<QueueItem>> {
    let mut listing = Listing::new("SELECT step, reason, resource, since FROM attention");
    listing.compare("reason =", reason.map(Attention::as_str));
    listing
        .page(conn, "step", request, |item: &QueueItem| item.step)
        .await
}
