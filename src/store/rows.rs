//! The result rows of a query, from either database.

use anyhow::Result;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Column, ColumnIndex, Decode, FromRow, Type, TypeInfo};

use super::value::Value;

pub(crate) trait Row:
    for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin
{
}
impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin> Row for T {}

pub(super) enum Rows {
    Sqlite(Vec<SqliteRow>),
    Postgres(Vec<PgRow>),
}

/// Rows whose columns the caller need not know.
pub(crate) struct Untyped {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value<'static>>>,
}

impl Rows {
    pub fn decode<T: Row>(self) -> Result<Vec<T>> {
        Ok(match self {
            Self::Sqlite(rows) => rows.iter().map(T::from_row).collect::<Result<_, _>>()?,
            Self::Postgres(rows) => rows.iter().map(T::from_row).collect::<Result<_, _>>()?,
        })
    }

    pub fn untyped(self) -> Result<Untyped> {
        match self {
            Self::Sqlite(rows) => untyped(&rows),
            Self::Postgres(rows) => untyped(&rows),
        }
    }
}

fn untyped<R: sqlx::Row>(rows: &[R]) -> Result<Untyped>
where
    usize: ColumnIndex<R>,
    for<'r> i64: Decode<'r, R::Database> + Type<R::Database>,
    for<'r> String: Decode<'r, R::Database> + Type<R::Database>,
    for<'r> Vec<u8>: Decode<'r, R::Database> + Type<R::Database>,
{
    let columns = rows.first().map_or(&[][..], R::columns);
    let value = |row: &R, index: usize| {
        Ok(match columns[index].type_info().name() {
            "INTEGER" | "INT8" => row.try_get::<Option<i64>, _>(index)?.into(),
            "BLOB" | "BYTEA" => row.try_get::<Option<Vec<u8>>, _>(index)?.into(),
            _ => row.try_get::<Option<String>, _>(index)?.into(),
        })
    };
    let rows = rows
        .iter()
        .map(|row| (0..columns.len()).map(|index| value(row, index)).collect());
    Ok(Untyped {
        rows: rows.collect::<Result<_>>()?,
        columns: columns
            .iter()
            .map(|column| column.name().to_owned())
            .collect(),
    })
}
