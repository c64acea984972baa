//! Binds values to SQL statements for each database, either one by one or many rows at once.

use anyhow::Result;
use sqlx::Arguments;
use sqlx::postgres::PgArguments;
use sqlx::sqlite::SqliteArguments;

use super::value::Value;

/// The most rows in one SQLite statement. Rows are sent in multiples of eight, followed by the remainder, so that few
/// distinct statements need preparing.
const MAX_CHUNK: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    pub fn bind(self, arguments: Vec<Value>) -> Result<Bound> {
        match self {
            Self::Sqlite => Bound::sqlite(arguments),
            Self::Postgres => Bound::postgres(arguments),
        }
    }

    /// Returns the statements that run `sql` with the placeholder `{rows}` replaced by these rows.
    pub fn bind_rows(self, sql: &str, rows: Vec<Vec<Value>>) -> Result<Vec<(String, Bound)>> {
        let mut statements = Vec::new();
        let mut rows = rows.into_iter();
        while rows.len() > 0 {
            let (source, bound) = match self {
                Self::Postgres => Bound::arrays(rows.by_ref().collect())?,
                Self::Sqlite if matches!(rows.as_slice()[0][..], [Value::Int(_)]) => {
                    Bound::numbers(rows.by_ref())?
                }
                Self::Sqlite => {
                    let count = if rows.len() < 8 {
                        rows.len()
                    } else {
                        MAX_CHUNK.min(rows.len() / 8 * 8)
                    };
                    Bound::values_list(rows.by_ref().take(count).collect())?
                }
            };
            statements.push((sql.replace("{rows}", &source), bound));
        }
        Ok(statements)
    }
}

pub(super) enum Bound {
    Sqlite(SqliteArguments),
    Postgres(PgArguments),
}

macro_rules! bind_each {
    ($values:expr, $arguments:ty) => {{
        let mut arguments = <$arguments>::default();
        for value in $values {
            match value {
                Value::Int(number) => arguments.add(number),
                Value::Text(text) => arguments.add(text.as_deref()),
                Value::Bytes(bytes) => arguments.add(bytes.as_deref()),
            }
            .map_err(anyhow::Error::from_boxed)?;
        }
        arguments
    }};
}

impl Bound {
    pub fn sqlite(values: Vec<Value>) -> Result<Self> {
        Ok(Self::Sqlite(bind_each!(values, SqliteArguments)))
    }

    pub fn postgres(values: Vec<Value>) -> Result<Self> {
        Ok(Self::Postgres(bind_each!(values, PgArguments)))
    }

    pub fn values_list(rows: Vec<Vec<Value>>) -> Result<(String, Self)> {
        let row = format!(
            "({})",
            vec!["?"; rows.first().map_or(0, Vec::len)].join(",")
        );
        // Without a WHERE, SQLite would read a following ON CONFLICT as a join's ON.
        let source = format!(
            "SELECT * FROM (VALUES {}) WHERE true",
            vec![row.as_str(); rows.len()].join(",")
        );
        Ok((source, Self::sqlite(rows.into_iter().flatten().collect())?))
    }

    /// Binds any number of single-integer rows as one JSON array, for SQLite.
    pub fn numbers<'a>(rows: impl Iterator<Item = Vec<Value<'a>>>) -> Result<(String, Self)> {
        let list =
            serde_json::to_string(&rows.flatten().map(|value| value.int()).collect::<Vec<_>>())?;
        Ok((
            "SELECT value AS column1 FROM json_each(?) WHERE true".to_owned(),
            Self::sqlite(vec![list.into()])?,
        ))
    }

    pub fn arrays(rows: Vec<Vec<Value>>) -> Result<(String, Self)> {
        let mut arguments = PgArguments::default();
        let first = rows.first().map_or(&[][..], Vec::as_slice);
        for (index, value) in first.iter().enumerate() {
            let column = rows.iter().map(|row| &row[index]);
            match value {
                Value::Int(_) => arguments.add(column.map(Value::int).collect::<Vec<_>>()),
                Value::Text(_) => arguments.add(column.map(Value::text).collect::<Vec<_>>()),
                Value::Bytes(_) => arguments.add(column.map(Value::bytes).collect::<Vec<_>>()),
            }
            .map_err(anyhow::Error::from_boxed)?;
        }
        let numbered = |prefix| {
            (1..=first.len())
                .map(|n| format!("{prefix}{n}"))
                .collect::<Vec<_>>()
                .join(",")
        };
        let source = format!(
            "SELECT * FROM unnest({}) AS given({})",
            numbered("$"),
            numbered("column")
        );
        Ok((source, Self::Postgres(arguments)))
    }
}
