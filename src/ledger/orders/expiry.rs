//! Orders whose time runs out, and the last look at the payments that they list.

use anyhow::Result;

use super::review::{OrderEntry, expiry_slot};
use super::{OrderRecord, Orders, sql};
use crate::ledger::resources::Entry;
use crate::ledger::unit::{Mode, UnitOfWork};
use crate::ledger::work::{self, Priority, Queue};
use crate::projection::{Key, Kind};

const AT_ONCE: usize = 64;

impl Orders<'_> {
    /// Expires some of the orders whose time is up. False if there were none.
    pub async fn expire_some(self) -> Result<bool> {
        let mut unit = UnitOfWork::begin(self.0, Mode::Locked).await?;
        let upcoming =
            work::sql::upcoming(&mut unit.conn, &Queue::Expiry, Priority::Urgent, AT_ONCE).await?;
        let due: Vec<i64> = upcoming
            .into_iter()
            .filter(|(_, at)| *at <= unit.now)
            .map(|(order, _)| order)
            .collect();
        if due.is_empty() {
            return unit.abandon().await.map(|()| false);
        }
        // Cleared first, so that the row of an order which is gone does not stay due.
        work::sql::clear(
            &mut unit.writes,
            &due.iter().copied().map(expiry_slot).collect::<Vec<_>>(),
        )?;
        let (mut orders, mut listed) = (Vec::new(), Vec::new());
        for record in sql::by_seqs(&mut unit.conn, &due).await? {
            let mut entry = OrderEntry::new(record, "expiry");
            entry.scheduled = None;
            if entry.record.standing.expire(unit.now) {
                listed.extend(unit.load_listed(&entry.record, true).await?);
            }
            orders.push(entry);
        }
        unit.save_alone(&mut listed).await?;
        unit.review_orders(&listed, orders).await?;
        unit.commit().await.map(|_| true)
    }
}

impl UnitOfWork<'_> {
    /// Makes the payments that an order lists known, so that they are swept. If it has just expired, the unfinished
    /// ones are fetched.
    pub(super) async fn load_listed(
        &mut self,
        order: &OrderRecord,
        has_expired: bool,
    ) -> Result<Vec<Entry>> {
        let keys: Vec<Key> = order
            .standing
            .terms
            .payments
            .iter()
            .map(|id| Key {
                kind: Kind::Payment,
                id: id.clone(),
            })
            .collect();
        let mut entries = self.load(&keys.iter().collect::<Vec<_>>()).await?;
        for Entry { record, .. } in entries.values_mut() {
            record.listed = true;
            if has_expired && !record.projection.evidence.is_finished(Kind::Payment) {
                record.projection.request_fetch(self.now, true);
            }
        }
        Ok(entries.into_values().collect())
    }
}
