//! A pool of PostgreSQL connections in which every wait has a time-out, in case the server hangs.

use std::time::Duration;

use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{Connection, Executor, PgConnection, PgPool, Postgres};
use tokio::time::{sleep, timeout};

use super::access::{ACQUIRE_TIMEOUT, STATEMENT_TIMEOUT};

/// The session settings for every connection, which override the server's defaults.
///
/// apalis's queries need hstore's schema on the search path. The idle time-out releases the ledger's lock if an
/// instance freezes while holding it. Every query has an index, and other plans are disabled because the planner could
/// cache a table scan that it chose while the table was small.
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

/// A connection that is checked out of its pool.
pub(super) struct Borrowed {
    connection: PoolConnection<Postgres>,
    is_closing: bool,
}

impl Borrowed {
    fn new(connection: PoolConnection<Postgres>) -> Self {
        Self {
            connection,
            is_closing: false,
        }
    }

    pub fn connection(&mut self) -> &mut PgConnection {
        &mut self.connection
    }

    pub fn close_on_drop(&mut self) {
        self.is_closing = true;
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        if self.is_closing {
            self.connection.close_on_drop();
        } else {
            // sqlx pings a connection when it is returned, and would wait for the reply forever.
            tokio::spawn(timeout(STATEMENT_TIMEOUT, self.connection.return_to_pool()));
        }
    }
}

pub(super) fn new(options: &PgConnectOptions, size: u32) -> PgPool {
    PgPoolOptions::new()
        .max_connections(size)
        .max_lifetime(None)
        .idle_timeout(None)
        .acquire_timeout(ACQUIRE_TIMEOUT)
        .test_before_acquire(false)
        // Skip the ping for a connection that was in use a moment ago.
        .before_acquire(|conn, seen| {
            Box::pin(
                async move { Ok(seen.idle_for.as_millis() < 100 || conn.ping().await.is_ok()) },
            )
        })
        .after_connect(|conn, _| Box::pin(async move { conn.execute(SESSION).await.map(drop) }))
        .connect_lazy_with(options.clone())
}

/// Returns a new connection or a freed one, whichever comes first. On its own, sqlx stops looking for a freed
/// connection once it has started to open a new one.
pub(super) async fn open_or_reuse(pool: PgPool) -> sqlx::Result<Borrowed> {
    let reusing = async {
        loop {
            sleep(Duration::from_millis(20)).await;
            if let Some(free) = pool.try_acquire() {
                return free;
            }
        }
    };
    tokio::select! {
        acquired = pool.acquire() => acquired.map(Borrowed::new),
        free = reusing => Ok(Borrowed::new(free)),
    }
}

/// Keeps one connection open. sqlx's `min_connections` is not used, because it waits five minutes for a server to
/// respond and occupies a slot in the pool meanwhile.
pub(super) async fn keep_one_open(pool: PgPool) {
    while !pool.is_closed() {
        if pool.size() == 0 {
            let _ = pool.acquire().await.map(Borrowed::new);
        }
        sleep(Duration::from_millis(100)).await;
    }
}
