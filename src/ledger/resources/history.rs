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
    /// `event`, `fetch`, `dismissal`, `erasure` or `rebuild`. An order has `placed`, `edited`, `payment`, `expiry`, `cancellation`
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
    /// The person who acted, as the audit names them.
    pub who: Option<String>,
    /// What it changed, such as `funding.funded`, `funding.amount`, `status.successful` or `data`.
    pub changed: Vec<String>,
    pub event_id: Option<String>,
    pub event_type: Option<String>,
    pub version: Option<i64>,
    /// Whether a higher version had been seen before the event arrived.
    pub late: Option<bool>,
    pub deliveries: Option<i64>,
    pub last_received_at: Option<Timestamp>,
    /// Whether the event's body, or the answer, is there to be read.
    #[serde(skip)]
    pub has_body: bool,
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
            has_body,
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
            who: None,
            changed: reading.effect.0,
            event_id: Some(id),
            event_type,
            version: reading.version,
            late: Some(reading.late.0),
            deliveries: Some(deliveries),
            last_received_at: Some(last_received_at),
            has_body,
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
            who: entry.who,
            changed: entry.effect.0,
            event_id: None,
            event_type: None,
            version: None,
            late: None,
            deliveries: None,
            last_received_at: None,
            has_body: entry.answered.0,
        }
    }
}

impl Resources<'_> {
    /// The first and last of each run of versions whose events never came, from the lowest that did up to `highest`.
    pub async fn missing_versions(
        self,
        resource: i64,
        highest: Option<i64>,
    ) -> Result<Vec<(i64, i64)>> {
        let mut seen = readings::versions(&mut self.0.store.read().await?, resource).await?;
        seen.sort_unstable();
        let between = seen.windows(2).map(|pair| (pair[0] + 1, pair[1] - 1));
        let above = seen
            .last()
            .zip(highest)
            .filter(|(last, highest)| *last < highest)
            .map(|(last, highest)| (last + 1, highest));
        Ok(between
            .chain(above)
            .filter(|(first, last)| first <= last)
            .collect())
    }

    /// In the order that things took effect, which their times need not be in.
    pub async fn history(self, resource: i64, request: PageRequest) -> Result<Page<HistoryEntry>> {
        let mut conn = self.0.store.snapshot().await?;
        let events = readings::history(&mut conn, resource, request)
            .await?
            .map(HistoryEntry::from);
        let removed_until = journal::removed_until(&mut conn, resource).await?;
        let others = journal::list(&mut conn, resource, request)
            .await?
            .map(|entry| {
                let entry = HistoryEntry::from(entry);
                HistoryEntry {
                    has_body: entry.has_body && entry.step > removed_until,
                    ..entry
                }
            });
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
        // Events that share a batch are applied by version, so one may stand above a higher one that came before it.
        let arrivals: Vec<_> = items
            .iter()
            .map(|entry| (entry.version, entry.at))
            .collect();
        for entry in items.iter_mut().filter(|entry| entry.version.is_some()) {
            entry.late = entry.late.max(Some(
                arrivals
                    .iter()
                    .any(|(version, at)| *version > entry.version && *at < entry.at),
            ));
        }
        items.truncate(request.limit);
        Ok(Page {
            next: items.last().filter(|_| more).map(|entry| entry.step),
            items,
        })
    }
}
