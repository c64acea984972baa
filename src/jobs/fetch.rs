//! The fetch job: one GET, within the rate limit.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::ledger::Ledger;
use crate::metrics::Metrics;
use crate::projection::{FetchCause, Key};
use crate::relay::client::{ApiAccess, RelayClient};
use crate::store::leases::Lease;
use crate::store::{notes, resources};

pub(super) struct Fetcher {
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
        Ok(Self { ledger, metrics, client: RelayClient::new(access)?, spacing, next_start: Mutex::new(Instant::now()) })
    }

    pub async fn run(self: Arc<Self>, lease: Lease) -> Result<()> {
        let profile = self.ledger.profile().await?;
        let mut next_start = self.next_start.lock().await;
        sleep_until(*next_start).await;
        let Some((key, cause)) = self.still_due(lease).await?.filter(|(key, _)| !profile.of(key.kind).get.is_empty())
        else {
            drop(next_start);
            return self.ledger.skip_fetch(lease).await;
        };
        *next_start = Instant::now() + self.spacing;
        drop(next_start);
        let began_at = self.ledger.clock.now();
        let result = self.client.get(&profile, &key).await;
        let fetched = self.ledger.record_fetch(&key, cause, began_at, result, Some(lease)).await?;
        self.metrics.fetch(fetched.outcome, fetched.facts_revealed);
        Ok(())
    }

    /// While the job waited, an event may have settled the doubt, or Relay asked for a pause.
    async fn still_due(&self, lease: Lease) -> Result<Option<(Key, FetchCause)>> {
        let mut conn = self.ledger.store.read().await?;
        if !lease.outlasts(crate::outbound::TIMEOUT) || notes::read(&mut conn).await?.fetch_pause().is_some() {
            return Ok(None);
        }
        let record = resources::by_seqs(&mut conn, &[lease.subject]).await?.pop().filter(|record| record.listed);
        let now = self.ledger.clock.now();
        Ok(record.and_then(|record| Some((record.key, record.projection.due(&self.ledger.timing).cause_at(now)?))))
    }
}
