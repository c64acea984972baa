//! Turns Relay's signed webhooks into a ledger that a merchant can ship orders on.

mod crypto;
mod export;
mod fixtures;
mod inbox;
mod jobs;
mod json;
mod ledger;
mod metrics;
mod outbound;
mod pipeline;
mod projection;
mod relay;
mod settings;
mod simulator;
mod store;
mod text_file;
mod throttle;
mod time;
