//! Hiding a reason for attention.

use super::journal::{self, JournalEntry};
use super::{Resources, UnknownResource};
use crate::ledger::audit::{Action, Remark};
use crate::ledger::unit::{Mode, UnitOfWork};
use crate::projection::{Attention, Key, Resource};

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
        if !remark.is_about(entry.record.revision)
            && entry.record.projection.attention.contains(&reason)
        {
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
            who: remark.who(),
            ..JournalEntry::default()
        };
        journal::add(&mut unit.writes, &[line], None)?;
        unit.audit(
            remark,
            Action::Dismiss,
            format!("{key}: {reason}"),
            Some(entry.record.seq),
        )?;
        unit.publish(&mut entry)?;
        let resource = entry.record.resource();
        unit.save(vec![entry]).await?;
        unit.commit().await?;
        tracing::info!(kind = key.kind.as_str(), resource = key.id, %reason, "dismissed");
        Ok(resource)
    }
}
