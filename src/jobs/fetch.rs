//! The fetch job: one GET, within the rate limit.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::ledger::Ledger;
use crate::ledger::work::Lease;
use crate::metrics::Metrics;
use crate::outbound::TIMEOUT;
use crate::relay::client::{ApiAccess, RelayClient};

const MAX_AT_ONCE: usize = 16;

pub(super) struct Fetcher {
    pub at_once: usize,
    ledger: Arc<Ledger>,
    metrics: Arc<Metrics>,
    client: RelayClient,
    spacing: Duration,
    /// When the next GET may begin. Jobs queue for this lock in order.
    next_start: Mutex<Instant>,
}

impl Fetcher {
    pub fn new(ledger: Arc<Ledger>, metrics: Arc<Metrics>, access: ApiAccess) -> Result<Self> {
        let spacing = Duration::from_secs(1) / access.rate;
        // No more than the rate limit lets through in two seconds, so that a request never queues for longer.
        let at_once = MAX_AT_ONCE.min(2 * access.rate as usize);
        Ok(Self {
            at_once,
            ledger,
            metrics,
            client: RelayClient::new(access)?,
            spacing,
            next_start: Mutex::new(Instant::now()),
        })
    }

    #[tracing::instrument(name = "fetch", level = "debug", skip_all, fields(resource = lease.subject))]
    pub async fn run(&self, lease: &Lease) -> Result<()> {
        let (fetches, profile) = (
            self.ledger.fetches(),
            self.ledger.profiles().in_force().await?,
        );
        let mut next_start = self.next_start.lock().await;
        sleep_until(*next_start).await;
        let due = fetches.still_due(lease.subject).await?;
        let Some((key, labels, cause)) =
            due.filter(|(key, ..)| lease.outlasts(TIMEOUT) && !profile.of(key.kind).get.is_empty())
        else {
            drop(next_start);
            return fetches.reschedule(lease.subject).await;
        };
        *next_start = Instant::now() + self.spacing;
        drop(next_start);
        let began_at = self.ledger.clock.now();
        let fetched = fetches
            .record(
                &key,
                cause,
                began_at,
                self.client.get(&profile, &key, &labels).await,
            )
            .await?;
        self.metrics.fetch(fetched.outcome, fetched.facts_revealed);
        Ok(())
    }
}
