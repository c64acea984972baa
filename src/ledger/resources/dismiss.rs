//! Hiding a reason for attention.

use super::journal::{self, JournalEntry};
use super::{Resources, UnknownResource};
use crate::ledger::unit::{Mode, UnitOfWork};
use crate::projection::{Attention, Key, Resource};

const MAX_NOTE: usize = 2000;

/// What an operator gives with an action.
#[derive(Clone, Copy, Default)]
pub(crate) struct Remark<'a> {
    note: &'a str,
    /// The one that they saw.
    revision: Option<i64>,
}

impl<'a> Remark<'a> {
    pub fn new(note: &'a str, revision: Option<i64>) -> Result<Self, String> {
        if note.chars().count() > MAX_NOTE || note.contains('\0') {
            return Err(format!(
                "note must have at most {MAX_NOTE} characters, and no NUL"
            ));
        }
        Ok(Self { note, revision })
    }

    pub fn note(self) -> String {
        self.note.to_owned()
    }

    pub fn is_about(self, revision: i64) -> bool {
        self.revision.is_none_or(|seen| seen == revision)
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum DismissError {
    #[error("{0} has changed since that revision; look at it again")]
    Changed(Key),
    #[error(transparent)]
    Unknown(#[from] UnknownResource),
    #[error("{0} does not show {1}")]
    NotShowing(Key, Attention),
    #[error(transparent)]
    Store(#[from] anyhow::Error),
}

impl Resources<'_> {
    pub async fn dismiss(
        self,
        key: &Key,
        reason: Attention,
        remark: Remark<'_>,
    ) -> Result<Resource, DismissError> {
        let mut unit = UnitOfWork::begin(self.0, Mode::Locked).await?;
        let mut entry = unit.load_one(key).await?;
        if !entry.record.listed {
            unit.abandon().await?;
            return Err(UnknownResource(key.clone()).into());
        }
        if !remark.is_about(entry.record.revision) {
            unit.abandon().await?;
            return Err(DismissError::Changed(key.clone()));
        }
        if !entry
            .record
            .projection
            .dismiss(reason, unit.now, &self.0.timing)
        {
            unit.abandon().await?;
            return Err(DismissError::NotShowing(key.clone(), reason));
        }
        let line = JournalEntry {
            step: unit.next_step(),
            resource: entry.record.seq,
            at: unit.now,
            entry_type: journal::DISMISSAL.to_owned(),
            cause: Some(reason.to_string()),
            detail: Some(remark.note()),
            ..JournalEntry::default()
        };
        journal::add(&mut unit.writes, &[line], None)?;
        unit.publish(&mut entry)?;
        let resource = entry.record.resource();
        unit.save(vec![entry]).await?;
        unit.commit().await?;
        tracing::info!(kind = key.kind.as_str(), resource = key.id, %reason, "dismissed");
        Ok(resource)
    }
}
