//! Copies a table from one database to another, of either kind.

use std::time::Duration;

use anyhow::Result;

use super::access::{MARK_UNFINISHED_COPY, Purpose};
use super::rows::Untyped;
use super::{Conn, Store, values, within_budget};

pub(crate) struct Table {
    pub name: &'static str,
    /// The integer column to page through the table by, or `None` if the table is small.
    pub key: Option<&'static str>,
    /// The column that may be large.
    pub large: Option<&'static str>,
    /// Whether PostgreSQL generates the `seq` column, so that its sequence must continue after the last copied row.
    pub has_sequence: bool,
}

/// The time-out is long because the commit syncs the whole copy to disk.
const TARGET_TIMEOUT: Duration = Duration::from_secs(3600);

impl Store {
    /// Begins the transaction in which the source of a copy is read.
    pub async fn begin_source(&self) -> Result<Conn> {
        allow_pauses(self.snapshot().await?).await
    }

    /// Stops anything else from opening the database until the transaction from [`Self::begin_target`] commits.
    pub async fn mark_as_target(&self) -> Result<()> {
        let mut conn = self.write().await?;
        conn.execute(MARK_UNFINISHED_COPY, vec![]).await?;
        conn.commit().await
    }

    /// Begins the single transaction in which the whole copy is written.
    pub async fn begin_target(&self) -> Result<Conn> {
        if self.is_sqlite() {
            // Turn off the write-ahead log, which would write every page twice and take twice the space. SQLite refuses
            // this while another program has the file open. The next open turns the log back on.
            let mut conn = self.connect(Purpose::Write).await?;
            let _ = conn.execute("PRAGMA journal_mode = DELETE", vec![]).await;
        }
        let mut conn = allow_pauses(self.write().await?).await?;
        conn.statement_timeout = TARGET_TIMEOUT;
        conn.execute("DROP TABLE unfinished_copy", vec![]).await?;
        Ok(conn)
    }
}

/// Lets a transaction stay idle for longer. Use it for one that waits on another and holds no lock an instance needs.
async fn allow_pauses(mut conn: Conn) -> Result<Conn> {
    let sql = conn.dialect(
        "SELECT 1",
        "SET LOCAL idle_in_transaction_session_timeout = '10min'",
    );
    conn.execute(sql, vec![]).await.map(|()| conn)
}

/// Replaces the table's rows in `to` and returns the number copied. `progress` is called with the count so far.
pub(crate) async fn copy(
    from: &mut Conn,
    to: &mut Conn,
    table: &Table,
    mut progress: impl FnMut(usize),
) -> Result<usize> {
    let (name, key, large) = (
        table.name,
        table.key.unwrap_or("CAST(0 AS BIGINT)"),
        table.large.unwrap_or("''"),
    );
    to.execute(&format!("DELETE FROM {name}"), vec![]).await?;
    let sizes = format!(
        "SELECT {key}, CAST(coalesce(length({large}), 0) AS BIGINT) FROM {name} WHERE {key} > $1 ORDER BY 1 LIMIT 1000"
    );
    let range = format!("SELECT * FROM {name} WHERE {key} > $1 AND {key} <= $2");
    let (mut after, mut copied) = (i64::MIN, 0);
    while let Some(&last) = within_budget::<i64>(&from.all(&sizes, values![after]).await?).last() {
        let Untyped { columns, rows } = from.untyped(&range, values![after, last]).await?;
        (after, copied) = (last, copied + rows.len());
        to.write_rows(
            &format!("INSERT INTO {name} ({}) {{rows}}", columns.join(", ")),
            rows,
        )
        .await?;
        progress(copied);
    }
    if table.has_sequence && to.dialect(false, true) {
        to.execute(
            &format!(
                "SELECT setval(pg_get_serial_sequence('{name}', 'seq'), max(seq)) FROM {name}"
            ),
            vec![],
        )
        .await?;
    }
    Ok(copied)
}
