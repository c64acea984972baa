//! What the loop asks of the database. Steps run beside the calls, and one at a time, so that each sees what the last
//! one wrote.

use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::time::Instant;

use super::{Forwarder, Tenure};
use crate::ledger::forwards::{Outgoing, Progress};
use crate::ledger::work::Priority::{self, Listed, Routine};
use crate::ledger::work::{Lease, POLL};
use crate::time::Moment;

const MIN_WINDOW: usize = 1024;
const MAX_WINDOW_BYTES: usize = 4 << 20;
/// Outcomes that nothing waits for gather this long, and share a write.
const RECORD_WITHIN: Duration = Duration::from_millis(50);
/// Often enough that the lease always outlasts a call.
const RENEW_EVERY: Duration = Duration::from_millis(1500);
/// How soon a change is noticed that another process has written: while there is traffic, and when there is none.
const FEED_POLLS: [Duration; 2] = [Duration::from_millis(20), Duration::from_millis(250)];
const QUIET_AFTER: Duration = Duration::from_secs(10);

/// What a step brings back.
pub(super) enum Done {
    FeedRead {
        found: Vec<Outgoing>,
        reached: i64,
    },
    RowsRead {
        priority: Priority,
        found: Vec<Outgoing>,
        next: Option<Moment>,
    },
    Recorded {
        lease: Lease,
        skipped: Vec<i64>,
        touched_rows: bool,
        erasures: i64,
    },
    Hurried {
        has_more: bool,
    },
}

pub(super) type Step = BoxFuture<'static, Result<Done>>;

impl Tenure {
    pub(super) fn record_soon(&mut self) {
        self.record_at = self.record_at.min(Instant::now() + RECORD_WITHIN);
    }

    /// An operator may have retried or skipped one that is in the window.
    pub(super) fn reread_rows(&mut self) {
        self.window.drop_queued(&self.window.with_rows());
        self.rows_at = [Instant::now(); 3];
    }

    pub(super) fn next_step(&mut self) -> Option<Step> {
        let (now, concurrency) = (Instant::now(), self.forwarder.concurrency);
        let size = MIN_WINDOW.max(4 * concurrency);
        let room = if self.window.bytes < MAX_WINDOW_BYTES {
            size.saturating_sub(self.window.len())
        } else {
            0
        };
        let is_starved = self.window.ready(Listed).len() < concurrency;
        let needs_rows = |priority: &Priority| {
            let ready = self.window.ready(*priority).len();
            now >= self.rows_at[*priority as usize]
                && (ready == 0 || ready < concurrency && room > 0)
        };
        if now >= self.record_at {
            Some(self.record())
        } else if self.must_hurry && !self.window.has_unrecorded() {
            let forwarder = self.forwarder.clone();
            Some(
                async move {
                    Ok(Done::Hurried {
                        has_more: forwarder
                            .ledger
                            .forwards()
                            .hurry(&forwarder.handler.name)
                            .await?,
                    })
                }
                .boxed(),
            )
        } else if let Some(priority) = Priority::ALL.into_iter().find(needs_rows) {
            Some(self.read_rows(priority, if room > 0 { 2 * concurrency } else { 1 }))
        } else if now >= self.feed_at && room >= if is_starved { 1 } else { size / 4 } {
            Some(self.read_feed(room))
        } else if self.window.has_unrecorded()
            && is_starved
            && (room < size / 2 || self.window.is_record_awaited())
        {
            Some(self.record())
        } else {
            None
        }
    }

    fn read_feed(&mut self, limit: usize) -> Step {
        self.feed_at =
            Instant::now() + FEED_POLLS[usize::from(self.last_change_at.elapsed() > QUIET_AFTER)];
        let (forwarder, reached) = (self.forwarder.clone(), self.window.reached);
        Box::pin(async move {
            let Forwarder {
                ledger, handler, ..
            } = &*forwarder;
            let (found, reached) = ledger
                .forwards()
                .untried(&handler.name, &handler.only, reached, limit)
                .await?;
            Ok(Done::FeedRead { found, reached })
        })
    }

    fn read_rows(&mut self, priority: Priority, limit: usize) -> Step {
        let (forwarder, have) = (self.forwarder.clone(), self.window.with_rows());
        // A handler that is down is probed with a retry that is not yet due, so that its return is noticed.
        let is_probe =
            priority == Routine && self.breaker.is_down() && self.window.ready(Routine).is_empty();
        Box::pin(async move {
            let Forwarder {
                ledger, handler, ..
            } = &*forwarder;
            let (horizon, limit) = if is_probe {
                (Moment(i64::MAX), 1)
            } else {
                (ledger.clock.now(), limit)
            };
            let (found, next) = ledger
                .forwards()
                .due(&handler.name, priority, horizon, limit, &have)
                .await?;
            Ok(Done::RowsRead {
                priority,
                found,
                next,
            })
        })
    }

    pub(super) fn record(&mut self) -> Step {
        self.record_at = Instant::now() + RENEW_EVERY;
        let (cursor, fates) = self.window.begin_record();
        let progress = Progress {
            cursor,
            fates,
            down_since: self.breaker.down_since,
        };
        let (forwarder, lease) = (self.forwarder.clone(), self.lease.clone());
        Box::pin(async move {
            let recorded = forwarder
                .ledger
                .forwards()
                .record(&forwarder.handler.name, &lease, &progress)
                .await?;
            let (lease, skipped) =
                recorded.context("another instance has taken the handler over")?;
            Ok(Done::Recorded {
                lease,
                skipped,
                touched_rows: !progress.fates.is_empty(),
                erasures: forwarder.ledger.forwards().erasures().await?,
            })
        })
    }

    pub(super) fn finish_step(&mut self, done: Done) {
        let now = Instant::now();
        match done {
            Done::FeedRead { reached, .. } if reached == self.window.reached => {}
            Done::FeedRead { found, reached } => {
                found
                    .into_iter()
                    .for_each(|outgoing| self.window.add(outgoing, Listed));
                (self.window.reached, self.feed_at, self.last_change_at) = (reached, now, now);
                self.record_soon();
            }
            Done::RowsRead {
                priority,
                found,
                next,
            } => {
                found
                    .into_iter()
                    .for_each(|outgoing| self.window.add(outgoing, priority));
                let wait = next.map_or(POLL, |next| {
                    POLL.min(next.since(self.forwarder.ledger.clock.now()))
                });
                self.rows_at[priority as usize] = now + wait;
            }
            Done::Recorded {
                lease,
                skipped,
                touched_rows,
                erasures,
            } => {
                self.is_stale |= erasures != self.erasures;
                self.lease = lease;
                self.window.recorded();
                self.window.drop_queued(&skipped);
                if touched_rows {
                    self.rows_at[Listed as usize..].fill(now);
                } else if !self.window.with_rows().is_empty() && self.breaker.is_down() {
                    self.reread_rows();
                }
            }
            Done::Hurried { has_more } => {
                (self.must_hurry, self.rows_at[Routine as usize]) = (has_more, now)
            }
        }
    }
}
