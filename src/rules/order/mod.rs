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

/// An order: what the merchant expects to be paid, and the money that has come for it.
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
    /// The merchant's name for the order. A payment with the same `reference` belongs to the order.
    pub reference: String,
    /// The price.
    pub amount: Amount,
    /// The currency that the order must be paid in.
    pub token: String,
    /// The chain that the order must be paid on, if it requires a particular one.
    pub network: Option<String>,
    /// When the order expires. Money that comes after this is late.
    pub expires_at: Option<Timestamp>,
    /// How far the money received may be below or above the price.
    pub tolerance: Amount,
    /// Whether the right money came.
    pub state: OrderState,
    /// The sum of the payments that count towards the order.
    #[serde(deserialize_with = "sum")]
    pub received: Amount,
    /// What the buyer still has to send: `amount` minus `received`. It is zero once the order is paid.
    #[serde(deserialize_with = "sum")]
    pub outstanding: Amount,
    /// The overpayment: `received` minus `amount`, or zero if that is negative.
    #[serde(deserialize_with = "sum")]
    pub excess: Amount,
    /// Relay's ids of all the order's payments, sorted.
    pub payments: Vec<String>,
    /// The reasons why a person should look at the order, sorted.
    pub attention: Vec<OrderAttention>,
    /// When the shop placed the order.
    pub placed_at: Timestamp,
    /// When the order was cancelled. Money that comes after this is late.
    pub cancelled_at: Option<Timestamp>,
    /// Whether a person has dealt with the order, and no money has moved since.
    pub resolved: bool,
    /// A number that increases with every change to the order.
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
    /// The change's id, which is the same in the feed, in a push and in every retry.
    pub id: String,
    /// The change's position in the feed.
    pub cursor: String,
    /// Always `order.updated`.
    #[serde(rename = "type")]
    #[schema(schema_with = change_types)]
    pub change_type: String,
    /// When the change was written.
    pub timestamp: Timestamp,
    /// What happened: `order.<state>` if the state is new, `order.cancelled` on a cancellation, `order.received` if the
    /// sum received changed, and `order.attention.<reason>` for each reason that appeared.
    pub transitions: Vec<String>,
    /// The order just after the change.
    pub order: Order,
    /// The ledger's `RECEIVER_ACCOUNT`, if one was set when the change was written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
}

fn change_types() -> ObjectBuilder {
    ObjectBuilder::new()
        .schema_type(Type::String)
        .enum_values(Some(["order.updated"]))
}

impl OrderChange {
    /// Whether this change has `order.paid`, the signal to ship. At most one change per order has it, but a handler can
    /// receive that change more than once.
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

    /// Returns `transitions` as enum values that you can match on.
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
