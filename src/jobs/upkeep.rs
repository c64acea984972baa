//! What every instance does by the clock, and needs no lease for.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep, timeout};

use super::supervisor::Worker;
use crate::inbox::Inbox;
use crate::ledger::Ledger;
use crate::ledger::account::Instance;
use crate::ledger::status::gauges::{self, Gauge};
use crate::ledger::work::POLL;
use crate::store::{Checkpoint, Store};
use crate::throttle::Throttle;
use crate::time::{CLOCK_TOLERANCE, Moment};

const TIDY_EVERY: Duration = Duration::from_secs(5);
/// For another instance's clock. A jump of our own is noticed at once.
const REWIND_EVERY: Duration = Duration::from_secs(60);

pub(super) struct Upkeep {
    pub store: Store,
    pub ledger: Arc<Ledger>,
    pub inbox: Arc<Inbox>,
    pub applier: Arc<Worker>,
    pub instance: Arc<Instance>,
    pub log: Throttle,
}

impl Upkeep {
    pub async fn run(self) {
        tokio::join!(
            self.rescue_events(),
            self.tidy(),
            self.follow_clock(),
            self.checkpoint()
        );
    }

    fn report<T>(&self, result: Result<T>) -> Option<T> {
        if let Err(error) = &result
            && let Some(omitted) = self.log.pass()
        {
            tracing::error!(omitted, "cannot schedule work: {error:#}");
        }
        result.ok()
    }

    /// Those whose job was lost with its process.
    async fn rescue_events(&self) {
        loop {
            if !self.applier.is_busy()
                && self.report(self.ledger.events().enqueue_if_waiting().await) == Some(true)
            {
                self.applier.wake();
            }
            sleep(POLL).await;
        }
    }

    async fn tidy(&self) {
        loop {
            self.report(self.ledger.report_instance(&self.instance).await);
            sleep(TIDY_EVERY).await;
            self.report(self.inbox.save_counts().await);
            self.report(self.ledger.work().tidy().await);
        }
    }

    async fn follow_clock(&self) {
        let (mut rewound_at, mut latest) = (Instant::now(), Moment::now());
        loop {
            sleep(POLL).await;
            latest = latest.max(Moment::now());
            let is_due =
                Moment::now() + CLOCK_TOLERANCE < latest || rewound_at.elapsed() > REWIND_EVERY;
            if is_due && self.report(self.ledger.work().rewind().await).is_some() {
                (rewound_at, latest) = (Instant::now(), Moment::now());
            }
        }
    }

    async fn checkpoint(&self) {
        while self.store.is_sqlite() {
            let is_quiet = timeout(POLL, self.ledger.wakeups.changed.notified())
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
