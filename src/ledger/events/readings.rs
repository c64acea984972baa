//! What became of each event: applied or held, to which resource, and with what effect.

use anyhow::Result;

use super::StoredEvent;
use crate::projection::{Evidence, Summary};
use crate::relay::reading::Reading;
use crate::store::{Conn, Listing, Page, PageRequest, Value, Writes, list_text, text_list, values};
use crate::time::{Moment, Timestamp};

#[derive(Clone, Debug, PartialEq, sqlx::FromRow)]
pub(crate) struct ReadingRow {
    pub event: i64,
    pub step: i64,
    pub resource: Option<i64>,
    pub reason: Option<String>,
    pub detail: Option<String>,
    pub version: Option<i64>,
    pub known_at: Option<Moment>,
    /// A higher version had been seen already.
    #[sqlx(try_from = "i64")]
    pub late: Flag,
    #[sqlx(try_from = "String")]
    pub effect: Effect,
}

impl ReadingRow {
    /// That of an event which names no resource. [`Before::complete`] adds what it did to one.
    pub fn new(reading: &Reading, event: i64, step: i64) -> Self {
        let (applied, held) = (reading.event.as_ref().ok(), reading.event.as_ref().err());
        Self {
            event,
            step,
            resource: None,
            reason: held.map(|held| held.reason.to_string()),
            detail: held.map(|held| held.detail.clone()),
            version: applied.map(|event| event.version),
            known_at: applied.map(|event| event.known_at()),
            late: Flag(false),
            effect: Effect::default(),
        }
    }
}

/// A resource just before an event.
pub(crate) struct Before(Summary, Option<i64>);

impl Before {
    pub fn of(evidence: &Evidence) -> Self {
        Self(Summary::of_evidence(evidence), evidence.version())
    }

