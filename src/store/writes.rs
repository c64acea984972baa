//! Statements that are bound now and run later, so that a lock is held only while they run.

use anyhow::Result;

use super::bind::{Bound, Dialect};
use super::value::Value;

pub(crate) struct Writes {
    pub(super) dialect: Dialect,
    pub(super) statements: Vec<(String, Bound)>,
}

impl Writes {
    pub fn one(&mut self, sql: &str, arguments: Vec<Value<'_>>) -> Result<()> {
        self.statements
            .push((sql.to_owned(), self.dialect.bind(arguments)?));
        Ok(())
    }

    /// Adds `sql`, with `{rows}` replaced by a query that returns `rows` in columns named `column1`, `column2`…. If
    /// there are no rows, nothing runs.
    pub fn rows(&mut self, sql: &str, rows: Vec<Vec<Value<'_>>>) -> Result<()> {
        self.statements.extend(self.dialect.bind_rows(sql, rows)?);
        Ok(())
    }
}
