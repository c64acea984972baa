//! The work that a resource has coming.

use anyhow::Result;

use super::{Record, Resources, sql};
use crate::ledger::unit::{Mode, UnitOfWork};
use crate::ledger::work::{self, Priority, Queue, Slot};
use crate::projection::Timing;
use crate::time::Moment;

const OVERDUE_AT_ONCE: usize = 256;

pub(super) fn slots(resource: i64) -> [Slot; 4] {
    let [urgent, listed, routine] =
        Priority::ALL.map(|priority| Slot::new(Queue::Fetch, resource, priority));
    [
        urgent,
        listed,
        routine,
        Slot::new(Queue::Overdue, resource, Priority::Urgent),
    ]
}

pub(super) fn due(record: &Record, timing: &Timing) -> Vec<(Slot, Moment)> {
    let due = record.projection.due(timing);
    let [urgent, listed, routine] =
        [due.urgent, due.listed, due.routine].map(|due| Some(due?.0).filter(|_| record.listed));
    let times = [urgent, listed, routine, record.projection.overdue_watch()];
    slots(record.seq)
        .into_iter()
        .zip(times)
        .filter_map(|(slot, at)| Some((slot, at?)))
        .collect()
}

impl Resources<'_> {
    /// Marks some of the settlements that the clock has made overdue. False if there were none.
    pub async fn mark_overdue(self) -> Result<bool> {
        let horizon = self.0.work().horizon(&Queue::Overdue);
        let mut conn = self.0.store.read_to_write().await?;
        let upcoming = work::sql::upcoming(
            &mut conn,
            &Queue::Overdue,
            Priority::Urgent,
            OVERDUE_AT_ONCE,
        )
        .await?;
        let due: Vec<i64> = upcoming
            .into_iter()
            .filter(|(_, at)| *at <= horizon)
            .map(|(resource, _)| resource)
            .collect();
        // Where none is there any more, only their rows are left to clear.
        let due = Some(sql::fitting(&mut conn, &due).await?)
            .filter(|found| !found.is_empty())
            .unwrap_or(due);
        drop(conn);
        if due.is_empty() {
            return Ok(false);
        }
        let mut unit = UnitOfWork::begin(self.0, Mode::Locked).await?;
        let entries = unit.load_to_reschedule(&due).await?;
        unit.save(entries).await?;
        unit.commit().await?;
        Ok(true)
    }
}
