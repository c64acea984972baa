//! The profiles that this ledger has been read with.

use anyhow::Result;

use super::Conn;
use super::value::values;

pub(crate) async fn document(conn: &mut Conn, generation: i64) -> Result<Option<String>> {
    Ok(conn
        .optional("SELECT document FROM profiles WHERE generation = $1", values![generation])
        .await?
        .map(|(document,)| document))
}

pub(crate) async fn add(conn: &mut Conn, generation: i64, document: &str) -> Result<()> {
    conn.execute(
        "INSERT INTO profiles (generation, document, replaced) VALUES ($1, $2, 0)",
        values![generation, document],
    )
    .await
}

pub(crate) async fn mark_replaced_before(conn: &mut Conn, generation: i64) -> Result<()> {
    conn.execute("UPDATE profiles SET replaced = 1 WHERE generation < $1", values![generation]).await
}

/// Newest first, each with whether a rebuild has replaced it.
pub(crate) async fn all(conn: &mut Conn) -> Result<Vec<(String, bool)>> {
    conn.all("SELECT document, replaced = 1 FROM profiles ORDER BY generation DESC", vec![]).await
}
