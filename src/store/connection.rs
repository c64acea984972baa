//! One connection to either database.

use std::time::Duration;

use anyhow::{Context, Result};
use sqlx::pool::PoolConnection;
use sqlx::{AssertSqlSafe, Sqlite};

use super::access::STATEMENT_TIMEOUT;
use super::bind::{Bound, Dialect};
use super::outage::{self, Outage};
use super::postgres_pool::Borrowed;
use super::rows::{Row, Rows, Untyped};
use super::value::Value;
use super::writes::Writes;

pub(super) enum Link {
    Sqlite(PoolConnection<Sqlite>),
    Postgres(Borrowed),
}

/// A database connection. If it is dropped during a transaction, it rolls back. If it is dropped during a statement or
/// after an outage, it is closed instead of returned to the pool, so that a hung connection is never reused.
pub(crate) struct Conn {
    /// This is `None` only during `drop`.
    link: Option<Link>,
    is_suspect: bool,
    in_transaction: bool,
    dialect: Dialect,
    pub(super) statement_timeout: Duration,
}

impl Drop for Conn {
    fn drop(&mut self) {
        let Some(mut link) = self
            .link
            .take()
            .filter(|_| self.is_suspect || self.in_transaction)
        else {
            return;
        };
        match (&mut link, self.is_suspect) {
            (Link::Sqlite(link), _) => link.close_on_drop(),
            (Link::Postgres(link), true) => link.close_on_drop(),
            // Roll back and keep the connection, because the server may have no spare one to replace it.
            (Link::Postgres(_), false) => {
                tokio::spawn(
                    Self {
                        link: Some(link),
                        is_suspect: true,
                        ..*self
                    }
                    .rollback(),
                );
            }
        }
    }
}

impl Conn {
    pub(super) fn new(link: Link) -> Self {
        let dialect = if matches!(link, Link::Sqlite(_)) {
            Dialect::Sqlite
        } else {
            Dialect::Postgres
        };
        Self {
            link: Some(link),
            dialect,
            is_suspect: false,
            in_transaction: false,
            statement_timeout: STATEMENT_TIMEOUT,
        }
    }

    pub(super) fn link(&mut self) -> Result<&mut Link> {
        self.link
            .as_mut()
            .context("the connection has been given back")
    }

    pub fn dialect<T>(&self, sqlite: T, postgres: T) -> T {
        if self.dialect == Dialect::Sqlite {
            sqlite
        } else {
            postgres
        }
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
        self.end("ROLLBACK").await
    }

    async fn end(mut self, statement: &str) -> Result<()> {
        self.execute(statement, vec![])
            .await
            .inspect_err(|_| self.is_suspect = true)?;
        self.in_transaction = false;
        Ok(())
    }

    /// `sql` is always our own text. Whatever comes from outside goes in `arguments`, as `$1` and so on.
    pub async fn all<T: Row>(&mut self, sql: &str, arguments: Vec<Value<'_>>) -> Result<Vec<T>> {
        self.run(sql, self.dialect.bind(arguments)?).await?.decode()
    }

    pub async fn untyped(&mut self, sql: &str, arguments: Vec<Value<'_>>) -> Result<Untyped> {
        self.run(sql, self.dialect.bind(arguments)?)
            .await?
            .untyped()
    }

    pub async fn count(&mut self, sql: &str, arguments: Vec<Value<'_>>) -> Result<i64> {
        Ok(self.one::<(i64,)>(sql, arguments).await?.0)
    }

    pub async fn optional<T: Row>(
        &mut self,
        sql: &str,
        arguments: Vec<Value<'_>>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, arguments).await?.into_iter().next())
    }

    pub async fn one<T: Row>(&mut self, sql: &str, arguments: Vec<Value<'_>>) -> Result<T> {
        self.optional(sql, arguments)
            .await?
            .context("a query that should always return a row returned none")
    }

    /// Runs a query that has one column, and returns its values.
    pub async fn column<T>(&mut self, sql: &str, arguments: Vec<Value<'_>>) -> Result<Vec<T>>
    where
        (T,): Row,
    {
        let rows = self.all(sql, arguments).await?;
        Ok(rows.into_iter().map(|(value,)| value).collect())
    }

    pub async fn exists(&mut self, sql: &str, arguments: Vec<Value<'_>>) -> Result<bool> {
        Ok(self.optional::<()>(sql, arguments).await?.is_some())
    }

    pub async fn execute(&mut self, sql: &str, arguments: Vec<Value<'_>>) -> Result<()> {
        self.all::<()>(sql, arguments).await.map(drop)
    }

    /// Runs `sql` with `{rows}` replaced by a query that returns `rows`, in columns named `column1`, `column2`….
    pub async fn bulk<T: Row>(&mut self, sql: &str, rows: Vec<Vec<Value<'_>>>) -> Result<Vec<T>> {
        let mut results = Vec::new();
        for (sql, bound) in self.dialect.bind_rows(sql, rows)? {
            results.extend(self.run(&sql, bound).await?.decode()?);
        }
        Ok(results)
    }

    /// As [`Self::bulk`], for a query that has one column.
    pub async fn bulk_column<T>(&mut self, sql: &str, rows: Vec<Vec<Value<'_>>>) -> Result<Vec<T>>
    where
        (T,): Row,
    {
        let rows = self.bulk(sql, rows).await?;
        Ok(rows.into_iter().map(|(value,)| value).collect())
    }

    pub async fn write_rows(&mut self, sql: &str, rows: Vec<Vec<Value<'_>>>) -> Result<()> {
        self.bulk::<()>(sql, rows).await.map(drop)
    }

    /// An empty list of writes for this kind of database.
    pub fn writes(&self) -> Writes {
        Writes {
            dialect: self.dialect,
            statements: Vec::new(),
        }
    }

    pub async fn write(&mut self, writes: Writes) -> Result<()> {
        for (sql, bound) in writes.statements {
            self.run(&sql, bound).await?;
        }
        Ok(())
    }

    pub async fn commit_with(mut self, writes: Writes) -> Result<()> {
        self.write(writes).await?;
        self.commit().await
    }

    async fn run(&mut self, sql: &str, bound: Bound) -> Result<Rows> {
        self.is_suspect = true;
        let (sql, timeout, link) = (AssertSqlSafe(sql), self.statement_timeout, self.link()?);
        let statement = async {
            match (link, bound) {
                (Link::Sqlite(link), Bound::Sqlite(bound)) => sqlx::query_with(sql, bound)
                    .fetch_all(&mut **link)
                    .await
                    .map(Rows::Sqlite),
                (Link::Postgres(link), Bound::Postgres(bound)) => sqlx::query_with(sql, bound)
                    .fetch_all(link.connection())
                    .await
                    .map(Rows::Postgres),
                _ => Err(sqlx::Error::InvalidArgument(
                    "the arguments are for another database".to_owned(),
                )),
            }
        };
        let rows = tokio::time::timeout(timeout, statement)
            .await
            .map_err(|_| Outage::no_answer())?;
        self.is_suspect = rows.as_ref().is_err_and(outage::spoils_connection);
        rows.map_err(outage::classify)
    }
}
