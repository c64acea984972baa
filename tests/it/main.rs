//! The built binary, from outside, on real databases and sockets. Only Relay is simulated.
#![cfg(unix)]

#[macro_use]
mod rig;

mod abuse;
mod api;
mod book_tools;
mod books;
mod changes;
mod compare;
mod console;
mod crashes;
mod deliveries;
mod deployment;
mod handlers;
mod order_tools;
mod orders;
mod outages;
mod postgres;
mod problems;
mod profiles;
mod pushes;
mod quarantine;
mod rebuild;
mod reconciliation;
mod repair;
mod replay;
mod report;
mod requested_ids;
mod settings;
mod simulation;
mod upgrade;
mod work;
