//! Enqueues whatever the tables say is due.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};

use super::supervisor::Worker;
use crate::inbox::Inbox;
use crate::ledger::Ledger;
use crate::store::leases::{self, Class, LEASE, Lease, Work};
use crate::store::{notes, pending, queue};
use crate::throttle::Throttle;
use crate::time::Moment;

/// How soon work is noticed that another process has made due, or a dead one has left.
const POLL: Duration = Duration::from_secs(1);
const TIDY_EVERY_POLLS: u64 = 5;

pub(super) struct Lane {
    pub work: Work,
    /// The most leases at once, among all instances.
    pub window: usize,
    pub worker: Arc<Worker>,
}

pub(super) struct Scheduler {
    pub ledger: Arc<Ledger>,
    pub inbox: Arc<Inbox>,
    pub apply: Arc<Worker>,
    pub lanes: Vec<Lane>,
}

impl Scheduler {
    pub async fn run(self) {
        let log = Throttle::default();
        let report = |error: anyhow::Error| {
            if let Some(omitted) = log.pass() {
                tracing::error!(omitted, "cannot schedule work: {error:#}");
            }
        };
        let dispatching = async {
            while !self.lanes.is_empty() {
                let mut wait = POLL;
                for lane in &self.lanes {
                    wait = wait.min(self.dispatch(lane).await.map_err(report).unwrap_or(POLL));
                }
                let _ = timeout(wait, self.ledger.bells.work_scheduled.notified()).await;
            }
        };
        let housekeeping = async {
            let mut polls = interval(POLL);
            polls.set_missed_tick_behavior(MissedTickBehavior::Delay);
            for poll in 0.. {
                polls.tick().await;
                self.rescue_events().await.unwrap_or_else(report);
                self.mark_overdue().await.unwrap_or_else(report);
                if poll % TIDY_EVERY_POLLS == TIDY_EVERY_POLLS - 1 {
                    self.tidy().await.unwrap_or_else(report);
                }
            }
        };
        let folding = async {
            while self.ledger.store.is_sqlite() {
                let is_quiet = timeout(POLL, self.ledger.bells.changed.notified()).await.is_err();
                if let Ok(crate::store::Checkpoint::Blocked { log_bytes }) =
                    self.ledger.store.checkpoint(is_quiet).await.map_err(report)
                {
                    tracing::warn!(
                        "the -wal file has grown to {} MB, since a reader keeps a transaction open",
                        log_bytes / 1_000_000
                    );
                    sleep(5 * POLL).await;
                }
            }
        };
        tokio::join!(dispatching, housekeeping, folding);
    }

    /// Gives the lane's due work to jobs, and tells how long until more is due.
    async fn dispatch(&self, lane: &Lane) -> Result<Duration> {
        let mut conn = self.ledger.store.read().await?;
        let urgent = leases::upcoming(&mut conn, &lane.work, Class::Urgent, lane.window).await?;
        let routine = leases::upcoming(&mut conn, &lane.work, Class::Routine, lane.window).await?;
        let now = self.ledger.clock.now();
        let wait = urgent
            .iter()
            .chain(&routine)
            .filter(|(_, at)| *at > now)
            .map(|(_, at)| at.since(now))
            .min()
            .unwrap_or(POLL);
        let [mut due, mut routine] = [urgent, routine]
            .map(|all| all.into_iter().filter(|(_, at)| *at <= now).map(|(subject, _)| subject).collect::<Vec<_>>());
        if due.is_empty() && routine.is_empty() {
            return Ok(wait);
        }
        if lane.work == Work::Fetch
            && let Some(until) = notes::read(&mut conn).await?.fetch_pause()
        {
            return Ok(until.0.since(Moment::now()));
        }
        let free = lane.window.saturating_sub(leases::live(&mut conn, &lane.work).await?);
        let quarter = lane.window / 4;
        routine.retain(|subject| !due.contains(subject));
        // A quarter of the window is kept from sweeps and retries, which may all be hanging.
        let mut allowed = free.saturating_sub(quarter + due.len());
        if lane.work != Work::Fetch && allowed < routine.len() {
            // Retried pushes are owed a quarter too, or steady traffic would put them off for good.
            let retrying = leases::live_in_class(&mut conn, &lane.work, Class::Routine).await?;
            allowed = allowed.max(quarter.saturating_sub(retrying));
        }
        drop(conn);
        routine.truncate(allowed.min(free));
        due.truncate(free - routine.len());
        due.extend(routine);
        if !due.is_empty() {
            let mut conn = self.ledger.store.write().await?;
            let expires_at = Moment::now() + LEASE;
            let taken = leases::take(&mut conn, &lane.work, &due, expires_at).await?;
            let jobs: Vec<_> = taken.into_iter().map(|subject| Lease { subject, expires_at }).collect();
            queue::push(&mut conn, &lane.work.to_string(), &jobs).await?;
            conn.commit().await?;
            lane.worker.wake();
        }
        Ok(wait)
    }

    /// Events whose job was lost with its process, or whose next try has come.
    async fn rescue_events(&self) -> Result<()> {
        if self.apply.is_busy()
            || pending::count_due(&mut self.ledger.store.read().await?, self.ledger.clock.now(), 1).await? == 0
        {
            return Ok(());
        }
        let mut conn = self.ledger.store.write().await?;
        queue::push_apply(&mut conn).await?;
        conn.commit().await?;
        self.apply.wake();
        Ok(())
    }

    async fn mark_overdue(&self) -> Result<()> {
        for _ in 0..20 {
            if !self.ledger.mark_overdue().await? {
                break;
            }
            sleep(Duration::from_millis(10)).await;
        }
        Ok(())
    }

    async fn tidy(&self) -> Result<()> {
        self.inbox.save_tally().await?;
        let mut conn = self.ledger.store.write().await?;
        queue::tidy(&mut conn).await?;
        leases::delete_expired(&mut conn).await?;
        conn.commit().await
    }
}
