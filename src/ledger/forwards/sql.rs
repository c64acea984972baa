//! The `forwards` table. Of a resource's owed rows, only the first is scheduled in `work`.

use anyhow::Result;
use serde::Deserialize;
use utoipa::ToSchema;

use super::{Cursor, Outgoing};
use crate::ledger::packed::Sample;
use crate::ledger::work::{self, Priority, Queue, Slot};
use crate::store::{Conn, Listing, Page, PageRequest, Value, column_text, values};
use crate::time::{Moment, Timestamp};

/// As the index `forwards_owed` has it.
const OWED: &str = "status IN ('pending', 'dead')";
/// The first part picks the index `forwards_by_status`.
const BY_STATUS: &str = "change > 0 AND status";

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Deserialize,
    ToSchema,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum ForwardStatus {
    Pending,
    Dead,
    Delivered,
    Skipped,
}

impl ForwardStatus {
    pub const OWED: &[Self] = &[Self::Pending, Self::Dead];

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone)]
pub(super) struct ForwardRow {
    pub change: i64,
    pub resource: i64,
    pub status: ForwardStatus,
    pub attempts: i64,
    pub failing_since: Option<Moment>,
    pub attempted_at: Option<Moment>,
    pub error: Option<String>,
}

impl ForwardRow {
    pub fn untried(change: i64, resource: i64) -> Self {
        Self {
            change,
            resource,
            status: ForwardStatus::Pending,
            attempts: 0,
            failing_since: None,
            attempted_at: None,
            error: None,
        }
    }

    fn values<'a>(&'a self, handler: &'a str) -> Vec<Value<'a>> {
        let Self {
            change,
            resource,
            status,
            attempts,
            failing_since,
            attempted_at,
            error,
        } = self;
        values![
            handler,
            *change,
            *resource,
            status.to_string(),
            *attempts,
            *failing_since,
            *attempted_at,
            error.as_deref().map(column_text)
        ]
    }
}

const INSERT: &str = "INSERT INTO forwards (handler, change, resource, status, attempts, failing_since, attempted_at, error) {rows}
    ON CONFLICT (change, handler)";

pub(super) async fn add(conn: &mut Conn, handler: &str, rows: &[ForwardRow]) -> Result<()> {
    conn.write_rows(
        &format!("{INSERT} DO NOTHING"),
        rows.iter().map(|row| row.values(handler)).collect(),
    )
    .await
}

/// Gives the changes that it wrote, which are those that no operator has skipped meanwhile.
pub(super) async fn save_tried(
    conn: &mut Conn,
    handler: &str,
    rows: &[ForwardRow],
) -> Result<Vec<i64>> {
    let sql = format!(
        "{INSERT} DO UPDATE SET status = excluded.status, attempts = excluded.attempts, failing_since = coalesce(forwards.failing_since, excluded.failing_since),
        attempted_at = excluded.attempted_at, error = excluded.error WHERE forwards.status = 'pending' RETURNING change"
    );
    Ok(conn
        .bulk(&sql, rows.iter().map(|row| row.values(handler)).collect())
        .await?
        .into_iter()
        .map(|(change,)| change)
        .collect())
}

pub(super) async fn skip(conn: &mut Conn, handler: &str, row: &ForwardRow) -> Result<()> {
    let skipped = ForwardRow {
        status: ForwardStatus::Skipped,
        ..row.clone()
    };
    conn.write_rows(
        &format!("{INSERT} DO UPDATE SET status = excluded.status"),
        vec![skipped.values(handler)],
    )
    .await
}

fn pairs<'a>(handler: &'a str, numbers: &[i64]) -> Vec<Vec<Value<'a>>> {
    numbers
        .iter()
        .map(|number| values![handler, *number])
        .collect()
}

pub(super) async fn revive(conn: &mut Conn, handler: &str, changes: &[i64]) -> Result<()> {
    let sql = "UPDATE forwards SET status = 'pending', attempts = 0, failing_since = NULL WHERE seq IN (
        SELECT seq FROM ({rows}) AS wanted CROSS JOIN forwards WHERE handler = column1 AND change = column2 AND status = 'dead')";
    conn.write_rows(sql, pairs(handler, changes)).await
}

