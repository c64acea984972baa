//! The loop of the instance that has a handler's lease: read changes, call the handler, record the outcomes.
//!
//! Calls run beside the steps that use the database. Those steps run one at a time, so that each sees what the last
//! one wrote.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, OptionFuture};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::breaker::Breaker;
use super::window::Window;
use super::{Called, Forwarder};
use crate::ledger::forwards::{Cursor, Fate, Outgoing, Progress};
use crate::ledger::work::Priority::{self, Listed, Routine, Urgent};
use crate::ledger::work::{Lease, POLL};
use crate::outbound::TIMEOUT;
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
const SHORTEST_SLEEP: Duration = Duration::from_millis(10);

/// What a step brings back.
enum Done {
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
    },
    Hurried {
        has_more: bool,
    },
}

type Step = BoxFuture<'static, Result<Done>>;

pub(super) struct Tenure {
    forwarder: Arc<Forwarder>,
    lease: Lease,
    window: Window,
    breaker: Breaker,
    calls: JoinSet<(Priority, Called)>,
    retrying: usize,
    newest_tried: i64,
    must_hurry: bool,
    last_change_at: Instant,
    // When each step is next due.
    feed_at: Instant,
    rows_at: [Instant; 3],
    record_at: Instant,
}

impl Tenure {
    pub fn new(forwarder: Arc<Forwarder>, lease: Lease) -> Self {
        let now = Instant::now();
        Self {
            breaker: Breaker::new(forwarder.ledger.timing.retry_base),
            forwarder,
            lease,
            window: Window::default(),
            calls: JoinSet::new(),
            retrying: 0,
            newest_tried: 0,
            must_hurry: false,
            last_change_at: now,
            feed_at: now,
            rows_at: [now; 3],
            record_at: now,
        }
    }

    /// Until the stop, or until the database fails it. The lease is given up only when no call is under way.
    pub async fn serve(mut self, cursor: Cursor, stopping: &CancellationToken) -> Result<()> {
        let served = self.run(cursor, stopping).await;
        while self.calls.join_next().await.is_some() {}
        served.and(self.forwarder.ledger.work().release(&self.lease).await)
    }

    async fn run(&mut self, cursor: Cursor, stopping: &CancellationToken) -> Result<()> {
        let ledger = self.forwarder.ledger.clone();
        self.window.reached = cursor.reached;
        for outgoing in ledger
            .forwards()
            .left_open(&self.forwarder.handler.name, &cursor)
            .await?
        {
            self.window.add(outgoing, Listed);
        }
        let (mut changed, mut asked) = (
            pin!(ledger.wakeups.changed.notified()),
            pin!(ledger.wakeups.forwards_due.notified()),
        );
        let (mut step, mut stop) = (None::<Step>, pin!(stopping.cancelled()));
        loop {
            let is_stopping = stopping.is_cancelled();
            if !is_stopping {
                self.start_calls();
                step = step.or_else(|| self.next_step());
            } else if step.is_none()
                && (self.window.has_unrecorded()
                    || !self.calls.is_empty() && Instant::now() >= self.record_at)
            {
                step = Some(self.record());
            } else if step.is_none() && self.calls.is_empty() {
                return Ok(());
            }
            let next = self
                .rows_at
                .into_iter()
                .chain([self.feed_at, self.record_at])
                .min();
            let next = next
                .into_iter()
                .chain([Instant::now() + SHORTEST_SLEEP])
                .max()
                .unwrap_or_else(Instant::now);
            let is_between_steps = step.is_none();
            tokio::select! {
                Some(called) = self.calls.join_next() => {
                    self.finish_call(called?);
                    while let Some(called) = self.calls.try_join_next() {
                        self.finish_call(called?);
                    }
                }
                Some(done) = OptionFuture::from(step.as_mut()) => {
                    step = None;
                    self.finish_step(done?);
                }
                () = &mut changed => {
                    changed.set(ledger.wakeups.changed.notified());
                    self.feed_at = Instant::now();
                }
                () = &mut asked, if is_between_steps => {
                    asked.set(ledger.wakeups.forwards_due.notified());
                    self.reread_rows();
                    self.record_at = Instant::now();
                }
                () = sleep_until(next), if is_between_steps => {}
                () = &mut stop, if !is_stopping => {}
            }
        }
    }

    fn start_calls(&mut self) {
        while self.calls.len() < self.forwarder.concurrency
            && self.lease.outlasts(TIMEOUT)
            && let Some((priority, change)) = self.choose()
            && let Some(outgoing) = self.window.start(change)
        {
            self.retrying += usize::from(priority == Routine);
            self.newest_tried = self.newest_tried.max(change);
            self.calls.spawn(
                self.forwarder
                    .clone()
                    .call(outgoing)
                    .map(move |called| (priority, called)),
            );
        }
    }

    fn choose(&mut self) -> Option<(Priority, i64)> {
        let oldest = |priority| {
            self.window
                .ready(priority)
                .first()
                .map(|change| (priority, *change))
        };
        let share = |part: usize| (self.forwarder.concurrency / part).max(1);
        if !self.breaker.is_down() {
            // Retries, which may all hang, get no more than half the calls. They are owed a quarter, or steady
            // traffic would put them off for good.
            let retry = |part| oldest(Routine).filter(|_| self.retrying < share(part));
            return oldest(Urgent).or(retry(4)).or(oldest(Listed)).or(retry(2));
        }
        let now = Instant::now();
        if oldest(Urgent).is_some() || now < self.breaker.next_probe {
            return oldest(Urgent);
        }
        // The newest is the likeliest to differ from those that failed.
        let newest = self
            .window
            .ready(Listed)
            .last()
            .map(|change| (Listed, *change));
        let has_room = self.calls.len() < share(2);
        let retry = oldest(Routine).filter(|_| has_room && now >= self.breaker.next_retry);
        let probe = newest
            .filter(|(_, change)| *change > self.newest_tried)
            .or(retry)
            .or(newest.filter(|_| has_room))?;
        self.breaker.probe(probe.0 == Routine);
        Some(probe)
    }

    fn finish_call(&mut self, (priority, called): (Priority, Called)) {
        let Forwarder {
            ledger, handler, ..
        } = &*self.forwarder;
        self.retrying -= usize::from(priority == Routine);
        if called.fate != Fate::Delivered {
            if self
                .breaker
                .fail(called.is_first_try, called.asked_wait, ledger.clock.now())
            {
                tracing::warn!(
                    handler = handler.name,
                    "the handler fails at everything, so it gets only probes until it is back"
                );
            }
        } else if self.breaker.succeed() {
            tracing::info!(handler = handler.name, "the handler is back");
            self.must_hurry = true;
        }
        self.window.finish(called.change, called.fate);
        self.record_soon();
    }

    fn record_soon(&mut self) {
        self.record_at = self.record_at.min(Instant::now() + RECORD_WITHIN);
    }

    /// An operator may have retried or skipped one that is in the window.
    fn reread_rows(&mut self) {
        self.window.drop_queued(&self.window.with_rows());
        self.rows_at = [Instant::now(); 3];
    }

    fn next_step(&mut self) -> Option<Step> {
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

    fn record(&mut self) -> Step {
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
            })
        })
    }

    fn finish_step(&mut self, done: Done) {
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
            } => {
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
