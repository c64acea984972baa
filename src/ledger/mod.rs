//! What can be done to the ledger, and asked of it. Each change is one transaction under the
//! ledger's lock; jobs, routes and commands all come through here.

mod actions;
mod apply;
pub(crate) mod diagnosis;
mod edit;
mod feed;
mod fetch;
mod history;
mod profile;
pub(crate) mod rebuild;
mod report;
mod search;
mod status;
mod survey;

use std::sync::{Arc, Mutex};

use tokio::sync::Notify;

use crate::projection::Timing;
use crate::relay::profile::Profile;
use crate::store::Store;
use crate::time::Clock;

pub(crate) use actions::ActionError;
pub(crate) use feed::{FeedError, FeedPage};
pub(crate) use fetch::FetchOutcome;
pub(crate) use history::HistoryEntry;
pub(crate) use profile::ProfileStanding;
pub(crate) use report::{AgedRow, Period, Report, ReportRow};
pub(crate) use status::Status;

pub(crate) struct Ledger {
    pub store: Store,
    pub clock: Clock,
    pub timing: Timing,
    /// Who is told of each change that is written here.
    pub handlers: Vec<String>,
    /// Applies events in the order they came, each with a change of its own, so that a replay's
    /// result does not depend on which of them shared a batch.
    pub one_by_one: bool,
    pub bells: Bells,
    /// The profile in force when last asked, and its generation.
    profile: Mutex<Option<(i64, Arc<Profile>)>>,
}

/// Rung after a commit, to spare this process's tasks a wait for their next poll.
#[derive(Default)]
pub(crate) struct Bells {
    pub events_stored: Arc<Notify>,
    pub work_scheduled: Notify,
    pub changed: Notify,
}

impl Ledger {
    pub fn new(store: Store, timing: Timing, handlers: Vec<String>) -> Self {
        Self {
            store,
            clock: Clock::default(),
            timing,
            handlers,
            one_by_one: false,
            bells: Bells::default(),
            profile: Mutex::default(),
        }
    }

    pub fn for_replay(self, clock: Clock) -> Self {
        Self { clock, one_by_one: true, ..self }
    }
}
