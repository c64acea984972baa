//! The ledger, written out: as CSV for the books, and as a scenario for a replay.

pub(crate) mod csv;
mod orders;
mod redact;
pub(crate) mod scenario;
