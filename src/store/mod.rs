//! All SQL, a file for each table. Each query is written once and runs on both databases.

pub(crate) mod attention;
mod bind;
pub(crate) mod changes;
mod checkpoint;
mod connection;
pub(crate) mod copy;
mod database;
pub(crate) mod events;
pub(crate) mod forwards;
pub(crate) mod head;
pub(crate) mod journal;
pub(crate) mod leases;
pub(crate) mod notes;
mod page;
pub(crate) mod pending;
mod postgres;
pub(crate) mod profiles;
pub(crate) mod quarantine;
pub(crate) mod queue;
pub(crate) mod readings;
pub(crate) mod resources;
pub(crate) mod scratch;
mod sqlite;
pub(crate) mod totals;
pub(crate) mod traffic;
mod value;

pub(crate) use connection::Conn;
pub(crate) use database::{Access, DatabaseUrl, OpenError, Store};
pub(crate) use page::{Page, PageRequest, batches_within_budget};
pub(crate) use value::column_text;
