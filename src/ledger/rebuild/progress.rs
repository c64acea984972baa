//! A rebuild that is under way, and what it reports.

use anyhow::Result;
use serde::Serialize;

use crate::ledger::Ledger;
use crate::relay::profile::Profile;
use crate::rules::Subject;

/// This many resources or orders share a transaction.
pub(super) const PAGE: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RebuildMode {
    /// Writes nothing.
    Check,
    Write,
    /// Also changes the ids of resources that have signalled `funding.funded`.
    Force,
}

/// A resource or an order that ends up different.
#[derive(Debug, Serialize)]
pub(crate) struct Difference {
    #[serde(flatten)]
    pub subject: Subject,
    /// Each part that differs, as `path: before -> after`.
    pub changes: Vec<String>,
}

pub(crate) trait Watcher: Send {
    fn stage(&mut self, name: &'static str, total: i64);
    fn advance(&mut self, done: usize);
    fn found(&mut self, difference: Difference) -> Result<()>;
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Outcome {
    pub different: usize,
    /// Resources that have signalled `funding.funded`, and whose events or responses name another id now.
    pub signalled_ids_changed: usize,
    /// Damaged rows that belong to no one resource: sums, counts, and lost observations.
    pub damaged: usize,
}

pub(super) struct Rebuild<'a> {
    pub ledger: &'a Ledger,
    pub profile: Profile,
    /// False for a check.
    pub writes: bool,
    pub watcher: &'a mut dyn Watcher,
    pub different: usize,
}

impl Rebuild<'_> {
    pub fn report(&mut self, subject: Subject, changes: Vec<String>) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        self.different += 1;
        self.watcher.found(Difference { subject, changes })
    }
}

/// Names each part whose check has found damage.
pub(super) fn damage<const N: usize>(checks: [(&str, bool); N]) -> Vec<String> {
    let damaged = checks.into_iter().filter(|(_, is_damaged)| *is_damaged);
    damaged
        .map(|(part, _)| format!("{part}: damaged"))
        .collect()
}
