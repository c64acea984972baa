//! One mechanism for all work that is due, leased and tried again.
//!
//! A row of `work` says that a subject is due at some time. Whatever makes it due writes that row in its own
//! transaction, and whatever does the work removes or moves it. Meanwhile a lease keeps others away. If its holder
//! dies the lease runs out, and if it fails the lease is kept for a growing wait.

pub(super) mod leases;
pub(super) mod sql;

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Ledger;
use super::status::gauges;
use crate::store::queue;
use crate::time::{Moment, backoff};

pub(crate) use leases::{LEASE, Lease};

/// How soon work is noticed that nobody has announced.
pub(crate) const POLL: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
pub(crate) enum Queue {
    /// An event that failed, and was set aside.
    #[strum(to_string = "event")]
    Event,
    /// A resource to ask Relay about.
    #[strum(to_string = "fetch")]
    Fetch,
    /// A resource that awaits settlement. Its time is when it was funded, since the allowed wait is a setting.
    #[strum(to_string = "overdue")]
    Overdue,
    /// An order whose time runs out.
    #[strum(to_string = "expiry")]
    Expiry,
    /// Resources of an earlier format are left.
    #[strum(to_string = "upgrade")]
    Upgrade,
    /// Retention's next pass.
    #[strum(to_string = "prune")]
    Prune,
    /// It has no rows. Its lease is for sending a digest, and for the pause after one.
    #[strum(to_string = "alert")]
    Alert,
    /// A change that this handler failed to take, or that waited behind one.
    #[strum(to_string = "forward:{0}")]
    Forward(String),
}

impl Queue {
    /// The subject of a lease that covers a whole queue.
    pub const WHOLE: i64 = 0;

    fn is_leased_whole(&self) -> bool {
        !matches!(self, Self::Event | Self::Fetch)
    }

    fn priorities(&self) -> &'static [Priority] {
        if matches!(self, Self::Fetch | Self::Forward(_)) {
            &Priority::ALL
        } else {
            &[Priority::Urgent]
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Priority {
    /// Doubts, and single requests.
    Urgent = 0,
    /// Requests that came as a list, and changes that wait for their first try.
    Listed = 1,
    /// Sweeps and retries.
    Routine = 2,
}

impl Priority {
    pub const ALL: [Self; 3] = [Self::Urgent, Self::Listed, Self::Routine];
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Slot {
    pub queue: Queue,
    pub subject: i64,
    pub priority: Priority,
}

impl Slot {
    pub fn new(queue: Queue, subject: i64, priority: Priority) -> Self {
        Self {
            queue,
            subject,
            priority,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Work<'a>(&'a Ledger);

impl Ledger {
    pub fn work(&self) -> Work<'_> {
        Work(self)
    }
}

impl Work<'_> {
    /// Leases what is due, so that no more than `at_once` leases are held among all instances, and in the same
    /// transaction enqueues a job for each in `job_queue`. Tells how many, and how long until more is due.
    pub async fn dispatch(
        self,
        queue: &Queue,
        at_once: usize,
        job_queue: &str,
    ) -> Result<(usize, Duration)> {
        let (subjects, wait) = self.choose(queue, at_once).await?;
        if subjects.is_empty() {
            return Ok((0, wait));
        }
        let mut conn = self.0.store.write().await?;
        let taken = leases::take(&mut conn, queue, &subjects, leases::new_holder()).await?;
        queue::push(&mut conn, job_queue, &taken).await?;
        conn.commit().await?;
        Ok((taken.len(), wait))
    }

    async fn choose(self, queue: &Queue, at_once: usize) -> Result<(Vec<i64>, Duration)> {
        let mut conn = self.0.store.read_to_write().await?;
        let horizon = self.horizon(queue);
        let (mut due, mut wait) = (Vec::new(), POLL);
        for &priority in queue.priorities() {
            for (subject, at) in sql::upcoming(&mut conn, queue, priority, at_once).await? {
                if at > horizon {
                    wait = wait.min(at.since(horizon));
                } else if due.iter().all(|(other, _)| *other != subject) {
                    due.push((subject, priority));
                }
            }
        }
        if due.is_empty() {
            return Ok((Vec::new(), wait));
        }
        if let (Queue::Fetch, Some(until)) = (queue, gauges::read(&mut conn).await?.fetch_pause()) {
            return Ok((Vec::new(), until.0.since(Moment::now())));
        }
        let held = leases::count_held(&mut conn, queue).await?;
        let mut subjects = Vec::new();
        for (subject, priority) in due {
            // A quarter of the room is kept for urgent work, since all the rest may be hanging.
            let room = if priority == Priority::Urgent {
                at_once
            } else {
                at_once - at_once / 4
            };
            if held + subjects.len() < room {
                subjects.push(if queue.is_leased_whole() {
                    Queue::WHOLE
                } else {
                    subject
                });
            }
        }
        Ok((subjects, wait))
    }

    /// Rows with a time up to this are due.
    pub(super) fn horizon(self, queue: &Queue) -> Moment {
        let now = self.0.clock.now();
        if *queue == Queue::Overdue {
            now - self.0.timing.settle_within - Duration::from_micros(1)
        } else {
            now
        }
    }

    /// For a replay: no order that is there now expires, and no settlement becomes overdue, until it changes again.
    pub async fn drop_deadlines(self) -> Result<()> {
        let mut conn = self.0.store.write().await?;
        for queue in [Queue::Expiry, Queue::Overdue] {
            sql::clear_queue(&mut conn, &queue).await?;
        }
        conn.commit().await
    }

    pub async fn release(self, lease: &Lease) -> Result<()> {
        let mut conn = self.0.store.write().await?;
        leases::release(&mut conn, lease).await?;
        conn.commit().await?;
        self.0.wakeups.work_due.notify_one();
        Ok(())
    }

    /// Keeps the work from everyone for a wait that grows with each failure in a row, and tells that wait.
    pub async fn fail(self, lease: &Lease) -> Result<Duration> {
        let wait = backoff(
            Duration::from_secs(1),
            lease.failures.saturating_add(1),
            fastrand::u8(..),
        );
        let mut conn = self.0.store.write().await?;
        leases::keep(&mut conn, lease, wait, lease.failures.saturating_add(1)).await?;
        conn.commit().await?;
        Ok(wait)
    }

    /// After the clock was put back: starts each wait that was chosen "in the future" afresh.
    pub async fn rewind(self) -> Result<()> {
        let mut conn = self.0.store.write().await?;
        leases::rewind(&mut conn).await?;
        gauges::rewind(&mut conn).await?;
        conn.commit().await?;
        loop {
            let now = self.0.clock.now();
            let ahead = sql::chosen_ahead(&mut self.0.store.read().await?, now).await?;
            if ahead.is_empty() {
                return Ok(());
            }
            let mut conn = self.0.store.write().await?;
            sql::rewind(&mut conn, &ahead, now).await?;
            conn.commit().await?;
            self.0.wakeups.work_due.notify_one();
        }
    }

    pub async fn tidy(self) -> Result<()> {
        let mut conn = self.0.store.write().await?;
        queue::tidy(&mut conn).await?;
        leases::delete_abandoned(&mut conn).await?;
        conn.commit().await
    }
}
