//! Merges what a GET brought.

use anyhow::Result;

use super::Ledger;
use crate::json::printable;
use crate::projection::{AnswerVerdict, FetchCause, Key, Summary};
use crate::relay::client::FetchError;
use crate::store::journal::{self, JournalEntry};
use crate::store::leases::{self, Lease, Work};
use crate::store::notes::{self, Note};
use crate::store::readings::{self, Effect, Flag};
use crate::store::resources;
use crate::time::Moment;

#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum FetchOutcome {
    Merged,
    /// It would take money back, and waits for a second answer that agrees.
    Unconfirmed,
    Failed,
    BadKey,
    RateLimited,
}

pub(crate) struct Fetched {
    pub outcome: FetchOutcome,
    /// How many facts took a state that no event had told of.
    pub facts_revealed: usize,
}

/// Writes an answer's fate into its journal entry.
pub(super) fn judge(entry: &mut JournalEntry, verdict: Result<AnswerVerdict, String>) -> FetchOutcome {
    let (outcome, detail) = match verdict {
        Ok(AnswerVerdict::Merged) => (FetchOutcome::Merged, None),
        Ok(AnswerVerdict::Suspect) => {
            (FetchOutcome::Unconfirmed, Some("it would take money back, so the next answer must agree".to_owned()))
        }
        Ok(AnswerVerdict::Stale) => {
            (FetchOutcome::Failed, Some("the answer's version is below the highest seen".to_owned()))
        }
        Err(detail) => (FetchOutcome::Failed, Some(printable(&detail))),
    };
    (entry.outcome, entry.detail) = (Some(outcome.to_string()), detail);
    outcome
}

impl Ledger {
    /// Ends a fetch job that made no GET. The resource's due times are worked out again, since
    /// the settings may have changed, and it gets none if the profile has no GET for its kind.
    pub async fn skip_fetch(&self, lease: Lease) -> Result<()> {
        let mut edit = self.edit().await?;
        let mut records = resources::by_seqs(&mut edit.conn, &[lease.subject]).await?;
        for record in records.iter_mut().filter(|record| edit.profile.of(record.key.kind).get.is_empty()) {
            record.projection.suspend_fetching();
        }
        edit.save(records.into_iter().map(Into::into).collect()).await?;
        leases::release(&mut edit.conn, &Work::Fetch, lease).await?;
        edit.commit().await
    }

    /// Merges, in a replay, an answer that the ledger it was exported from had accepted.
    pub async fn restore_answer(&self, key: &Key, began_at: Moment, body: &[u8]) -> Result<()> {
        let mut edit = self.edit().await?;
        let answer = edit.profile.read_answer(key, body, began_at).map_err(anyhow::Error::msg)?;
        let mut entry = edit.open_one(key).await?;
        let known_version = readings::version_known_before(&mut edit.conn, entry.record.seq, began_at).await?;
        entry.record.projection.evidence.accept_answer(&answer, known_version);
        entry.record.listed = true;
        edit.save(vec![entry]).await?;
        edit.commit().await
    }

    /// `lease` is that of the job which made the GET. A replay has none.
    pub async fn record_fetch(
        &self,
        key: &Key,
        cause: FetchCause,
        began_at: Moment,
        result: Result<Vec<u8>, FetchError>,
        lease: Option<Lease>,
    ) -> Result<Fetched> {
        let mut edit = self.edit().await?;
        let mut entry = edit.open_one(key).await?;
        entry.record.listed |= lease.is_none();
        let (seq, projection) = (entry.record.seq, &mut entry.record.projection);
        let before = Summary::of_evidence(&projection.evidence);
        let mut line = JournalEntry {
            step: edit.next_step(),
            resource: seq,
            at: began_at,
            entry_type: journal::FETCH.to_owned(),
            cause: Some(cause.to_string()),
            answered: Flag(result.is_ok()),
            ..JournalEntry::default()
        };
        let outcome = match &result {
            Ok(body) => {
                let known_version = readings::version_known_before(&mut edit.conn, seq, began_at).await?;
                let answer = edit.profile.read_answer(key, body, began_at);
                notes::advance(&mut edit.conn, &Note::KeyAcceptedAt, began_at).await?;
                judge(&mut line, answer.map(|answer| projection.answer(&answer, known_version, edit.now, &self.timing)))
            }
            Err(error) => {
                let outcome = match error {
                    FetchError::RateLimited(pause) => {
                        notes::advance(&mut edit.conn, &Note::FetchPausedUntil, Moment::now() + *pause).await?;
                        FetchOutcome::RateLimited
                    }
                    FetchError::BadKey(_) => {
                        notes::advance(&mut edit.conn, &Note::KeyRefusedAt, began_at).await?;
                        FetchOutcome::BadKey
                    }
                    FetchError::NotFound | FetchError::Failed(_) => FetchOutcome::Failed,
                };
                (line.outcome, line.detail) = (Some(outcome.to_string()), Some(printable(&error.to_string())));
                outcome
            }
        };
        if matches!(outcome, FetchOutcome::Failed | FetchOutcome::BadKey) {
            projection.fail_fetch(edit.now, &self.timing, fastrand::u8(..));
        }
        let after = Summary::of_evidence(&projection.evidence);
        line.effect = Effect(after.effect(&before));
        let last = journal::answer_at(&mut edit.conn, seq, line.step).await?;
        journal::add(&mut edit.conn, &line, result.as_deref().ok().filter(|body| last.as_deref() != Some(body)))
            .await?;
        edit.save(vec![entry]).await?;
        if let Some(lease) = lease {
            leases::release(&mut edit.conn, &Work::Fetch, lease).await?;
        }
        edit.commit().await?;
        let (kind, resource) = (key.kind.as_str(), key.id.as_str());
        match &line.detail {
            None => tracing::info!(kind, resource, %cause, changed = ?line.effect.0, "fetched"),
            Some(detail) => tracing::warn!(kind, resource, %cause, %outcome, "fetch changed nothing: {detail}"),
        }
        Ok(Fetched { outcome, facts_revealed: after.new_states(&before).count() })
    }
}
