//! What can be done to the ledger, and asked of it: a folder for each concept, with its types, its SQL and its errors.
//! Whatever writes a resource or an order does so in a [`unit::UnitOfWork`].

pub(crate) mod account;
pub(crate) mod alerts;
pub(crate) mod attention;
pub(crate) mod audit;
pub(crate) mod books;
pub(crate) mod comparison;
pub(crate) mod copy;
pub(crate) mod events;
pub(crate) mod feed;
pub(crate) mod fetches;
pub(crate) mod forwards;
mod head;
pub(crate) mod orders;
mod packed;
pub(crate) mod profiles;
pub(crate) mod quarantine;
pub(crate) mod reader;
pub(crate) mod rebuild;
pub(crate) mod removal;
pub(crate) mod report;
pub(crate) mod resources;
pub(crate) mod search;
mod sessions;
pub(crate) mod status;
pub(crate) mod sums;
#[cfg(test)]
mod testing;
mod unit;
pub(crate) mod work;
pub(crate) mod zone;

use std::sync::Arc;

use anyhow::Result;
use tokio::sync::{Mutex, Notify};

use crate::projection::Timing;
use crate::store::{Access, Store};
use crate::time::Clock;

pub(crate) use crate::store::{
    DatabaseUrl, OpenError, Outage, Page, PageRequest, Server, USE_ANOTHER_ROLE,
    batches_within_budget,
};

pub(crate) struct Ledger {
    /// Private, so that routes and commands cannot reach a table.
    store: Store,
    pub clock: Clock,
    pub timing: Timing,
    /// Events are then applied in the order they came, each with a change of its own, so that the
    /// result does not depend on which of them shared a batch.
    pub is_replay: bool,
    pub wakeups: Wakeups,
    /// Taken before the ledger's lock. So a process has at most one connection that holds or awaits that lock, and
    /// one that freezes stalls the others for one time-out.
    turn: Mutex<()>,
    profile_cache: profiles::Cache,
}

/// Notified after a commit, to spare this process's tasks a wait for their next poll.
#[derive(Default)]
pub(crate) struct Wakeups {
    pub events_stored: Arc<Notify>,
    pub work_due: Notify,
    pub changed: Notify,
    /// An operator has retried or skipped one.
    pub forwards_due: Notify,
}

impl Ledger {
    pub fn new(store: Store, timing: Timing) -> Self {
        let (clock, wakeups, turn, profile_cache) = Default::default();
        Self {
            store,
            clock,
            timing,
            is_replay: false,
            wakeups,
            turn,
            profile_cache,
        }
    }

    /// For a command.
    pub async fn open(url: &DatabaseUrl, connections: u32, timing: Timing) -> Result<Self> {
        Ok(Self::new(
            Store::open(url, Access::Existing, connections).await?,
            timing,
        ))
    }

    /// Change ids depend on the ledger's identity, so a replay gives its own.
    pub async fn for_replay(self, clock: Clock, identity: &str) -> Result<Self> {
        let mut conn = self.store.write().await?;
        head::set_identity(&mut conn, identity).await?;
        conn.commit().await?;
        Ok(Self {
            clock,
            is_replay: true,
            ..self
        })
    }

    pub async fn server(&self) -> Result<Server> {
        self.store.server().await
    }
}
