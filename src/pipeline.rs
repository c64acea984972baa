//! The inbox, the ledger and the jobs, wired together. The service and a replay both run this.

use std::sync::Arc;

use anyhow::Result;
use tokio::time::Instant;

use crate::inbox::Inbox;
use crate::jobs::forward::NamedHandler;
use crate::jobs::{Jobs, push};
use crate::ledger::{Ledger, ProfileStanding};
use crate::metrics::Metrics;
use crate::settings::Settings;
use crate::store::Store;
use crate::time::Clock;

pub(crate) struct Pipeline {
    pub ledger: Arc<Ledger>,
    pub inbox: Arc<Inbox>,
    pub metrics: Arc<Metrics>,
    jobs: Jobs,
}

impl Pipeline {
    pub async fn start(
        store: Store,
        settings: &Settings,
        mut handlers: Vec<NamedHandler>,
        replay_clock: Option<Clock>,
    ) -> Result<Self> {
        if let Some(url) = &settings.forward_url {
            handlers.push(push::handler(url, &settings.forward_keys, &settings.network)?);
        }
        let ledger = Ledger::new(store, settings.timing, handlers.iter().map(|handler| handler.name.clone()).collect());
        let ledger = Arc::new(match replay_clock {
            Some(clock) => ledger.for_replay(clock),
            None => ledger,
        });
        let standing = ledger.offer_profile(&settings.profile).await?;
        if standing != ProfileStanding::InForce {
            tracing::warn!("{standing}");
        }
        ledger.register_handlers().await?;
        let inbox = Arc::new(Inbox::start(ledger.clone(), settings.webhook_secrets.clone()));
        inbox.rejudge_quarantine().await?;
        let metrics = Arc::default();
        let jobs = Jobs::start(&ledger, &inbox, &metrics, settings.api.as_ref(), &handlers)?;
        Ok(Self { ledger, inbox, metrics, jobs })
    }

    /// Stops the jobs while `closing` stops whatever feeds the inbox, then closes the database.
    pub async fn stop(self, deadline: Instant, closing: impl Future<Output = ()>) {
        tokio::join!(self.jobs.stop(deadline), closing);
        if !matches!(tokio::time::timeout_at(deadline, self.inbox.save_tally()).await, Ok(Ok(()))) {
            tracing::warn!("cannot save when each secret last matched");
        }
        self.ledger.store.close().await;
    }
}
