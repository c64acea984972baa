//! The `handlers` table: each one's cursor, from its first start until an operator forgets it.

use anyhow::{Context, Result};

use super::{ForwardError, Forwards, sql};
use crate::ledger::audit::{Action, Remark};
use crate::ledger::work::{self, Lease, Queue, leases};
use crate::projection::Only;
use crate::store::{Conn, column_text, values};
use crate::time::{Moment, Timestamp};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Cursor {
    /// Every change up to this one has been taken, was left out, has a row, or is in `open`.
    pub reached: i64,
    /// In order.
    pub open: Vec<i64>,
}

impl Cursor {
    pub(super) fn is_open(&self, change: i64) -> bool {
        change > self.reached || self.open.binary_search(&change).is_ok()
    }
}

#[derive(sqlx::FromRow)]
pub(super) struct HandlerRow {
    pub name: String,
    pub began_after: i64,
    reached: i64,
    open: String,
    transitions: Option<String>,
    /// Since when it has been failing as a whole.
    down_since: Option<Timestamp>,
}

impl HandlerRow {
    pub fn cursor(&self) -> Result<Cursor> {
        let open = serde_json::from_str(&self.open)
            .with_context(|| format!("the cursor of {} is damaged", self.name))?;
        Ok(Cursor {
            reached: self.reached,
            open,
        })
    }

    pub fn only(&self) -> Only {
        Only::from_stored(self.transitions.as_deref().unwrap_or_default())
    }
}

#[derive(Debug)]
pub(crate) struct HandlerState {
    pub name: String,
    /// Dead ones too, and those that its filter has yet to see.
    pub backlog: i64,
    pub dead: i64,
    /// How many it is about to be given.
    pub due: i64,
    pub is_served: bool,
    /// It fails at everything, and gets only probes.
    pub is_down: bool,
    pub failing_since: Option<Timestamp>,
    pub only: Only,
}

const SELECT: &str =
    "SELECT name, began_after, reached, open, transitions, down_since FROM handlers";

pub(super) async fn read(conn: &mut Conn, name: &str) -> Result<Option<HandlerRow>> {
    conn.optional(
        &format!("{SELECT} WHERE name = $1"),
        values![column_text(name)],
    )
    .await
}

pub(super) async fn lock(conn: &mut Conn, name: &str) -> Result<Option<HandlerRow>> {
    let sql = format!(
        "{SELECT} WHERE name = $1{}",
        conn.dialect("", " FOR UPDATE")
    );
    conn.optional(&sql, values![column_text(name)]).await
}

pub(super) async fn rows(conn: &mut Conn) -> Result<Vec<HandlerRow>> {
    conn.all(&format!("{SELECT} ORDER BY name"), vec![]).await
}

pub(super) async fn names(conn: &mut Conn) -> Result<Vec<String>> {
    Ok(rows(conn).await?.into_iter().map(|row| row.name).collect())
}

/// Also takes the row's lock.
pub(super) async fn save(
    conn: &mut Conn,
    name: &str,
    cursor: &Cursor,
    down_since: Option<Moment>,
) -> Result<()> {
    let sql = "UPDATE handlers SET reached = $2, open = $3, down_since = $4 WHERE name = $1";
    conn.execute(
        sql,
        values![
            name,
            cursor.reached,
            serde_json::to_string(&cursor.open)?,
            down_since
        ],
    )
    .await
}

