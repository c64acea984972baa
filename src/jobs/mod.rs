//! Background work. The tables say what is due, the dispatcher enqueues it, and apalis runs it; so a job that is lost
//! delays its work and never loses it.

mod alerts;
mod apply;
mod dispatcher;
mod fetch;
pub(crate) mod forward;
mod supervisor;
mod upkeep;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::Instant;

use self::alerts::Alerter;
use self::dispatcher::Dispatcher;
use self::fetch::Fetcher;
use self::forward::{Forwarder, NamedHandler};
use self::supervisor::Supervisor;
use self::upkeep::Upkeep;
use crate::inbox::Inbox;
use crate::ledger::Ledger;
use crate::ledger::account::Instance;
use crate::metrics::Metrics;
use crate::relay::signature;
use crate::settings::Settings;
use crate::store::Store;

pub(crate) struct Jobs(Supervisor);

impl Jobs {
    pub async fn start(
        store: &Store,
        ledger: &Arc<Ledger>,
        inbox: &Arc<Inbox>,
        metrics: &Arc<Metrics>,
        settings: &Settings,
        handlers: Vec<NamedHandler>,
    ) -> Result<Self> {
        let supervisor = Supervisor::new(store.clone());
        ledger.work().rewind().await?;
        // Handlers come first, so that a new one is owed the first change that this instance writes.
        ledger.forwards().release_idle().await?;
        for handler in handlers {
            let concurrency = settings.forward_concurrency;
            let forwarder = Arc::new(Forwarder {
                ledger: ledger.clone(),
                metrics: metrics.clone(),
                handler,
                concurrency,
                log: Default::default(),
            });
            let claimed = forwarder.claim().await?;
            supervisor.spawn_graceful(|stopping| forwarder.run(claimed, stopping));
        }
        let applier = apply::start(&supervisor, ledger);
        let fetcher = settings
            .api
            .clone()
            .map(|access| Fetcher::new(ledger.clone(), metrics.clone(), access))
            .transpose()?;
        if settings.keep_for.is_some() {
            ledger.schedule_pruning(Duration::ZERO).await?;
        }
        Dispatcher::start(&supervisor, ledger.clone(), fetcher, settings.keep_for);
        let secrets = settings.webhook_secrets.iter().map(signature::fingerprint);
        let instance = Arc::new(Instance::new(
            secrets.collect(),
            settings.alert_url.is_some(),
        ));
        if let Some(url) = &settings.alert_url {
            supervisor.spawn(
                Alerter::new(url, settings, (ledger, inbox, metrics), instance.clone())?.run(),
            );
        }
        supervisor.spawn(
            Upkeep {
                instance,
                store: store.clone(),
                ledger: ledger.clone(),
                inbox: inbox.clone(),
                applier,
                log: Default::default(),
            }
            .run(),
        );
        Ok(Self(supervisor))
    }

    /// Takes no more jobs, and gives those under way until `deadline`.
    pub async fn stop(&self, deadline: Instant) {
        self.0.stop(deadline).await;
    }
}
