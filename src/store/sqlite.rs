//! SQLite: one writing connection, for which tasks queue in order, and a few that read.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use apalis_sqlite::SqliteStorage;
use sqlx::SqlitePool;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};

use super::database::{ACQUIRE_TIMEOUT, Access, Lane, OpenError, migration_error};

/// How long to wait for another process's write lock.
const BUSY_TIMEOUT: Duration = Duration::from_secs(3);

pub(super) struct SqlitePools {
    writer: SqlitePool,
    readers: SqlitePool,
    /// The system lets go of it when the process ends, however it ends.
    _service_lock: Option<File>,
}

impl SqlitePools {
    pub async fn open(path: &Path, access: Access) -> Result<Self> {
        ensure!(access != Access::Existing || path.exists(), OpenError::Missing);
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        }
        let lock = (access == Access::Serve).then(|| lock_for_service(path)).transpose()?;
        let pools = Self::new(path, SqliteSynchronous::Full, lock);
        pools.migrate().await?;
        Ok(pools)
    }

    pub async fn migrate(&self) -> Result<()> {
        let mut ours = sqlx::migrate!("migrations/sqlite");
        ours.dangerous_set_table_name("relay_migrations"); // apalis has taken the usual name.
        ours.run(&self.writer).await.map_err(migration_error)?;
        // Not `SqliteStorage::setup`, which switches syncing off.
        SqliteStorage::migrations().run(&self.writer).await.map_err(migration_error)
    }

    pub fn throwaway(path: &Path) -> Self {
        Self::new(path, SqliteSynchronous::Off, None)
    }

    fn new(path: &Path, synchronous: SqliteSynchronous, lock: Option<File>) -> Self {
        let options = SqliteConnectOptions::new()
            .filename(path)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(synchronous)
            .pragma("fullfsync", "ON") // Without it, macOS leaves a sync in the drive's cache.
            .busy_timeout(BUSY_TIMEOUT)
            .statement_cache_capacity(200)
            .row_buffer_size(256);
        let writing = options
            .clone()
            .pragma("cache_size", "-16384")
            .pragma("temp_store", "MEMORY")
            .pragma("journal_size_limit", "67108864");
        Self { writer: pool(writing, 1), readers: pool(options.pragma("query_only", "ON"), 4), _service_lock: lock }
    }

    pub fn lane(&self, lane: Lane) -> &SqlitePool {
        match lane {
            Lane::Inbox | Lane::Write => &self.writer,
            Lane::Read => &self.readers,
        }
    }
}

pub(super) fn pool(options: SqliteConnectOptions, size: u32) -> SqlitePool {
    SqlitePoolOptions::new()
        .max_connections(size)
        .acquire_timeout(ACQUIRE_TIMEOUT)
        .test_before_acquire(false)
        .idle_timeout(None)
        .max_lifetime(None)
        .connect_lazy_with(options)
}

fn lock_for_service(database: &Path) -> Result<File> {
    // Through any link, so that two names for one file share a lock.
    let path = database.canonicalize().unwrap_or_else(|_| database.to_owned()).with_added_extension("lock");
    let file = File::create(&path).with_context(|| format!("cannot create {}", path.display()))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(OpenError::InUse.into()),
        Err(TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock {}", path.display())),
    }
}
