//! The ledger, written out: as CSV, as a workbook, as a journal for hledger, and as a scenario for a replay.

pub(crate) mod entries;
mod hledger;
pub(crate) mod lists;
mod orders;
pub(crate) mod redact;
pub(crate) mod scenario;
pub(crate) mod sheet;
pub(crate) mod sums;
