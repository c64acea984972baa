//! PostgreSQL: our tables in the schema `relay`, beside whatever else the database holds.

use anyhow::{Context, Result, ensure};
use apalis_postgres::PostgresStorage;
use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, Executor, PgPool, Postgres};
use tokio::runtime::Handle;

use super::database::{ACQUIRE_TIMEOUT, Access, Lane, OpenError, migration_error};

/// Run on every connection, whatever the server's defaults.
///
/// The idle time-out frees the ledger's lock from an instance that froze while holding it. Every
/// query here is served by an index; left a choice, the planner would cache a scan that it chose
/// while a table was small.
const SESSION: &str = "
    SELECT set_config('search_path', concat_ws(',', 'relay', nullif(current_setting('search_path'), '')), false);
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SET default_transaction_isolation = 'read committed';
    SET idle_in_transaction_session_timeout = '8s';
    SET statement_timeout = '10s';
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
    SET jit = off";

pub(super) struct PostgresPools {
    options: Box<PgConnectOptions>,
    inbox: PgPool,
    writers: PgPool,
    readers: PgPool,
    home: Handle,
}

impl PostgresPools {
    pub async fn open(options: &PgConnectOptions, access: Access) -> Result<Self> {
        let options = options.clone().application_name(options.get_application_name().unwrap_or("relay-receiver"));
        migrate(&options, access).await?;
        Ok(Self {
            inbox: pool(&options, 3),
            writers: pool(&options, 4),
            readers: pool(&options, 4),
            options: Box::new(options),
            home: Handle::current(),
        })
    }

    pub fn lane(&self, lane: Lane) -> &PgPool {
        match lane {
            Lane::Inbox => &self.inbox,
            Lane::Write | Lane::Upkeep => &self.writers,
            Lane::Read => &self.readers,
        }
    }

    /// A socket dies with the runtime that opened it, and each listener has one that may stop first.
    pub async fn acquire(&self, lane: Lane) -> sqlx::Result<PoolConnection<Postgres>> {
        self.home.spawn(self.lane(lane).acquire()).await.unwrap_or(Err(sqlx::Error::PoolClosed))
    }

    /// apalis waits on a connection without a time-out, so each worker gets one that ends with it.
    pub fn for_worker(&self) -> PgPool {
        pool(&self.options, 1)
    }
}

fn pool(options: &PgConnectOptions, size: u32) -> PgPool {
    PgPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(ACQUIRE_TIMEOUT)
        .test_before_acquire(false)
        // One that was in use a moment ago is not worth a round trip.
        .before_acquire(|conn, seen| {
            Box::pin(async move { Ok(seen.idle_for.as_millis() < 100 || conn.ping().await.is_ok()) })
        })
        .after_connect(|conn, _| Box::pin(async move { conn.execute(SESSION).await.map(drop) }))
        .connect_lazy_with(options.clone())
}

/// On a connection of its own: a failed migration keeps its advisory lock until that closes.
async fn migrate(options: &PgConnectOptions, access: Access) -> Result<()> {
    let mut conn =
        tokio::time::timeout(ACQUIRE_TIMEOUT, options.connect()).await.context("the server does not answer")??;
    let (encoding, exists): (String, bool) =
        sqlx::query_as("SELECT current_setting('server_encoding'), to_regclass('relay.ledger') IS NOT NULL")
            .fetch_one(&mut conn)
            .await?;
    ensure!(exists || access != Access::Existing, OpenError::Missing);
    ensure!(
        matches!(&*encoding, "UTF8" | "SQL_ASCII"),
        "its encoding is {encoding}, which cannot hold every id; create it with ENCODING 'UTF8'"
    );
    conn.execute("SET client_min_messages = warning; SET lock_timeout = '60s'").await?;
    // apalis first and on the usual search path, so that its extensions land where the merchant's
    // own app, which may use apalis too, will find them. That app's apalis may be newer.
    PostgresStorage::migrations()
        .set_ignore_missing(true)
        .run(&mut conn)
        .await
        .context("cannot set up apalis's tables")?;
    conn.execute("SET search_path = relay").await?;
    let mut ours = sqlx::migrate!("migrations/postgres");
    ours.create_schema("relay");
    ours.dangerous_set_table_name("relay.relay_migrations");
    ours.run(&mut conn).await.map_err(migration_error)?;
    Ok(conn.close().await?)
}
