//! The `changes` table. Its numbers are given out under the ledger's lock, so they are in commit order, with no gaps.

use anyhow::Result;

use super::NewChange;
use crate::ledger::packed::Sample;
use crate::store::{Conn, Listing, PageRequest, Writes, values};

#[derive(Debug, sqlx::FromRow)]
pub struct StoredChange {
    pub seq: i64,
    pub cursor: String,
    /// The change as JSON.
    pub body: Vec<u8>,
}

fn unpacked(stored: Vec<StoredChange>) -> Vec<StoredChange> {
    stored
        .into_iter()
        .map(|change| StoredChange {
            body: Sample::Change.unpack(change.body),
            ..change
        })
        .collect()
}

pub fn add(writes: &mut Writes, changes: &[NewChange]) -> Result<()> {
    let rows = changes.iter().map(|change| {
        values![
            change.seq,
            &change.cursor,
            change.resource,
            change.event,
            change.previous,
            &*change.body
        ]
    });
    writes.rows(
        "INSERT INTO changes (seq, cursor, resource, event, previous, body) {rows}",
        rows.collect(),
    )
}

/// The last of the changes after `seq` that fit a page.
pub async fn page_end(conn: &mut Conn, seq: i64, limit: usize) -> Result<Option<i64>> {
    let request = PageRequest {
        after: Some(seq),
        ..PageRequest::first(limit)
    };
    let sized = Listing::new("SELECT seq, CAST(length(body) AS BIGINT) FROM changes");
    Ok(sized.positions(conn, "seq", request).await?.items.pop())
}

pub async fn after(conn: &mut Conn, seq: i64, limit: usize) -> Result<Vec<StoredChange>> {
    let Some(last) = page_end(conn, seq, limit).await? else {
        return Ok(Vec::new());
    };
    conn.all(
        "SELECT seq, cursor, body FROM changes WHERE seq > $1 AND seq <= $2 ORDER BY seq",
        values![seq, last],
    )
    .await
    .map(unpacked)
}

pub async fn by_seqs(conn: &mut Conn, seqs: &[i64]) -> Result<Vec<StoredChange>> {
    let sql =
        "SELECT seq, cursor, body FROM ({rows}) AS wanted CROSS JOIN changes WHERE seq = column1";
    conn.bulk(sql, seqs.iter().map(|seq| values![*seq]).collect())
        .await
        .map(unpacked)
}

/// Each with its size, in order.
pub async fn sizes(conn: &mut Conn, seqs: &[i64]) -> Result<Vec<(i64, i64)>> {
    let sql = "SELECT seq, CAST(length(body) AS BIGINT) FROM ({rows}) AS wanted CROSS JOIN changes WHERE seq = column1 ORDER BY seq";
    conn.bulk(sql, seqs.iter().map(|seq| values![*seq]).collect())
        .await
}

/// A resource's or an order's newest changes, other than those of format 1.
pub async fn latest_of(conn: &mut Conn, resource: i64, limit: usize) -> Result<Vec<i64>> {
    let sql = "WITH RECURSIVE chain (seq) AS (
        SELECT coalesce((SELECT last_change FROM resources WHERE seq = $1), (SELECT last_change FROM placed_orders WHERE seq = $1))
        UNION ALL SELECT previous FROM chain JOIN changes USING (seq)
    ) SELECT seq FROM chain WHERE seq IS NOT NULL LIMIT $2";
    conn.numbers(sql, values![resource, limit]).await
}

pub async fn cursor(conn: &mut Conn, seq: i64) -> Result<Option<String>> {
    Ok(conn
        .optional("SELECT cursor FROM changes WHERE seq = $1", values![seq])
        .await?
        .map(|(cursor,)| cursor))
}

/// The change with this id among those in `(after, until]`. Its cursor ends as its id begins, which spares an index.
pub async fn find(conn: &mut Conn, id: &str, after: i64, until: i64) -> Result<Option<i64>> {
    let check = id.strip_prefix("chg_").and_then(|digest| digest.get(..12));
    let Some(check) = check.filter(|check| check.bytes().all(|byte| byte.is_ascii_hexdigit()))
    else {
        return Ok(None);
    };
    let sql =
        "SELECT seq, cursor, body FROM changes WHERE seq > $1 AND seq <= $2 AND cursor LIKE $3";
    let found: Vec<StoredChange> = conn
        .all(sql, values![after, until, format!("%-{check}")])
        .await?;
    let has_id = |change: &&StoredChange| {
        serde_json::from_slice(&change.body)
            .is_ok_and(|change: serde_json::Value| change["id"] == id)
    };
    Ok(unpacked(found).iter().find(has_id).map(|change| change.seq))
}
