//! GETs: asking for them, and merging what they bring.

use anyhow::Result;

use super::Ledger;
use super::audit::{Action, Remark};
use super::events::Body;
use super::events::readings::{self, Effect, Flag};
use super::resources::journal::{self, JournalEntry};
use super::status::gauges::{self, Gauge};
use super::unit::{Mode, UnitOfWork};
use crate::json::{excerpt, printable};
use crate::projection::books::Observed;
use crate::projection::{Answer, AnswerVerdict, FetchCause, Key, Kind, Labels, Removal, Summary};
use crate::relay::client::FetchError;
use crate::relay::remains::AnswerRemains;
use crate::time::Moment;

#[derive(
    Clone, Copy, Debug, PartialEq, strum::Display, strum::IntoStaticStr, strum::VariantArray,
)]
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

#[derive(Debug, thiserror::Error)]
pub(crate) enum RequestError {
    #[error("the id \"{}\" must have 1 to 255 characters and no control character", excerpt(.0))]
    BadId(String),
    #[error("the profile has no GET for this kind: {0}.get is empty")]
    NoGet(Kind),
    #[error(transparent)]
    Store(#[from] anyhow::Error),
}

#[derive(Clone, Copy)]
pub(crate) struct Fetches<'a>(&'a Ledger);

impl Ledger {
    pub fn fetches(&self) -> Fetches<'_> {
        Fetches(self)
    }
}

