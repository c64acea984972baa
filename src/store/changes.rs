//! The feed. Its numbers are given out under the ledger's lock, so they are in commit order.

use anyhow::Result;

use super::page::Listing;
use super::value::values;
use super::{Conn, PageRequest};

#[derive(Debug, sqlx::FromRow)]
pub(crate) struct StoredChange {
    pub seq: i64,
    pub cursor: String,
    /// The change as JSON.
    pub body: Vec<u8>,
}

pub(crate) async fn add(conn: &mut Conn, changes: &[StoredChange]) -> Result<()> {
    let rows = changes.iter().map(|change| values![change.seq, &change.cursor, &*change.body]);
    conn.write_rows("INSERT INTO changes (seq, cursor, body) {rows}", rows.collect()).await
}

pub(crate) async fn after(conn: &mut Conn, seq: i64, limit: usize) -> Result<Vec<StoredChange>> {
    let request = PageRequest { after: Some(seq), ..PageRequest::first(limit) };
    let fitting =
        Listing::new("SELECT seq, CAST(length(body) AS BIGINT) FROM changes").positions(conn, "seq", request).await?;
    let Some(last) = fitting.items.last() else { return Ok(Vec::new()) };
    conn.all("SELECT seq, cursor, body FROM changes WHERE seq > $1 AND seq <= $2 ORDER BY seq", values![seq, *last])
        .await
}

pub(crate) async fn cursor(conn: &mut Conn, seq: i64) -> Result<Option<String>> {
    Ok(conn.optional("SELECT cursor FROM changes WHERE seq = $1", values![seq]).await?.map(|(cursor,)| cursor))
}
