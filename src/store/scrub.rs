//! Rids SQLite's files of what was deleted. `secure_delete` overwrites a row that goes, but not the copies that moving it
//! between pages has left, nor the log.

use std::time::Duration;

use anyhow::Result;
use sqlx::{Connection, SqliteConnection};

use super::Store;
use super::access::Purpose;
use super::database::Pools;
use super::sqlite::PAGE_SIZE;

/// Writing so much afresh keeps deliveries waiting for about a second.
const QUICK_BYTES: i64 = 64 << 20;
const TRY_EVERY: Duration = Duration::from_millis(50);
const MAX_TRIES: usize = 1200;

impl Store {
    /// Whether the file was written afresh and the log emptied. `None` on PostgreSQL.
    pub async fn scrub(&self, however_large: bool) -> Result<Option<bool>> {
        let Pools::Sqlite(pools) = &*self.0 else {
            return Ok(None);
        };
        // Our other writers queue for this one meanwhile. It is not used, since its statements have a time-out.
        let _writer = self.connect(Purpose::Write).await?;
        let mut conn = pools.connect_with_temp_files().await?;
        let pages: i64 = sqlx::query_scalar("PRAGMA page_count")
            .fetch_one(&mut conn)
            .await?;
        let rewrites = however_large || pages * i64::from(PAGE_SIZE) <= QUICK_BYTES;
        let is_rewritten = rewrites
            && sqlx::query("VACUUM")
                .execute(&mut conn)
                .await
                .inspect_err(|error| tracing::warn!("cannot write the file afresh: {error}"))
                .is_ok();
        let is_emptied = empty_log(&mut conn).await?;
        conn.close().await?;
        Ok(Some(is_rewritten && is_emptied))
    }
}

/// False if a reader keeps it from that.
async fn empty_log(conn: &mut SqliteConnection) -> Result<bool> {
    for _ in 0..MAX_TRIES {
        let (is_busy, pages, _): (bool, i64, i64) =
            sqlx::query_as("PRAGMA wal_checkpoint(TRUNCATE)")
                .fetch_one(&mut *conn)
                .await?;
        // SQLite does not wait for another checkpoint, such as the service's, and then tells no pages.
        if pages >= 0 {
            return Ok(!is_busy);
        }
        tokio::time::sleep(TRY_EVERY).await;
    }
    Ok(false)
}
