//! Changes: writing them in a unit of work, and reading them by cursor.

mod position;
pub(super) mod sql;

use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use tokio::time::{Instant, timeout_at};

use self::position::Position;
use super::Ledger;
use super::orders::OrderRecord;
use super::resources::Record;
use super::unit::UnitOfWork;
use crate::json;
use crate::ledger::packed::Sample;
use crate::projection::{Change, FactName, Only, OrderChange, Subject};
use crate::time::Timestamp;

pub(super) use position::number_of;

/// How soon a waiting reader notices a change that another process has written.
const POLL: Duration = Duration::from_millis(250);
/// A filtered read looks at this many changes at a time, and for this long at least.
const SCAN_AT_ONCE: usize = 1000;
const SCAN_FOR: Duration = Duration::from_secs(2);

pub(super) struct NewChange {
    pub seq: i64,
    pub id: String,
    pub cursor: String,
    pub resource: i64,
    /// The last event that made it.
    pub event: Option<i64>,
    /// Its resource's last one.
    pub previous: Option<i64>,
    /// Packed.
    pub body: Vec<u8>,
}

pub(crate) struct Changes {
    pub items: Vec<Box<RawValue>>,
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
    #[error(
        "changes after this cursor were removed, as RECEIVER_KEEP_FOR says; without `after`, the feed gives what is kept"
    )]
    Pruned,
    #[error(transparent)]
    Store(#[from] anyhow::Error),
}

impl UnitOfWork<'_> {
    /// The id and the cursor of the next change.
    fn name_change(
        &mut self,
        subject: &dyn std::fmt::Display,
        revision: i64,
        transitions: &[String],
    ) -> (String, String) {
        self.head.changes += 1;
        let seq = self.head.changes;
        // A restored backup gives out the same numbers again, so an id or a cursor also depends on
        // what it stands for. Neither is random, so that a replay repeats them.
        let seed = format!(
            "{} {seq} {subject} {revision} {transitions:?} {}",
            self.head.identity, self.now.0
        );
        let digest = hex::encode(&Sha256::digest(seed)[..16]);
        (format!("chg_{digest}"), format!("{seq}-{}", &digest[..12]))
    }

    pub fn add_order_change(
        &mut self,
        record: &mut OrderRecord,
        transitions: Vec<String>,
    ) -> Result<()> {
        record.revision += 1;
        let (id, cursor) = self.name_change(
            &Subject::order(&record.reference),
            record.revision,
            &transitions,
        );
        let change = OrderChange {
            id,
            cursor,
            change_type: "order.updated".to_owned(),
            timestamp: Timestamp(self.now),
            transitions,
            order: record.order(),
            account: self.head.account.clone(),
        };
        self.changes.push(NewChange {
            seq: self.head.changes,
            body: Sample::Change.pack(&json::to_bytes(&change)?),
            id: change.id,
            cursor: change.cursor,
            resource: record.seq,
            event: None,
            previous: record.last_change.replace(self.head.changes),
        });
        Ok(())
    }

    pub fn add_change(
        &mut self,
        record: &mut Record,
        transitions: Vec<String>,
        event: Option<i64>,
    ) -> Result<()> {
        record.revision += 1;
        let (id, cursor) = self.name_change(&record.key, record.revision, &transitions);
        let seq = self.head.changes;
        let change = Change {
            id,
            cursor,
            change_type: format!("{}.updated", record.key.kind),
            timestamp: Timestamp(self.now),
            transitions,
            resource: record.resource(),
            account: self.head.account.clone(),
        };
        if change.is_funding_signal() {
            record.signal = change
                .resource
                .fact(FactName::Funding)
                .map(|funding| funding.source.clone());
        }
        let body = Sample::Change.pack(&json::to_bytes(&change)?);
        let previous = record.last_change.replace(seq);
        self.changes.push(NewChange {
            seq,
            id: change.id,
            cursor: change.cursor,
            resource: record.seq,
            event,
            previous,
            body,
        });
        Ok(())
    }
}

/// Whether a stored change passes a filter.
pub(super) fn passes(only: &Only, body: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Transitions {
        transitions: Vec<String>,
    }
    // The type follows the id and the cursor, which have no comma. Every push asks, so this spares the parsing.
    let is_order = body.split(|byte| *byte == b',').nth(2) == Some(br#""type":"order.updated""#);
    only.passes(is_order, || {
        serde_json::from_slice(body)
            .ok()
            .map(|change: Transitions| change.transitions)
    })
}

/// What both shapes of a change have.
#[derive(Deserialize)]
pub(super) struct Heading {
    pub id: String,
    pub cursor: String,
    pub timestamp: Timestamp,
    resource: Option<Subject>,
    order: Option<Referenced>,
}

#[derive(Deserialize)]
struct Referenced {
    reference: String,
}

impl Heading {
    pub fn subject(&self) -> Option<Subject> {
        self.resource
            .clone()
            .or_else(|| Some(Subject::order(&self.order.as_ref()?.reference)))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Feed<'a>(&'a Ledger);

impl Ledger {
    pub fn feed(&self) -> Feed<'_> {
        Feed(self)
    }
}

impl Feed<'_> {
    /// Waits up to `wait` for there to be any. `next` moves past those that `only` leaves out.
    pub async fn read(
        self,
        after: Option<&str>,
        only: &Only,
        limit: usize,
        wait: Duration,
    ) -> Result<Changes, FeedError> {
        let began = Instant::now();
        let mut position = Position::find(&mut self.0.store.read().await?, after).await?;
        let mut at_once = if *only == Only::Resources {
            limit
        } else {
            SCAN_AT_ONCE
        };
        loop {
            let changed = self.0.wakeups.changed.notified();
            let found = sql::after(&mut self.0.store.read().await?, position.seq, at_once).await?;
            let (is_at_end, mut items) = (found.is_empty(), Vec::new());
            for mut change in found {
                if items.len() == limit {
                    break;
                }
                position.advance(&mut change)?;
                if passes(only, &change.body) {
                    items.push(serde_json::from_slice(&change.body).map_err(anyhow::Error::from)?);
                }
            }
            if !items.is_empty()
                || began.elapsed() >= if is_at_end { wait } else { wait.max(SCAN_FOR) }
            {
                return Ok(Changes {
                    items,
                    next: position.cursor,
                });
            }
            if is_at_end {
                tracing::debug!(after = position.cursor, "a reader waits for a change");
                let _ = timeout_at((began + wait).min(Instant::now() + POLL), changed).await;
            } else {
                at_once = SCAN_AT_ONCE;
            }
        }
    }
}
