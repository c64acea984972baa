//! Copies a table from one database to another, of either kind.

use std::time::Duration;

use anyhow::Result;

use super::access::{MARK_UNFINISHED_COPY, Purpose};
use super::rows::Untyped;
use super::{Conn, Store, values, within_budget};

pub(crate) struct Table {
    pub name: &'static str,
    /// A number to go through it by, or none if it is small.
    pub key: Option<&'static str>,
    /// The column that may be large.
    pub large: Option<&'static str>,
    /// PostgreSQL gives out its `seq`, and must go on after the last.
    pub has_sequence: bool,
}

/// A commit syncs the whole copy.
const TARGET_TIMEOUT: Duration = Duration::from_secs(3600);

impl Store {
    /// The transaction that a copy is read in.
    pub async fn begin_source(&self) -> Result<Conn> {
        allow_pauses(self.snapshot().await?).await
    }

    /// Keeps all else from opening the database, until the transaction of [`Self::begin_target`] commits.
    pub async fn mark_as_target(&self) -> Result<()> {
        let mut conn = self.write().await?;
        conn.execute(MARK_UNFINISHED_COPY, vec![]).await?;
        conn.commit().await
    }

    /// The one transaction that a copy is written in.
    pub async fn begin_target(&self) -> Result<Conn> {
        if self.is_sqlite() {
            // Through the log, every page would be written twice, and take twice the room. SQLite refuses this while
            // another program has the file open. Whoever opens it next goes back to the log.
            let mut conn = self.connect(Purpose::Write).await?;
            let _ = conn.execute("PRAGMA journal_mode = DELETE", vec![]).await;
        }
        let mut conn = allow_pauses(self.write().await?).await?;
        conn.statement_timeout = TARGET_TIMEOUT;
        conn.execute("DROP TABLE unfinished_copy", vec![]).await?;
        Ok(conn)
    }
}

/// For a long transaction that waits on another, and holds no lock that a service needs.
async fn allow_pauses(mut conn: Conn) -> Result<Conn> {
    let sql = conn.dialect(
        "SELECT 1",
        "SET LOCAL idle_in_transaction_session_timeout = '10min'",
    );
    conn.execute(sql, vec![]).await.map(|()| conn)
}

/// Replaces what `to` has. `progress` is given the rows so far. Tells how many there were.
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
