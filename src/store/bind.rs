//! Values as each database takes them: one by one, or many rows at once.

use anyhow::Result;
use sqlx::Arguments;
use sqlx::postgres::PgArguments;
use sqlx::sqlite::SqliteArguments;

use super::value::Value;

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
        let row = format!("({})", vec!["?"; rows.first().map_or(0, Vec::len)].join(","));
        // Without a WHERE, SQLite would read a following ON CONFLICT as a join's ON.
        let source = format!("SELECT * FROM (VALUES {}) WHERE true", vec![row.as_str(); rows.len()].join(","));
        Ok((source, Self::sqlite(rows.into_iter().flatten().collect())?))
    }

    /// Rows of one number each, however many, for SQLite.
    pub fn numbers<'a>(rows: impl Iterator<Item = Vec<Value<'a>>>) -> Result<(String, Self)> {
        let list = serde_json::to_string(&rows.flatten().map(|value| value.int()).collect::<Vec<_>>())?;
        Ok(("SELECT value AS column1 FROM json_each(?) WHERE true".to_owned(), Self::sqlite(vec![list.into()])?))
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
        let numbered = |prefix| (1..=first.len()).map(|n| format!("{prefix}{n}")).collect::<Vec<_>>().join(",");
        let source = format!("SELECT * FROM unnest({}) AS given({})", numbered("$"), numbered("column"));
        Ok((source, Self::Postgres(arguments)))
    }
}
