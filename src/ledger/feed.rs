//! Reading changes by cursor.

use std::time::Duration;

use serde::Serialize;
use serde_json::value::RawValue;
use tokio::time::{Instant, timeout_at};

use super::Ledger;
use crate::projection::Change;
use crate::store::{Conn, changes, head};

/// How soon a waiting reader notices a change that another process has written.
const POLL: Duration = Duration::from_millis(250);

#[derive(Serialize, utoipa::ToSchema)]
pub(crate) struct FeedPage {
    #[schema(value_type = Vec<Change>)]
    pub items: Vec<Box<RawValue>>,
    /// The `after` of the next request. Never null.
    pub next: String,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum FeedError {
    #[error("after is neither a cursor of the feed nor `now`")]
    Malformed,
    #[error(
        "after is a cursor that this database never issued; if it was restored from a backup, read the feed again from its start"
    )]
    Gone,
    #[error(transparent)]
    Store(#[from] anyhow::Error),
}

impl Ledger {
    /// Waits up to `wait` for there to be any.
    pub async fn changes(&self, after: Option<&str>, limit: usize, wait: Duration) -> Result<FeedPage, FeedError> {
        let deadline = Instant::now() + wait;
        let (seq, cursor) = position(&mut self.store.read().await?, after).await?;
        loop {
            let changed = self.bells.changed.notified();
            let found = changes::after(&mut self.store.read().await?, seq, limit).await?;
            if !found.is_empty() || Instant::now() >= deadline {
                let next = found.last().map_or(cursor, |change| change.cursor.clone());
                let items = found.iter().map(|change| serde_json::from_slice(&change.body)).collect::<Result<_, _>>();
                return Ok(FeedPage { items: items.map_err(anyhow::Error::from)?, next });
            }
            let _ = timeout_at(deadline.min(Instant::now() + POLL), changed).await;
        }
    }
}

async fn position(conn: &mut Conn, after: Option<&str>) -> Result<(i64, String), FeedError> {
    let head = head::read(conn).await?;
    let seq = match after {
        None => 0,
        Some("now") => head.changes,
        Some(cursor) => {
            let parts = cursor
                .split_once('-')
                .filter(|(_, check)| !check.is_empty() && check.bytes().all(|byte| byte.is_ascii_hexdigit()));
            parts.and_then(|(seq, _)| seq.parse().ok()).ok_or(FeedError::Malformed)?
        }
    };
    let issued = if seq == 0 { Some(format!("0-{}", head.identity)) } else { changes::cursor(conn, seq).await? };
    let issued = issued.filter(|issued| after.is_none_or(|after| after == "now" || after == issued));
    Ok((seq, issued.ok_or(FeedError::Gone)?))
}
