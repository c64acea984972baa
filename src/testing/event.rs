//! Events for a test to deliver.

use std::collections::BTreeMap;

use crate::relay::meanings::{Field, Meaning, ValueMeaning};
use crate::relay::profile::Spellings;
use crate::tools::simulator::lives::{EventName, Value};
use crate::tools::simulator::spelling;

/// A payment event for a test. On delivery, it gets its field names from the receiver's profile and its time from the
/// receiver's clock.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
/// # use relay_receiver::testing::{PaymentEvent, TestReceiver};
/// # let receiver = TestReceiver::start(|receiver| receiver).await?;
/// receiver.deliver(PaymentEvent::funded("PMI-1", "25.00").token("USDC").reference("order-1")).await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct PaymentEvent {
    id: String,
    pub(super) version: Option<i64>,
    name: EventName,
    fields: BTreeMap<Field, Value>,
}

impl PaymentEvent {
    /// Creates an event that says `amount` was received and nothing is outstanding.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
    /// # use relay_receiver::testing::{PaymentEvent, TestReceiver};
    /// # let receiver = TestReceiver::start(|receiver| receiver).await?;
    /// # use relay_receiver::{Attention, FactName, FactState, Kind};
    /// receiver.deliver(PaymentEvent::funded("PMI-1", "25.00")).await?;
    /// # let payment = receiver.ledger().resource(Kind::Payment, "PMI-1").await?.unwrap();
    /// assert_eq!(payment.fact(FactName::Funding).unwrap().state, FactState::Funded);
    /// # Ok(()) }
    /// ```
    pub fn funded(id: &str, amount: &str) -> Self {
        Self::new(id, EventName::Meaning(Meaning::Funded))
            .saying(ValueMeaning::StatusSuccessful)
            .with(Field::Amount, amount)
            .with(Field::OutstandingAmount, "0")
    }

    /// Creates an event for a partial payment. Relay's guide documents no such event, so its type and status are made
    /// up.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
    /// # use relay_receiver::testing::{PaymentEvent, TestReceiver};
    /// # let receiver = TestReceiver::start(|receiver| receiver).await?;
    /// # use relay_receiver::{Attention, FactName, FactState, Kind};
    /// receiver.deliver(PaymentEvent::partial("PMI-1", "10", "15")).await?;
    /// # let payment = receiver.ledger().resource(Kind::Payment, "PMI-1").await?.unwrap();
    /// assert_eq!(payment.fact(FactName::Funding).unwrap().state, FactState::Partial);
    /// # Ok(()) }
    /// ```
    pub fn partial(id: &str, confirmed: &str, outstanding: &str) -> Self {
        Self::new(id, EventName::Invented("partly_paid"))
            .with(Field::Status, "pending")
            .with(Field::Amount, confirmed)
            .with(Field::OutstandingAmount, outstanding)
    }

    /// Creates an event that says `amount` was paid out. It says nothing about the money received.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
    /// # use relay_receiver::testing::{PaymentEvent, TestReceiver};
    /// # let receiver = TestReceiver::start(|receiver| receiver).await?;
    /// # use relay_receiver::{Attention, FactName, FactState, Kind};
    /// receiver.deliver(PaymentEvent::settled("PMI-1", "24.75")).await?;
    /// # let payment = receiver.ledger().resource(Kind::Payment, "PMI-1").await?.unwrap();
    /// assert_eq!(payment.attention, [Attention::SettledWithoutFunding]);
    /// # Ok(()) }
    /// ```
    pub fn settled(id: &str, amount: &str) -> Self {
        Self::new(id, EventName::Meaning(Meaning::Settled))
            .saying(ValueMeaning::SettlementSettled)
            .with(Field::SettlementAmount, amount)
    }

    /// Sets the reference of the order that the payment is for.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
    /// # use relay_receiver::testing::{PaymentEvent, TestReceiver};
    /// # let receiver = TestReceiver::start(|receiver| receiver).await?;
    /// # use relay_receiver::{Attention, FactName, FactState, Kind};
    /// receiver.deliver(PaymentEvent::funded("PMI-1", "25").reference("order-1")).await?;
    /// # let payment = receiver.ledger().resource(Kind::Payment, "PMI-1").await?.unwrap();
    /// assert_eq!(payment.reference.as_deref(), Some("order-1"));
    /// # Ok(()) }
    /// ```
    pub fn reference(self, reference: &str) -> Self {
        self.with(Field::Reference, reference)
    }

    /// Sets the currency. Without one, a payment counts only for an order that lists the payment's id.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
    /// # use relay_receiver::testing::{PaymentEvent, TestReceiver};
    /// # let receiver = TestReceiver::start(|receiver| receiver).await?;
    /// # use relay_receiver::{Attention, FactName, FactState, Kind};
    /// receiver.deliver(PaymentEvent::funded("PMI-1", "25").token("USDC")).await?;
    /// # let payment = receiver.ledger().resource(Kind::Payment, "PMI-1").await?.unwrap();
    /// assert_eq!(payment.token.as_deref(), Some("USDC"));
    /// # Ok(()) }
    /// ```
    pub fn token(self, token: &str) -> Self {
        self.with(Field::Token, token)
    }

    /// Sets the blockchain network.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
    /// # use relay_receiver::testing::{PaymentEvent, TestReceiver};
    /// # let receiver = TestReceiver::start(|receiver| receiver).await?;
    /// # use relay_receiver::{Attention, FactName, FactState, Kind};
    /// receiver.deliver(PaymentEvent::funded("PMI-1", "25").network("base")).await?;
    /// # let payment = receiver.ledger().resource(Kind::Payment, "PMI-1").await?.unwrap();
    /// assert_eq!(payment.network.as_deref(), Some("base"));
    /// # Ok(()) }
    /// ```
    pub fn network(self, network: &str) -> Self {
        self.with(Field::Network, network)
    }

    /// Sets `resourceVersion`, to test a late event, a gap or a duplicate. The default is the payment's next version.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
    /// # use relay_receiver::testing::{PaymentEvent, TestReceiver};
    /// # let receiver = TestReceiver::start(|receiver| receiver).await?;
    /// # use relay_receiver::{Attention, FactName, FactState, Kind};
    /// receiver.deliver(PaymentEvent::funded("PMI-1", "25").version(3)).await?;
    /// receiver.deliver(PaymentEvent::partial("PMI-1", "10", "15").version(1)).await?;
    /// # let payment = receiver.ledger().resource(Kind::Payment, "PMI-1").await?.unwrap();
    /// assert_eq!(payment.attention, [Attention::VersionGap]);
    /// # Ok(()) }
    /// ```
    pub fn version(self, version: i64) -> Self {
        Self {
            version: Some(version),
            ..self
        }
    }

    /// Returns the event's type and `data` in the profile's names, and the id that the ledger will read from that
    /// `data`.
    pub(super) fn spelt(&self, spellings: &Spellings) -> (String, serde_json::Value, String) {
        let (data, id) = spelling::spell(spellings, &self.id, &self.fields);
        (spelling::event_type(spellings, self.name), data, id)
    }

    fn new(id: &str, name: EventName) -> Self {
        Self {
            id: id.to_owned(),
            version: None,
            name,
            fields: BTreeMap::new(),
        }
    }

    fn with(mut self, field: Field, text: &str) -> Self {
        self.fields.insert(field, Value::Text(text.to_owned()));
        self
    }

    fn saying(mut self, meaning: ValueMeaning) -> Self {
        self.fields.insert(meaning.field(), Value::Meaning(meaning));
        self
    }
}
