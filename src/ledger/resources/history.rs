//! What happened to a resource, in order.

use anyhow::Result;
use serde::Serialize;

use super::Resources;
use super::journal::{self, JournalEntry};
use crate::ledger::events::readings::{self, ReadEvent};
use crate::store::{Page, PageRequest};
use crate::time::Timestamp;

/// One event, fetch, dismissal or rebuild. A field that does not apply is null.
#[derive(Debug, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HistoryEntry {
    #[serde(skip)]
    pub step: i64,
    /// `event`, `fetch`, `dismissal` or `rebuild`. An order has `placed`, `edited`, `payment`, `expiry`, `cancellation`
    /// and `acceptance` in place of the first two.
    #[serde(rename = "type")]
    pub entry_type: String,
    /// When the event arrived, the GET began, or the action was taken.
    pub at: Timestamp,
    /// An event is `applied` or `held`; a fetch `merged`, `unconfirmed`, `failed`, `bad_key` or `rate_limited`.
    pub outcome: Option<String>,
    /// Why the event is held, why the fetch was made, what was dismissed, or the id of the payment that changed an order.
    pub reason: Option<String>,
    /// The field at fault, why the fetch changed nothing, an operator's note, or what an order had received by then.
    pub detail: Option<String>,
    /// What it changed, such as `funding.funded`, `funding.amount`, `status.successful` or `data`.
    pub changed: Vec<String>,
    pub event_id: Option<String>,
    pub event_type: Option<String>,
    pub version: Option<i64>,
    /// Whether a higher version had been seen before the event arrived.
    pub late: Option<bool>,
    pub deliveries: Option<i64>,
    pub last_received_at: Option<Timestamp>,
}

impl From<ReadEvent> for HistoryEntry {
    fn from(
        ReadEvent {
            reading,
            id,
            event_type,
            received_at,
            last_received_at,
            deliveries,
        }: ReadEvent,
    ) -> Self {
        Self {
            step: reading.step,
            entry_type: "event".to_owned(),
            at: received_at,
            outcome: Some(
                if reading.reason.is_some() {
                    "held"
                } else {
                    "applied"
                }
                .to_owned(),
            ),
            reason: reading.reason,
            detail: reading.detail,
            changed: reading.effect.0,
            event_id: Some(id),
            event_type,
            version: reading.version,
            late: Some(reading.late.0),
            deliveries: Some(deliveries),
            last_received_at: Some(last_received_at),
        }
    }
}

impl From<JournalEntry> for HistoryEntry {
    fn from(entry: JournalEntry) -> Self {
        Self {
            step: entry.step,
            entry_type: entry.entry_type,
            at: Timestamp(entry.at),
            outcome: entry.outcome,
            reason: entry.cause,
            detail: entry.detail,
            changed: entry.effect.0,
            event_id: None,
            event_type: None,
            version: None,
            late: None,
            deliveries: None,
            last_received_at: None,
        }
    }
}

impl Resources<'_> {
    pub async fn history(self, resource: i64, request: PageRequest) -> Result<Page<HistoryEntry>> {
        let mut conn = self.0.store.snapshot().await?;
        let events = readings::history(&mut conn, resource, request)
            .await?
            .map(HistoryEntry::from);
        let others = journal::list(&mut conn, resource, request)
            .await?
            .map(HistoryEntry::from);
        conn.rollback().await?;
        let more = events.next.or(others.next).is_some()
            || events.items.len() + others.items.len() > request.limit;
        let mut items: Vec<_> = events.items.into_iter().chain(others.items).collect();
        items.sort_by_key(|entry| {
            if request.newest_first {
                -entry.step
            } else {
                entry.step
            }
        });
        items.truncate(request.limit);
        Ok(Page {
            next: items.last().filter(|_| more).map(|entry| entry.step),
            items,
        })
    }
}