pub(super) async fn unschedule(conn: &mut Conn, handler: &str, changes: &[i64]) -> Result<()> {
    let slots = changes.iter().flat_map(|change| {
        Priority::ALL
            .map(|priority| Slot::new(Queue::Forward(handler.to_owned()), *change, priority))
    });
    let mut writes = conn.writes();
    work::sql::clear(&mut writes, &slots.collect::<Vec<_>>())?;
    conn.write(writes).await
}

/// Makes the first owed row of each resource due, unless it is dead or scheduled. `resources` are distinct.
pub(super) async fn schedule_next(
    conn: &mut Conn,
    handler: &str,
    resources: &[i64],
    now: Moment,
) -> Result<()> {
    let (queue, listed) = (
        Queue::Forward(handler.to_owned()).to_string(),
        Priority::Listed as i64,
    );
    let sql = format!(
        "INSERT INTO work (subject, queue, priority, due_at, chosen_at)
        SELECT change, column3, {listed}, column4, column4 FROM ({{rows}}) AS wanted CROSS JOIN forwards
        WHERE seq = (SELECT seq FROM forwards WHERE handler = column1 AND resource = column2 AND {OWED} ORDER BY change LIMIT 1)
        AND status = 'pending' AND NOT EXISTS (SELECT 1 FROM work WHERE subject = change AND queue = column3)"
    );
    conn.write_rows(
        &sql,
        resources
            .iter()
            .map(|resource| values![handler, *resource, &queue, now])
            .collect(),
    )
    .await
}

pub(super) async fn first_owed(
    conn: &mut Conn,
    handler: &str,
    resource: i64,
) -> Result<Option<i64>> {
    let sql = format!(
        "SELECT change FROM forwards WHERE handler = $1 AND resource = $2 AND {OWED} ORDER BY change LIMIT 1"
    );
    Ok(conn.numbers(&sql, values![handler, resource]).await?.pop())
}

/// A change that an instance of format 1 wrote names its resource only in its row.
const RESOURCE: &str = "coalesce(c.resource, f.resource, 0)";
const JOINED: &str = "({rows}) AS wanted JOIN changes c ON c.seq = column2 LEFT JOIN forwards f ON f.handler = column1 AND f.change = column2";

pub(in crate::ledger) fn outgoing_query() -> String {
    format!(
        "SELECT c.seq AS change, {RESOURCE} AS resource, (SELECT id FROM events WHERE seq = c.event) AS event_id, c.body,
            f.seq IS NOT NULL AS has_row, coalesce(f.attempts, 0) AS attempts, f.failing_since,
            EXISTS (SELECT 1 FROM forwards WHERE handler = column1 AND resource = c.resource AND {OWED} AND change < c.seq) AS is_blocked
        FROM {JOINED}"
    )
}

/// In order.
pub(super) async fn outgoing(
    conn: &mut Conn,
    handler: &str,
    changes: &[i64],
) -> Result<Vec<Outgoing>> {
    let mut found: Vec<Outgoing> = conn
        .bulk(&outgoing_query(), pairs(handler, changes))
        .await?;
    for Outgoing { body, .. } in &mut found {
        *body = Sample::Change.unpack(std::mem::take(body).into()).into();
    }
    found.sort_by_key(|outgoing| outgoing.change);
    Ok(found)
}

/// The row that a change would get, and the status of the one that it has.
pub(super) async fn row(
    conn: &mut Conn,
    handler: &str,
    change: i64,
) -> Result<(ForwardRow, Option<ForwardStatus>)> {
    let found = conn
        .bulk(
            &format!("SELECT {RESOURCE}, f.status FROM {JOINED}"),
            pairs(handler, &[change]),
        )
        .await?;
    let (resource, status): (i64, Option<String>) = found.into_iter().next().unwrap_or_default();
    Ok((
        ForwardRow::untried(change, resource),
        status.map(|status| status.parse()).transpose()?,
    ))
}

