//! One pool of PostgreSQL connections, in which nothing waits without a bound for a server that hangs.

use std::time::Duration;

use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{Connection, Executor, PgConnection, PgPool, Postgres};
use tokio::time::{sleep, timeout};

use super::access::{ACQUIRE_TIMEOUT, STATEMENT_TIMEOUT};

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

/// A connection that is out of its pool.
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
            // sqlx pings a connection that comes back, and would wait for the answer for ever.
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
        // One that was in use a moment ago is not worth a round trip.
        .before_acquire(|conn, seen| {
            Box::pin(
                async move { Ok(seen.idle_for.as_millis() < 100 || conn.ping().await.is_ok()) },
            )
        })
        .after_connect(|conn, _| Box::pin(async move { conn.execute(SESSION).await.map(drop) }))
        .connect_lazy_with(options.clone())
}

/// Once sqlx has set out to open a connection, it no longer looks for one of its own that has come free.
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

/// In place of sqlx's `min_connections`, which gives a server five minutes to answer, and fills the pool's place meanwhile.
pub(super) async fn keep_one_open(pool: PgPool) {
    while !pool.is_closed() {
        if pool.size() == 0 {
            let _ = pool.acquire().await.map(Borrowed::new);
        }
        sleep(Duration::from_millis(100)).await;
    }
}
