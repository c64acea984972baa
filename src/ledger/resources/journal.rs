//! What happened to a resource besides events: fetches with their answers, dismissals, rebuilds. And all that
//! happened to an order.

use anyhow::Result;

use crate::json::printable;
use crate::ledger::events::Body;
use crate::ledger::events::readings::{Effect, Flag};
use crate::ledger::fetches::FetchOutcome;
use crate::projection::AnswerVerdict;
use crate::relay::remains::ERASED;
use crate::store::{Conn, Listing, Page, PageRequest, Writes, list_text, values};
use crate::time::Moment;

pub(crate) const FETCH: &str = "fetch";
pub(crate) const DISMISSAL: &str = "dismissal";
pub(crate) const ACCEPTANCE: &str = "acceptance";
pub(crate) const ERASURE: &str = "erasure";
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
    /// The person who acted.
    pub who: Option<String>,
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

const SELECT: &str = "SELECT step, resource, at, type AS entry_type, cause, outcome, detail, who, answered, effect FROM journal";

/// `answer` is for a fetch, which comes alone.
pub fn add(writes: &mut Writes, entries: &[JournalEntry], answer: Option<&Body>) -> Result<()> {
    let rows = entries.iter().map(|entry| {
        values![
            entry.step,
            entry.resource,
            entry.at,
            &entry.entry_type,
            entry.cause.as_ref(),
            entry.outcome.as_ref(),
            entry.detail.as_ref(),
            entry.who.as_ref(),
            entry.answered.0,
            list_text(&entry.effect.0),
            answer.map(|answer| &*answer.bytes),
            answer.and_then(|answer| answer.remains.as_deref())
        ]
    });
    let sql = "INSERT INTO journal (step, resource, at, type, cause, outcome, detail, who, answered, effect, answer, remains) {rows}";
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

/// Each fetch of these resources that Relay answered with 200, in order, without the answer.
pub async fn answered(conn: &mut Conn, resources: &[i64]) -> Result<Vec<JournalEntry>> {
    let sql = format!("{SELECT} WHERE resource IN ({{rows}}) AND answered = 1 ORDER BY step");
    conn.bulk(&sql, resources.iter().map(|seq| values![*seq]).collect())
        .await
}

/// The last answer up to a step. A repeat has none of its own.
pub async fn answer_at(conn: &mut Conn, resource: i64, step: i64) -> Result<Option<Body>> {
    let sql = "SELECT answer AS bytes, remains FROM journal WHERE resource = $1 AND step <= $2 AND answer IS NOT NULL ORDER BY step DESC LIMIT 1";
    conn.optional(sql, values![resource, step]).await
}

/// The steps that have an answer of their own.
pub async fn with_answers(conn: &mut Conn, resource: i64) -> Result<Vec<i64>> {
    conn.numbers(
        "SELECT step FROM journal WHERE resource = $1 AND answer IS NOT NULL",
        values![resource],
    )
    .await
}

/// The last step whose answer was erased or pruned, as all before it were. 0 if there is none.
pub async fn removed_until(conn: &mut Conn, resource: i64) -> Result<i64> {
    let sql =
        "SELECT coalesce(max(step), 0) FROM journal WHERE resource = $1 AND remains IS NOT NULL";
    conn.count(sql, values![resource]).await
}

pub fn remove_answer(writes: &mut Writes, step: i64, remains: Vec<u8>) -> Result<()> {
    writes.one(
        "UPDATE journal SET answer = $2, remains = $3 WHERE step = $1",
        values![step, Vec::new(), remains],
    )
}

/// People's notes, and what was quoted of an answer that could not be read.
pub fn erase_details(writes: &mut Writes, resource: i64) -> Result<()> {
    let sql = "UPDATE journal SET detail = NULL WHERE resource = $1 AND type IN ($2, $3)";
    writes.one(sql, values![resource, DISMISSAL, ACCEPTANCE])?;
    let sql =
        "UPDATE journal SET detail = $2 WHERE resource = $1 AND answered = 1 AND outcome = $3";
    writes.one(
        sql,
        values![resource, ERASED, FetchOutcome::Failed.to_string()],
    )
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