#[derive(sqlx::FromRow)]
pub(super) struct Details {
    pub change: i64,
    pub body: Vec<u8>,
    pub status: Option<String>,
    pub attempts: Option<i64>,
    pub due_at: Option<Timestamp>,
    pub attempted_at: Option<Timestamp>,
    pub error: Option<String>,
}

pub(super) async fn details(
    conn: &mut Conn,
    handler: &str,
    changes: &[i64],
) -> Result<Vec<Details>> {
    let sql = format!(
        "SELECT c.seq AS change, c.body, f.status, f.attempts, f.attempted_at, f.error,
        (SELECT min(due_at) FROM work WHERE subject = c.seq AND queue = 'forward:' || column1) AS due_at FROM {JOINED}"
    );
    conn.bulk(&sql, pairs(handler, changes)).await
}

async fn changes(
    conn: &mut Conn,
    handler: &str,
    condition: &str,
    request: PageRequest,
) -> Result<Page<i64>> {
    let mut listing = Listing::new("SELECT change FROM forwards");
    listing.compare("handler =", Some(handler));
    listing.require(condition);
    Ok(listing
        .page(conn, "change", request, |row: &(i64,)| row.0)
        .await?
        .map(|(change,)| change))
}

pub(super) async fn with_status(
    conn: &mut Conn,
    handler: &str,
    status: ForwardStatus,
    request: PageRequest,
) -> Result<Page<i64>> {
    changes(conn, handler, &format!("{BY_STATUS} = '{status}'"), request).await
}

pub(super) async fn of_resource(
    conn: &mut Conn,
    handler: &str,
    resource: i64,
    request: PageRequest,
) -> Result<Page<i64>> {
    changes(conn, handler, &format!("resource = {resource}"), request).await
}

/// The skipped changes that the cursor still counts as owed.
pub(super) async fn skipped_among(
    conn: &mut Conn,
    handler: &str,
    cursor: &Cursor,
) -> Result<Vec<i64>> {
    let from = cursor.open.first().copied().unwrap_or(cursor.reached + 1);
    let sql = &format!(
        "SELECT change FROM forwards WHERE handler = $1 AND {BY_STATUS} = 'skipped' AND change >= $2"
    );
    Ok(conn
        .numbers(sql, values![handler, from])
        .await?
        .into_iter()
        .filter(|change| cursor.is_open(*change))
        .collect())
}

/// How many rows are pending and how many dead, and since when a pending one has been failing.
pub(super) async fn owed(conn: &mut Conn, handler: &str) -> Result<(i64, i64, Option<Timestamp>)> {
    let sql = &format!("SELECT count(*), (SELECT count(*) FROM forwards WHERE handler = $1 AND {BY_STATUS} = 'dead'), min(failing_since)
        FROM forwards WHERE handler = $1 AND {BY_STATUS} = 'pending'");
    conn.one(sql, values![handler]).await
}

/// Why the oldest pending row that has failed did.
pub(super) async fn first_error(conn: &mut Conn, handler: &str) -> Result<Option<String>> {
    let sql = format!(
        "SELECT error FROM forwards WHERE handler = $1 AND {BY_STATUS} = 'pending' AND error IS NOT NULL ORDER BY change LIMIT 1"
    );
    Ok(conn
        .optional(&sql, values![handler])
        .await?
        .map(|(error,)| error))
}

/// False if none was left.
pub(super) async fn delete_some(conn: &mut Conn, handler: &str) -> Result<bool> {
    let sql = "DELETE FROM forwards WHERE seq IN (SELECT seq FROM forwards WHERE handler = $1 AND change > 0 LIMIT 1000) RETURNING change";
    let deleted = conn.numbers(sql, values![handler]).await?;
    unschedule(conn, handler, &deleted)
        .await
        .map(|()| !deleted.is_empty())
}
