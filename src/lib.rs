//! Turns Relay's signed webhooks into a ledger that a merchant can ship orders on.
//!
//! The `relay-receiver` binary is [`run`] with no handlers. To add business logic, give the
//! [`ReceiverBuilder`] a handler: through [`run`], which keeps the whole command line, or inside
//! a program of your own:
//!
//! ```no_run
//! use relay_receiver::{BoxError, Receiver, Settings};
//!
//! # async fn example() -> Result<(), BoxError> {
//! let receiver = Receiver::builder(Settings::from_env()?)
//!     .order_handler("ship", async |change| {
//!         if change.is_paid_signal() {
//!             println!("ship {}", change.order.reference);
//!         }
//!         Ok(())
//!     })
//!     .start()
//!     .await?;
//! tokio::signal::ctrl_c().await?;
//! receiver.stop().await;
//! # Ok(())
//! # }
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
mod words;

mod jobs;

mod pipeline;

mod fixtures;

mod export;
mod simulator;

mod http;

mod receiver;

mod cli;

pub use cli::run;
pub use projection::{
    Amount, Attention, Change, Fact, FactName, FactState, Kind, Order, OrderAttention, OrderChange,
    OrderState, Resource,
};
pub use receiver::{BoxError, Receiver, ReceiverBuilder};
pub use settings::{SettingError, Settings};
pub use time::Timestamp;