impl Fetches<'_> {
    /// Makes resources known, and their fetches due now. Those of a list go behind single requests and doubts.
    pub async fn request(
        self,
        keys: &[Key],
        in_list: bool,
        remark: Remark<'_>,
    ) -> Result<(), RequestError> {
        if let Some(key) = keys.iter().find(|key| !Key::is_usable(&key.id)) {
            return Err(RequestError::BadId(key.id.clone()));
        }
        let profile = self.0.profiles().in_force().await?;
        if let Some(key) = keys.iter().find(|key| profile.of(key.kind).get.is_empty()) {
            return Err(RequestError::NoGet(key.kind));
        }
        let began = tokio::time::Instant::now();
        let mut unit = UnitOfWork::begin(self.0, Mode::Locked).await?;
        let mut entries = unit.load(&keys.iter().collect::<Vec<_>>()).await?;
        for entry in entries.values_mut() {
            entry.record.listed = true;
            entry.record.projection.request_fetch(unit.now, in_list);
        }
        match Vec::from_iter(entries.values().map(|entry| &entry.record))[..] {
            [] => {}
            [only] => unit.audit(remark, Action::Reconcile, &only.key, Some(only.seq))?,
            [first, ..] => unit.audit(
                remark,
                Action::Reconcile,
                format!("{} and others", first.key),
                None,
            )?,
        }
        unit.save(entries.into_values().collect()).await?;
        unit.commit().await?;
        if in_list {
            self.0.store.give_way(began).await;
        }
        Ok(())
    }

    /// What to GET for a resource, and why. While its job waited, an event may have settled the doubt, or Relay
    /// asked for a pause.
    pub async fn still_due(self, resource: i64) -> Result<Option<(Key, Labels, FetchCause)>> {
        if gauges::read(&mut self.0.store.read().await?)
            .await?
            .fetch_pause()
            .is_some()
        {
            return Ok(None);
        }
        let record = self
            .0
            .resources()
            .by_seqs(&[resource])
            .await?
            .pop()
            .filter(|record| record.listed);
        let now = self.0.clock.now();
        Ok(record.and_then(|record| {
            Some((
                record.key,
                record.projection.evidence.labels(),
                record.projection.cause_to_fetch(now, &self.0.timing)?,
            ))
        }))
    }

    /// For a job that made no GET. The settings may have changed, or the profile have no GET for the kind.
    pub async fn reschedule(self, resource: i64) -> Result<()> {
        let mut unit = UnitOfWork::begin(self.0, Mode::Locked).await?;
        let mut entries = unit.load_to_reschedule(&[resource]).await?;
        for entry in &mut entries {
            if unit
                .profiles
                .in_force
                .of(entry.record.key.kind)
                .get
                .is_empty()
            {
                entry.record.projection.suspend_fetching();
            }
        }
        unit.save(entries).await?;
        unit.commit().await.map(drop)
    }

    /// Merges, in a replay, an answer that the ledger it was exported from had accepted. `known_there` is the version that
    /// it ranked at, which the events alone do not tell if they were dated ahead of their arrival.
    pub async fn restore_answer(
        self,
        key: &Key,
        began_at: Moment,
        known_there: Option<i64>,
        body: &[u8],
    ) -> Result<()> {
        let answer = self
            .0
            .profiles()
            .in_force()
            .await?
            .read_answer(key, body, began_at)
            .map_err(anyhow::Error::msg)?;
        let mut unit = UnitOfWork::begin(self.0, Mode::Locked).await?;
        let mut entry = unit.load_one(key).await?;
        let known_version =
            readings::version_known_before(&mut unit.conn, entry.record.seq, began_at)
                .await?
                .max(known_there);
        entry
            .record
            .projection
            .evidence
            .accept_answer(&answer, known_version);
        entry
            .unbooked
            .observed
            .push(Observed::of_answer(&answer, known_version));
        entry.record.listed = true;
        unit.save(vec![entry]).await?;
        unit.commit().await.map(drop)
    }

    /// Each answer of a resource that was merged, with when its GET began.
    pub async fn merged_answers(self, resource: i64) -> Result<Vec<(i64, Moment)>> {
        let answered = journal::answered(&mut self.0.store.read().await?, &[resource]).await?;
        let merged = answered
            .into_iter()
            .filter(|entry| entry.outcome.as_deref() == Some(FetchOutcome::Merged.into()));
        Ok(merged.map(|entry| (entry.step, entry.at)).collect())
    }

    /// The highest version among the events that Relay knew of when a GET began.
    pub async fn known_version(self, resource: i64, began_at: Moment) -> Result<Option<i64>> {
        readings::version_known_before(&mut self.0.store.read().await?, resource, began_at).await
    }

    pub async fn answer_at(self, resource: i64, step: i64) -> Result<Option<Body>> {
        journal::answer_at(&mut self.0.store.read().await?, resource, step).await
    }

    pub async fn record(
        self,
        key: &Key,
        cause: FetchCause,
        began_at: Moment,
        result: Result<Vec<u8>, FetchError>,
    ) -> Result<Fetched> {
        self.note_response(began_at, result.as_ref().err()).await?;
        let profile = self.0.profiles().in_force().await?;
        let mut answer: Result<Result<Answer, String>, _> = result
            .as_ref()
            .map(|body| profile.read_answer(key, body, began_at));

        let mut unit = UnitOfWork::begin(self.0, Mode::Locked).await?;
        let mut entry = unit.load_one(key).await?;
        entry.record.listed |= self.0.is_replay;
        entry.scheduled = None;
        let (seq, projection) = (entry.record.seq, &mut entry.record.projection);
        let body = match (&result, &mut answer) {
            (_, Ok(answer)) if projection.is_erased => {
                let remains = AnswerRemains::encode(answer, Removal::Erasure)?;
                *answer = AnswerRemains::read(&remains, began_at);
                Some(Body {
                    bytes: Vec::new(),
                    remains: Some(remains),
                })
            }
            (result, _) => result.as_ref().ok().map(|bytes| Body {
                bytes: bytes.clone(),
                remains: None,
            }),
        };
        let before = Summary::of_evidence(&projection.evidence);
        let mut line = JournalEntry {
            step: unit.next_step(),
            resource: seq,
            at: began_at,
            entry_type: journal::FETCH.to_owned(),
            cause: Some(cause.to_string()),
            answered: Flag(result.is_ok()),
            ..JournalEntry::default()
        };
        let outcome = match answer {
            Ok(answer) => {
                let known_version =
                    readings::version_known_before(&mut unit.conn, seq, began_at).await?;
                line.judge(answer.map(|answer| {
                    let verdict =
                        projection.answer(&answer, known_version, unit.now, &self.0.timing);
                    if verdict == AnswerVerdict::Merged {
                        entry
                            .unbooked
                            .observed
                            .push(Observed::of_answer(&answer, known_version));
                    }
                    verdict
                }))
            }
            Err(error) => {
                let outcome = match error {
                    FetchError::RateLimited(_) => FetchOutcome::RateLimited,
                    FetchError::BadKey(_) => FetchOutcome::BadKey,
                    FetchError::NotFound | FetchError::Failed(_) => FetchOutcome::Failed,
                };
                (line.outcome, line.detail) = (
                    Some(outcome.to_string()),
                    Some(printable(&error.to_string())),
                );
                outcome
            }
        };
        if matches!(outcome, FetchOutcome::Failed | FetchOutcome::BadKey) {
            projection.fail_fetch(unit.now, &self.0.timing, fastrand::u8(..));
        }
        let after = Summary::of_evidence(&projection.evidence);
        line.effect = Effect(after.effect(&before));
        let last = journal::answer_at(&mut unit.conn, seq, line.step).await?;
        journal::add(
            &mut unit.writes,
            std::slice::from_ref(&line),
            body.as_ref().filter(|_| body != last),
        )?;
        unit.save(vec![entry]).await?;
        unit.commit().await?;

        let (kind, resource) = (key.kind.as_str(), key.id.as_str());
        match &line.detail {
            None => tracing::info!(kind, resource, %cause, changed = ?line.effect.0, "fetched"),
            Some(detail) => {
                tracing::warn!(kind, resource, %cause, %outcome, "fetch changed nothing: {detail}")
            }
        }
        Ok(Fetched {
            outcome,
            facts_revealed: after.new_states(&before).count(),
        })
    }

    /// What a response says of the key and the rate limit. That is no resource's, so it needs no lock.
    async fn note_response(self, began_at: Moment, error: Option<&FetchError>) -> Result<()> {
        let mut conn = self.0.store.write().await?;
        match error {
            None => gauges::advance(&mut conn, &Gauge::KeyAcceptedAt, began_at).await?,
            Some(FetchError::BadKey(_)) => {
                gauges::advance(&mut conn, &Gauge::KeyRefusedAt, began_at).await?
            }
            Some(FetchError::RateLimited(pause)) => {
                gauges::pause_fetching(&mut conn, *pause).await?
            }
            Some(FetchError::NotFound | FetchError::Failed(_)) => {}
        }
        conn.commit().await
    }
}
