//! The `ledger` row: its counters, and its lock.

use anyhow::Result;

use crate::store::{Conn, Writes, values};
use crate::time::Moment;

#[derive(Clone, Debug, sqlx::FromRow)]
pub(super) struct Head {
    /// Random for each database, and kept by a copy.
    pub identity: String,
    /// The generation of the profile in force.
    pub profile: i64,
    /// Rises with every unit of work.
    pub commits: i64,
    /// Orders everything that happens to resources, so that a rebuild can go through it again.
    pub steps: i64,
    /// Numbers orders too.
    pub resources: i64,
    pub changes: i64,
    pub applied: i64,
    pub held: i64,
    /// Resources numbered up to this may be as an earlier format's rules left them.
    pub outdated: i64,
    pub orders: i64,
    /// The last resource from before the first order.
    pub before_orders: i64,
    pub entries: i64,
    pub late_entries: i64,
    /// No entry is dated before this any more.
    pub closed_to: Option<Moment>,
    pub account: Option<String>,
    pub erasures: i64,
    /// The cursor of the newest change that retention has removed.
    pub pruned_to: Option<String>,
    pub zone: Option<String>,
}

const SELECT: &str = "SELECT identity, profile, commits, steps, resources, changes, applied, held, outdated, orders, before_orders,
    entries, late_entries, closed_to, account, erasures, pruned_to, zone FROM ledger";

pub(super) async fn read(conn: &mut Conn) -> Result<Head> {
    conn.one(SELECT, vec![]).await
}

/// Held until the transaction ends. A SQLite transaction has the whole file already.
pub(super) async fn lock(conn: &mut Conn) -> Result<Head> {
    let sql = format!("{SELECT}{}", conn.dialect("", " FOR UPDATE"));
    conn.one(&sql, vec![]).await
}

pub(super) fn save(writes: &mut Writes, head: &Head) -> Result<()> {
    let Head {
        profile,
        commits,
        steps,
        resources,
        changes,
        applied,
        held,
        outdated,
        orders,
        before_orders,
        entries,
        late_entries,
        closed_to,
        erasures,
        ..
    } = *head;
    writes.one(
        "UPDATE ledger SET profile = $1, commits = $2, steps = $3, resources = $4, changes = $5, applied = $6, held = $7, outdated = $8,
            orders = $9, before_orders = $10, entries = $11, late_entries = $12, closed_to = $13, erasures = $14, pruned_to = $15, zone = $16",
        values![profile, commits, steps, resources, changes, applied, held, outdated, orders, before_orders, entries, late_entries, closed_to, erasures, head.pruned_to.as_ref(), head.zone.as_ref()],
    )
}

pub(super) async fn set_identity(conn: &mut Conn, identity: &str) -> Result<()> {
    conn.execute("UPDATE ledger SET identity = $1", values![identity])
        .await
}
