//! Distinguishes a temporary database outage from a statement that would always fail.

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

/// The SQLSTATE classes that mean an outage: connection exception, transaction rollback, insufficient resources, object
/// not in the right state, operator intervention and system error. The last two codes mean that the transaction is
/// read-only or has timed out.
const POSTGRES_STATES: [&str; 8] = ["08", "40", "53", "55", "57", "58", "25006", "25P03"];
/// SQLite's codes for busy, locked, out of memory, read-only, I/O error, full, cannot open, and locking protocol.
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

/// Whether the connection should be replaced, because it is broken or its primary has become a standby.
pub(super) fn spoils_connection(error: &sqlx::Error) -> bool {
    let state = error.as_database_error().and_then(|refusal| refusal.code());
    state.is_none_or(|state| {
        ["08", "57P", "25006", "25P03"]
            .iter()
            .any(|fatal| state.starts_with(fatal))
    })
}
