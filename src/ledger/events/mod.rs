//! Verified deliveries: stored by the inbox, pending, and then applied or held.

mod apply;
pub(crate) mod pending;
pub(super) mod readings;
pub(crate) mod sql;
mod traffic;

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Ledger, Page, PageRequest};
use crate::store::queue;
use crate::time::{Moment, Period};

pub(crate) use sql::{Body, EventRow, EventStatus, NewEvent, StoredEvent};

#[derive(Clone, Copy)]
pub(crate) struct Events<'a>(&'a Ledger);

impl Ledger {
    pub fn events(&self) -> Events<'_> {
        Events(self)
    }
}

impl Events<'_> {
    pub async fn find(self, id: &str) -> Result<Option<EventRow>> {
        sql::find(&mut self.0.store.read().await?, id).await
    }

    pub async fn list(
        self,
        status: Option<EventStatus>,
        event_type: Option<&str>,
        request: PageRequest,
    ) -> Result<Page<EventRow>> {
        sql::list(&mut self.0.store.read().await?, status, event_type, request).await
    }

    /// The types that have come, in order, as far as a list to choose from goes.
    pub async fn types(self) -> Result<Vec<String>> {
        // From one to the next by the index, and not through every event.
        let sql = "WITH RECURSIVE known (type) AS (
            SELECT min(type) FROM events UNION ALL SELECT (SELECT min(type) FROM events WHERE type > known.type) FROM known WHERE type IS NOT NULL
        ) SELECT type FROM known WHERE type IS NOT NULL LIMIT 200";
        let types: Vec<(String,)> = self.0.store.read().await?.all(sql, vec![]).await?;
        Ok(types.into_iter().map(|(name,)| name).collect())
    }

    pub async fn body(self, id: &str) -> Result<Option<Body>> {
        sql::body(&mut self.0.store.read().await?, id).await
    }

    /// With their bodies, in the order of `seq`.
    pub async fn load(self, seqs: &[i64]) -> Result<Vec<StoredEvent>> {
        sql::load(&mut self.0.store.read().await?, seqs).await
    }

    /// The event and size of each of a resource's.
    pub async fn of_resource(self, resource: i64) -> Result<Vec<(i64, i64)>> {
        let outline = readings::outline(&mut self.0.store.read().await?, &[resource]).await?;
        Ok(outline
            .into_iter()
            .map(|(.., event, size)| (event, size))
            .collect())
    }

    /// The event, size and resource of each that arrived in a period, and is not pending.
    pub async fn received_in(
        self,
        period: Period,
        request: PageRequest,
    ) -> Result<Page<(i64, i64, Option<i64>)>> {
        readings::received_between(&mut self.0.store.read().await?, period.bounds(), request).await
    }

    /// How many new ones arrived in each hour since this one.
    pub async fn traffic(self, hour: Moment) -> Result<BTreeMap<Moment, i64>> {
        traffic::since(&mut self.0.store.read().await?, hour).await
    }

    /// Enqueues an apply job if any event waits, since its own may have been lost with a process. True if it did.
    pub async fn enqueue_if_waiting(self) -> Result<bool> {
        if pending::count_waiting(&mut self.0.store.read_to_write().await?, 1).await? == 0 {
            return Ok(false);
        }
        let mut conn = self.0.store.write().await?;
        queue::push_apply(&mut conn).await?;
        conn.commit().await.map(|()| true)
    }
}
