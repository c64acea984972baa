//! Erasure and retention. Both put its remains in the place of each body of a resource, so that its facts, its entries
//! and its signal stay, and can be worked out again.

mod changes;
mod erase;
mod prune;
mod strays;

use anyhow::Result;

use super::events::{self, readings};
use super::resources::reread::Reader;
use super::resources::{Record, journal};
use super::status::gauges::{self, Gauge};
use super::unit::UnitOfWork;
use super::{Ledger, batches_within_budget, head};
use crate::projection::Removal;
use crate::relay::remains::AnswerRemains;
use crate::time::Moment;

pub(crate) use erase::{EraseError, Erased, Whose};

impl Ledger {
    pub(super) async fn has_removed_bodies(&self) -> Result<bool> {
        let mut conn = self.store.read().await?;
        Ok(head::read(&mut conn).await?.erasures > 0
            || gauges::read(&mut conn).await?.count(&Gauge::Pruned) > 0)
    }

    /// Whether any of a resource's bodies was erased or pruned.
    pub async fn lacks_bodies(&self, resource: i64) -> Result<bool> {
        let mut conn = self.store.read().await?;
        // A body that names a resource is never empty.
        let lacks_event = readings::outline(&mut conn, &[resource])
            .await?
            .iter()
            .any(|(.., size)| *size == 0);
        Ok(lacks_event || journal::removed_until(&mut conn, resource).await? > 0)
    }
}

impl UnitOfWork<'_> {
    async fn remove_bodies(&mut self, record: &mut Record, removal: Removal) -> Result<()> {
        let (profiles, key) = (self.profiles.clone(), &record.key);
        let reader = Reader::keeping_ids(&profiles, self.ledger);
        let outline = readings::outline(&mut self.conn, &[record.seq]).await?;
        let sized: Vec<(i64, i64)> = outline
            .into_iter()
            .map(|(.., event, size)| (event, size))
            .collect();
        for some in batches_within_budget(&sized) {
            for (row, event) in readings::with_bodies(&mut self.conn, &some).await? {
                let reading = reader.read_event(key, &row, &event);
                // Retention keeps a held body, which a better profile may yet read.
                if removal == Removal::Erasure || reading.event.is_ok() && event.remains.is_none() {
                    events::sql::remove_body(
                        &mut self.writes,
                        &event,
                        Some(key),
                        &reading,
                        removal,
                    )?;
                }
            }
        }
        for step in journal::with_answers(&mut self.conn, record.seq).await? {
            let body = journal::answer_at(&mut self.conn, record.seq, step)
                .await?
                .unwrap_or_default();
            let remains =
                AnswerRemains::encode(&reader.read_answer(key, &body, Moment::default()), removal)?;
            journal::remove_answer(&mut self.writes, step, remains)?;
        }
        record.projection.evidence.remove_data(removal);
        Ok(())
    }
}
