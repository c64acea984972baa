//! The `events` table: verified bodies.

use anyhow::Result;
use bytes::Bytes;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::projection::{Key, Removal};
use crate::relay::profile::Profile;
use crate::relay::reading::Reading;
use crate::relay::remains::{ERASED, EventRemains};
use crate::store::{Conn, Listing, Page, PageRequest, Writes, column_text, values};
use crate::time::{Moment, Timestamp};

#[derive(Clone, Debug)]
pub(crate) struct NewEvent {
    pub id: String,
    pub event_type: Option<String>,
    pub body: Bytes,
    pub signature: String,
    pub received_at: Moment,
}

/// Of an event or an answer.
#[derive(Debug, Default, PartialEq, sqlx::FromRow)]
pub(crate) struct Body {
    pub(in crate::ledger) bytes: Vec<u8>,
    pub(in crate::ledger) remains: Option<Vec<u8>>,
}

impl Body {
    /// Its bytes, unless they were erased or pruned.
    pub fn kept(self) -> Option<Vec<u8>> {
        self.remains.is_none().then_some(self.bytes)
    }
}

#[derive(sqlx::FromRow)]
pub(crate) struct Upserted {
    pub seq: i64,
    pub id: String,
    pub deliveries: i64,
}

/// Inserts events of distinct ids, or adds to the deliveries of one that is there with the same
/// bytes. An event whose id has other bytes is left out of the result.
pub async fn upsert(conn: &mut Conn, mut events: Vec<(&NewEvent, i64)>) -> Result<Vec<Upserted>> {
    if conn.dialect(false, true) {
        events.sort_unstable_by_key(|(event, _)| &event.id); // Two instances then lock rows in the same order.
    }
    let rows = events.iter().map(|(event, deliveries)| {
        let event_type = event.event_type.as_deref().map(column_text);
        values![
            &event.id,
            event_type,
            &*event.body,
            &event.signature,
            event.received_at,
            *deliveries,
            event.received_at
        ]
    });
    let sql = "INSERT INTO events (id, type, body, signature, received_at, deliveries, last_received_at) {rows}
        ON CONFLICT (id) DO UPDATE SET deliveries = events.deliveries + excluded.deliveries, last_received_at = excluded.last_received_at
        WHERE events.body = excluded.body
        RETURNING seq, id, deliveries";
    conn.bulk(sql, rows.collect()).await
}

#[derive(Debug, sqlx::FromRow)]
pub(crate) struct StoredEvent {
    pub seq: i64,
    pub id: String,
    /// Empty if it was removed.
    pub body: Vec<u8>,
    pub remains: Option<Vec<u8>>,
    pub received_at: Moment,
}

impl StoredEvent {
    pub fn read(&self, profile: &Profile) -> Reading {
        match &self.remains {
            Some(remains) => EventRemains::read(remains, &self.id, self.received_at),
            None => profile.read_event(&self.id, &self.body, self.received_at),
        }
    }
}

/// Puts its remains in the place of a body. `key` is the resource that it belongs to.
pub(in crate::ledger) fn remove_body(
    writes: &mut Writes,
    event: &StoredEvent,
    key: Option<&Key>,
    reading: &Reading,
    removal: Removal,
) -> Result<()> {
    let digest = event
        .remains
        .as_deref()
        .and_then(EventRemains::stored_digest);
    let remains = EventRemains::encode(
        digest.unwrap_or_else(|| EventRemains::digest(&event.body)),
        key,
        reading,
        removal,
    )?;
    writes.one(
        "UPDATE events SET body = $2, signature = '', remains = $3 WHERE seq = $1",
        values![event.seq, Vec::new(), remains],
    )?;
    if reading.event.is_err() {
        writes.one(
            "UPDATE readings SET detail = $2 WHERE event = $1",
            values![event.seq, ERASED],
        )?;
    }
    Ok(())
}

/// Counts deliveries of a body that was removed. False if the event of this id never had these bytes.
pub async fn repeat_removed(conn: &mut Conn, event: &NewEvent, deliveries: usize) -> Result<bool> {
    let sql = "SELECT remains FROM events WHERE id = $1 AND remains IS NOT NULL";
    let remains: Option<(Vec<u8>,)> = conn.optional(sql, values![&event.id]).await?;
    if remains.and_then(|(remains,)| EventRemains::stored_digest(&remains))
        != Some(EventRemains::digest(&event.body))
    {
        return Ok(false);
    }
    let sql = "UPDATE events SET deliveries = deliveries + $2, last_received_at = $3 WHERE id = $1";
    conn.execute(sql, values![&event.id, deliveries, event.received_at])
        .await
        .map(|()| true)
}