/// Whether any handler has yet to take one of these changes of a resource.
pub(in crate::ledger) async fn are_owed(
    conn: &mut Conn,
    resource: i64,
    changes: &[i64],
) -> Result<bool> {
    for row in rows(conn).await? {
        let cursor = row.cursor()?;
        if changes.iter().any(|change| cursor.is_open(*change))
            || sql::first_owed(conn, &row.name, resource).await?.is_some()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `changes` is how many the feed has.
pub async fn all(conn: &mut Conn, changes: i64, now: Moment) -> Result<Vec<HandlerState>> {
    let mut states = Vec::new();
    for row in rows(conn).await? {
        let (cursor, queue) = (row.cursor()?, Queue::Forward(row.name.clone()));
        let skipped = sql::skipped_among(conn, &row.name, &cursor).await?;
        let untried = changes - cursor.reached + i64::try_from(cursor.open.len())?
            - i64::try_from(skipped.len())?;
        let (pending, dead, failing_since) = sql::owed(conn, &row.name).await?;
        let is_served = leases::count_held(conn, &queue).await? > 0;
        let is_moving = is_served && row.down_since.is_none();
        states.push(HandlerState {
            backlog: untried + pending + dead,
            dead,
            due: if is_moving {
                untried + work::sql::count_due(conn, &queue, now).await?
            } else {
                0
            },
            is_served,
            is_down: row.down_since.is_some(),
            failing_since: failing_since.into_iter().chain(row.down_since).min(),
            only: row.only(),
            name: row.name,
        });
    }
    Ok(states)
}

impl Forwards<'_> {
    pub async fn handlers(self) -> Result<Vec<HandlerState>> {
        let mut conn = self.0.store.snapshot().await?;
        let changes = crate::ledger::head::read(&mut conn).await?.changes;
        let states = all(&mut conn, changes, self.0.clock.now()).await?;
        conn.rollback().await.map(|()| states)
    }

    /// For a service that is starting. SQLite has one at a time, so a lease there is a dead one's. It is left to run
    /// out only if the app may still be busy with something that the dead one sent.
    pub async fn release_idle(self) -> Result<()> {
        let idle = self
            .handlers()
            .await?
            .into_iter()
            .filter(|state| state.backlog == 0 && self.0.store.is_sqlite());
        let mut conn = self.0.store.write().await?;
        for state in idle {
            leases::release_all(&mut conn, &Queue::Forward(state.name)).await?;
        }
        conn.commit().await
    }

    /// Takes the handler's lease, unless another instance has it. A new handler is owed every change from now on.
    pub async fn claim(self, name: &str, only: &Only) -> Result<Option<(Lease, Cursor)>> {
        let mut conn = self.0.store.write().await?;
        let Some(lease) = take_lease(&mut conn, name).await? else {
            return conn.rollback().await.map(|()| None);
        };
        // What another filter let through is not known, so the list of what was delivered begins afresh.
        let sql = "INSERT INTO handlers (name, began_after, reached, transitions) SELECT $1, changes, changes, $2 FROM ledger WHERE true
            ON CONFLICT (name) DO UPDATE SET transitions = excluded.transitions,
            began_after = CASE WHEN handlers.transitions <> excluded.transitions THEN handlers.reached ELSE handlers.began_after END";
        conn.execute(sql, values![name, only.to_string()]).await?;
        let cursor = read(&mut conn, name)
            .await?
            .context("the handler was not stored")?
            .cursor()?;
        conn.commit().await.map(|()| Some((lease, cursor)))
    }

    /// Drops a handler, with all that it is owed.
    pub async fn forget(self, name: &str, remark: Remark<'_>) -> Result<(), ForwardError> {
        let mut conn = self.0.store.write().await?;
        read(&mut conn, name)
            .await?
            .ok_or_else(|| ForwardError::UnknownHandler(name.to_owned()))?;
        let lease = take_lease(&mut conn, name)
            .await?
            .ok_or(ForwardError::Served)?;
        remark
            .record(&mut conn, Action::Forget, format!("handler {name}"))
            .await?;
        while sql::delete_some(&mut conn, name).await? {
            conn.commit().await?;
            conn = self.0.store.write().await?;
            leases::renew(&mut conn, &lease)
                .await?
                .ok_or(ForwardError::Served)?;
        }
        conn.execute("DELETE FROM handlers WHERE name = $1", values![name])
            .await?;
        leases::release(&mut conn, &lease).await?;
        conn.commit().await?;
        tracing::info!(handler = name, "forgotten");
        Ok(())
    }
}

async fn take_lease(conn: &mut Conn, name: &str) -> Result<Option<Lease>> {
    Ok(leases::take(
        conn,
        &Queue::Forward(name.to_owned()),
        &[Queue::WHOLE],
        leases::new_holder(),
    )
    .await?
    .pop())
}
