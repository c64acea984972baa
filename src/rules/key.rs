//! The identifiers of resources and orders.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Kind;

/// A resource's kind, and Relay's id for it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub(crate) struct Key {
    pub kind: Kind,
    pub id: String,
}

impl Key {
    /// Whether the text is valid as an event id, a resource id or an order reference.
    pub fn is_usable(id: &str) -> bool {
        (1..=255).contains(&id.chars().take(256).count()) && !id.contains(char::is_control)
    }

    pub fn payment(id: &str) -> Self {
        Self {
            kind: Kind::Payment,
            id: id.to_owned(),
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.id)
    }
}

/// The resource or order that a change, a history or an audit line is about.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Subject {
    pub kind: String,
    pub id: String,
}

impl Subject {
    pub const ORDER: &str = "order";

    pub fn order(reference: &str) -> Self {
        Self {
            kind: Self::ORDER.to_owned(),
            id: reference.to_owned(),
        }
    }
}

impl From<Key> for Subject {
    fn from(Key { kind, id }: Key) -> Self {
        Self {
            kind: kind.to_string(),
            id,
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.id)
    }
}
