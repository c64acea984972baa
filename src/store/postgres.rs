//! PostgreSQL's connections. Our tables are in the schema `relay`, beside whatever else the database holds.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, Executor, PgPool, Postgres};
use tokio::runtime::Handle;
use tokio::time::{sleep, timeout};

use super::database::{ACQUIRE_TIMEOUT, Access, Purpose};
use super::postgres_setup;
use super::url::PostgresUrl;

pub(super) const NO_ANSWER: &str =
    "the server does not answer; behind a pooler, its pool may be full";

/// Run on every connection, whatever the server's defaults.
///
/// apalis's queries need the schema that has hstore on the path. The idle time-out frees the ledger's lock from an
/// instance that froze while holding it. Every query here is served by an index; left a choice, the planner would
/// cache a scan that it chose while a table was small.
const SESSION: &str = "
    SELECT set_config('search_path', concat_ws(',', 'relay', nullif(current_setting('search_path'), ''),
        (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'hstore')), false);
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SELECT set_config('idle_session_timeout', '0', false) WHERE current_setting('idle_session_timeout', true) <> '0';
    SET default_transaction_isolation = 'read committed';
    SET idle_in_transaction_session_timeout = '8s';
    SET statement_timeout = '10s';
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
    SET jit = off";

pub(super) struct PostgresPools {
    options: Box<PgConnectOptions>,
    /// One connection, opened at start and never closed, so that a server with none to spare still takes deliveries.
    inbox: PgPool,
    writers: PgPool,
    readers: PgPool,
    workers: Mutex<PgPool>,
    home: Handle,
}

impl PostgresPools {
    pub async fn open(url: &PostgresUrl, access: Access, connections: u32) -> Result<Self> {
        let name = url
            .options
            .get_application_name()
            .unwrap_or("relay-receiver");
        // PgBouncer refuses `extra_float_digits`.
        let options = url
            .options
            .clone()
            .application_name(name)
            .extra_float_digits(None);
        postgres_setup::prepare(
            &options,
            access,
            url.connect_timeout.unwrap_or(ACQUIRE_TIMEOUT),
        )
        .await?;
        let (shared, kept) = (
            connections.saturating_sub(2).max(2),
            u32::from(access == Access::Serve),
        );
        let pools = Self {
            inbox: pool(&options, 1, kept),
            writers: pool(&options, shared.div_ceil(2), kept),
            readers: pool(&options, shared / 2, kept),
            workers: Mutex::new(pool(&options, 1, kept)),
            options: Box::new(options),
            home: Handle::current(),
        };
        if access == Access::Serve {
            for purpose in [Purpose::Deliveries, Purpose::Write, Purpose::Read] {
                pools
                    .acquire(purpose)
                    .await
                    .context("a service needs at least four connections")?;
            }
        }
        Ok(pools)
    }

    pub fn pool(&self, purpose: Purpose) -> &PgPool {
        match purpose {
            Purpose::Deliveries => &self.inbox,
            Purpose::Write | Purpose::Upkeep => &self.writers,
            Purpose::Read => &self.readers,
        }
    }

    /// A socket dies with the runtime that opened it, and each listener has one that may stop first.
    pub async fn acquire(&self, purpose: Purpose) -> Result<PoolConnection<Postgres>> {
        match self
            .home
            .spawn(open_or_reuse(self.pool(purpose).clone()))
            .await?
        {
            Err(sqlx::Error::PoolTimedOut) => Err(self.why_none(purpose).await),
            acquired => Ok(acquired?),
        }
    }

    /// sqlx retries "too many clients" and a refused connection in silence, and then reports only the time-out.
    async fn why_none(&self, purpose: Purpose) -> anyhow::Error {
        let pool = self.pool(purpose);
        if pool.size() == pool.options().get_max_connections() {
            return anyhow!("all its connections are busy; see RECEIVER_DATABASE_CONNECTIONS");
        }
        match timeout(Duration::from_millis(500), self.options.connect()).await {
            Ok(Err(refusal)) => refusal.into(),
            _ => anyhow!(NO_ANSWER),
        }
    }

    /// The connection that apalis's workers share.
    pub fn for_workers(&self) -> PgPool {
        self.workers
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// apalis waits on its connection without a time-out, and a pool never gives up on one that hangs.
    pub fn replace_for_workers(&self) {
        let fresh = pool(&self.options, 1, 0);
        let old = std::mem::replace(
            &mut *self.workers.lock().unwrap_or_else(PoisonError::into_inner),
            fresh,
        );
        self.home
            .spawn(async move { timeout(ACQUIRE_TIMEOUT, old.close()).await });
    }
}

/// Once sqlx has set out to open a connection, it no longer looks for one of its own that has come free.
async fn open_or_reuse(pool: PgPool) -> sqlx::Result<PoolConnection<Postgres>> {
    let reusing = async {
        loop {
            sleep(Duration::from_millis(20)).await;
            if let Some(free) = pool.try_acquire() {
                return free;
            }
        }
    };
    tokio::select! {
        acquired = pool.acquire() => acquired,
        free = reusing => Ok(free),
    }
}

fn pool(options: &PgConnectOptions, size: u32, kept: u32) -> PgPool {
    PgPoolOptions::new()
        .max_connections(size)
        .min_connections(kept)
        .max_lifetime(None)
        .idle_timeout(None)
        .acquire_timeout(ACQUIRE_TIMEOUT)
        .test_before_acquire(false)
        // One that was in use a moment ago is not worth a round trip.
        .before_acquire(|conn, seen| {
            Box::pin(
                async move { Ok(seen.idle_for.as_millis() < 100 || conn.ping().await.is_ok()) },
            )
        })
        .after_connect(|conn, _| Box::pin(async move { conn.execute(SESSION).await.map(drop) }))
        .connect_lazy_with(options.clone())
}
