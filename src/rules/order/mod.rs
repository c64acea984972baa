//! Orders: what the merchant expects to be paid, and whether the right money came.

mod counting;
mod decisions;
mod payment;
mod terms;
#[cfg(test)]
mod tests;
mod tracked;
mod verdict;

use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;
use utoipa::openapi::{ObjectBuilder, Type};

use super::{Amount, OrderAttention, OrderState, Transition};
use crate::support::time::Timestamp;

pub(crate) use decisions::Refusal;
pub(crate) use payment::Payment;
pub(crate) use terms::{MAX_PAYMENTS, Terms, TermsBody};
pub(crate) use tracked::{Timers, TrackedOrder, Verdict};
pub(crate) use verdict::outstanding_and_excess;

/// What the merchant expects to be paid, and what came.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
/// # use relay_receiver::testing::{PaymentEvent, TestReceiver};
/// # let receiver = TestReceiver::start(|receiver| receiver).await?;
/// receiver.place_order("order-1", serde_json::json!({ "amount": "25.00", "token": "USDC" })).await?;
/// receiver.deliver(PaymentEvent::funded("PMI-1", "20.00").token("USDC").reference("order-1")).await?;
///
/// let order = receiver.ledger().order("order-1").await?.unwrap();
/// assert_eq!(order.state, relay_receiver::OrderState::Underpaid);
/// assert_eq!(order.outstanding.as_str(), "5.00");
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Order {
    /// The merchant's name for it. A payment with this `reference` belongs to it.
    pub reference: String,
    /// The price.
    pub amount: Amount,
    /// The currency that counts.
    pub token: String,
    /// The chain that counts, if only one does.
    pub network: Option<String>,
    /// Money that comes after this is late.
    pub expires_at: Option<Timestamp>,
    /// By how much the money may miss the price, either way.
    pub tolerance: Amount,
    /// Whether the right money came.
    pub state: OrderState,
    /// The sum of its payments that count.
    #[serde(deserialize_with = "sum")]
    pub received: Amount,
    /// What the buyer still has to send: `amount` less `received`. It is zero once the order is paid.
    #[serde(deserialize_with = "sum")]
    pub outstanding: Amount,
    /// `received` less `amount`, or zero.
    #[serde(deserialize_with = "sum")]
    pub excess: Amount,
    /// Relay's ids of all its payments, sorted.
    pub payments: Vec<String>,
    /// Why a person should look at it, sorted.
    pub attention: Vec<OrderAttention>,
    /// When the shop placed it.
    pub placed_at: Timestamp,
    /// When it was cancelled. Money that comes after this is late.
    pub cancelled_at: Option<Timestamp>,
    /// Whether a person has dealt with it, and no money has moved since.
    pub resolved: bool,
    /// Rises with every change.
    pub revision: i64,
}

fn sum<'de, D: Deserializer<'de>>(input: D) -> Result<Amount, D::Error> {
    String::deserialize(input).map(|text| Amount::of_sum(&text))
}

/// One change to an order.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
/// # use relay_receiver::testing::{PaymentEvent, TestReceiver};
/// use relay_receiver::OrderChange;
///
/// let receiver = TestReceiver::start(|receiver| {
///     receiver.order_handler("log", async |change: OrderChange| {
///         assert_eq!(change.order.reference, "order-1");
///         assert_eq!(change.transitions, ["order.open"]);
///         Ok(())
///     })
/// })
/// .await?;
/// receiver.place_order("order-1", serde_json::json!({ "amount": "25.00", "token": "USDC" })).await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct OrderChange {
    /// The same in the feed, in a push and in every retry.
    pub id: String,
    /// Its place in the feed.
    pub cursor: String,
    /// `order.updated`.
    #[serde(rename = "type")]
    #[schema(schema_with = change_types)]
    pub change_type: String,
    /// When it was written.
    pub timestamp: Timestamp,
    /// `order.<state>` if that is new, `order.cancelled` at a cancellation, `order.received` if that sum changed, and
    /// `order.attention.<reason>` for each reason that appeared.
    pub transitions: Vec<String>,
    /// The order just after the change.
    pub order: Order,
    /// The ledger's `RECEIVER_ACCOUNT`, if it had one by then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
}

fn change_types() -> ObjectBuilder {
    ObjectBuilder::new()
        .schema_type(Type::String)
        .enum_values(Some(["order.updated"]))
}

impl OrderChange {
    /// Whether this change has `order.paid`, the signal to ship. At most one change of an order does, but a handler
    /// can be given that one change more than once.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
    /// # use relay_receiver::testing::{PaymentEvent, TestReceiver};
    /// let receiver = TestReceiver::start(|receiver| {
    ///     receiver.order_handler("ship", async |change| {
    ///         assert_eq!(change.is_paid_signal(), change.order.received.is_positive());
    ///         Ok(())
    ///     })
    /// })
    /// .await?;
    /// receiver.place_order("order-1", serde_json::json!({ "amount": "25.00", "token": "USDC" })).await?;
    /// receiver.deliver(PaymentEvent::funded("PMI-1", "25.00").token("USDC").reference("order-1")).await?;
    /// # Ok(()) }
    /// ```
    pub fn is_paid_signal(&self) -> bool {
        self.typed_transitions()
            .any(|transition| transition == Transition::Order(OrderState::Paid))
    }

    /// Its `transitions`, to match on.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
    /// # use relay_receiver::testing::{PaymentEvent, TestReceiver};
    /// use relay_receiver::{OrderState, Transition};
    ///
    /// let receiver = TestReceiver::start(|receiver| {
    ///     receiver.order_handler("log", async |change| {
    ///         assert!(change.typed_transitions().eq([Transition::Order(OrderState::Open)]));
    ///         Ok(())
    ///     })
    /// })
    /// .await?;
    /// receiver.place_order("order-1", serde_json::json!({ "amount": "25.00", "token": "USDC" })).await?;
    /// # Ok(()) }
    /// ```
    pub fn typed_transitions(&self) -> impl Iterator<Item = Transition> {
        Transition::read(&self.transitions)
    }
}
