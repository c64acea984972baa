//! Turns Relay's signed webhooks into a ledger that a merchant can ship orders on.
//!
//! | To | Use |
//! |---|---|
//! | Add business logic, and keep the whole command line | [`run`], with handlers on the [`ReceiverBuilder`] |
//! | Run the receiver inside a program of your own | [`Receiver`] |
//! | Take deliveries in your own actix app | [`MountedReceiver`] and [`Webhook`] |
//! | Read resources and orders | [`LedgerReader`] |
//! | Check a signature, and nothing else | [`Verifier`] |
//! | Test any of these | [`testing`] |
//!
//! ```
//! # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
//! # let (_folder, settings) = relay_receiver::testing::settings()?;
//! let receiver = relay_receiver::Receiver::builder(settings) // From `Settings::from_env()`.
//!     .order_handler("ship", async |change| {
//!         if change.is_paid_signal() {
//!             println!("ship {}", change.order.reference);
//!         }
//!         Ok(())
//!     })
//!     .start()
//!     .await?;
//! // Once your program is told to end:
//! receiver.stop().await;
//! # Ok(()) }
//! ```

// Each group of modules uses only the groups above it. docs/architecture.md has the tour.
mod crypto;
mod json;
mod outbound;
mod table;
mod text_file;
mod throttle;
mod time;
mod zone;

mod projection;

mod relay;
mod store;

mod doctor;
mod ledger;
mod settings;

mod inbox;
mod metrics;
mod verifier;
mod words;

mod jobs;

mod pipeline;

mod fixtures;

mod export;
mod simulator;

mod http;

mod receiver;

pub mod testing;

mod cli;

pub use cli::run;
pub use http::Webhook;
pub use ledger::reader::{BoxError, LedgerReader};
pub use projection::{
    Amount, Attention, Change, Fact, FactName, FactState, Kind, Order, OrderAttention, OrderChange,
    OrderState, Resource, Transition,
};
pub use receiver::{MountedReceiver, Receiver, ReceiverBuilder};
pub use relay::signature::Rejection;
pub use settings::{SettingError, Settings};
pub use time::Timestamp;
pub use verifier::Verifier;
