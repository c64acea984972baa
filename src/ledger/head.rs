//! The one row of the table `ledger`: the counters, and the lock that every writer takes.

use anyhow::{Result, anyhow};

use crate::rules::CreditPolicy;
use crate::store::{Conn, Writes, values};
use crate::support::time::Moment;
use crate::support::zone::Zone;

#[derive(Clone, Debug, sqlx::FromRow)]
pub(crate) struct Head {
    /// Random for each database, and kept by a copy.
    pub identity: String,
    /// The generation of the profile in force.
    pub profile: i64,
    /// Rises with every commit of a writer.
    pub commits: i64,
    /// Numbers observations, lines of the journal and reasons for attention, in the order that they took effect.
    pub steps: i64,
    /// Numbers both resources and orders.
    pub resources: i64,
    pub changes: i64,
    /// How many events are applied or held.
    pub events_read: i64,
    /// How far the upgrade has to go.
    pub outdated: i64,
    pub orders: i64,
    pub entries: i64,
    pub late_entries: i64,
    /// No new entry is dated before this.
    pub closed_to: Option<Moment>,
    pub account: Option<String>,
    pub erasures: i64,
    /// The cursor of the newest change that retention has removed.
    pub pruned_to: Option<String>,
    pub zone: Option<String>,
    /// When the backup was made that this ledger was last restored from.
    pub backup_at: Option<Moment>,
    /// During a restore, the last resource or order that the backup had. Otherwise it is 0.
    pub restoring_up_to: i64,
    pub is_restoring: bool,
    /// As JSON.
    pub credit_policy: Option<String>,
}

impl Head {
    pub fn next_step(&mut self) -> i64 {
        self.steps += 1;
        self.steps
    }

    pub fn next_subject<Seq: From<i64>>(&mut self) -> Seq {
        self.resources += 1;
        self.resources.into()
    }

    pub fn credit_policy(&self) -> Result<Option<CreditPolicy>> {
        let stored = self
            .credit_policy
            .as_deref()
            .map(serde_json::from_str)
            .transpose();
        stored.map_err(|error| anyhow!("the credit policy is damaged; PUT it again: {error}"))
    }

    pub fn stored_zone(&self) -> Result<Option<Zone>> {
        let stored = self.zone.as_deref().map(str::parse).transpose();
        stored.map_err(|error| anyhow!("the ledger's time zone: {error}"))
    }
}

const SELECT: &str =
    "SELECT identity, profile, commits, steps, resources, changes, events_read, outdated, orders,
    entries, late_entries, closed_to, account, erasures, pruned_to, zone, backup_at, restoring_up_to,
    is_restoring = 1 AS is_restoring, credit_policy FROM ledger";

pub(crate) async fn read(conn: &mut Conn) -> Result<Head> {
    conn.one(SELECT, vec![]).await
}

/// The lock is held until the transaction ends. A SQLite transaction has the whole file already.
pub(super) async fn lock(conn: &mut Conn) -> Result<Head> {
    let sql = format!("{SELECT}{}", conn.dialect("", " FOR UPDATE"));
    conn.one(&sql, vec![]).await
}

pub(super) fn save(writes: &mut Writes, head: &Head) -> Result<()> {
    let sql = "UPDATE ledger SET profile = $1, commits = $2, steps = $3, resources = $4, changes = $5, events_read = $6,
        outdated = $7, orders = $8, entries = $9, late_entries = $10, closed_to = $11, erasures = $12, pruned_to = $13, zone = $14";
    let values = values![
        head.profile,
        head.commits,
        head.steps,
        head.resources,
        head.changes,
        head.events_read,
        head.outdated,
        head.orders,
        head.entries,
        head.late_entries,
        head.closed_to,
        head.erasures,
        head.pruned_to.as_ref(),
        head.zone.as_ref(),
    ];
    writes.one(sql, values)
}
