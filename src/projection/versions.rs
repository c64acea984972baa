//! Which versions' events have been seen, in bounded space.

use serde::{Deserialize, Serialize};

/// Only the highest gap matters, so lower runs than these are forgotten.
const MAX_RUNS: usize = 32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Versions {
    /// Unbroken runs, ascending, each with its first and last version.
    runs: Vec<(i64, i64)>,
    /// Nothing is known of this version and those below it, except that it was seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    forgotten: Option<i64>,
}

impl Versions {
    pub fn insert(&mut self, version: i64) {
        if Some(version) <= self.forgotten {
            return;
        }
        let from = self.runs.partition_point(|&(_, last)| last < version - 1);
        let to = self
            .runs
            .partition_point(|&(first, _)| first - 1 <= version);
        let joined = self
            .runs
            .drain(from..to)
            .fold((version, version), |all, run| {
                (all.0.min(run.0), all.1.max(run.1))
            });
        self.runs.insert(from, joined);
        if self.runs.len() > MAX_RUNS {
            self.forgotten = Some(self.runs.remove(0).1);
        }
    }

    pub fn highest(&self) -> Option<i64> {
        self.runs.last().map(|&(_, last)| last)
    }

    /// The version just below the highest run.
    pub fn highest_missing(&self) -> Option<i64> {
        self.runs.last().map(|&(first, _)| first - 1)
    }

    pub fn is_broken(&self) -> bool {
        self.runs.len() > 1 || self.forgotten.is_some()
    }

    /// The highest run has grown down to what was forgotten. Inserting every version again, in
    /// ascending order and into a fresh `Versions`, makes it exact.
    pub fn needs_recount(&self) -> bool {
        self.forgotten.is_some() && self.forgotten == self.highest_missing()
    }
}
