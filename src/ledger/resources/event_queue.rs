//! The stored events of some resources, one resource after another, with a page of bodies in memory at a time.

use std::collections::{HashMap, VecDeque};

use anyhow::Result;

use super::Record;
use crate::ledger::events::StoredEvent;
use crate::ledger::events::readings::{self, ReadingRow};
use crate::projection::Key;
use crate::store::{Conn, within_budget};

const AT_ONCE: usize = 500;

/// The step, event and size of each event that a rebuild gives to a resource.
pub(in crate::ledger) type Arriving = HashMap<Key, Vec<(i64, i64, i64)>>;

pub(super) struct EventQueue {
    /// The place of its resource, and its step, number and size.
    waiting: VecDeque<(usize, i64, i64, i64)>,
    loaded: HashMap<i64, (ReadingRow, StoredEvent)>,
}

impl EventQueue {
    pub async fn of(conn: &mut Conn, records: &[&Record], arriving: &Arriving) -> Result<Self> {
        let seqs: Vec<i64> = records.iter().map(|record| record.seq).collect();
        let mut own = HashMap::<_, Vec<_>>::new();
        for (resource, step, event, size) in readings::outline(conn, &seqs).await? {
            own.entry(resource).or_default().push((step, event, size));
        }
        let mut waiting = Vec::new();
        for (place, record) in records.iter().enumerate() {
            let events = [own.get(&record.seq), arriving.get(&record.key)]
                .into_iter()
                .flatten()
                .flatten();
            waiting.extend(events.map(|&(step, event, size)| (place, step, event, size)));
        }
        waiting.sort_unstable();
        waiting.dedup();
        Ok(Self {
            waiting: waiting.into(),
            loaded: HashMap::new(),
        })
    }

    /// The next event of the record at this place, in the order that they were first merged.
    pub async fn next(
        &mut self,
        conn: &mut Conn,
        place: usize,
    ) -> Result<Option<&(ReadingRow, StoredEvent)>> {
        while let Some(&(_, _, event, _)) = self.waiting.front().filter(|next| next.0 == place) {
            if !self.loaded.contains_key(&event) {
                let sized: Vec<_> = self
                    .waiting
                    .iter()
                    .take(AT_ONCE)
                    .map(|&(.., event, size)| (event, size))
                    .collect();
                self.loaded.clear();
                let page = readings::with_bodies(conn, &within_budget(&sized)).await?;
                self.loaded
                    .extend(page.into_iter().map(|both| (both.0.event, both)));
            }
            self.waiting.pop_front();
            if self.loaded.contains_key(&event) {
                return Ok(self.loaded.get(&event));
            }
        }
        Ok(None)
    }
}
