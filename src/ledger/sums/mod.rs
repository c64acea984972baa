//! Sums that are kept for each day and each quarter of an hour, so that the report and the books need not read every
//! resource or entry.

mod account;
mod periods;
pub(super) mod sql;
mod totals;

pub(crate) use account::Account;
pub(super) use account::in_any_case;
pub(super) use periods::{QUARTER, split};
pub(super) use totals::SumChanges;
