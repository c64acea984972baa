//! The two listeners: a public one for deliveries, and a private one for everything else.

// Routes reach the database only through the ledger and the inbox.
#![deny(clippy::disallowed_types)]

pub(crate) mod api;
pub(crate) mod auth;
mod body;
pub(crate) mod book_params;
mod health;
mod mounted;
mod open_files;
pub(crate) mod params;
pub(crate) mod period_params;
pub(crate) mod problem;
pub(crate) mod resource_params;
mod servers;
mod service;
mod tls;
mod unread;
mod webhook;

pub use mounted::Webhook;
pub(crate) use servers::{Console, Servers, listen};
pub(crate) use service::Service;
pub(crate) use tls::Certificate;
