//! The built binary, from outside, on real databases and sockets. Only Relay is simulated.
#![cfg(unix)]

#[macro_use]
mod rig;

mod abuse;
mod alerts;
mod api;
mod astray;
mod book_tools;
mod books;
mod changes;
mod checkout;
mod compare;
mod console;
mod console_actions;
mod console_pages;
mod crashes;
mod deliveries;
mod deployment;
mod erasure;
mod erasure_timing;
mod handlers;
mod kit;
mod limits;
mod neighbours;
mod one_signal;
mod order_tools;
mod orders;
mod outages;
mod outbox;
mod people;
mod postgres;
mod postgres_urls;
mod privacy;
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
mod restores;
mod retention;
mod search;
mod serving;
mod settings;
mod simulation;
mod statements;
mod stored;
mod upgrade;
mod work;
mod zones;
