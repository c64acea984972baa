//! What the observations of one resource add up to, and what that means for an order and for the books. Nothing here
//! does I/O, reads a clock, or knows how Relay spells anything.

mod amount;
mod attention;
pub(crate) mod books;
mod change;
mod difference;
mod evidence;
mod fact;
mod fact_table;
mod labels;
mod names;
mod observation;
mod only;
pub(crate) mod order;
mod rank;
mod resource;
mod schedule;
mod state;
mod sums;
#[cfg(test)]
mod tests;
mod transition;
mod versions;

pub use amount::Amount;
pub use change::Change;
pub use fact_table::{FactName, Kind};
pub use names::{Attention, FactState, OrderAttention, OrderState};
pub use order::{Order, OrderChange};
pub use resource::{Fact, Resource};
pub use transition::Transition;

pub(crate) use change::{Subject, Summary};
pub(crate) use difference::{differences, order_differences};
pub(crate) use evidence::{AnswerVerdict, Evidence};
pub(crate) use labels::{Label, Labels, is_hexadecimal};
pub(crate) use names::EntryType;
pub(crate) use observation::{Answer, Event, Key, Observation, Removal, Statement};
pub(crate) use only::Only;
pub(crate) use schedule::{FetchCause, Timing};
pub(crate) use state::Projection;
pub(crate) use sums::{Position, Sums};
