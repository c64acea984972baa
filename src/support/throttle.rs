//! Keeps a flood of one kind of trouble from filling the log.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_secs(10);

/// When a line was last let through, and how many have been held back since.
#[derive(Default)]
pub(crate) struct Throttle(Mutex<(Option<Instant>, u64)>);

impl Throttle {
    pub const fn new() -> Self {
        Self(Mutex::new((None, 0)))
    }

    /// If a line may be written now: how many were left out before it.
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
