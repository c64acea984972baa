//! Opening a database, and handing out its connections.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use sqlx::migrate::MigrateError;
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;

use super::connection::{Conn, Link};
use super::postgres::PostgresPools;
use super::sqlite::SqlitePools;

pub(super) const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(crate) enum DatabaseUrl {
    Sqlite(PathBuf),
    Postgres(Box<PgConnectOptions>),
}

impl FromStr for DatabaseUrl {
    type Err = String;

    /// The message never quotes the URL, which may hold a password.
    fn from_str(url: &str) -> Result<Self, String> {
        if url.starts_with("postgres://") || url.starts_with("postgresql://") {
            // An unescaped password can parse too, as a port and a database, and would then be printed.
            let is_split =
                url.split('?').next().unwrap_or(url).split(['/', '#']).skip(3).any(|part| part.contains('@'));
            let options = url
                .parse()
                .ok()
                .filter(|_| !is_split)
                .ok_or("is no valid PostgreSQL URL; write @ : / # in a password as %40 %3A %2F %23")?;
            return Ok(Self::Postgres(Box::new(options)));
        }
        let path = url.strip_prefix("sqlite:").ok_or("must start with sqlite:// or postgres://")?;
        if path.trim_matches('/').is_empty() || path.contains(":memory:") || path.contains("mode=memory") {
            return Err("must name a file: events kept in memory would be lost".to_owned());
        }
        let options = SqliteConnectOptions::from_str(url).map_err(|error| error.to_string())?;
        Ok(Self::Sqlite(options.get_filename().to_owned()))
    }
}

/// Without the password.
impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => write!(f, "sqlite://{}", path.display()),
            Self::Postgres(options) => {
                write!(
                    f,
                    "postgres://{}:{}/{}",
                    options.get_host(),
                    options.get_port(),
                    options.get_database().unwrap_or_default()
                )
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    /// Creates it if need be, and shares a SQLite file with no other service.
    Serve,
    Create,
    Existing,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum OpenError {
    #[error("there is no ledger there yet; check RECEIVER_DATABASE_URL, or run `relay-receiver serve` to create one")]
    Missing,
    #[error("another `serve` is already using this SQLite file; for several instances, use PostgreSQL")]
    InUse,
    #[error("it was written by a newer release of relay-receiver (migration {0}); upgrade this binary")]
    Newer(i64),
}

pub(super) fn migration_error(error: MigrateError) -> anyhow::Error {
    match error {
        MigrateError::VersionMissing(version) => OpenError::Newer(version).into(),
        other => other.into(),
    }
}

#[derive(Clone, Copy)]
pub(super) enum Lane {
    /// Deliveries, which must not queue behind anything else.
    Inbox,
    Write,
    Read,
    /// Reads that writes depend on, which must not queue behind a report.
    Upkeep,
}

pub(super) enum Pools {
    Sqlite(SqlitePools),
    Postgres(PostgresPools),
}

#[derive(Clone)]
pub(crate) struct Store(pub(super) Arc<Pools>);

impl Store {
    /// Opens and migrates.
    pub async fn open(url: &DatabaseUrl, access: Access) -> Result<Self> {
        let pools = match url {
            DatabaseUrl::Sqlite(path) => SqlitePools::open(path, access).await.map(Pools::Sqlite),
            DatabaseUrl::Postgres(options) => PostgresPools::open(options, access).await.map(Pools::Postgres),
        };
        Ok(Self(Arc::new(pools.with_context(|| format!("cannot open {url}"))?)))
    }

    /// A migrated SQLite file that is about to be deleted, and so is never synced.
    pub fn throwaway(path: &Path) -> Self {
        Self(Arc::new(Pools::Sqlite(SqlitePools::throwaway(path))))
    }

    /// Creates and migrates such a file, and closes it so that it can be copied.
    pub async fn create_throwaway(path: &Path) -> Result<()> {
        let pools = SqlitePools::throwaway(path);
        pools.migrate().await?;
        pools.lane(Lane::Write).close().await;
        Ok(())
    }

    /// For a command, between transactions: rests as long as the last one took. A service on the
    /// same SQLite file only polls for the lock, and needs gaps to find.
    pub async fn give_way(&self, began: tokio::time::Instant) {
        tokio::time::sleep(began.elapsed()).await;
    }

    pub fn is_sqlite(&self) -> bool {
        matches!(*self.0, Pools::Sqlite(_))
    }

    pub(super) async fn connect(&self, lane: Lane) -> Result<Conn> {
        let link = match &*self.0 {
            Pools::Sqlite(pools) => pools.lane(lane).acquire().await.map(Link::Sqlite),
            Pools::Postgres(pools) => pools.acquire(lane).await.map(Link::Postgres),
        };
        link.map(Conn::new).context("no connection to the database")
    }

    pub async fn read(&self) -> Result<Conn> {
        self.connect(Lane::Read).await
    }

    /// A transaction in which every query sees the same moment.
    pub async fn snapshot(&self) -> Result<Conn> {
        let conn = self.read().await?;
        let begin = conn.dialect("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
        conn.begin(begin).await
    }

    /// Reads as it goes, and keeps its bulk writes for [`Conn::carry_out`].
    pub async fn draft(&self) -> Result<Conn> {
        Ok(self.connect(Lane::Upkeep).await?.drafting())
    }

    pub async fn write(&self) -> Result<Conn> {
        self.transaction(Lane::Write).await
    }

    pub async fn write_deliveries(&self) -> Result<Conn> {
        self.transaction(Lane::Inbox).await
    }

    async fn transaction(&self, lane: Lane) -> Result<Conn> {
        let conn = self.connect(lane).await?;
        // A deferred SQLite transaction that reads and then writes fails at once when it meets another.
        let begin = conn.dialect("BEGIN IMMEDIATE", "BEGIN");
        conn.begin(begin).await
    }

    pub async fn close(&self) {
        let closing = async {
            // The writer goes last, so that it folds SQLite's log into the file.
            for lane in [Lane::Read, Lane::Upkeep, Lane::Inbox, Lane::Write] {
                match &*self.0 {
                    Pools::Sqlite(pools) => pools.lane(lane).close().await,
                    Pools::Postgres(pools) => pools.lane(lane).close().await,
                }
            }
        };
        if tokio::time::timeout(Duration::from_secs(2), closing).await.is_err() {
            tracing::warn!("the database's connections did not close in time");
        }
    }
}
