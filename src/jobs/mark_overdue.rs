//! The job that marks settlements as overdue, once they have waited for RECEIVER_SETTLE_WITHIN.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::job::{Context, Job};
use crate::ledger::seq::ResourceSeq;
use crate::ledger::work::{Limits, Queue};

#[derive(Serialize, Deserialize)]
pub(super) struct MarkOverdue {
    resources: Vec<ResourceSeq>,
}

impl Job for MarkOverdue {
    const QUEUE: Queue = Queue::OVERDUE;

    fn limits(_: &Context) -> Option<Limits> {
        Some(Limits {
            jobs: 1,
            batch: 256,
        })
    }

    fn new(subjects: &[i64]) -> Self {
        Self {
            resources: subjects.iter().copied().map(ResourceSeq).collect(),
        }
    }

    async fn run(self, context: &Context) -> Result<()> {
        context.ledger.resources().refresh(self.resources).await
    }
}
