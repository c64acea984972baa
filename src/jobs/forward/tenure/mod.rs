//! The loop of the instance that has a handler's lease: read changes, call the handler, record the outcomes.

mod steps;

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::OptionFuture;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use self::steps::Step;
use super::breaker::Breaker;
use super::window::Window;
use super::{Called, Forwarder};
use crate::ledger::forwards::{Cursor, Fate};
use crate::ledger::work::Lease;
use crate::ledger::work::Priority::{self, Listed, Routine, Urgent};
use crate::outbound::TIMEOUT;

const SHORTEST_SLEEP: Duration = Duration::from_millis(10);

pub(super) struct Tenure {
    forwarder: Arc<Forwarder>,
    lease: Lease,
    window: Window,
    breaker: Breaker,
    calls: JoinSet<(Priority, Called)>,
    retrying: usize,
    newest_tried: i64,
    must_hurry: bool,
    /// As of its beginning. After another, the window may hold what was erased, so it begins afresh.
    erasures: i64,
    is_stale: bool,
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
            erasures: 0,
            is_stale: false,
            last_change_at: now,
            feed_at: now,
            rows_at: [now; 3],
            record_at: now,
        }
    }

    /// Until the stop, or until the database fails it. The lease is given up only when no call is under way.
    pub async fn serve(mut self, cursor: Cursor, stopping: &CancellationToken) -> Result<()> {
        let mut served = self.run(cursor, stopping).await;
        while served.is_ok() && !stopping.is_cancelled() {
            let (cursor, _) = self.window.begin_record();
            self = Self::new(self.forwarder, self.lease);
            served = self.run(cursor, stopping).await;
        }
        while self.calls.join_next().await.is_some() {}
        served.and(self.forwarder.ledger.work().release(&self.lease).await)
    }

    async fn run(&mut self, cursor: Cursor, stopping: &CancellationToken) -> Result<()> {
        let ledger = self.forwarder.ledger.clone();
        self.window.reached = cursor.reached;
        self.erasures = ledger.forwards().erasures().await?;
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
            let is_stopping = stopping.is_cancelled() || self.is_stale;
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
                .fold(self.feed_at.min(self.record_at), Instant::min);
            let next = next.max(Instant::now() + SHORTEST_SLEEP);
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
}
