//! Rate-limits a repeated log message, so that one recurring problem cannot fill the log.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_secs(10);

/// Holds the time of the last logged line, and the number of lines suppressed since.
#[derive(Default)]
pub(crate) struct Throttle(Mutex<(Option<Instant>, u64)>);

impl Throttle {
    pub const fn new() -> Self {
        Self(Mutex::new((None, 0)))
    }

    /// Returns `None` if the line should be suppressed, or else the number of lines suppressed since the last one.
    pub fn pass(&self) -> Option<u64> {
        let (last, omitted) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if last.is_some_and(|last| last.elapsed() < INTERVAL) {
            *omitted += 1;
            return None;
        }
        *last = Some(Instant::now());
        Some(std::mem::take(omitted))
    }
}
