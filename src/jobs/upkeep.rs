//! Periodic maintenance that every instance runs. None of it needs a lease.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::{sleep, timeout};

use super::job::Context;
use crate::ledger::gauges::{self, Gauge};
use crate::ledger::work::POLL;
use crate::store::{Checkpoint, Store};
use crate::support::throttle::Throttle;
use crate::support::time::{CLOCK_TOLERANCE, HOUR, Moment};

const TIDY_EVERY: Duration = Duration::from_secs(5);

struct Upkeep {
    context: Arc<Context>,
    store: Store,
    log: Throttle,
}

pub(super) async fn run(context: Arc<Context>, store: Store) {
    let upkeep = Upkeep {
        context,
        store,
        log: Throttle::default(),
    };
    tokio::join!(
        upkeep.tidy(),
        upkeep.drop_lapsed_fetches(),
        upkeep.follow_clock(),
        upkeep.checkpoint()
    );
}

impl Upkeep {
    fn report<T>(&self, result: Result<T>) -> Option<T> {
        if let Err(error) = &result
            && let Some(omitted) = self.log.pass()
        {
            tracing::error!(omitted, "database maintenance failed: {error:#}");
        }
        result.ok()
    }

    async fn tidy(&self) {
        let Context {
            ledger,
            inbox,
            instance,
            ..
        } = &*self.context;
        loop {
            self.report(ledger.report_instance(instance).await);
            sleep(TIDY_EVERY).await;
            self.report(inbox.save_counts().await);
            self.report(ledger.work().delete_finished_jobs().await);
        }
    }

    async fn drop_lapsed_fetches(&self) {
        while self.context.relay.is_none() {
            self.report(self.context.ledger.work().drop_lapsed_fetches().await);
            sleep(HOUR).await;
        }
    }

    async fn follow_clock(&self) {
        let mut latest = Moment::now();
        loop {
            sleep(POLL).await;
            latest = latest.max(Moment::now());
            let was_put_back = Moment::now() + CLOCK_TOLERANCE < latest;
            if was_put_back
                && self
                    .report(self.context.ledger.work().rewind().await)
                    .is_some()
            {
                latest = Moment::now();
            }
        }
    }

    async fn checkpoint(&self) {
        while self.store.is_sqlite() {
            let is_quiet = timeout(POLL, self.context.ledger.wakeups.changed.notified())
                .await
                .is_err();
            if let Some(Checkpoint::Blocked { log_bytes }) =
                self.report(self.store.checkpoint(is_quiet).await)
            {
                tracing::warn!(
                    "the -wal file has grown to {} MB, since a reader keeps a transaction open",
                    log_bytes / 1_000_000
                );
                self.report(self.note_blocked().await);
                sleep(TIDY_EVERY).await;
            }
        }
    }

    async fn note_blocked(&self) -> Result<()> {
        let mut conn = self.store.write().await?;
        gauges::advance(&mut conn, &Gauge::LogBlockedAt, Moment::now()).await?;
        conn.commit().await
    }
}
