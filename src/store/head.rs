//! The `ledger` row: its counters, and its lock.

use anyhow::Result;

use super::Conn;
use super::value::values;

#[derive(Clone, Debug, sqlx::FromRow)]
pub(crate) struct Head {
    /// Random for each database, and kept by a copy.
    pub identity: String,
    /// The generation of the profile in force.
    pub profile: i64,
    /// Rises with every commit that could have changed a resource.
    pub edits: i64,
    /// Orders everything that happens to resources, so that a rebuild can go through it again.
    pub steps: i64,
    pub resources: i64,
    pub changes: i64,
    pub applied: i64,
    pub held: i64,
}

const SELECT: &str = "SELECT identity, profile, edits, steps, resources, changes, applied, held FROM ledger";

pub(crate) async fn read(conn: &mut Conn) -> Result<Head> {
    conn.one(SELECT, vec![]).await
}

/// Held until the transaction ends. A SQLite transaction has the whole file already.
pub(crate) async fn lock(conn: &mut Conn) -> Result<Head> {
    let sql = format!("{SELECT}{}", conn.dialect("", " FOR UPDATE"));
    conn.one(&sql, vec![]).await
}

pub(crate) async fn save(conn: &mut Conn, head: &Head) -> Result<()> {
    let sql = "UPDATE ledger SET identity = $1, profile = $2, steps = $3, resources = $4, changes = $5, applied = $6, held = $7,
        edits = $8";
    conn.execute(
        sql,
        values![
            &head.identity,
            head.profile,
            head.steps,
            head.resources,
            head.changes,
            head.applied,
            head.held,
            head.edits
        ],
    )
    .await
}
