//! One connection to either database.

use std::time::Duration;

use anyhow::{Context, Result};
use sqlx::pool::PoolConnection;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, FromRow, Postgres, Sqlite};

use super::bind::Bound;
use super::outage::{self, Outage};
use super::value::Value;

/// A server can hang without closing its connections.
pub(super) const STATEMENT_TIMEOUT: Duration = Duration::from_secs(10);
/// SQLite takes rows in multiples of eight up to this many, and then the rest, so that few statements need preparing.
const MAX_CHUNK: usize = 64;

pub(super) trait Row: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin {}
impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin> Row for T {}

pub(super) enum Link {
    Sqlite(PoolConnection<Sqlite>),
    Postgres(PoolConnection<Postgres>),
}

/// Dropped in mid-transaction, it rolls back. Dropped in mid-statement or after an outage, it is closed and not
/// pooled, so that a hung connection is never used again.
pub(crate) struct Conn {
    /// Taken only by `drop`.
    link: Option<Link>,
    is_suspect: bool,
    in_transaction: bool,
    /// The writes of a draft.
    drafted: Option<Vec<(String, Bound)>>,
}

impl Drop for Conn {
    fn drop(&mut self) {
        let Some(mut link) = self.link.take().filter(|_| self.is_suspect || self.in_transaction) else { return };
        match (&mut link, self.is_suspect) {
            (Link::Sqlite(link), _) => link.close_on_drop(),
            (Link::Postgres(link), true) => link.close_on_drop(),
            // The server may have no other to give.
            (Link::Postgres(_), false) => {
                let conn = Self { link: Some(link), is_suspect: true, in_transaction: true, drafted: None };
                tokio::spawn(conn.rollback());
            }
        }
    }
}

impl Conn {
    pub(super) fn new(link: Link) -> Self {
        Self { link: Some(link), is_suspect: false, in_transaction: false, drafted: None }
    }

    pub(super) fn link(&mut self) -> Result<&mut Link> {
        self.link.as_mut().context("the connection has been given back")
    }

    fn is_sqlite(&self) -> bool {
        matches!(self.link, Some(Link::Sqlite(_)))
    }

    pub(super) fn drafting(mut self) -> Self {
        self.drafted = Some(Vec::new());
        self
    }

    pub fn is_draft(&self) -> bool {
        self.drafted.is_some()
    }

    /// Makes the writes that `draft` has kept.
    pub async fn carry_out(&mut self, mut draft: Self) -> Result<()> {
        for (sql, bound) in draft.drafted.take().into_iter().flatten() {
            self.run(&sql, bound).await?;
        }
        Ok(())
    }

    pub(super) fn dialect<T>(&self, sqlite: T, postgres: T) -> T {
        if self.is_sqlite() { sqlite } else { postgres }
    }

    pub(super) async fn begin(mut self, statement: &str) -> Result<Self> {
        self.in_transaction = true;
        self.execute(statement, vec![]).await?;
        Ok(self)
    }

    pub async fn commit(self) -> Result<()> {
        self.end("COMMIT").await
    }

    pub async fn rollback(self) -> Result<()> {
        if self.is_draft() { Ok(()) } else { self.end("ROLLBACK").await }
    }

    async fn end(mut self, statement: &str) -> Result<()> {
        self.execute(statement, vec![]).await.inspect_err(|_| self.is_suspect = true)?;
        self.in_transaction = false;
        Ok(())
    }

    /// `sql` is always our own text. Whatever comes from outside goes in `arguments`, as `$1` and so on.
    pub(super) async fn all<T: Row>(&mut self, sql: &str, arguments: Vec<Value<'_>>) -> Result<Vec<T>> {
        self.undecoded(sql, arguments).await?.decode()
    }

    pub(super) async fn undecoded(&mut self, sql: &str, arguments: Vec<Value<'_>>) -> Result<Rows> {
        let bound = if self.is_sqlite() { Bound::sqlite(arguments) } else { Bound::postgres(arguments) }?;
        self.run(sql, bound).await
    }

