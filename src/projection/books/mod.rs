//! What a resource's observations move in the books. Each is cut down to a [`Line`], and the lines are kept in rank
//! order, so that a late one can be put in its place without the bodies.

mod line;
mod revision;
#[cfg(test)]
mod tests;
mod turnover;

use std::collections::BTreeMap;

use bigdecimal::BigDecimal;

use super::EntryType;
use crate::time::Moment;

pub(crate) use line::Observed;
pub(crate) use revision::{Revised, Revision, Segment};
pub(crate) use turnover::Turnover;

/// What an entry is for. A correction is for the same as the entry that it corrects.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Movement {
    pub occurred_at: Moment,
    /// An event's id, or `fetch`.
    pub source: String,
    pub entry_type: EntryType,
}

pub(crate) type Movements = BTreeMap<Movement, BigDecimal>;

impl Movement {
    /// The date of its entry: what belongs in a closed period is dated at the close.
    pub fn date(&self, closed_to: Option<Moment>) -> Moment {
        closed_to.map_or(self.occurred_at, |close| close.max(self.occurred_at))
    }
}

/// What must be added to `booked` to give `due`.
pub(crate) fn corrections(booked: Movements, mut due: Movements) -> Movements {
    for (movement, amount) in booked {
        *due.entry(movement).or_default() -= amount;
    }
    due.retain(|_, amount| !bigdecimal::Zero::is_zero(amount));
    due
}
