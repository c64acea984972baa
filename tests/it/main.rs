//! The built binary, from outside, on real databases and sockets. Only Relay is simulated.
#![cfg(unix)]

#[macro_use]
mod rig;

mod abuse;
mod api;
mod books;
mod changes;
mod console;
mod crashes;
mod deliveries;
mod deployment;
mod handlers;
mod outages;
mod postgres;
mod quarantine;
mod rebuild;
mod reconciliation;
mod replay;
mod settings;
mod simulation;
