//! What happened to a resource besides events: fetches with their answers, dismissals, rebuilds. And all that
//! happened to an order.

use anyhow::Result;

use crate::json::printable;
use crate::ledger::events::readings::{Effect, Flag};
use crate::ledger::fetches::FetchOutcome;
use crate::projection::AnswerVerdict;
use crate::store::{Conn, Listing, Page, PageRequest, Writes, list_text, values};
use crate::time::Moment;

pub(crate) const FETCH: &str = "fetch";
pub(crate) const DISMISSAL: &str = "dismissal";
pub(crate) const REBUILD: &str = "rebuild";

#[derive(Clone, Debug, Default, PartialEq, sqlx::FromRow)]
pub(crate) struct JournalEntry {
    pub step: i64,
    pub resource: i64,
    /// For a fetch, when its GET began.
    pub at: Moment,
    pub entry_type: String,
    /// Why it was fetched, or the reason that was dismissed.
    pub cause: Option<String>,
    pub outcome: Option<String>,
    /// Why it failed, or the dismissal's note.
    pub detail: Option<String>,
    /// Relay answered 200.
    #[sqlx(try_from = "i64")]
    pub answered: Flag,
    #[sqlx(try_from = "String")]
    pub effect: Effect,
}

impl JournalEntry {
    /// Notes an answer's fate.
    pub fn judge(&mut self, verdict: Result<AnswerVerdict, String>) -> FetchOutcome {
        let (outcome, detail) = match verdict {
            Ok(AnswerVerdict::Merged) => (FetchOutcome::Merged, None),
            Ok(AnswerVerdict::Suspect) => (
                FetchOutcome::Unconfirmed,
                Some("it would take money back, so the next answer must agree".to_owned()),
            ),
            Ok(AnswerVerdict::Stale) => (
                FetchOutcome::Failed,
                Some("the answer's version is below the highest seen".to_owned()),
            ),
            Err(detail) => (FetchOutcome::Failed, Some(printable(&detail))),
        };
        (self.outcome, self.detail) = (Some(outcome.to_string()), detail);
        outcome
    }
}

const SELECT: &str = "SELECT step, resource, at, type AS entry_type, cause, outcome, detail, answered, effect FROM journal";

/// `answer` is for a fetch, which comes alone.
pub fn add(writes: &mut Writes, entries: &[JournalEntry], answer: Option<&[u8]>) -> Result<()> {
    let rows = entries.iter().map(|entry| {
        values![
            entry.step,
            entry.resource,
            entry.at,
            &entry.entry_type,
            entry.cause.as_ref(),
            entry.outcome.as_ref(),
            entry.detail.as_ref(),
            entry.answered.0,
            list_text(&entry.effect.0),
            answer
        ]
    });
    let sql = "INSERT INTO journal (step, resource, at, type, cause, outcome, detail, answered, effect, answer) {rows}";
    writes.rows(sql, rows.collect())
}

/// Records how these fetches' answers are read now.
pub fn revise(writes: &mut Writes, entries: &[JournalEntry]) -> Result<()> {
    let sql = "UPDATE journal SET outcome = $2, detail = $3, effect = $4 WHERE step = $1";
    entries.iter().try_for_each(|entry| {
        writes.one(
            sql,
            values![
                entry.step,
                entry.outcome.as_ref(),
                entry.detail.as_ref(),
                list_text(&entry.effect.0)
            ],
        )
    })
}

/// The reasons that were dismissed since the resource's last event.
pub async fn latest_dismissals(conn: &mut Conn, resource: i64) -> Result<Vec<String>> {
    let sql = "SELECT DISTINCT cause FROM journal WHERE resource = $1 AND type = $2
        AND step > (SELECT coalesce(max(step), 0) FROM readings WHERE resource = $1)";
    Ok(conn
        .all(sql, values![resource, DISMISSAL])
        .await?
        .into_iter()
        .map(|(reason,)| reason)
        .collect())
}

pub async fn list(
    conn: &mut Conn,
    resource: i64,
    request: PageRequest,
) -> Result<Page<JournalEntry>> {
    let mut listing = Listing::new(SELECT);
    listing.compare("resource =", Some(resource));
    listing
        .page(conn, "step", request, |entry: &JournalEntry| entry.step)
        .await
}

/// Each fetch of a resource that Relay answered with 200, without the answer.
pub async fn answered(conn: &mut Conn, resource: i64) -> Result<Vec<JournalEntry>> {
    conn.all(
        &format!("{SELECT} WHERE resource = $1 AND answered = 1 ORDER BY step"),
        values![resource],
    )
    .await
}

/// The last answer up to a step. A repeat has none of its own.
pub async fn answer_at(conn: &mut Conn, resource: i64, step: i64) -> Result<Option<Vec<u8>>> {
    let sql = "SELECT answer FROM journal WHERE resource = $1 AND step <= $2 AND answer IS NOT NULL ORDER BY step DESC LIMIT 1";
    Ok(conn
        .optional(sql, values![resource, step])
        .await?
        .map(|(answer,)| answer))
}

/// The resource and step of the newest stored answers.
pub async fn recent_answers(conn: &mut Conn, limit: usize) -> Result<Vec<(i64, i64)>> {
    conn.all(
        "SELECT resource, step FROM journal WHERE answer IS NOT NULL ORDER BY step DESC LIMIT $1",
        values![limit],
    )
    .await
}

/// The resource and step of the first stored answers after a step.
pub async fn answers_after(conn: &mut Conn, step: i64, limit: usize) -> Result<Vec<(i64, i64)>> {
    let sql = "SELECT resource, step FROM journal WHERE step > $1 AND answer IS NOT NULL ORDER BY step LIMIT $2";
    conn.all(sql, values![step, limit]).await
}
