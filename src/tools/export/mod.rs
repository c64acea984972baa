//! The ledger, written out: as CSV, as a journal for hledger, and as a scenario for a replay.

pub(crate) mod books;
pub(crate) mod csv;
pub(crate) mod hledger;
mod orders;
pub(crate) mod redact;
pub(crate) mod scenario;
