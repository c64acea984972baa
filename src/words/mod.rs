//! The ledger's names and figures as a person reads them, in the console and in alerts. Each of those escapes the text
//! in its own way. What stands in backticks is a command or a setting.

mod figures;
mod links;
mod names;

pub(crate) use figures::*;
pub(crate) use links::*;
pub(crate) use names::*;