/// In the order of `seq`.
pub async fn load(conn: &mut Conn, seqs: &[i64]) -> Result<Vec<StoredEvent>> {
    let sql = "SELECT seq, id, body, remains, received_at FROM ({rows}) AS wanted CROSS JOIN events WHERE seq = column1";
    let mut events: Vec<StoredEvent> = conn
        .bulk(sql, seqs.iter().map(|seq| values![*seq]).collect())
        .await?;
    events.sort_by_key(|event| event.seq);
    Ok(events)
}

/// Events with their bodies.
pub async fn scan(conn: &mut Conn, request: PageRequest) -> Result<Page<StoredEvent>> {
    let listing = Listing::new("SELECT seq, CAST(length(body) AS BIGINT) FROM events");
    let Page { items, next } = listing.positions(conn, "seq", request).await?;
    Ok(Page {
        items: load(conn, &items).await?,
        next,
    })
}

pub async fn body(conn: &mut Conn, id: &str) -> Result<Option<Body>> {
    conn.optional(
        "SELECT body AS bytes, remains FROM events WHERE id = $1",
        values![column_text(id)],
    )
    .await
}

pub async fn last_seq(conn: &mut Conn) -> Result<i64> {
    conn.count("SELECT coalesce(max(seq), 0) FROM events", vec![])
        .await
}

pub async fn last_received_at(conn: &mut Conn) -> Result<Option<Timestamp>> {
    let row = conn
        .optional(
            "SELECT received_at FROM events ORDER BY seq DESC LIMIT 1",
            vec![],
        )
        .await?;
    Ok(row.map(|(at,)| at))
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Deserialize,
    ToSchema,
    strum::EnumString,
    strum::VariantArray,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum EventStatus {
    Pending,
    Applied,
    Held,
}

/// A stored event, without its body.
#[derive(Debug, sqlx::FromRow)]
pub(crate) struct EventRow {
    pub seq: i64,
    pub id: String,
    pub event_type: Option<String>,
    pub status: String,
    pub reason: Option<String>,
    pub detail: Option<String>,
    pub deliveries: i64,
    pub received_at: Timestamp,
    pub last_received_at: Timestamp,
    pub signature: String,
    pub is_removed: bool,
    pub resource_kind: Option<String>,
    pub resource_id: Option<String>,
}

impl EventRow {
    pub fn resource(&self) -> Option<Key> {
        Some(Key {
            kind: self.resource_kind.as_ref()?.parse().ok()?,
            id: self.resource_id.clone()?,
        })
    }
}

fn records(from: &str) -> Listing<'static> {
    Listing::new(&format!(
        "SELECT e.seq, e.id, e.type AS event_type, e.deliveries, e.received_at, e.last_received_at, e.signature, e.remains IS NOT NULL AS is_removed,
            CASE WHEN r.event IS NULL THEN 'pending' WHEN r.reason IS NULL THEN 'applied' ELSE 'held' END AS status,
            r.reason, coalesce(r.detail, p.error) AS detail, resources.kind AS resource_kind, resources.id AS resource_id
        FROM {from} LEFT JOIN resources ON resources.seq = r.resource"
    ))
}

const FROM_EVENTS: &str =
    "events e LEFT JOIN readings r ON r.event = e.seq LEFT JOIN pending p ON p.event = e.seq";

pub async fn find(conn: &mut Conn, id: &str) -> Result<Option<EventRow>> {
    let mut listing = records(FROM_EVENTS);
    listing.compare("e.id =", Some(column_text(id).into_owned()));
    Ok(listing
        .page(conn, "e.seq", PageRequest::first(1), |event: &EventRow| {
            event.seq
        })
        .await?
        .items
        .pop())
}

pub async fn list(
    conn: &mut Conn,
    status: Option<EventStatus>,
    event_type: Option<&str>,
    request: PageRequest,
) -> Result<Page<EventRow>> {
    // The rare statuses start from their own small indexes.
    let (from, column, condition) = match status {
        None => (FROM_EVENTS, "e.seq", "true"),
        Some(EventStatus::Applied) => (
            FROM_EVENTS,
            "e.seq",
            "r.event IS NOT NULL AND r.reason IS NULL",
        ),
        Some(EventStatus::Held) => (
            "readings r CROSS JOIN events e LEFT JOIN pending p ON false",
            "r.event",
            "e.seq = r.event AND r.reason IS NOT NULL",
        ),
        Some(EventStatus::Pending) => (
            "pending p CROSS JOIN events e LEFT JOIN readings r ON false",
            "p.event",
            "e.seq = p.event",
        ),
    };
    let mut listing = records(from);
    listing.require(condition);
    listing.compare(
        "e.type =",
        event_type.map(|name| column_text(name).into_owned()),
    );
    listing
        .page(conn, column, request, |event: &EventRow| event.seq)
        .await
}
