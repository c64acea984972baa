//! Copies SQLite's log into its file. Left to SQLite, that happens in a commit, while deliveries wait.

use anyhow::Result;

use super::access::Purpose;
use super::database::Pools;
use super::sqlite::PAGE_SIZE;
use super::{Conn, Store};

/// A longer log is copied less often, and a page that changed many times is copied once. With what is
/// written during the copying, this many keep the log under 64 MiB.
const DUE_WHEN_BUSY: i64 = 4000;
const DUE_WHEN_QUIET: i64 = 1000;
/// As many as deliveries may wait for.
const FEW_PAGES: i64 = 200;
const MAX_PASSES: usize = 5;

pub(crate) enum Checkpoint {
    /// Or not needed.
    Done,
    /// A reader's snapshot keeps the log from being copied, so it grows.
    Blocked { log_bytes: i64 },
}

impl Store {
    /// Does nothing while the log is short, or on PostgreSQL.
    pub async fn checkpoint(&self, is_quiet: bool) -> Result<Checkpoint> {
        let Pools::Sqlite(pools) = &*self.0 else {
            return Ok(Checkpoint::Done);
        };
        let mut conn = self.connect(Purpose::Upkeep).await?;
        let (pages, copied) = checkpoint(&mut conn, "NOOP").await?;
        let is_due = if is_quiet {
            pages - copied >= DUE_WHEN_QUIET
        } else {
            pages >= DUE_WHEN_BUSY
        };
        if !is_due {
            return Ok(Checkpoint::Done);
        }
        // Each pass copies what was written during the one before.
        for _ in 0..MAX_PASSES {
            let (_, reached) = checkpoint(&mut conn, "PASSIVE").await?;
            if (0..=pages - DUE_WHEN_QUIET).contains(&reached) && reached == copied {
                return Ok(Checkpoint::Blocked {
                    log_bytes: pages * i64::from(PAGE_SIZE),
                });
            }
            // SQLite would leave all the syncing to the last pass.
            pools.sync_file().await?;
            let (pages, copied) = checkpoint(&mut conn, "NOOP").await?;
            if pages - copied < FEW_PAGES {
                break;
            }
        }
        // The log starts over only once all of it is copied, so the last pass keeps writers out.
        checkpoint(&mut self.connect(Purpose::Write).await?, "PASSIVE")
            .await
            .map(|_| Checkpoint::Done)
    }
}

/// How many pages the log has, and how many of them are copied.
async fn checkpoint(conn: &mut Conn, mode: &str) -> Result<(i64, i64)> {
    let (_busy, pages, copied): (i64, i64, i64) = conn
        .one(&format!("PRAGMA wal_checkpoint({mode})"), vec![])
        .await?;
    Ok((pages, copied))
}
