//! The job that runs orders' timers: the fetch before an expiry, the expiry itself, and the limit on a review.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::job::{Context, Job};
use crate::ledger::seq::OrderSeq;
use crate::ledger::work::{Limits, Queue};

#[derive(Serialize, Deserialize)]
pub(super) struct ExpireOrders {
    orders: Vec<OrderSeq>,
}

impl Job for ExpireOrders {
    const QUEUE: Queue = Queue::EXPIRY;

    fn limits(_: &Context) -> Option<Limits> {
        Some(Limits { jobs: 1, batch: 64 })
    }

    fn new(subjects: &[i64]) -> Self {
        Self {
            orders: subjects.iter().copied().map(OrderSeq).collect(),
        }
    }

    async fn run(self, context: &Context) -> Result<()> {
        context.ledger.orders().run_timers(&self.orders).await
    }
}
