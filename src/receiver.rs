//! The service, and its builder.

use std::collections::HashSet;
use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use bytes::Bytes;
use futures_util::FutureExt;
use tokio::time::Instant;

use crate::http::{Servers, Service, Sockets};
use crate::jobs::forward::{NamedHandler, push};
use crate::pipeline::Pipeline;
use crate::projection::{Change, Only, OrderChange};
use crate::settings::{Role, Settings};
use crate::store::{Access, Store};

/// Long enough for a GET or a handler that has just begun.
const STOP_WITHIN: Duration = Duration::from_secs(11);

/// Any error. A handler returns one to be called again later.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Sets up a [`Receiver`].
#[must_use]
pub struct ReceiverBuilder {
    settings: Settings,
    handlers: Vec<NamedHandler>,
}

/// A running service. Dropping it stops it too, without waiting for the work in flight.
pub struct Receiver {
    pipeline: Pipeline,
    servers: Servers,
}

impl ReceiverBuilder {
    /// Calls `handler` with each change of a resource, after the commit that wrote it.
    ///
    /// A change comes at least once, and after the earlier ones of its resource. If the handler
    /// fails, panics or takes over 10 s, it is called again with backoff; after three days the
    /// change is dead until an operator retries it.
    ///
    /// From its first start until an operator forgets it, a handler is owed every change under its `name`,
    /// so keep that. It has 1 to 64 ASCII letters,
    /// digits, `-` and `_`, and is not `push`.
    pub fn handler<F, Done>(self, name: &str, handler: F) -> Self
    where
        F: Fn(Change) -> Done + Send + Sync + 'static,
        Done: Future<Output = Result<(), BoxError>> + Send + 'static,
    {
        self.with_handler(name, Only::Resources, handler)
    }

    /// Calls `handler` with each change of an order, as [`handler`](Self::handler) does for resources. The two sorts
    /// share one set of names.
    pub fn order_handler<F, Done>(self, name: &str, handler: F) -> Self
    where
        F: Fn(OrderChange) -> Done + Send + Sync + 'static,
        Done: Future<Output = Result<(), BoxError>> + Send + 'static,
    {
        self.with_handler(name, Only::Orders, handler)
    }

    fn with_handler<T, F, Done>(mut self, name: &str, only: Only, handler: F) -> Self
    where
        T: serde::de::DeserializeOwned,
        F: Fn(T) -> Done + Send + Sync + 'static,
        Done: Future<Output = Result<(), BoxError>> + Send + 'static,
    {
        let call = Arc::new(move |stored: Bytes| {
            let called = serde_json::from_slice(&stored).map(&handler);
            async move { called?.await.map_err(anyhow::Error::from_boxed) }.boxed()
        });
        self.handlers.push(NamedHandler {
            name: name.to_owned(),
            only,
            call,
        });
        self
    }

    /// Opens and migrates the database, and starts the jobs and both listeners. Needs a Tokio runtime.
    ///
    /// # Errors
    ///
    /// If a setting or a handler's name is wrong, or the database or an address cannot be had.
    pub async fn start(self) -> Result<Receiver, BoxError> {
        Ok(self.launch().await?)
    }

    pub(crate) async fn launch(self) -> anyhow::Result<Receiver> {
        let Self { settings, handlers } = self;
        settings.require_webhook_secrets()?;
        check_names(&handlers)?;
        let tls = settings
            .tls
            .as_ref()
            .map(crate::http::Certificate::load)
            .transpose()?;
        let store = Store::open(
            &settings.database,
            Access::Serve,
            settings.database_connections,
        )
        .await?;
        let sockets = Sockets::bind(&settings)?;
        let forwards = settings.forward_concurrency
            * (handlers.len() + usize::from(settings.forward_url.is_some()));
        let pipeline = Pipeline::start(store, &settings, handlers, None).await?;
        let Pipeline {
            ledger,
            inbox,
            metrics,
            ..
        } = &pipeline;
        let service = Service::new(
            ledger.clone(),
            inbox.clone(),
            metrics.clone(),
            settings.clone(),
        );
        let receiver = Receiver {
            servers: Servers::start(sockets, tls, service, forwards)?,
            pipeline,
        };
        receiver.announce(&settings);
        Ok(receiver)
    }
}

impl Receiver {
    /// A builder with no handlers.
    pub fn builder(settings: Settings) -> ReceiverBuilder {
        ReceiverBuilder {
            settings,
            handlers: Vec::new(),
        }
    }

    /// Where deliveries arrive.
    pub fn address(&self) -> SocketAddr {
        self.servers.address
    }

    /// Where the API, the console and the metrics are.
    pub fn admin_address(&self) -> SocketAddr {
        self.servers.admin_address
    }

    /// Answers new deliveries with 503, and finishes what is in flight, within 15 s.
    pub async fn stop(self) {
        self.pipeline
            .stop(Instant::now() + STOP_WITHIN, self.servers.stop())
            .await;
    }

    fn announce(&self, settings: &Settings) {
        let scheme = if settings.tls.is_some() {
            "https"
        } else {
            "http"
        };
        tracing::info!(
            "relay-receiver {} keeps its ledger in {}",
            env!("CARGO_PKG_VERSION"),
            settings.database
        );
        tracing::info!("deliveries: {scheme}://{}/relay/webhooks", self.address());
        tracing::info!(
            "API and console: http://{}{}/",
            self.admin_address(),
            settings.admin_path
        );
        let switched_off = [
            (
                settings.api.is_none(),
                "fetching is off, so doubts stay listed and lost events unnoticed: RELAY_API_URL and RELAY_ACCESS_KEY are not set",
            ),
            (
                settings.forward_url.is_none(),
                "pushing is off: RECEIVER_FORWARD_URL is not set",
            ),
            (
                settings.holders.is_empty(),
                "the API lets nobody in: RECEIVER_APP_TOKEN and RECEIVER_ADMIN_TOKEN are not set",
            ),
            (
                settings
                    .holders
                    .iter()
                    .all(|holder| holder.role == Role::App),
                "the console lets nobody in: RECEIVER_ADMIN_TOKEN and RECEIVER_OPERATORS are not set",
            ),
        ];
        switched_off
            .iter()
            .filter(|(is_off, _)| *is_off)
            .for_each(|(_, why)| tracing::info!("{why}"));
        settings
            .warnings()
            .iter()
            .for_each(|warning| tracing::warn!("{warning}"));
    }
}

fn check_names(handlers: &[NamedHandler]) -> anyhow::Result<()> {
    let mut taken = HashSet::from([push::NAME]);
    for NamedHandler { name, .. } in handlers {
        let is_plain = (1..=64).contains(&name.len())
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        ensure!(
            is_plain,
            "the handler name {name:?} must have 1 to 64 ASCII letters, digits, - and _"
        );
        ensure!(taken.insert(name), "the handler name {name:?} is taken");
    }
    Ok(())
}

impl fmt::Debug for ReceiverBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReceiverBuilder")
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Receiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receiver")
            .field("address", &self.address())
            .finish_non_exhaustive()
    }
}
