//! What one event or one answer says, free of Relay's spellings.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Amount, FactName, FactState, Kind, Label, Labels};
use crate::time::Moment;

/// Names a resource.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub(crate) struct Key {
    pub kind: Kind,
    pub id: String,
}

impl Key {
    /// The rule for the ids of events and of resources alike.
    pub fn is_usable(id: &str) -> bool {
        (1..=255).contains(&id.chars().take(256).count()) && !id.contains(char::is_control)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.id)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Statement {
    pub state: FactState,
    pub amount: Option<Amount>,
}

#[derive(Clone, Debug)]
pub(crate) struct Observation {
    pub labels: Labels,
    pub data: Box<RawValue>,
    /// Equal for equal `data`.
    pub fingerprint: String,
    /// It is silent on the facts that are not here.
    pub facts: BTreeMap<FactName, Statement>,
    /// The payment's status says that it was paid.
    pub successful: bool,
    /// The payment's status says that it takes no more money.
    pub closed: bool,
    /// Whether an amount is outstanding, if it says.
    pub outstanding: Option<bool>,
}

/// Why the bodies of a resource are removed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Removal {
    /// For their age. The reference stays.
    Pruning,
    Erasure,
}

impl Removal {
    pub fn keeps(self, label: Label) -> bool {
        self == Self::Pruning || label != Label::Reference
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub id: String,
    pub version: i64,
    pub occurred_at: Moment,
    pub received_at: Moment,
    pub observation: Observation,
}

impl Event {
    /// A GET begun after this moment was answered by a Relay that knew of the event.
    pub fn known_at(&self) -> Moment {
        self.occurred_at.min(self.received_at)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub version: Option<i64>,
    pub began_at: Moment,
    /// When it says that a fact's money moved, if the profile has a field for that.
    pub moved_at: BTreeMap<FactName, Moment>,
    pub observation: Observation,
}
