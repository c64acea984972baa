//! Recomputes the old orders' verdicts with the current rules, once all their payments are converted.

use anyhow::Result;
use tokio::time::Instant;

use crate::ledger::orders::OrderFilter;
use crate::ledger::{Ledger, PageRequest};
use crate::store::Store;

/// An order whose verdict stays the same is not written, so it is safe to run this again after a crash.
pub(super) async fn judge_all(ledger: &Ledger, store: &Store) -> Result<()> {
    let (all, mut pager) = (OrderFilter::default(), PageRequest::first(200).pager());
    while let Some(records) = pager.next(|page| ledger.orders().list(&all, page)).await? {
        let began = Instant::now();
        ledger
            .orders()
            .judge_again(&Vec::from_iter(records.iter().map(|record| record.seq)))
            .await?;
        store.give_way(began).await;
    }
    Ok(())
}
