//! The two listeners: a public one for deliveries, and a private one for everything else.

// Routes reach the database only through the ledger and the inbox.
#![deny(clippy::disallowed_types)]

mod api;
mod auth;
mod body;
mod book_params;
pub(crate) mod console;
mod health;
mod mounted;
mod open_files;
mod params;
mod period_params;
mod problem;
mod resource_params;
mod servers;
mod tls;
mod unread;
mod webhook;

use std::sync::Arc;

use actix_web::{HttpRequest, web};
use anyhow::{Context, Result};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_util::sync::CancellationToken;

use self::body::BodyBudget;
use self::problem::Problem;
use crate::inbox::Inbox;
use crate::ledger::Ledger;
use crate::ledger::audit::Remark;
use crate::ledger::status::Status;
use crate::metrics::Metrics;
use crate::pipeline::Pipeline;
use crate::settings::Settings;
use crate::throttle::Throttle;

pub use mounted::Webhook;
pub(crate) use servers::{Servers, listen};
pub(crate) use tls::Certificate;

/// What the routes share.
pub(crate) struct Service {
    ledger: Arc<Ledger>,
    inbox: Arc<Inbox>,
    metrics: Arc<Metrics>,
    settings: Settings,
    stopping: CancellationToken,
    bodies: BodyBudget,
    too_large_log: Throttle,
    /// One permit for each request that may wait for a change.
    long_polls: Semaphore,
}

impl Service {
    pub fn new(pipeline: &Pipeline, settings: Settings) -> Self {
        let (stopping, bodies, too_large_log) = Default::default();
        Self {
            ledger: pipeline.ledger.clone(),
            inbox: pipeline.inbox.clone(),
            metrics: pipeline.metrics.clone(),
            settings,
            stopping,
            bodies,
            too_large_log,
            long_polls: Semaphore::new(0),
        }
    }

    fn of(request: &HttpRequest) -> Result<&web::Data<Self>> {
        request.app_data().context("the listener has no service")
    }

    async fn status(&self) -> Result<Status> {
        self.inbox.status(self.settings.api.is_some()).await
    }

    fn begin_long_poll(&self) -> Result<SemaphorePermit<'_>, Problem> {
        self.long_polls.try_acquire().map_err(|_| {
            Problem::unavailable(
                "too many requests are waiting for a change; try again, or leave out `wait`",
            )
        })
    }

    async fn acknowledge(
        &self,
        problem: &str,
        up_to: Option<i64>,
        remark: Remark<'_>,
    ) -> Result<(), Problem> {
        let name = params::one_of(problem, "").map_err(Problem::not_found)?;
        self.inbox.save_counts().await?;
        Ok(self.ledger.acknowledge(name, up_to, remark).await?)
    }
}
