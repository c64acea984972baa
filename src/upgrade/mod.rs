//! Upgrades a database from format 1 or 2 to format 3. No other module knows that older formats exist.
//!
//! The migrations change the schema, and leave the old rows in tables named `old_…`. This module then moves the
//! changes, converts the resources, recomputes the orders' verdicts and the totals, and drops those tables. Each step
//! is one short transaction under the ledger's lock, so the process can be killed safely at any point, and deliveries
//! are stored between steps.

mod changes;
mod orders;
mod packed;
mod remains;
mod resources;

use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use tokio::time::Instant;

use crate::ledger::rebuild::totals;
use crate::ledger::writer::Writer;
use crate::ledger::{Ledger, head};
use crate::store::Store;
use crate::support::throttle::Throttle;

const OLD_TABLES: [&str; 7] = [
    "old_work",
    "old_readings",
    "old_remains",
    "old_claims",
    "old_forwards",
    "old_handlers",
    "old_changes",
];

/// Returns whether [`run`] has work to do. The ledger refuses reads until that work is done.
pub(crate) async fn is_needed(ledger: &Ledger, store: &Store) -> Result<bool> {
    let outdated = head::read(&mut store.read().await?).await?.outdated;
    ledger.outdated.store(outdated, Relaxed);
    Ok(outdated > 0)
}

pub(crate) async fn run(ledger: &Ledger, store: &Store) -> Result<()> {
    let log = Throttle::default();
    while is_needed(ledger, store).await? {
        if log.pass().is_some() {
            tracing::info!(
                resources_left = ledger.outdated.load(Relaxed),
                "upgrading the ledger"
            );
        }
        let began = Instant::now();
        step(ledger, store).await?;
        store.give_way(began).await;
    }
    Ok(())
}

/// Runs one step. `outdated` counts down to 1 as resources are converted, newest first. The last step sets it to 0.
async fn step(ledger: &Ledger, store: &Store) -> Result<()> {
    let mut writer = Writer::begin(ledger).await?;
    if writer.head.outdated <= 1 {
        writer.abandon().await?;
        orders::judge_all(ledger, store).await?;
        totals::correct(ledger, true).await?;
        writer = Writer::begin(ledger).await?;
        writer.head.outdated = 0;
        drop_tables(&mut writer)?;
    } else if !changes::move_some(&mut writer).await? {
        resources::convert_some(&mut writer).await?;
    }
    writer.commit().await
}

/// Drops the empty `old_…` tables that the migrations create even for a ledger with no resources to upgrade.
pub(crate) async fn drop_empty_tables(ledger: &Ledger) -> Result<()> {
    let mut writer = Writer::begin(ledger).await?;
    let sql = writer.conn.dialect(
        "SELECT 1 FROM sqlite_schema WHERE name = 'old_changes'",
        "SELECT 1 FROM pg_tables WHERE schemaname = 'relay' AND tablename = 'old_changes'",
    );
    if writer.head.outdated > 0 || !writer.conn.exists(sql, vec![]).await? {
        return writer.abandon().await;
    }
    drop_tables(&mut writer)?;
    writer.commit().await
}

fn drop_tables(writer: &mut Writer) -> Result<()> {
    OLD_TABLES.iter().try_for_each(|table| {
        writer
            .writes
            .one(&format!("DROP TABLE IF EXISTS {table}"), vec![])
    })
}
