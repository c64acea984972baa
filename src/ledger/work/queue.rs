//! The kinds of work, and one row of the table `work`.

use std::time::Duration;

use crate::rules::{Priority, Timing};
use crate::support::time::Moment;

/// How soon work is noticed that nobody has announced.
pub(crate) const POLL: Duration = Duration::from_secs(1);

/// How long a job has for its work. After that, the work is given out again.
pub(crate) const LEASE: Duration = Duration::from_millis(13_500);

/// A kind of work. The name is both the column `work.queue` and apalis's queue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Queue(pub &'static str);

impl Queue {
    /// An event that failed, and was set aside.
    pub const EVENT: Self = Self("event");
    /// A resource to ask Relay about.
    pub const FETCH: Self = Self("fetch");
    /// A resource that awaits settlement.
    pub const OVERDUE: Self = Self("overdue");
    /// An order with a timer, such as its expiry.
    pub const EXPIRY: Self = Self("expiry");
    /// The resources that a restore has yet to fetch. They are numbered below the row's subject.
    pub const RESTORE: Self = Self("restore");

    pub const OF_RESOURCES: [Self; 2] = [Self::FETCH, Self::OVERDUE];

    /// Rows with a time up to this one are due. An overdue row has the time of the funding, since the allowed wait is
    /// a setting that may change.
    pub fn horizon(self, now: Moment, timing: &Timing) -> Moment {
        match self {
            Self::OVERDUE => now - timing.settle_within - Duration::from_micros(1),
            _ => now,
        }
    }

    /// Whether its times are Relay's or the shop's, which a change of our clock does not move.
    pub(super) fn has_outside_times(self) -> bool {
        matches!(self, Self::OVERDUE | Self::EXPIRY | Self::RESTORE)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Due {
    pub queue: Queue,
    /// The number of the event, resource or order that the work is for, or 0.
    pub subject: i64,
    pub priority: Priority,
    pub at: Moment,
}

impl Due {
    pub fn new(queue: Queue, subject: i64, priority: Priority, at: Moment) -> Self {
        Self {
            queue,
            subject,
            priority,
            at,
        }
    }
}
