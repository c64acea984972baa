//! The one way to write a resource: load it, change it, save it, commit.
//!
//! One lock covers the writing of all resources. That puts the feed in commit order, rules out deadlocks between
//! instances, and costs little, since one unit applies hundreds of events. A unit's writes are all made by its
//! commit, so its reads never see them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::MutexGuard;
use tokio::time::timeout;

use super::feed::{self, NewChange};
use super::head::{self, Head};
use super::profiles::ProfileHistory;
use super::sums::{self, ByTime};
use super::{Ledger, Outage};
use crate::projection::Sums;
use crate::projection::books::Turnover;
use crate::store::{Conn, Writes};
use crate::time::Moment;

const TURN_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    /// Has the lock from its beginning.
    Locked,
    /// Takes the lock only to commit, and is [`Overtaken`] if another process has committed since it began.
    Draft,
}

#[derive(Debug, thiserror::Error)]
#[error("another unit of work was committed while this one was drafted")]
pub(super) struct Overtaken;

pub(super) struct UnitOfWork<'a> {
    pub ledger: &'a Ledger,
    pub mode: Mode,
    /// For reading.
    pub conn: Conn,
    pub writes: Writes,
    pub head: Head,
    pub now: Moment,
    pub profiles: Arc<ProfileHistory>,
    pub changes: Vec<NewChange>,
    /// What the report's sums move by, and those of the books.
    pub sums: ByTime<Sums>,
    pub turnover: ByTime<Turnover>,
    /// Some work is due before the next poll would find it.
    pub has_work_due: bool,
    /// False while a rebuild moves events between payments, since money may then be in two of them.
    pub judges_orders: bool,
    _turn: MutexGuard<'a, ()>,
}

impl<'a> UnitOfWork<'a> {
    pub async fn begin(ledger: &'a Ledger, mode: Mode) -> Result<Self> {
        let turn = timeout(TURN_TIMEOUT, ledger.turn.lock())
            .await
            .map_err(|_| Outage("the ledger's lock stays taken".to_owned()))?;
        let (mut conn, head) = match mode {
            Mode::Locked => lock(ledger).await?,
            Mode::Draft => {
                let mut conn = ledger.store.read_to_write().await?;
                let head = head::read(&mut conn).await?;
                (conn, head)
            }
        };
        Ok(Self {
            ledger,
            mode,
            profiles: ledger.profile_cache.get(&mut conn, head.profile).await?,
            writes: conn.writes(),
            conn,
            head,
            now: ledger.clock.now(),
            changes: Vec::new(),
            sums: ByTime::new(),
            turnover: ByTime::new(),
            has_work_due: false,
            judges_orders: true,
            _turn: turn,
        })
    }

    pub fn next_step(&mut self) -> i64 {
        self.head.steps += 1;
        self.head.steps
    }

    /// Gives the changes that it wrote.
    pub async fn commit(mut self) -> Result<Vec<NewChange>> {
        let began_at = self.head.commits;
        self.head.commits += 1;
        sums::sql::add(&mut self.conn, &mut self.writes, self.sums).await?;
        sums::sql::add(&mut self.conn, &mut self.writes, self.turnover).await?;
        feed::sql::add(&mut self.writes, &self.changes)?;
        head::save(&mut self.writes, &self.head)?;
        if self.mode == Mode::Draft {
            let head;
            (self.conn, head) = lock(self.ledger).await?;
            if head.commits != began_at {
                self.conn.rollback().await?;
                return Err(Overtaken.into());
            }
        }
        self.conn.commit_with(self.writes).await?;
        if self.has_work_due {
            self.ledger.wakeups.work_due.notify_one();
        }
        self.ledger.wakeups.changed.notify_waiters();
        Ok(self.changes)
    }

    pub async fn abandon(self) -> Result<()> {
        match self.mode {
            Mode::Locked => self.conn.rollback().await,
            Mode::Draft => Ok(()),
        }
    }
}

async fn lock(ledger: &Ledger) -> Result<(Conn, Head)> {
    let mut conn = ledger.store.write().await?;
    let head = head::lock(&mut conn).await?;
    Ok((conn, head))
}
