//! Changes on their way to handlers. Adding and completing need the ledger's lock, since each
//! decides which of a resource's rows is next.

use std::collections::HashSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::page::Listing;
use super::value::values;
use super::{Conn, Page, PageRequest, column_text};
use crate::time::{Moment, Timestamp};

pub(crate) async fn register_handlers(conn: &mut Conn, names: &[String]) -> Result<()> {
    conn.execute("DELETE FROM handlers", vec![]).await?;
    conn.write_rows("INSERT INTO handlers (name) {rows}", names.iter().map(|name| values![name]).collect()).await
}

pub(crate) async fn registered_handlers(conn: &mut Conn) -> Result<Vec<String>> {
    Ok(conn.all("SELECT name FROM handlers", vec![]).await?.into_iter().map(|(name,)| name).collect())
}

/// `changes` are pairs of a resource and a change, in order.
pub(crate) async fn add(conn: &mut Conn, handler: &str, changes: &[(i64, i64)], now: Moment) -> Result<()> {
    let sql = "SELECT column2 FROM ({rows}) AS wanted
        WHERE EXISTS (SELECT 1 FROM forwards WHERE handler = column1 AND resource = column2 AND status <> 'delivered')";
    let busy = conn.bulk(sql, changes.iter().map(|(resource, _)| values![handler, *resource]).collect()).await?;
    let mut busy: HashSet<i64> = busy.into_iter().map(|(resource,)| resource).collect();
    let rows = changes
        .iter()
        .map(|&(resource, change)| values![handler, resource, change, "pending", busy.insert(resource).then_some(now)]);
    conn.write_rows("INSERT INTO forwards (handler, resource, change, status, due_at) {rows}", rows.collect()).await
}

#[derive(sqlx::FromRow)]
pub(crate) struct DueForward {
    pub seq: i64,
    pub handler: String,
    pub resource: i64,
    pub attempts: i64,
    pub failing_since: Option<Moment>,
    pub body: Vec<u8>,
}

pub(crate) async fn if_due(conn: &mut Conn, seq: i64, now: Moment) -> Result<Option<DueForward>> {
    let sql = "SELECT f.seq, handler, resource, attempts, failing_since, body FROM forwards f JOIN changes c ON c.seq = f.change
        WHERE f.seq = $1 AND due_at <= $2";
    conn.optional(sql, values![seq, now]).await
}

/// Marks it delivered, and makes its resource's next change due.
pub(crate) async fn complete(conn: &mut Conn, forward: &DueForward, now: Moment) -> Result<()> {
    let sql = "UPDATE forwards SET status = 'delivered', attempts = attempts + 1, due_at = NULL, attempted_at = $2, error = NULL WHERE seq = $1";
    conn.execute(sql, values![forward.seq, now]).await?;
    let sql = "UPDATE forwards SET due_at = $3 WHERE status = 'pending' AND due_at IS NULL AND seq = (
        SELECT seq FROM forwards WHERE handler = $1 AND resource = $2 AND status <> 'delivered' ORDER BY change LIMIT 1)";
    conn.execute(sql, values![&forward.handler, forward.resource, now]).await
}

/// With no `retry_at`, it is dead.
pub(crate) async fn fail(conn: &mut Conn, seq: i64, now: Moment, retry_at: Option<Moment>, error: &str) -> Result<()> {
    let sql = "UPDATE forwards SET status = $2, attempts = attempts + 1, due_at = $3, failing_since = coalesce(failing_since, $4),
        attempted_at = $4, error = $5 WHERE seq = $1 AND status = 'pending'";
    conn.execute(
        sql,
        values![seq, if retry_at.is_some() { "pending" } else { "dead" }, retry_at, now, column_text(error)],
    )
    .await
}

/// Makes some of the dead ones due again, and tells how many.
pub(crate) async fn revive(conn: &mut Conn, now: Moment) -> Result<usize> {
    let sql = "UPDATE forwards SET status = 'pending', attempts = 0, due_at = $1, failing_since = NULL
        WHERE seq IN (SELECT seq FROM forwards WHERE status = 'dead' ORDER BY seq LIMIT 1000) RETURNING seq";
    Ok(conn.numbers(sql, values![now]).await?.len())
}

#[derive(
    Clone, Copy, Debug, PartialEq, Deserialize, ToSchema, strum::EnumString, strum::VariantArray, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum ForwardStatus {
    Pending,
    Dead,
    Delivered,
}

pub(crate) async fn count(conn: &mut Conn, status: ForwardStatus) -> Result<i64> {
    Ok(conn.one::<(i64,)>(&format!("SELECT count(*) FROM forwards WHERE status = '{status}'"), vec![]).await?.0)
}

/// A change on its way to one handler.
#[derive(Debug, Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ForwardRecord {
    #[serde(skip)]
    seq: i64,
    /// `push`, or the name of a handler in the process.
    pub handler: String,
    /// `pending`, `dead` or `delivered`.
    pub status: String,
    /// The change's cursor in the feed.
    pub cursor: String,
    pub resource_kind: String,
    pub resource_id: String,
    pub attempts: i64,
    /// Null while it waits behind an earlier change of its resource.
    pub due_at: Option<Timestamp>,
    pub attempted_at: Option<Timestamp>,
    pub error: Option<String>,
}

#[derive(Clone, Copy)]
pub(crate) enum Which {
    All,
    Undelivered,
    Status(ForwardStatus),
    Resource(i64),
}

pub(crate) async fn list(conn: &mut Conn, which: Which, request: PageRequest) -> Result<Page<ForwardRecord>> {
    let mut listing = Listing::new(
        "SELECT f.seq, handler, f.status, c.cursor, r.kind AS resource_kind, r.id AS resource_id, attempts, due_at, attempted_at, error
        FROM forwards f CROSS JOIN changes c CROSS JOIN resources r",
    );
    listing.require("c.seq = f.change AND r.seq = f.resource");
    match which {
        Which::All => {}
        Which::Undelivered => listing.require("f.status IN ('pending', 'dead')"),
        Which::Status(status) => listing.require(&format!("f.status = '{status}'")),
        Which::Resource(resource) => listing.compare("f.resource =", Some(resource)),
    }
    listing.page(conn, "f.seq", request, |forward: &ForwardRecord| forward.seq).await
}
