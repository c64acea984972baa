//! What each handler is owed. Forwarding is giving a change to a handler; push is the handler that POSTs it.
//!
//! A handler has a cursor over the feed, so writing a change costs nothing for each handler, and it does not matter
//! who wrote it. A change gets a row only if it fails, waits behind one that has a row, or is skipped. Nothing here
//! takes the ledger's lock: writers take turns at the handler's own row.

pub(super) mod handlers;
mod list;
mod progress;
pub(super) mod sql;

use anyhow::Result;

use self::sql::ForwardRow;
use super::audit::{Action, Remark};
use super::work::{self, Priority, Queue, Slot};
use super::{Ledger, feed, head};
use crate::json::excerpt;
use crate::store::Conn;

pub(crate) use handlers::{Cursor, HandlerState};
pub(crate) use list::{Forward, Which};
pub(crate) use progress::{Fate, Outgoing, Progress};
pub(crate) use sql::ForwardStatus;

/// A change is looked for by its id among so many at a time.
const SEARCH_STRIDE: i64 = 50_000;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ForwardError {
    #[error("no handler has the name \"{}\"", excerpt(.0))]
    UnknownHandler(String),
    #[error("this handler was never owed a change with the id \"{}\"", excerpt(.0))]
    UnknownChange(String),
    #[error("the change is {0} already")]
    NotOwed(ForwardStatus),
    #[error("the change waits behind an earlier one of its resource; retry or skip that one")]
    Waiting,
    #[error(
        "an instance runs this handler, or did until a moment ago; take it out of every instance first"
    )]
    Served,
    #[error(transparent)]
    Store(#[from] anyhow::Error),
}

#[derive(Clone, Copy)]
pub(crate) struct Forwards<'a>(&'a Ledger);

impl Ledger {
    pub fn forwards(&self) -> Forwards<'_> {
        Forwards(self)
    }
}

impl Forwards<'_> {
    /// Why a handler is failing.
    pub async fn error_of(self, handler: &str) -> Result<Option<String>> {
        sql::first_error(&mut self.0.store.read().await?, handler).await
    }

    /// Tries a change now, whether it is dead or waits for a retry.
    pub async fn retry(
        self,
        handler: &str,
        id: &str,
        remark: Remark<'_>,
    ) -> Result<(), ForwardError> {
        let (mut conn, row, has_row) = self.lock_owed(handler, id).await?;
        // One that has no row is on its way already.
        if has_row {
            if sql::first_owed(&mut conn, handler, row.resource).await? != Some(row.change) {
                return Err(ForwardError::Waiting);
            }
            self.revive(&mut conn, handler, &[row.change], Priority::Urgent)
                .await?;
        }
        remark
            .record(
                &mut conn,
                Action::Retry,
                format!("change {id} for {handler}"),
            )
            .await?;
        conn.commit().await?;
        self.0.wakeups.forwards_due.notify_waiters();
        Ok(())
    }

    /// Gives a change up, so that what waits behind it goes on.
    pub async fn skip(
        self,
        handler: &str,
        id: &str,
        remark: Remark<'_>,
    ) -> Result<(), ForwardError> {
        let (mut conn, row, _) = self.lock_owed(handler, id).await?;
        sql::skip(&mut conn, handler, &row).await?;
        remark
            .record(
                &mut conn,
                Action::Skip,
                format!("change {id} for {handler}"),
            )
            .await?;
        sql::unschedule(&mut conn, handler, &[row.change]).await?;
        sql::schedule_next(&mut conn, handler, &[row.resource], self.0.clock.now()).await?;
        conn.commit().await?;
        self.0.wakeups.forwards_due.notify_waiters();
        tracing::info!(handler, change_id = id, "skipped");
        Ok(())
    }

    /// Tries every dead change again, and tells how many there were.
    pub async fn retry_dead(self, remark: Remark<'_>) -> Result<usize> {
        self.0
            .audit()
            .record(remark, Action::Retry, "dead pushes")
            .await?;
        let mut total = 0;
        let names = handlers::names(&mut self.0.store.read().await?).await?;
        for handler in names {
            loop {
                let mut conn = self.0.store.write().await?;
                handlers::lock(&mut conn, &handler).await?;
                let dead = sql::with_status(
                    &mut conn,
                    &handler,
                    ForwardStatus::Dead,
                    super::PageRequest::first(1000),
                )
                .await?;
                self.revive(&mut conn, &handler, &dead.items, Priority::Listed)
                    .await?;
                conn.commit().await?;
                self.0.wakeups.forwards_due.notify_waiters();
                total += dead.items.len();
                if dead.next.is_none() {
                    break;
                }
            }
        }
        Ok(total)
    }

    async fn revive(
        self,
        conn: &mut Conn,
        handler: &str,
        changes: &[i64],
        priority: Priority,
    ) -> Result<()> {
        let (now, mut writes) = (self.0.clock.now(), conn.writes());
        sql::revive(conn, handler, changes).await?;
        sql::unschedule(conn, handler, changes).await?;
        let slot = |change: &i64| {
            (
                Slot::new(Queue::Forward(handler.to_owned()), *change, priority),
                now,
            )
        };
        work::sql::set(
            &mut writes,
            &changes.iter().map(slot).collect::<Vec<_>>(),
            now,
        )?;
        conn.write(writes).await
    }

    /// Begins a transaction that has the handler's row. Gives the change's row, and whether that is stored.
    async fn lock_owed(
        self,
        handler: &str,
        id: &str,
    ) -> Result<(Conn, ForwardRow, bool), ForwardError> {
        let unknown = || ForwardError::UnknownHandler(handler.to_owned());
        let mut conn = self.0.store.read().await?;
        let began_after = handlers::read(&mut conn, handler)
            .await?
            .ok_or_else(unknown)?
            .began_after;
        let (mut until, mut found) = (head::read(&mut conn).await?.changes, None);
        while found.is_none() && until > 0 {
            found = feed::sql::find(&mut conn, id, until - SEARCH_STRIDE, until).await?;
            until -= SEARCH_STRIDE;
        }
        drop(conn);
        let never_owed = || ForwardError::UnknownChange(id.to_owned());
        let change = found.ok_or_else(never_owed)?;
        let mut conn = self.0.store.write().await?;
        let cursor = handlers::lock(&mut conn, handler)
            .await?
            .ok_or_else(unknown)?
            .cursor()?;
        match sql::row(&mut conn, handler, change).await? {
            (row, Some(ForwardStatus::Pending | ForwardStatus::Dead)) => Ok((conn, row, true)),
            (_, Some(status)) => Err(ForwardError::NotOwed(status)),
            (row, None) if cursor.is_open(change) => Ok((conn, row, false)),
            (_, None) if change > began_after => {
                Err(ForwardError::NotOwed(ForwardStatus::Delivered))
            }
            (_, None) => Err(never_owed()),
        }
    }
}
