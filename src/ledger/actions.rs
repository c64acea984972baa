//! What an operator or an app can ask for.

use anyhow::Result;

use super::Ledger;
use crate::json::excerpt;
use crate::projection::{Attention, Key, Resource};
use crate::store::journal::{self, JournalEntry};
use crate::store::{forwards, head};

const MAX_NOTE: usize = 2000;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ActionError {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Conflict(String),
    #[error(transparent)]
    Store(#[from] anyhow::Error),
}

impl ActionError {
    pub fn unknown(key: &Key) -> Self {
        Self::NotFound(format!("no {} has the id \"{}\"", key.kind, excerpt(&key.id)))
    }
}

impl Ledger {
    /// Makes resources known, and their fetches due now.
    pub async fn request_fetches(&self, keys: &[Key]) -> Result<(), ActionError> {
        if let Some(key) = keys.iter().find(|key| !Key::is_usable(&key.id)) {
            return Err(ActionError::Invalid(format!(
                "the id \"{}\" must have 1 to 255 characters and no control character",
                excerpt(&key.id)
            )));
        }
        let profile = self.profile().await?;
        if let Some(key) = keys.iter().find(|key| profile.of(key.kind).get.is_empty()) {
            return Err(ActionError::Conflict(format!(
                "the profile has no GET for this kind: {}.get is empty",
                key.kind
            )));
        }
        let mut edit = self.edit().await?;
        let mut entries = edit.open(&keys.iter().collect::<Vec<_>>()).await?;
        for entry in entries.values_mut() {
            entry.record.listed = true;
            entry.record.projection.request_fetch(edit.now);
        }
        edit.save(entries.into_values().collect()).await?;
        Ok(edit.commit().await?)
    }

    pub async fn dismiss(&self, key: &Key, reason: Attention, note: &str) -> Result<Resource, ActionError> {
        if note.chars().count() > MAX_NOTE || note.contains('\0') {
            return Err(ActionError::Invalid(format!("note must have at most {MAX_NOTE} characters, and no NUL")));
        }
        let mut edit = self.edit().await?;
        let mut entry = edit.open_one(key).await?;
        if !entry.record.listed || !entry.record.projection.dismiss(reason, edit.now, &self.timing) {
            edit.conn.rollback().await?;
            let not_showing = ActionError::Conflict(format!("{key} does not show {reason}"));
            return Err(if entry.record.listed { not_showing } else { ActionError::unknown(key) });
        }
        let line = JournalEntry {
            step: edit.next_step(),
            resource: entry.record.seq,
            at: edit.now,
            entry_type: journal::DISMISSAL.to_owned(),
            cause: Some(reason.to_string()),
            detail: Some(note.to_owned()),
            ..JournalEntry::default()
        };
        journal::add(&mut edit.conn, &line, None).await?;
        edit.publish(&mut entry)?;
        let resource = entry.record.resource();
        edit.save(vec![entry]).await?;
        edit.commit().await?;
        tracing::info!(kind = key.kind.as_str(), resource = key.id, %reason, "dismissed");
        Ok(resource)
    }

    /// Lets an offline command know whom its changes are for.
    pub async fn register_handlers(&self) -> Result<()> {
        let mut edit = self.edit().await?;
        forwards::register_handlers(&mut edit.conn, &self.handlers).await?;
        edit.commit().await
    }

    /// Sends the dead forwards again, and tells how many there were.
    pub async fn retry_dead_forwards(&self) -> Result<usize> {
        let mut total = 0;
        loop {
            let mut conn = self.store.write().await?;
            head::lock(&mut conn).await?;
            let revived = forwards::revive(&mut conn, self.clock.now()).await?;
            conn.commit().await?;
            self.bells.work_scheduled.notify_one();
            total += revived;
            if revived == 0 {
                return Ok(total);
            }
        }
    }
}
