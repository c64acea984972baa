//! Tells a handler that is down as a whole from one that fails at some changes, and paces the probes of the former.

use std::time::Duration;

use tokio::time::Instant;

use crate::time::Moment;

/// So many first tries fail in a row. Retries do not count: their changes may be at fault.
const DOWN_AFTER: usize = 16;
/// A new change waits no longer for a handler that has come back.
const MAX_PROBE_PAUSE: Duration = Duration::from_secs(2);

pub(super) struct Breaker {
    retry_base: Duration,
    failures: usize,
    pub down_since: Option<Moment>,
    pub next_probe: Instant,
    /// Of a change that has failed before.
    pub next_retry: Instant,
}

impl Breaker {
    pub fn new(retry_base: Duration) -> Self {
        Self {
            retry_base,
            failures: 0,
            down_since: None,
            next_probe: Instant::now(),
            next_retry: Instant::now(),
        }
    }

    pub fn is_down(&self) -> bool {
        self.down_since.is_some()
    }

    /// True if it was down.
    pub fn succeed(&mut self) -> bool {
        self.failures = 0;
        self.down_since.take().is_some()
    }

    /// `asked` is how long the handler wants to be left alone. True if this takes it down.
    pub fn fail(&mut self, is_first_try: bool, asked: Duration, now: Moment) -> bool {
        self.failures += usize::from(is_first_try);
        let goes_down = self.failures >= DOWN_AFTER && !self.is_down();
        if goes_down {
            self.down_since = Some(now);
            self.probe(true);
        }
        if self.is_down() {
            self.next_probe = self.next_probe.max(Instant::now() + asked);
        }
        goes_down
    }

    pub fn probe(&mut self, is_retry: bool) {
        self.next_probe = Instant::now() + self.retry_base.min(MAX_PROBE_PAUSE);
        if is_retry {
            self.next_retry = Instant::now() + 2 * self.retry_base;
        }
    }
}