    pub(super) async fn optional<T: Row>(&mut self, sql: &str, arguments: Vec<Value<'_>>) -> Result<Option<T>> {
        Ok(self.all(sql, arguments).await?.into_iter().next())
    }

    pub(super) async fn one<T: Row>(&mut self, sql: &str, arguments: Vec<Value<'_>>) -> Result<T> {
        self.optional(sql, arguments).await?.context("a query that always has a row had none")
    }

    /// The first column of each row, which is a number.
    pub(super) async fn numbers(&mut self, sql: &str, arguments: Vec<Value<'_>>) -> Result<Vec<i64>> {
        Ok(self.all(sql, arguments).await?.into_iter().map(|(number,)| number).collect())
    }

    pub(super) async fn execute(&mut self, sql: &str, arguments: Vec<Value<'_>>) -> Result<()> {
        self.all::<()>(sql, arguments).await.map(drop)
    }

    /// Runs `sql` with `{rows}` standing for a query that gives `rows`, as `column1`, `column2`….
    pub(super) async fn bulk<T: Row>(&mut self, sql: &str, rows: Vec<Vec<Value<'_>>>) -> Result<Vec<T>> {
        let mut results = Vec::new();
        for (sql, bound) in self.bind_rows(sql, rows)? {
            results.extend(self.run(&sql, bound).await?.decode()?);
        }
        Ok(results)
    }

    pub(super) async fn write_rows(&mut self, sql: &str, rows: Vec<Vec<Value<'_>>>) -> Result<()> {
        for (sql, bound) in self.bind_rows(sql, rows)? {
            match &mut self.drafted {
                Some(drafted) => drafted.push((sql, bound)),
                None => drop(self.run(&sql, bound).await?),
            }
        }
        Ok(())
    }

    fn bind_rows(&self, sql: &str, rows: Vec<Vec<Value<'_>>>) -> Result<Vec<(String, Bound)>> {
        let mut statements = Vec::new();
        let mut rows = rows.into_iter();
        while rows.len() > 0 {
            let (source, bound) = if !self.is_sqlite() {
                Bound::arrays(rows.by_ref().collect())?
            } else if matches!(rows.as_slice()[0][..], [Value::Int(_)]) {
                Bound::numbers(rows.by_ref())?
            } else {
                let count = if rows.len() < 8 { rows.len() } else { MAX_CHUNK.min(rows.len() / 8 * 8) };
                Bound::values_list(rows.by_ref().take(count).collect())?
            };
            statements.push((sql.replace("{rows}", &source), bound));
        }
        Ok(statements)
    }

    async fn run(&mut self, sql: &str, bound: Bound) -> Result<Rows> {
        self.is_suspect = true;
        let (sql, link) = (AssertSqlSafe(sql), self.link()?);
        let statement = async {
            match (link, bound) {
                (Link::Sqlite(link), Bound::Sqlite(bound)) => {
                    sqlx::query_with(sql, bound).fetch_all(&mut **link).await.map(Rows::Sqlite)
                }
                (Link::Postgres(link), Bound::Postgres(bound)) => {
                    sqlx::query_with(sql, bound).fetch_all(&mut **link).await.map(Rows::Postgres)
                }
                _ => Err(sqlx::Error::InvalidArgument("bound for the other database".to_owned())),
            }
        };
        let rows = tokio::time::timeout(STATEMENT_TIMEOUT, statement).await.map_err(|_| Outage::no_answer())?;
        self.is_suspect = rows.as_ref().is_err_and(outage::spoils_connection);
        rows.map_err(outage::classify)
    }
}

pub(super) enum Rows {
    Sqlite(Vec<SqliteRow>),
    Postgres(Vec<PgRow>),
}

impl Rows {
    fn decode<T: Row>(self) -> Result<Vec<T>> {
        Ok(match self {
            Self::Sqlite(rows) => rows.iter().map(T::from_row).collect::<Result<_, _>>()?,
            Self::Postgres(rows) => rows.iter().map(T::from_row).collect::<Result<_, _>>()?,
        })
    }
}
