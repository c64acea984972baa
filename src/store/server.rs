//! The database server's clock and settings, which `doctor` checks.

use anyhow::Result;

use super::Store;
use super::postgres_guards::HIDES_OTHER_TABLES;
use crate::support::time::Moment;

#[derive(sqlx::FromRow)]
pub(crate) struct Server {
    /// The server's current time. With SQLite, this is the receiver's own clock.
    pub time: Moment,
    /// Whether a commit waits for the disk.
    pub syncs: bool,
    pub is_read_only: bool,
    /// See [`HIDES_OTHER_TABLES`].
    pub hides_other_tables: bool,
}

impl Store {
    pub async fn server(&self) -> Result<Server> {
        let mut conn = self.write().await?;
        let postgres = format!(
            "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint AS time,
                current_setting('synchronous_commit') <> 'off' AND current_setting('fsync') = 'on' AS syncs,
                current_setting('transaction_read_only') = 'on' AS is_read_only, {HIDES_OTHER_TABLES} AS hides_other_tables"
        );
        let sql = conn.dialect(
            "SELECT CAST(unixepoch('subsec') * 1000000 AS INTEGER) AS time, synchronous >= 2 AS syncs, false AS is_read_only,
            false AS hides_other_tables
            FROM pragma_synchronous",
            postgres.as_str(),
        );
        let server = conn.one(sql, vec![]).await?;
        conn.rollback().await.map(|()| server)
    }
}
