//! The `work` table: what is due, and when. `priority >= 0` picks the index by time.

use anyhow::Result;

use super::{Priority, Queue, Slot};
use crate::store::{Conn, Writes, values};
use crate::time::{CLOCK_TOLERANCE, Moment};

/// `now` is when the times were worked out.
pub fn set(writes: &mut Writes, due: &[(Slot, Moment)], now: Moment) -> Result<()> {
    let rows = due.iter().map(
        |(
            Slot {
                queue,
                subject,
                priority,
            },
            at,
        )| {
            // Their times are Relay's or the shop's, and no change of our clock moves them.
            let chosen_at = Some(now).filter(|_| !matches!(queue, Queue::Overdue | Queue::Expiry));
            values![
                *subject,
                queue.to_string(),
                *priority as i64,
                *at,
                chosen_at
            ]
        },
    );
    let sql = "INSERT INTO work (subject, queue, priority, due_at, chosen_at) {rows}
        ON CONFLICT (subject, queue, priority) DO UPDATE SET due_at = excluded.due_at, chosen_at = excluded.chosen_at";
    writes.rows(sql, rows.collect())
}

pub(in crate::ledger) const CLEAR: &str = "DELETE FROM work WHERE (subject, queue, priority) IN (SELECT column1, column2, column3 FROM ({rows}) AS wanted)";

pub fn clear(writes: &mut Writes, slots: &[Slot]) -> Result<()> {
    let rows = slots
        .iter()
        .map(|slot| values![slot.subject, slot.queue.to_string(), slot.priority as i64]);
    writes.rows(CLEAR, rows.collect())
}

pub(in crate::ledger) const UPCOMING: &str = "SELECT subject, due_at FROM work WHERE priority >= 0 AND queue = $1 AND priority = $2
    AND NOT EXISTS (SELECT 1 FROM work_leases l WHERE l.queue = $1 AND l.subject = work.subject AND expires_at > $3)
    ORDER BY due_at, subject LIMIT $4";

/// The subjects that fall due first and have no live lease of their own, each with its time.
pub async fn upcoming(
    conn: &mut Conn,
    queue: &Queue,
    priority: Priority,
    limit: usize,
) -> Result<Vec<(i64, Moment)>> {
    conn.all(
        UPCOMING,
        values![queue.to_string(), priority as i64, Moment::now(), limit],
    )
    .await
}

/// How many subjects are due, leased or not.
pub async fn count_due(conn: &mut Conn, queue: &Queue, horizon: Moment) -> Result<i64> {
    let sql = "SELECT count(DISTINCT subject) FROM work WHERE priority >= 0 AND queue = $1 AND priority IN (0, 1, 2) AND due_at <= $2";
    conn.count(sql, values![queue.to_string(), horizon]).await
}

pub async fn exists(conn: &mut Conn, slot: &Slot) -> Result<bool> {
    let sql = "SELECT count(*) FROM work WHERE subject = $1 AND queue = $2 AND priority = $3";
    Ok(conn
        .count(
            sql,
            values![slot.subject, slot.queue.to_string(), slot.priority as i64],
        )
        .await?
        > 0)
}

pub async fn clear_queue(conn: &mut Conn, queue: &Queue) -> Result<()> {
    let sql = "DELETE FROM work WHERE priority >= 0 AND queue = $1";
    conn.execute(sql, values![queue.to_string()]).await
}

/// Makes some of a queue's retries due now, and tells how many.
pub async fn hurry(conn: &mut Conn, queue: &Queue, now: Moment) -> Result<usize> {
    let sql = "UPDATE work SET due_at = $2, chosen_at = $2 WHERE (subject, queue, priority) IN (
        SELECT subject, queue, priority FROM work WHERE priority >= 0 AND queue = $1 AND priority = 2 AND due_at > $2 LIMIT 1000) RETURNING subject";
    Ok(conn
        .numbers(sql, values![queue.to_string(), now])
        .await?
        .len())
}

/// Some of the subjects whose time was worked out later than now.
pub async fn chosen_ahead(conn: &mut Conn, now: Moment) -> Result<Vec<i64>> {
    conn.numbers(
        "SELECT subject FROM work WHERE chosen_at > $1 LIMIT 2000",
        values![now + CLOCK_TOLERANCE],
    )
    .await
}

pub async fn rewind(conn: &mut Conn, subjects: &[i64], Moment(now): Moment) -> Result<()> {
    let sql = format!(
        "UPDATE work SET due_at = due_at - chosen_at + {now}, chosen_at = {now} WHERE chosen_at > {now} AND subject IN ({{rows}})"
    );
    conn.write_rows(
        &sql,
        subjects.iter().map(|subject| values![*subject]).collect(),
    )
    .await
}
