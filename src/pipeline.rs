//! The inbox, the ledger and the jobs, wired together. The service and a replay both run this.

use std::sync::Arc;

use anyhow::Result;
use tokio::time::Instant;

use crate::inbox::Inbox;
use crate::jobs::Jobs;
use crate::jobs::forward::{NamedHandler, push};
use crate::ledger::Ledger;
use crate::ledger::profiles::ProfileStanding;
use crate::metrics::Metrics;
use crate::settings::Settings;
use crate::store::Store;
use crate::time::Clock;

pub(crate) struct Pipeline {
    pub ledger: Arc<Ledger>,
    pub inbox: Arc<Inbox>,
    pub metrics: Arc<Metrics>,
    jobs: Jobs,
    store: Store,
}

impl Pipeline {
    /// A replay gives its own clock, and its ledger's identity.
    pub async fn start(
        store: Store,
        settings: &Settings,
        mut handlers: Vec<NamedHandler>,
        replay: Option<(Clock, &str)>,
    ) -> Result<Self> {
        if let Some(url) = &settings.forward_url {
            handlers.push(push::handler(
                url,
                &settings.forward_keys,
                settings.forward_only.clone(),
                &settings.network,
            )?);
        }
        let ledger = Ledger::new(store.clone(), settings.timing);
        let ledger = Arc::new(match replay {
            Some((clock, identity)) => ledger.for_replay(clock, identity).await?,
            None => ledger,
        });
        ledger.require_account(settings.account.as_deref()).await?;
        if let Some(zone) = settings.zone {
            ledger.adopt_zone(zone).await?;
        }
        let standing = ledger.profiles().offer(&settings.profile).await?;
        if standing != ProfileStanding::InForce {
            tracing::warn!("{standing}");
        }
        let inbox = Arc::new(Inbox::start(
            store.clone(),
            ledger.clone(),
            settings.webhook_secrets.clone(),
        ));
        inbox.rejudge_quarantine().await?;
        let metrics = Arc::default();
        let jobs = Jobs::start(&store, &ledger, &inbox, &metrics, settings, handlers).await?;
        Ok(Self {
            ledger,
            inbox,
            metrics,
            jobs,
            store,
        })
    }

    /// Stops the jobs while `closing` stops whatever feeds the inbox, then closes the database.
    pub async fn stop(self, deadline: Instant, closing: impl Future<Output = ()>) {
        tokio::join!(self.jobs.stop(deadline), closing);
        if !matches!(
            tokio::time::timeout_at(deadline, self.inbox.save_counts()).await,
            Ok(Ok(()))
        ) {
            tracing::warn!("cannot save when each secret last matched");
        }
        self.store.close().await;
    }
}
