//! Folds SQLite's log into its file. Left to SQLite, that happens in a commit, while deliveries wait.

use anyhow::Result;

use super::database::{Lane, Pools};
use super::{Conn, Store};

/// A longer log is folded less often, and a page that changed many times is copied once.
const DUE_WHEN_BUSY: i64 = 30_000;
const DUE_WHEN_QUIET: i64 = 1000;
/// As many as deliveries may wait for.
const FEW_PAGES: i64 = 200;
const MAX_PASSES: usize = 5;

impl Store {
    /// Does nothing while the log is short, or on PostgreSQL.
    pub async fn fold_log(&self, is_quiet: bool) -> Result<()> {
        let Pools::Sqlite(pools) = &*self.0 else { return Ok(()) };
        let mut conn = self.connect(Lane::Upkeep).await?;
        let (pages, folded) = checkpoint(&mut conn, "NOOP").await?;
        let is_due = if is_quiet { pages - folded >= DUE_WHEN_QUIET } else { pages >= DUE_WHEN_BUSY };
        if !is_due {
            return Ok(());
        }
        // Each pass copies what was written during the one before.
        for _ in 0..MAX_PASSES {
            checkpoint(&mut conn, "PASSIVE").await?;
            // SQLite would leave all the syncing to the last pass.
            pools.sync_file().await?;
            let (pages, folded) = checkpoint(&mut conn, "NOOP").await?;
            if pages - folded < FEW_PAGES {
                break;
            }
        }
        // The log starts over only once all of it is folded, so the last pass keeps writers out.
        checkpoint(&mut self.connect(Lane::Write).await?, "PASSIVE").await.map(drop)
    }
}

/// How many pages the log has, and how many of them are folded.
async fn checkpoint(conn: &mut Conn, mode: &str) -> Result<(i64, i64)> {
    let (_busy, pages, folded): (i64, i64, i64) = conn.one(&format!("PRAGMA wal_checkpoint({mode})"), vec![]).await?;
    Ok((pages, folded))
}
