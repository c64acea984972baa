//! Which fetches and forwards are due, and which of them a job has been given.

use std::time::Duration;

use anyhow::Result;

use super::Conn;
use super::value::values;
use crate::time::Moment;

/// A kind of work, with an apalis queue of its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash, strum::Display)]
pub(crate) enum Work {
    #[strum(to_string = "fetch")]
    Fetch,
    #[strum(to_string = "forward:{0}")]
    Forward(String),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    /// Requests, doubts and first tries.
    Urgent,
    /// Sweeps and retries.
    Routine,
}

impl Work {
    /// The table, the column with the due time, and a condition that picks its index. `$1` is the work's name.
    fn source(&self, class: Class) -> (&'static str, &'static str, &'static str) {
        match (self, class) {
            (Self::Fetch, Class::Urgent) => ("resources", "fetch_at", "fetch_at IS NOT NULL"),
            (Self::Fetch, Class::Routine) => ("resources", "sweep_at", "sweep_at IS NOT NULL"),
            (Self::Forward(_), Class::Urgent) => {
                ("forwards", "due_at", "handler = substr($1, 9) AND due_at IS NOT NULL AND attempts = 0")
            }
            (Self::Forward(_), Class::Routine) => {
                ("forwards", "due_at", "handler = substr($1, 9) AND due_at IS NOT NULL AND attempts > 0")
            }
        }
    }
}

/// The subjects that fall due first and have no live lease, each with its due time.
pub(crate) async fn upcoming(conn: &mut Conn, work: &Work, class: Class, limit: usize) -> Result<Vec<(i64, Moment)>> {
    let (table, due, condition) = work.source(class);
    let sql = format!(
        "SELECT seq, {due} FROM {table} WHERE {condition}
        AND NOT EXISTS (SELECT 1 FROM leases WHERE queue = $1 AND subject = seq AND expires_at > $2) ORDER BY {due} LIMIT $3"
    );
    conn.all(&sql, values![work.to_string(), Moment::now(), limit]).await
}

pub(crate) async fn live(conn: &mut Conn, work: &Work) -> Result<usize> {
    let sql = "SELECT subject FROM leases WHERE queue = $1 AND expires_at > $2";
    Ok(conn.numbers(sql, values![work.to_string(), Moment::now()]).await?.len())
}

pub(crate) async fn live_in_class(conn: &mut Conn, work: &Work, class: Class) -> Result<usize> {
    let (table, _, condition) = work.source(class);
    let sql = format!(
        "SELECT subject FROM leases WHERE queue = $1 AND expires_at > $2 AND (SELECT {condition} FROM {table} WHERE seq = subject)"
    );
    Ok(conn.numbers(&sql, values![work.to_string(), Moment::now()]).await?.len())
}

/// Gives the subjects that no other instance has taken meanwhile.
pub(crate) async fn take(conn: &mut Conn, work: &Work, subjects: &[i64], expires_at: Moment) -> Result<Vec<i64>> {
    let mut sorted = subjects.to_vec();
    sorted.sort_unstable(); // Two instances then lock rows in the same order.
    let sql = format!(
        "INSERT INTO leases (queue, subject, expires_at) {{rows}} ON CONFLICT (queue, subject)
        DO UPDATE SET expires_at = excluded.expires_at WHERE leases.expires_at <= excluded.expires_at - {} RETURNING subject",
        LEASE.as_micros()
    );
    let taken = conn
        .bulk::<(i64,)>(&sql, sorted.iter().map(|subject| values![work.to_string(), *subject, expires_at]).collect())
        .await?;
    Ok(subjects.iter().copied().filter(|subject| taken.contains(&(*subject,))).collect())
}

/// How long a job has. After that, its work is given to another.
pub(crate) const LEASE: Duration = Duration::from_millis(13_500);

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Lease {
    pub subject: i64,
    pub expires_at: Moment,
}

impl Lease {
    /// Whether a call of this length can be made and recorded before another job gets the work.
    pub fn outlasts(self, call: Duration) -> bool {
        Moment::now() + call + Duration::from_millis(500) < self.expires_at
    }
}

pub(crate) async fn release(conn: &mut Conn, work: &Work, lease: Lease) -> Result<()> {
    let sql = "DELETE FROM leases WHERE queue = $1 AND subject = $2 AND expires_at = $3";
    conn.execute(sql, values![work.to_string(), lease.subject, lease.expires_at]).await
}

pub(crate) async fn delete_expired(conn: &mut Conn) -> Result<()> {
    conn.execute("DELETE FROM leases WHERE expires_at < $1", values![Moment::now() - LEASE]).await
}

/// How many subjects are due, leased or not.
pub(crate) async fn count_due(conn: &mut Conn, work: &Work, class: Class, now: Moment) -> Result<i64> {
    let (table, due, condition) = work.source(class);
    let sql = format!("SELECT count(*) FROM {table} WHERE $1 <> '' AND {condition} AND {due} <= $2");
    Ok(conn.one::<(i64,)>(&sql, values![work.to_string(), now]).await?.0)
}
