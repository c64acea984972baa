//! What Relay has lately sent, to hold a profile against.

use anyhow::Result;

use super::Profiles;
use crate::ledger::PageRequest;
use crate::ledger::events::{self, Body, EventStatus, StoredEvent};
use crate::ledger::resources::{self, journal};
use crate::projection::Key;

pub(crate) const MAX_EVENTS: usize = 20_000;
/// Older than those.
const HELD: usize = 1000;
pub(crate) const MAX_ANSWERS: usize = 200;
/// For each of the three.
pub(crate) const MAX_BYTES: usize = 16 << 20;

impl Profiles<'_> {
    /// Newest first.
    pub async fn recent_events(self) -> Result<Vec<StoredEvent>> {
        let mut conn = self.0.store.read().await?;
        let (mut found, mut bytes, mut pager) = (Vec::new(), 0, PageRequest::newest(500).pager());
        while found.len() < MAX_EVENTS
            && bytes < MAX_BYTES
            && let Some(events) = pager
                .next(|page| events::sql::scan(&mut conn, page))
                .await?
        {
            bytes += events.iter().map(|event| event.body.len()).sum::<usize>();
            found.extend(events.into_iter().rev());
        }
        let older = PageRequest {
            after: found.last().map(|oldest| oldest.seq),
            ..PageRequest::newest(HELD)
        };
        bytes = 0;
        for held in events::sql::list(&mut conn, Some(EventStatus::Held), None, older)
            .await?
            .items
        {
            found.extend(
                events::sql::load(&mut conn, &[held.seq])
                    .await?
                    .into_iter()
                    .inspect(|event| bytes += event.body.len()),
            );
            if bytes >= MAX_BYTES {
                break;
            }
        }
        found.retain(|event| event.remains.is_none());
        Ok(found)
    }

    /// Each with the resource that was asked for.
    pub async fn recent_answers(self) -> Result<Vec<(Key, Vec<u8>)>> {
        let mut conn = self.0.store.read().await?;
        let (mut found, mut bytes) = (Vec::new(), 0);
        for (resource, step) in journal::recent_answers(&mut conn, MAX_ANSWERS).await? {
            let key = resources::sql::keys_by_seq(&mut conn, &[resource])
                .await?
                .remove(&resource);
            found.extend(
                key.zip(
                    journal::answer_at(&mut conn, resource, step)
                        .await?
                        .and_then(Body::kept),
                )
                .inspect(|(_, body)| bytes += body.len()),
            );
            if bytes >= MAX_BYTES {
                break;
            }
        }
        Ok(found)
    }
}
