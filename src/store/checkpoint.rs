//! Copies SQLite's write-ahead log into the database file. By default SQLite does so in a commit, delaying deliveries.

use anyhow::Result;

use super::access::Purpose;
use super::database::Pools;
use super::sqlite::PAGE_SIZE;
use super::{Conn, Store};

/// The log size, in pages, at which a busy instance checkpoints. With a longer log, checkpoints are rarer and a page
/// that changed many times is copied once. This value keeps the log under 64 MiB, including writes during the copy.
const DUE_WHEN_BUSY: i64 = 4000;
const DUE_WHEN_QUIET: i64 = 1000;
/// The number of pages that is small enough to copy while deliveries wait.
const FEW_PAGES: i64 = 200;
const MAX_PASSES: usize = 5;

pub(crate) enum Checkpoint {
    /// The checkpoint finished, or none was needed.
    Done,
    /// A reader's snapshot keeps the log from being copied, so it grows.
    Blocked { log_bytes: i64 },
}

impl Store {
    /// Runs a checkpoint if one is due. This does nothing while the log is short, or on PostgreSQL.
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
            // Sync after each pass, or SQLite would leave all the syncing to the last pass, which blocks writers.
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

/// Runs a checkpoint, and returns the number of pages in the log and how many of them have been copied.
async fn checkpoint(conn: &mut Conn, mode: &str) -> Result<(i64, i64)> {
    let (_busy, pages, copied): (i64, i64, i64) = conn
        .one(&format!("PRAGMA wal_checkpoint({mode})"), vec![])
        .await?;
    Ok((pages, copied))
}
