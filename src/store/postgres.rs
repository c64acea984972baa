//! PostgreSQL's connections. Our tables are in the schema `relay`, beside whatever else the database holds.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, PgPool};
use tokio::runtime::Handle;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::access::{ACQUIRE_TIMEOUT, Access, Purpose};
use super::outage::NO_ANSWER;
use super::postgres_pool::{self, Borrowed, keep_one_open, open_or_reuse};
use super::postgres_setup;
use super::url::PostgresUrl;

pub(super) struct PostgresPools {
    options: Box<PgConnectOptions>,
    /// The connection for deliveries. It stays open from the start, so deliveries work even if the server has no spare.
    inbox: PgPool,
    writers: PgPool,
    readers: PgPool,
    workers: Mutex<PgPool>,
    home: Handle,
    keeping_open: JoinSet<()>,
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
        let shared = connections.saturating_sub(2).max(2);
        let mut pools = Self {
            inbox: postgres_pool::new(&options, 1),
            writers: postgres_pool::new(&options, shared.div_ceil(2)),
            readers: postgres_pool::new(&options, shared / 2),
            workers: Mutex::new(postgres_pool::new(&options, 1)),
            keeping_open: JoinSet::new(),
            options: Box::new(options),
            home: Handle::current(),
        };
        if access == Access::Serve {
            for purpose in [Purpose::Deliveries, Purpose::Write, Purpose::Read] {
                pools
                    .acquire(purpose)
                    .await
                    .context("a service needs at least four connections")?;
                let pool = pools.pool(purpose).clone();
                pools.keeping_open.spawn(keep_one_open(pool));
            }
            let pool = pools.for_workers();
            pools.keeping_open.spawn(keep_one_open(pool));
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

    /// Acquires a connection on the runtime that created the pools. A socket dies with the runtime that opened it, and
    /// each listener has its own runtime, which may stop first.
    pub async fn acquire(&self, purpose: Purpose) -> Result<Borrowed> {
        match self
            .home
            .spawn(open_or_reuse(self.pool(purpose).clone()))
            .await?
        {
            Err(sqlx::Error::PoolTimedOut) => Err(self.why_none(purpose).await),
            acquired => Ok(acquired?),
        }
    }

    /// Finds out why no connection is available. sqlx silently retries "too many clients" and refused connections, and
    /// then reports only the time-out.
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

    /// Replaces the workers' pool. apalis uses its connection without a time-out, and a pool never drops a hung one.
    pub fn replace_for_workers(&self) {
        let fresh = postgres_pool::new(&self.options, 1);
        let old = std::mem::replace(
            &mut *self.workers.lock().unwrap_or_else(PoisonError::into_inner),
            fresh,
        );
        self.home
            .spawn(async move { timeout(ACQUIRE_TIMEOUT, old.close()).await });
    }
}
