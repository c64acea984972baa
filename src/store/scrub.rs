//! Removes traces of deleted data from SQLite's files. `secure_delete` overwrites a deleted row, but not the
//! write-ahead log or the copies left behind when the row moved between pages.

use std::time::Duration;

use anyhow::Result;
use sqlx::{Connection, SqliteConnection};

use super::Store;
use super::access::Purpose;
use super::database::Pools;
use super::sqlite::PAGE_SIZE;

/// Rewriting a file of this size keeps deliveries waiting for about a second.
const QUICK_BYTES: i64 = 64 << 20;
const TRY_EVERY: Duration = Duration::from_millis(50);
const MAX_TRIES: usize = 1200;

impl Store {
    /// Returns whether the file was rewritten and the log was emptied, or `None` on PostgreSQL.
    pub async fn scrub(&self, however_large: bool) -> Result<Option<bool>> {
        let Pools::Sqlite(pools) = &*self.0 else {
            return Ok(None);
        };
        // Hold the write connection so that other writers queue. The work uses another connection, without a time-out.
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
                .inspect_err(|error| tracing::warn!("cannot rewrite the SQLite file: {error}"))
                .is_ok();
        let is_emptied = empty_log(&mut conn).await?;
        conn.close().await?;
        Ok(Some(is_rewritten && is_emptied))
    }
}

/// Empties the write-ahead log. Returns false if a reader prevents that.
async fn empty_log(conn: &mut SqliteConnection) -> Result<bool> {
    for _ in 0..MAX_TRIES {
        let (is_busy, pages, _): (bool, i64, i64) =
            sqlx::query_as("PRAGMA wal_checkpoint(TRUNCATE)")
                .fetch_one(&mut *conn)
                .await?;
        // If another checkpoint is running, such as an instance's, SQLite does not wait and reports -1 pages.
        if pages >= 0 {
            return Ok(!is_busy);
        }
        tokio::time::sleep(TRY_EVERY).await;
    }
    Ok(false)
}
