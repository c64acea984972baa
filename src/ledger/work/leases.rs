//! The `work_leases` table: who has which work, and until when. Leases go by the real clock, even in a replay.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Queue;
use crate::store::{Conn, values};
use crate::time::{CLOCK_TOLERANCE, DAY, Moment};

/// How long a holder has. After that, its work is given to another.
pub(crate) const LEASE: Duration = Duration::from_millis(13_500);
/// The holder of a lease that only keeps failed work waiting.
const NOBODY: i64 = 0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Lease {
    pub queue: Queue,
    pub subject: i64,
    holder: i64,
    expires_at: Moment,
    /// In a row, before this lease.
    pub failures: u32,
}

impl Lease {
    /// Whether a call of this length can be made and recorded before another gets the work.
    pub fn outlasts(&self, call: Duration) -> bool {
        Moment::now() + call + Duration::from_millis(500) < self.expires_at
    }
}

pub fn new_holder() -> i64 {
    fastrand::i64(1..)
}

/// Gives, in their order, the subjects that nobody else has.
pub async fn take(
    conn: &mut Conn,
    queue: &Queue,
    subjects: &[i64],
    holder: i64,
) -> Result<Vec<Lease>> {
    let mut sorted = subjects.to_vec();
    sorted.sort_unstable(); // Two instances then lock rows in the same order.
    let now = Moment::now();
    let sql = "INSERT INTO work_leases (queue, subject, holder, chosen_at, expires_at) {rows} ON CONFLICT (queue, subject)
        DO UPDATE SET holder = excluded.holder, chosen_at = excluded.chosen_at, expires_at = excluded.expires_at
        WHERE work_leases.expires_at <= excluded.chosen_at OR work_leases.holder = excluded.holder RETURNING subject, failures";
    let rows = sorted
        .iter()
        .map(|subject| values![queue.to_string(), *subject, holder, now, now + LEASE]);
    let mut taken: Vec<(i64, i64)> = conn.bulk(sql, rows.collect()).await?;
    taken.sort_by_key(|(taken, _)| subjects.iter().position(|subject| subject == taken));
    let lease = |(subject, failures): (i64, i64)| {
        Ok(Lease {
            queue: queue.clone(),
            subject,
            holder,
            expires_at: now + LEASE,
            failures: failures.try_into()?,
        })
    };
    taken.into_iter().map(lease).collect()
}

const HELD: &str = "queue = $1 AND subject = $2 AND holder = $3";

/// `None` if another has had the work meanwhile.
pub async fn renew(conn: &mut Conn, lease: &Lease) -> Result<Option<Lease>> {
    let now = Moment::now();
    let sql = format!(
        "UPDATE work_leases SET chosen_at = $4, expires_at = $5 WHERE {HELD} RETURNING subject"
    );
    let renewed = conn
        .numbers(
            &sql,
            values![
                lease.queue.to_string(),
                lease.subject,
                lease.holder,
                now,
                now + LEASE
            ],
        )
        .await?;
    Ok(renewed.first().map(|_| Lease {
        expires_at: now + LEASE,
        ..lease.clone()
    }))
}

pub async fn release(conn: &mut Conn, lease: &Lease) -> Result<()> {
    let sql = format!("DELETE FROM work_leases WHERE {HELD}");
    conn.execute(
        &sql,
        values![lease.queue.to_string(), lease.subject, lease.holder],
    )
    .await
}

/// Ends a lease, and keeps the work from everyone for a while.
pub async fn keep(conn: &mut Conn, lease: &Lease, wait: Duration, failures: u32) -> Result<()> {
    let now = Moment::now();
    let sql = format!(
        "UPDATE work_leases SET holder = {NOBODY}, failures = $6, chosen_at = $4, expires_at = $5 WHERE {HELD}"
    );
    conn.execute(
        &sql,
        values![
            lease.queue.to_string(),
            lease.subject,
            lease.holder,
            now,
            now + wait,
            i64::from(failures)
        ],
    )
    .await
}

/// For a caller that knows every holder to be gone.
pub async fn release_all(conn: &mut Conn, queue: &Queue) -> Result<()> {
    conn.execute(
        "DELETE FROM work_leases WHERE queue = $1",
        values![queue.to_string()],
    )
    .await
}

pub async fn count_held(conn: &mut Conn, queue: &Queue) -> Result<usize> {
    let sql = format!(
        "SELECT count(*) FROM work_leases WHERE queue = $1 AND expires_at > $2 AND holder <> {NOBODY}"
    );
    Ok(conn
        .count(&sql, values![queue.to_string(), Moment::now()])
        .await?
        .try_into()?)
}

pub async fn rewind(conn: &mut Conn) -> Result<()> {
    let now = Moment::now();
    let sql = "UPDATE work_leases SET expires_at = expires_at - chosen_at + $1, chosen_at = $1 WHERE chosen_at > $2";
    conn.execute(sql, values![now, now + CLOCK_TOLERANCE]).await
}

pub async fn delete_abandoned(conn: &mut Conn) -> Result<()> {
    conn.execute(
        "DELETE FROM work_leases WHERE expires_at < $1",
        values![Moment::now() - DAY],
    )
    .await
}
