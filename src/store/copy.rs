//! Copies a table from one database to another, of either kind.

use anyhow::Result;

use super::rows::Untyped;
use super::{Conn, values, within_budget};

pub(crate) struct Table {
    pub name: &'static str,
    /// A number to go through it by, or none if it is small.
    pub key: Option<&'static str>,
    /// The column that may be large.
    pub large: Option<&'static str>,
    /// PostgreSQL gives out its `seq`, and must go on after the last.
    pub has_sequence: bool,
}

/// For a long transaction that waits on another, and holds no lock that a service needs.
pub(crate) async fn allow_pauses(conn: &mut Conn) -> Result<()> {
    let sql = conn.dialect(
        "SELECT 1",
        "SET LOCAL idle_in_transaction_session_timeout = '10min'",
    );
    conn.execute(sql, vec![]).await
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
    while let Some(&last) = within_budget(&from.all(&sizes, values![after]).await?).last() {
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
