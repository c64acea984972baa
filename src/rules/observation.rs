//! What one event or one GET response said about one resource, in our words rather than Relay's.
//!
//! Observations are stored as JSON, so a field may be added with a default, and none may be renamed.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::{Amount, FactName, FactState, Labels};
use crate::support::time::Moment;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Observation {
    /// Its place in the order in which the ledger took things in. It is stored in a column of its own.
    #[serde(skip)]
    pub step: i64,
    pub source: Source,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    Event(Event),
    /// An event that names the resource and cannot be read. Its content is empty.
    HeldEvent {
        received_at: Moment,
    },
    Response(Response),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Event {
    pub id: String,
    pub version: i64,
    pub occurred_at: Moment,
    pub received_at: Moment,
}

impl Event {
    /// Relay knew of the event when it answered any GET that began after this moment.
    pub fn known_at(&self) -> Moment {
        self.occurred_at.min(self.received_at)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Response {
    pub version: Option<i64>,
    pub began_at: Moment,
    /// When each fact's money moved, if the profile has a field for that.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub moved_at: BTreeMap<FactName, Moment>,
    /// In a replay, the version that it ranked at in the ledger that recorded it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded_version: Option<i64>,
    /// It would take money back, so it does not count. It is kept so that a later response can confirm it.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_unconfirmed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Content {
    pub labels: Labels,
    /// A hash of the body's `data`.
    pub fingerprint: String,
    /// The observation says nothing about a fact that is not here.
    pub facts: BTreeMap<FactName, Statement>,
    /// The payment's status says that it was paid.
    #[serde(skip_serializing_if = "Not::not")]
    pub successful: bool,
    /// The payment's status says that it takes no more money.
    #[serde(skip_serializing_if = "Not::not")]
    pub closed: bool,
    /// Whether an amount is outstanding, if the body says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outstanding: Option<bool>,
    /// The body gives a refunded amount, or its event type tells of a refund that its status does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refund: Option<Refund>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Refund {
    /// The total that has been given back.
    pub amount: Option<Amount>,
    /// The confirmed amount in the same body.
    pub confirmed: Option<Amount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Statement {
    pub state: FactState,
    pub amount: Option<Amount>,
}

impl Observation {
    /// The ledger gives it its step when it takes it in.
    pub fn new(source: Source, content: Content) -> Self {
        Self {
            step: 0,
            source,
            content,
        }
    }

    pub fn held(received_at: Moment) -> Self {
        Self::new(Source::HeldEvent { received_at }, Content::default())
    }

    pub fn event(&self) -> Option<&Event> {
        match &self.source {
            Source::Event(event) => Some(event),
            _ => None,
        }
    }

    pub fn response(&self) -> Option<&Response> {
        match &self.source {
            Source::Response(response) => Some(response),
            _ => None,
        }
    }
}
