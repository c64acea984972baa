//! A rebuild's last look at each order: its claims, its verdict, and the rows that follow from them.

use anyhow::Result;
use tokio::time::Instant;

use super::{Difference, PAGE, Rebuild, RebuildMode};
use crate::ledger::orders::review::{OrderEntry, expiry_slot};
use crate::ledger::orders::{OrderFilter, sql};
use crate::ledger::resources::journal;
use crate::ledger::unit::{Mode, UnitOfWork};
use crate::ledger::{PageRequest, attention, head, work};
use crate::projection::{Subject, order_differences};

impl Rebuild<'_> {
    pub(super) async fn review_orders(&mut self) -> Result<()> {
        let (ledger, all, mut pager) = (
            self.ledger,
            OrderFilter::default(),
            PageRequest::first(PAGE).pager(),
        );
        self.watcher.stage(
            "orders",
            head::read(&mut ledger.store.read().await?).await?.orders,
        );
        while let Some(records) = pager.next(|page| ledger.orders().list(&all, page)).await? {
            let seqs: Vec<i64> = records.iter().map(|record| record.seq).collect();
            // Without the lock first, since most turn out the same.
            if !review(&mut UnitOfWork::begin(ledger, Mode::Draft).await?, &seqs)
                .await?
                .is_empty()
            {
                let (began, mut unit) = (
                    Instant::now(),
                    UnitOfWork::begin(ledger, Mode::Locked).await?,
                );
                let differences = review(&mut unit, &seqs).await?;
                match self.mode {
                    RebuildMode::Check => unit.abandon().await?,
                    RebuildMode::Write | RebuildMode::Force => drop(unit.commit().await?),
                }
                ledger.store.give_way(began).await;
                self.outcome.different += differences.len();
                differences
                    .into_iter()
                    .try_for_each(|difference| self.watcher.found(difference))?;
            }
            self.watcher.advance(seqs.len());
        }
        Ok(())
    }
}

async fn review(unit: &mut UnitOfWork<'_>, seqs: &[i64]) -> Result<Vec<Difference>> {
    let wanted: Vec<_> = seqs.iter().map(|seq| (Subject::ORDER, *seq)).collect();
    let (mut marked, mut entries) = (attention::of(&mut unit.conn, &wanted).await?, Vec::new());
    for record in sql::by_seqs(&mut unit.conn, seqs).await? {
        let mut entry = OrderEntry::new(record, journal::REBUILD);
        entry.gathers = true;
        entry.marked = marked.remove(&entry.record.seq).unwrap_or_default();
        if entry.scheduled.is_some()
            && !work::sql::exists(&mut unit.conn, &expiry_slot(entry.record.seq)).await?
        {
            entry.scheduled = None;
        }
        entries.push(entry);
    }
    let mut differences = Vec::new();
    for entry in unit.review_orders(&[], entries).await?.into_values() {
        let Some(stored) = &entry.stored else {
            continue;
        };
        let mut changes = order_differences(&stored.order(), &entry.record.order())?;
        let faults = [
            ("verdict", stored.standing.verdict.is_none()),
            ("claims", entry.has_new_claims && changes.is_empty()),
            (
                "attention rows",
                entry.marked != stored.standing.attention(),
            ),
            ("schedule", entry.scheduled != stored.standing.expiry()),
        ];
        changes.extend(
            faults
                .iter()
                .filter(|(_, is_damaged)| *is_damaged)
                .map(|(part, _)| format!("{part}: damaged")),
        );
        if !changes.is_empty() {
            differences.push(Difference {
                subject: Subject::order(&stored.reference),
                changes,
            });
        }
    }
    Ok(differences)
}
