//! The table `profiles`, which has the profile in force and all earlier ones.

use anyhow::Result;

use crate::ledger::head::Head;
use crate::store::{Conn, Writes, values};

pub async fn document(conn: &mut Conn, generation: i64) -> Result<Option<String>> {
    Ok(conn
        .optional(
            "SELECT document FROM profiles WHERE generation = $1",
            values![generation],
        )
        .await?
        .map(|(document,)| document))
}

/// Puts a profile in force.
pub fn install(writes: &mut Writes, head: &mut Head, document: &str) -> Result<()> {
    head.profile += 1;
    writes.one(
        "INSERT INTO profiles (generation, document, replaced) VALUES ($1, $2, 0)",
        values![head.profile, document],
    )
}

pub fn mark_replaced_before(writes: &mut Writes, generation: i64) -> Result<()> {
    writes.one(
        "UPDATE profiles SET replaced = 1 WHERE generation < $1",
        values![generation],
    )
}

/// Returns every profile, newest first, with a flag that says whether a rebuild has replaced it.
pub async fn all(conn: &mut Conn) -> Result<Vec<(String, bool)>> {
    conn.all(
        "SELECT document, replaced = 1 FROM profiles ORDER BY generation DESC",
        vec![],
    )
    .await
}
