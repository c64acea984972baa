//! Tells a database that cannot serve just now from a statement that would fail at any time.

pub(super) const NO_ANSWER: &str =
    "the server does not answer; behind a pooler, its pool may be full";

/// The database is down, hung, full, locked or read-only. The same work may succeed later.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Outage(pub String);

impl Outage {
    pub(super) fn no_answer() -> Self {
        Self("the database does not answer".to_owned())
    }
}

/// PostgreSQL's classes: connection, rolled back by a conflict, resources, not in the right state, operator
/// intervention, system. And a transaction that is read-only or timed out.
const POSTGRES_STATES: [&str; 8] = ["08", "40", "53", "55", "57", "58", "25006", "25P03"];
/// SQLite's busy, locked, out of memory, read-only, I/O error, full, cannot open, and locking protocol.
const SQLITE_CODES: [u32; 8] = [5, 6, 7, 8, 10, 13, 14, 15];

pub(super) fn classify(error: sqlx::Error) -> anyhow::Error {
    let is_outage = match &error {
        sqlx::Error::Database(refusal) => {
            let code = refusal.code().unwrap_or_default();
            match refusal.try_downcast_ref::<sqlx::sqlite::SqliteError>() {
                Some(_) => code
                    .parse::<u32>()
                    .is_ok_and(|extended| SQLITE_CODES.contains(&(extended & 0xFF))),
                None => POSTGRES_STATES.iter().any(|state| code.starts_with(state)),
            }
        }
        sqlx::Error::Io(_)
        | sqlx::Error::Tls(_)
        | sqlx::Error::Protocol(_)
        | sqlx::Error::WorkerCrashed => true,
        _ => false,
    };
    if is_outage {
        Outage(error.to_string()).into()
    } else {
        error.into()
    }
}

/// Whether a new connection could do better: this one is broken, or leads to a primary that has become a standby.
pub(super) fn spoils_connection(error: &sqlx::Error) -> bool {
    let state = error.as_database_error().and_then(|refusal| refusal.code());
    state.is_none_or(|state| {
        ["08", "57P", "25006", "25P03"]
            .iter()
            .any(|fatal| state.starts_with(fatal))
    })
}
