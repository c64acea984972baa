//! What became of each event: applied or held, to which resource, and with what effect.

use anyhow::Result;

use super::events::StoredEvent;
use super::page::Listing;
use super::value::{list_text, text_list, values};
use super::{Conn, Page, PageRequest};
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

pub(crate) async fn save(conn: &mut Conn, readings: &[ReadingRow]) -> Result<()> {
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
    let sql = format!(
        "INSERT INTO readings ({COLUMNS}) {{rows}} ON CONFLICT (event) DO UPDATE SET resource = excluded.resource,
        reason = excluded.reason, detail = excluded.detail, version = excluded.version, known_at = excluded.known_at,
        late = excluded.late, effect = excluded.effect"
    );
    conn.write_rows(&sql, rows.collect()).await
}

/// In the order of their steps.
pub(crate) async fn with_bodies(conn: &mut Conn, events: &[i64]) -> Result<Vec<(ReadingRow, StoredEvent)>> {
    #[derive(sqlx::FromRow)]
    struct Both {
        #[sqlx(flatten)]
        reading: ReadingRow,
        #[sqlx(flatten)]
        event: StoredEvent,
    }
    let sql = format!(
        "SELECT {COLUMNS}, seq, id, body, received_at FROM ({{rows}}) AS wanted CROSS JOIN readings CROSS JOIN events
        WHERE event = column1 AND seq = column1"
    );
    let mut rows: Vec<Both> = conn.bulk(&sql, events.iter().map(|event| values![*event]).collect()).await?;
    rows.sort_by_key(|row| row.reading.step);
    Ok(rows.into_iter().map(|row| (row.reading, row.event)).collect())
}

/// The step, event and size of each of a resource's events, without their bodies.
pub(crate) async fn outline(conn: &mut Conn, resource: i64) -> Result<Vec<(i64, i64, i64)>> {
    let sql =
        "SELECT step, event, CAST(length(body) AS BIGINT) FROM readings JOIN events ON seq = event WHERE resource = $1";
    conn.all(sql, values![resource]).await
}

pub(crate) async fn versions(conn: &mut Conn, resource: i64) -> Result<Vec<i64>> {
    conn.numbers("SELECT DISTINCT version FROM readings WHERE resource = $1 AND version IS NOT NULL", values![resource])
        .await
}

/// The highest version among a resource's events that were stored, or had occurred, before `moment`.
pub(crate) async fn version_known_before(conn: &mut Conn, resource: i64, moment: Moment) -> Result<Option<i64>> {
    let (version,) = conn
        .one("SELECT max(version) FROM readings WHERE resource = $1 AND known_at < $2", values![resource, moment])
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
}

pub(crate) async fn history(conn: &mut Conn, resource: i64, request: PageRequest) -> Result<Page<ReadEvent>> {
    let select = format!(
        "SELECT {COLUMNS}, id, type AS event_type, received_at, last_received_at, deliveries FROM readings JOIN events ON seq = event"
    );
    let mut listing = Listing::new(&select);
    listing.compare("resource =", Some(resource));
    listing.page(conn, "step", request, |row: &ReadEvent| row.reading.step).await
}

#[derive(Clone, Copy)]
pub(crate) enum Which {
    AfterStep(i64),
    WithoutResource,
}

/// Readings, as many at a time as their events' bodies allow.
pub(crate) async fn scan(
    conn: &mut Conn,
    which: Which,
    request: PageRequest,
) -> Result<Page<(ReadingRow, StoredEvent)>> {
    let mut listing =
        Listing::new("SELECT event, (SELECT CAST(length(body) AS BIGINT) FROM events WHERE seq = event) FROM readings");
    match which {
        Which::AfterStep(step) => listing.compare("step >", Some(step)),
        Which::WithoutResource => listing.require("reason IS NOT NULL AND resource IS NULL"),
    }
    let Page { items, next } = listing.positions(conn, "event", request).await?;
    Ok(Page { items: with_bodies(conn, &items).await?, next })
}

/// The event, size and resource of each event that arrived in a period.
pub(crate) async fn received_between(
    conn: &mut Conn,
    (from, to): (Moment, Moment),
    request: PageRequest,
) -> Result<Page<(i64, i64, Option<i64>)>> {
    let mut listing =
        Listing::new("SELECT seq, CAST(length(body) AS BIGINT), resource FROM events JOIN readings ON event = seq");
    listing.compare("received_at >=", Some(from));
    listing.compare("received_at <", Some(to));
    listing.page(conn, "seq", request, |row: &(i64, i64, Option<i64>)| row.0).await
}
