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

    /// `{rows}` in `sql` stands for a query that gives `rows`, as `column1`, `column2`…. With no rows, nothing runs.
    pub fn rows(&mut self, sql: &str, rows: Vec<Vec<Value<'_>>>) -> Result<()> {
        self.statements.extend(self.dialect.bind_rows(sql, rows)?);
        Ok(())
    }
}
