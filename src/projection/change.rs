//! What the merchant's app is told.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::openapi::{ObjectBuilder, Type};

use super::{
    Attention, Evidence, FactName, FactState, Key, Kind, Label, Labels, Projection, Resource,
    Statement, Transition,
};
use crate::time::Timestamp;

/// One change to a resource's data, attention or facts.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
/// # use relay_receiver::testing::{PaymentEvent, TestReceiver};
/// use relay_receiver::Change;
///
/// let receiver = TestReceiver::start(|receiver| {
///     receiver.handler("log", async |change: Change| {
///         assert_eq!(change.resource.id, "PMI-1");
///         assert_eq!(change.transitions, ["funding.funded", "status.successful"]);
///         Ok(())
///     })
/// })
/// .await?;
/// receiver.deliver(PaymentEvent::funded("PMI-1", "25.00")).await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[non_exhaustive]
pub struct Change {
    /// The same in the feed, in a push and in every retry.
    pub id: String,
    /// Its place in the feed.
    pub cursor: String,
    /// The resource's kind and `.updated`.
    #[serde(rename = "type")]
    #[schema(schema_with = change_types)]
    pub change_type: String,
    /// When it was written.
    pub timestamp: Timestamp,
    /// Each fact and the status that took a new value, and each reason for attention that appeared.
    pub transitions: Vec<String>,
    /// The resource just after the change.
    pub resource: Resource,
    /// The ledger's `RECEIVER_ACCOUNT`, if it had one by then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
}

/// As an enum, so that a generated client can tell a resource's change from an order's.
fn change_types() -> ObjectBuilder {
    let types = Kind::all().map(|kind| format!("{kind}.updated"));
    ObjectBuilder::new()
        .schema_type(Type::String)
        .enum_values(Some(types))
}

impl Change {
    /// Whether this change has `funding.funded`, the signal to fulfil. At most one change of a
    /// resource does, but a handler can be given that one change more than once.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
    /// # use relay_receiver::testing::{PaymentEvent, TestReceiver};
    /// let receiver = TestReceiver::start(|receiver| {
    ///     receiver.handler("credit", async |change| {
    ///         assert_eq!(change.is_funding_signal(), change.resource.version == Some(1));
    ///         Ok(())
    ///     })
    /// })
    /// .await?;
    /// receiver.deliver(PaymentEvent::funded("PMI-1", "25.00")).await?;
    /// receiver.deliver(PaymentEvent::settled("PMI-1", "24.75")).await?;
    /// # Ok(()) }
    /// ```
    pub fn is_funding_signal(&self) -> bool {
        let signal = Transition::Fact(FactName::Funding, FactState::Funded);
        self.typed_transitions()
            .any(|transition| transition == signal)
    }

    /// Its `transitions`, to match on.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
    /// # use relay_receiver::testing::{PaymentEvent, TestReceiver};
    /// use relay_receiver::{FactName, FactState, Transition};
    ///
    /// let receiver = TestReceiver::start(|receiver| {
    ///     receiver.handler("log", async |change| {
    ///         let first = change.typed_transitions().next();
    ///         assert_eq!(first, Some(Transition::Fact(FactName::Funding, FactState::Partial)));
    ///         Ok(())
    ///     })
    /// })
    /// .await?;
    /// receiver.deliver(PaymentEvent::partial("PMI-1", "10", "15")).await?;
    /// # Ok(()) }
    /// ```
    pub fn typed_transitions(&self) -> impl Iterator<Item = Transition> {
        Transition::read(&self.transitions)
    }
}

/// What a change is about: a resource, or an order.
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

impl std::fmt::Display for Subject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.kind, self.id)
    }
}

/// The parts of a resource whose change is worth telling.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Summary {
    fingerprint: Option<String>,
    labels: Labels,
    facts: BTreeMap<FactName, Statement>,
    pub attention: Vec<Attention>,
}

impl Summary {
    pub fn of(projection: &Projection) -> Self {
        Self {
            attention: projection.attention.clone(),
            ..Self::of_evidence(&projection.evidence)
        }
    }

    pub fn of_evidence(evidence: &Evidence) -> Self {
        let statement = |&name: &FactName| {
            Some((
                name,
                Statement {
                    state: evidence.state(name)?,
                    amount: evidence.amount(name).cloned(),
                },
            ))
        };
        Self {
            fingerprint: evidence.top.value().map(|top| top.fingerprint.clone()),
            labels: evidence.labels(),
            facts: evidence.facts.keys().filter_map(statement).collect(),
            attention: Vec::new(),
        }
    }

    fn state(&self, name: FactName) -> Option<FactState> {
        self.facts.get(&name).map(|fact| fact.state)
    }

    pub fn has_the_facts_of(&self, other: &Self) -> bool {
        self.facts == other.facts
    }

    pub fn new_states(&self, before: &Self) -> impl Iterator<Item = (FactName, FactState)> {
        self.facts
            .iter()
            .map(|(name, fact)| (*name, fact.state))
            .filter(|(name, state)| before.state(*name) != Some(*state))
    }

    /// `signalled`: whether the resource has ever had `funding.funded`.
    pub fn transitions(&self, before: &Self, signalled: bool) -> Vec<String> {
        let facts = self.new_states(before).map(|(name, state)| match state {
            FactState::Funded if signalled => Transition::FundingRestored,
            state => Transition::Fact(name, state),
        });
        let status = self
            .labels
            .get(&Label::Status)
            .into_iter()
            .filter(|status| before.labels.get(&Label::Status) != Some(status));
        let attention = self
            .attention
            .iter()
            .filter(|reason| !before.attention.contains(reason));
        facts
            .chain(status.cloned().map(Transition::Status))
            .chain(attention.copied().map(Transition::Attention))
            .map(|transition| transition.to_string())
            .collect()
    }

    /// What one observation did, for the history: its transitions, then `funding.amount` and the
    /// like for an amount that changed alone, or else `data`.
    pub fn effect(&self, before: &Self) -> Vec<String> {
        let mut effect = self.transitions(before, false);
        let resized = self.facts.iter().filter(|(name, fact)| {
            before
                .facts
                .get(name)
                .is_some_and(|was| was.state == fact.state && was != *fact)
        });
        effect.extend(resized.map(|(name, _)| format!("{name}.amount")));
        if effect.is_empty() && self.fingerprint != before.fingerprint {
            effect.push("data".to_owned());
        }
        effect
    }
}