    pub fn complete(self, row: &mut ReadingRow, resource: i64, after: &Evidence) {
        row.resource = Some(resource);
        row.late = Flag(row.version.is_some() && row.version < self.1);
        row.effect = Effect(Summary::of_evidence(after).effect(&self.0));
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Flag(pub bool);

impl From<i64> for Flag {
    fn from(number: i64) -> Self {
        Self(number != 0)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Effect(pub Vec<String>);

impl From<String> for Effect {
    fn from(text: String) -> Self {
        Self(text_list(&text))
    }
}

const COLUMNS: &str = "event, step, resource, reason, detail, version, known_at, late, effect";

fn rows(readings: &[ReadingRow]) -> Vec<Vec<Value<'_>>> {
    let rows = readings.iter().map(|row| {
        values![
            row.event,
            row.step,
            row.resource,
            row.reason.as_ref(),
            row.detail.as_ref(),
            row.version,
            row.known_at,
            row.late.0,
            list_text(&row.effect.0)
        ]
    });
    rows.collect()
}

/// Of events that were pending.
pub fn add(writes: &mut Writes, readings: &[ReadingRow]) -> Result<()> {
    writes.rows(
        &format!("INSERT INTO readings ({COLUMNS}) {{rows}}"),
        rows(readings),
    )
}

/// Of events that are read again.
pub fn save(writes: &mut Writes, readings: &[ReadingRow]) -> Result<()> {
    let sql = format!(
        "INSERT INTO readings ({COLUMNS}) {{rows}} ON CONFLICT (event) DO UPDATE SET resource = excluded.resource,
        reason = excluded.reason, detail = excluded.detail, version = excluded.version, known_at = excluded.known_at,
        late = excluded.late, effect = excluded.effect"
    );
    writes.rows(&sql, rows(readings))
}

/// In the order of their steps.
pub async fn with_bodies(
    conn: &mut Conn,
    events: &[i64],
) -> Result<Vec<(ReadingRow, StoredEvent)>> {
    #[derive(sqlx::FromRow)]
    struct Both {
        #[sqlx(flatten)]
        reading: ReadingRow,
        #[sqlx(flatten)]
        event: StoredEvent,
    }
    let sql = format!(
        "SELECT {COLUMNS}, seq, id, body, remains, received_at FROM ({{rows}}) AS wanted CROSS JOIN readings CROSS JOIN events
        WHERE event = column1 AND seq = column1"
    );
    let mut rows: Vec<Both> = conn
        .bulk(&sql, events.iter().map(|event| values![*event]).collect())
        .await?;
    rows.sort_by_key(|row| row.reading.step);
    Ok(rows
        .into_iter()
        .map(|row| (row.reading, row.event))
        .collect())
}

/// The resource, step, event and size of each event of these resources, without their bodies.
pub async fn outline(conn: &mut Conn, resources: &[i64]) -> Result<Vec<(i64, i64, i64, i64)>> {
    let sql = "SELECT resource, step, event, CAST(length(body) AS BIGINT)
        FROM ({rows}) AS wanted CROSS JOIN readings CROSS JOIN events WHERE resource = column1 AND seq = event";
    conn.bulk(sql, resources.iter().map(|seq| values![*seq]).collect())
        .await
}

pub async fn versions(conn: &mut Conn, resource: i64) -> Result<Vec<i64>> {
    conn.numbers(
        "SELECT DISTINCT version FROM readings WHERE resource = $1 AND version IS NOT NULL",
        values![resource],
    )
    .await
}

/// The highest version among a resource's events that were stored, or had occurred, before `moment`.
pub async fn version_known_before(
    conn: &mut Conn,
    resource: i64,
    moment: Moment,
) -> Result<Option<i64>> {
    let (version,) = conn
        .one(
            "SELECT max(version) FROM readings WHERE resource = $1 AND known_at < $2",
            values![resource, moment],
        )
        .await?;
    Ok(version)
}

#[derive(sqlx::FromRow)]
pub(crate) struct ReadEvent {
    #[sqlx(flatten)]
    pub reading: ReadingRow,
    pub id: String,
    pub event_type: Option<String>,
    pub received_at: Timestamp,
    pub last_received_at: Timestamp,
    pub deliveries: i64,
    pub has_body: bool,
}

pub async fn history(
    conn: &mut Conn,
    resource: i64,
    request: PageRequest,
) -> Result<Page<ReadEvent>> {
    let select = format!(
        "SELECT {COLUMNS}, id, type AS event_type, received_at, last_received_at, deliveries, remains IS NULL AS has_body
        FROM readings JOIN events ON seq = event"
    );
    let mut listing = Listing::new(&select);
    listing.compare("resource =", Some(resource));
    listing
        .page(conn, "step", request, |row: &ReadEvent| row.reading.step)
        .await
}

/// How many events are applied, and how many held.
pub async fn counts(conn: &mut Conn, after: i64, until: i64) -> Result<(i64, i64)> {
    let sql = "SELECT count(*) - count(reason), count(reason) FROM readings WHERE event > $1 AND event <= $2";
    conn.one(sql, values![after, until]).await
}

/// The event, step and size of each.
pub async fn outlines(conn: &mut Conn, request: PageRequest) -> Result<Page<(i64, i64, i64)>> {
    let listing = Listing::new(
        "SELECT event, step, (SELECT CAST(length(body) AS BIGINT) FROM events WHERE seq = event) FROM readings",
    );
    listing
        .page(conn, "event", request, |row: &(i64, i64, i64)| row.0)
        .await
}

/// Held events, or only those that name no resource, as many at a time as their bodies allow.
pub async fn held(
    conn: &mut Conn,
    only_nameless: bool,
    request: PageRequest,
) -> Result<Page<(ReadingRow, StoredEvent)>> {
    let mut listing = Listing::new(
        "SELECT event, (SELECT CAST(length(body) AS BIGINT) FROM events WHERE seq = event) FROM readings",
    );
    listing.require(if only_nameless {
        "reason IS NOT NULL AND resource IS NULL"
    } else {
        "reason IS NOT NULL"
    });
    let Page { items, next } = listing.positions(conn, "event", request).await?;
    Ok(Page {
        items: with_bodies(conn, &items).await?,
        next,
    })
}

/// The event, size and resource of each event that arrived in a period.
pub async fn received_between(
    conn: &mut Conn,
    (from, to): (Moment, Moment),
    request: PageRequest,
) -> Result<Page<(i64, i64, Option<i64>)>> {
    let mut listing = Listing::new(
        "SELECT seq, CAST(length(body) AS BIGINT), resource FROM events JOIN readings ON event = seq",
    );
    listing.compare("received_at >=", Some(from));
    listing.compare("received_at <", Some(to));
    listing
        .page(conn, "seq", request, |row: &(i64, i64, Option<i64>)| row.0)
        .await
}

/// How many of the events after this one are held, and the last of them.
pub async fn held_after(conn: &mut Conn, event: i64) -> Result<(i64, i64)> {
    conn.one("SELECT count(*), coalesce(max(event), $1) FROM readings WHERE event > $1 AND reason IS NOT NULL", values![event]).await
}
