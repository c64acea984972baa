//! Counts and times that instances share, and that outlast a restart.

use std::collections::HashMap;

use anyhow::Result;

use super::Conn;
use super::value::values;
use crate::time::{Moment, Timestamp};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Note {
    FetchPausedUntil,
    KeyRefusedAt,
    KeyAcceptedAt,
    /// By the secret's fingerprint, since positions change in a rotation.
    #[strum(to_string = "secret_matched_at:{0}")]
    SecretMatchedAt(String),
    TooLarge,
    Evictions,
    ProbedAt,
}

pub(crate) struct Notes(HashMap<String, i64>);

impl Notes {
    pub fn count(&self, note: &Note) -> i64 {
        self.0.get(&note.to_string()).copied().unwrap_or(0)
    }

    pub fn time(&self, note: &Note) -> Option<Timestamp> {
        self.0.get(&note.to_string()).map(|micros| Timestamp(Moment(*micros)))
    }

    pub fn fetch_pause(&self) -> Option<Timestamp> {
        self.time(&Note::FetchPausedUntil).filter(|until| until.0 > Moment::now())
    }
}

pub(crate) async fn read(conn: &mut Conn) -> Result<Notes> {
    Ok(Notes(conn.all("SELECT name, value FROM notes", vec![]).await?.into_iter().collect()))
}

pub(crate) async fn add(conn: &mut Conn, note: &Note, count: usize) -> Result<()> {
    let sql = "INSERT INTO notes (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = notes.value + excluded.value";
    conn.execute(sql, values![note.to_string(), count]).await
}

/// Never moves a time back.
pub(crate) async fn advance(conn: &mut Conn, note: &Note, to: Moment) -> Result<()> {
    let sql = "INSERT INTO notes (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value WHERE notes.value < excluded.value";
    conn.execute(sql, values![note.to_string(), to]).await
}

/// The database server's clock. SQLite has ours.
pub(crate) async fn server_time(conn: &mut Conn) -> Result<Moment> {
    let sql = conn.dialect(
        "SELECT CAST(unixepoch('subsec') * 1000000 AS INTEGER)",
        "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint",
    );
    Ok(conn.one::<(Moment,)>(sql, vec![]).await?.0)
}

/// Whether a commit on this connection waits for the disk.
pub(crate) async fn commits_are_synced(conn: &mut Conn) -> Result<bool> {
    let sql = conn.dialect(
        "SELECT synchronous >= 2 FROM pragma_synchronous",
        "SELECT current_setting('synchronous_commit') <> 'off' AND current_setting('fsync') = 'on'",
    );
    Ok(conn.one::<(bool,)>(sql, vec![]).await?.0)
}
