//! Counts and times that instances share, and that outlast a restart. Their table is `notes`.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;

use crate::store::{Conn, values};
use crate::support::time::{CLOCK_TOLERANCE, Moment, Timestamp};

#[derive(Clone, Debug, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Gauge {
    FetchPausedAt,
    FetchPausedUntil,
    KeyRefusedAt,
    KeyAcceptedAt,
    /// When a signing secret last matched. The key is its fingerprint, since a rotation changes the secrets' positions.
    #[strum(to_string = "secret_matched_at:{0}")]
    SecretMatchedAt(String),
    TooLarge,
    Unsigned,
    Misrouted,
    /// The path of the last misrouted delivery. The path is in the gauge's name, and the value is unused.
    #[strum(to_string = "misrouted_to:{0}")]
    MisroutedTo(String),
    Evictions,
    ProbedAt,
    /// When a reader last prevented SQLite's write-ahead log from being emptied.
    LogBlockedAt,
    /// How many times a rebuild has corrected sums or counts.
    Corrections,
    /// Set to 1 from an erasure's first commit until SQLite's files have been rewritten.
    ScrubOwed,
    /// The resource that the current retention pass has reached. `Pruned` counts the resources that all passes pruned.
    PruningReached,
    Pruned,
    /// All attention up to this step has been reported to the chat.
    AlertedStep,
    AlertedAt,
    /// Whether a problem has been reported to the chat, as an `alerts::Told`.
    #[strum(to_string = "alerted:{0}")]
    Alerted(&'static str),
    /// The status lists failing alerts as a problem until this time. The next send extends the time or clears it.
    AlertsFailingUntil,
    /// The count that a problem had reached when an operator acknowledged it.
    #[strum(to_string = "acknowledged:{0}")]
    Acknowledged(&'static str),
}

pub(crate) struct Gauges(HashMap<String, i64>);

impl Gauges {
    pub fn count(&self, gauge: &Gauge) -> i64 {
        self.0.get(&gauge.to_string()).copied().unwrap_or(0)
    }

    pub fn time(&self, gauge: &Gauge) -> Option<Timestamp> {
        self.0
            .get(&gauge.to_string())
            .map(|micros| Timestamp(Moment(*micros)))
    }

    pub fn misrouted_path(&self) -> Option<&str> {
        self.0
            .keys()
            .find_map(|name| name.strip_prefix("misrouted_to:"))
    }

    pub fn fetch_pause(&self) -> Option<Timestamp> {
        self.time(&Gauge::FetchPausedUntil)
            .filter(|until| until.0 > Moment::now())
    }
}

pub(crate) async fn read(conn: &mut Conn) -> Result<Gauges> {
    Ok(Gauges(
        conn.all("SELECT name, value FROM notes", vec![])
            .await?
            .into_iter()
            .collect(),
    ))
}

const UPSERT: &str =
    "INSERT INTO notes (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value =";

pub(crate) async fn set(conn: &mut Conn, gauge: &Gauge, value: i64) -> Result<()> {
    conn.execute(
        &format!("{UPSERT} excluded.value"),
        values![gauge.to_string(), value],
    )
    .await
}

/// Sets a gauge to `new`, but only if its value is still `old` or it has no value.
pub(crate) async fn replace(conn: &mut Conn, gauge: &Gauge, old: i64, new: i64) -> Result<()> {
    let sql = format!("{UPSERT} excluded.value WHERE notes.value = $3");
    conn.execute(&sql, values![gauge.to_string(), new, old])
        .await
}

pub(crate) async fn add(conn: &mut Conn, gauge: &Gauge, count: usize) -> Result<()> {
    conn.execute(
        &format!("{UPSERT} notes.value + excluded.value"),
        values![gauge.to_string(), count],
    )
    .await
}

pub(crate) async fn set_misrouted_path(conn: &mut Conn, path: String) -> Result<()> {
    conn.execute("DELETE FROM notes WHERE name LIKE 'misrouted_to:%'", vec![])
        .await?;
    set(conn, &Gauge::MisroutedTo(path), 0).await
}

/// Sets a gauge to the time `to`, unless it already has a later time.
pub(crate) async fn advance(conn: &mut Conn, gauge: &Gauge, to: Moment) -> Result<()> {
    let sql = format!("{UPSERT} excluded.value WHERE notes.value < excluded.value");
    conn.execute(&sql, values![gauge.to_string(), to]).await
}

pub(crate) async fn pause_fetching(conn: &mut Conn, pause: Duration) -> Result<()> {
    advance(conn, &Gauge::FetchPausedAt, Moment::now()).await?;
    advance(conn, &Gauge::FetchPausedUntil, Moment::now() + pause).await
}

/// Moves back the times that were recorded while the system clock was ahead.
pub(crate) async fn rewind(conn: &mut Conn) -> Result<()> {
    let (gauges, now) = (read(conn).await?, Moment::now());
    let ahead = |gauge: &Gauge| {
        gauges
            .time(gauge)
            .map(|at| at.0.since(now))
            .filter(|ahead| *ahead > CLOCK_TOLERANCE)
    };
    let moved = [Gauge::FetchPausedAt, Gauge::FetchPausedUntil]
        .map(|gauge| (ahead(&Gauge::FetchPausedAt), gauge));
    let others = [
        Gauge::KeyRefusedAt,
        Gauge::KeyAcceptedAt,
        Gauge::LogBlockedAt,
    ]
    .map(|gauge| (ahead(&gauge), gauge));
    for (by, gauge) in moved.into_iter().chain(others) {
        if let Some(by) = by {
            set(conn, &gauge, (Moment(gauges.count(&gauge)) - by).0).await?;
        }
    }
    Ok(())
}
