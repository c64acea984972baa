//! A handler: a named function that takes changes.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use futures_util::future::BoxFuture;
use tokio::sync::mpsc;

use crate::ledger::reader::LedgerReader;
use crate::rules::Only;

/// Takes a change as JSON.
type Call = dyn Fn(Bytes, LedgerReader) -> BoxFuture<'static, Result<()>> + Send + Sync;

#[derive(Clone)]
pub(crate) struct NamedHandler {
    pub name: String,
    pub only: Only,
    pub call: Arc<Call>,
    /// Where a replay hears of failures, while there is room.
    pub failures: Option<mpsc::Sender<Failure>>,
}

pub(crate) struct Failure {
    pub handler: String,
    pub change: Bytes,
    pub error: String,
}

/// A failure that says more than a plain error, which only means that this one change was refused.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct CallError {
    pub message: String,
    /// The app could not be reached, took too long, or said that it is unavailable.
    pub is_unanswered: bool,
    /// The earliest time for the next try, if the app named one.
    pub retry_after: Option<Duration>,
}
