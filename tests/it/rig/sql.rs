//! SQL on either database, as another program would send it.

use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection, Row, SqliteConnection};
use tokio::runtime::{Builder, Runtime};

enum Link {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

pub struct Sql {
    link: Link,
    runtime: Runtime,
}

impl Sql {
    pub fn connect(url: &str) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let link = if url.starts_with("sqlite:") {
            Link::Sqlite(
                runtime
                    .block_on(SqliteConnection::connect(&format!("{url}?mode=rwc")))
                    .unwrap(),
            )
        } else {
            let mut link = runtime.block_on(PgConnection::connect(url)).unwrap();
            runtime
                .block_on(link.execute("SET search_path = relay, public"))
                .unwrap();
            Link::Postgres(link)
        };
        Self { link, runtime }
    }

    pub fn try_execute(&mut self, sql: &'static str) -> bool {
        match &mut self.link {
            Link::Sqlite(link) => self.runtime.block_on(link.execute(sql)).is_ok(),
            Link::Postgres(link) => self.runtime.block_on(link.execute(sql)).is_ok(),
        }
    }

    /// The first column of each row, which must be text.
    pub fn texts(&mut self, sql: &str) -> Vec<String> {
        let sql = sqlx::raw_sql(AssertSqlSafe(sql));
        match &mut self.link {
            Link::Sqlite(link) => self
                .runtime
                .block_on(link.fetch_all(sql))
                .unwrap()
                .iter()
                .map(|row| row.get(0))
                .collect(),
            Link::Postgres(link) => self
                .runtime
                .block_on(link.fetch_all(sql))
                .unwrap()
                .iter()
                .map(|row| row.get(0))
                .collect(),
        }
    }
}

pub fn execute(url: &str, sql: &str) -> Vec<String> {
    Sql::connect(url).texts(sql)
}

/// Has the database itself fail each insert that meets `condition`, as a full disk would.
pub fn refuse_inserts(url: &str, table: &str, condition: &str) {
    fail_inserts(url, table, condition, "disk_full");
}

/// The same, with an error that is no outage.
pub fn break_inserts(url: &str, table: &str, condition: &str) {
    fail_inserts(url, table, condition, "check_violation");
}

fn fail_inserts(url: &str, table: &str, condition: &str, postgres_error: &str) {
    let trigger = format!(
        "CREATE TRIGGER refuse_{table} BEFORE INSERT ON {table} FOR EACH ROW WHEN ({condition})"
    );
    let function = format!(
        "CREATE OR REPLACE FUNCTION refuse_{table}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE {postgres_error} USING MESSAGE = 'the disk is full'; END $$"
    );
    let is_sqlite = url.starts_with("sqlite:");
    execute(
        url,
        &if is_sqlite {
            format!("{trigger} BEGIN SELECT RAISE(ABORT, 'the disk is full'); END")
        } else {
            format!("{function}; {trigger} EXECUTE FUNCTION refuse_{table}()")
        },
    );
}

pub fn allow_inserts(url: &str, table: &str) {
    execute(
        url,
        &format!(
            "DROP TRIGGER refuse_{table}{}",
            if url.starts_with("sqlite:") {
                String::new()
            } else {
                format!(" ON {table}")
            }
        ),
    );
}
