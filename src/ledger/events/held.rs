//! The table `held_events`: the events that the profile cannot read, and why.

use std::collections::HashMap;

use anyhow::Result;

use super::sql::{self, StoredEvent};
use crate::ledger::journal::ERASED;
use crate::ledger::seq::EventSeq;
use crate::relay::reading::Held;
use crate::store::{Conn, Listing, Page, PageRequest, Writes, one_column, values};

#[derive(Clone, Debug, PartialEq, sqlx::FromRow)]
pub(crate) struct HeldRow {
    pub event: EventSeq,
    pub reason: String,
    pub detail: String,
}

impl HeldRow {
    pub fn new(event: EventSeq, held: &Held) -> Self {
        Self {
            event,
            reason: held.reason.to_string(),
            detail: held.detail.clone(),
        }
    }
}

pub(crate) fn save(writes: &mut Writes, rows: &[HeldRow]) -> Result<()> {
    let sql = "INSERT INTO held_events (event, reason, detail) {rows} ON CONFLICT (event) DO UPDATE SET reason = excluded.reason, detail = excluded.detail";
    writes.rows(
        sql,
        rows.iter()
            .map(|row| values![row.event, &row.reason, &row.detail])
            .collect(),
    )
}

pub(crate) fn delete(writes: &mut Writes, events: Vec<EventSeq>) -> Result<()> {
    writes.rows(
        "DELETE FROM held_events WHERE event IN ({rows})",
        one_column(events),
    )
}

/// Erases the detail of a held event, because the detail may quote the event's body.
pub(crate) fn erase_detail(writes: &mut Writes, event: EventSeq) -> Result<()> {
    writes.one(
        "UPDATE held_events SET detail = $2 WHERE event = $1",
        values![event, ERASED],
    )
}

/// Returns the row of each event in `events` that is held.
pub(crate) async fn among(
    conn: &mut Conn,
    events: impl IntoIterator<Item = EventSeq>,
) -> Result<HashMap<EventSeq, HeldRow>> {
    let sql = "SELECT event, reason, detail FROM ({rows}) AS wanted CROSS JOIN held_events WHERE event = column1";
    let rows: Vec<HeldRow> = conn.bulk(sql, one_column(events)).await?;
    Ok(rows.into_iter().map(|row| (row.event, row)).collect())
}

pub(crate) async fn with_bodies(
    conn: &mut Conn,
    request: PageRequest,
) -> Result<Page<StoredEvent>> {
    let listing = Listing::new(
        "SELECT event, (SELECT CAST(length(body) AS BIGINT) FROM events WHERE seq = event) FROM held_events",
    );
    let Page { items, next } = listing.positions(conn, "event", request).await?;
    Ok(Page {
        items: sql::load(conn, &items).await?,
        next,
    })
}

/// Returns how many held events have a `seq` above `after`, and the highest such `seq` (`after` if there is none).
pub(crate) async fn count_after(conn: &mut Conn, after: i64) -> Result<(i64, i64)> {
    conn.one(
        "SELECT count(*), coalesce(max(event), $1) FROM held_events WHERE event > $1",
        values![after],
    )
    .await
}
