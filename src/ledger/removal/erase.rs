//! Erasing a buyer's data. What it is found by goes last, so an erasure that was interrupted can be run again.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use tokio::time::Instant;

use super::changes;
use super::strays::Sought;
use crate::ledger::audit::{Action, Remark};
use crate::ledger::events::{self, pending};
use crate::ledger::orders::{self, OrderRecord};
use crate::ledger::resources::journal::{self, JournalEntry};
use crate::ledger::resources::{self, Entry, Filter, UnknownResource};
use crate::ledger::unit::{Mode, UnitOfWork};
use crate::ledger::{Ledger, PageRequest};
use crate::projection::{Change, Key, Kind, Label, OrderChange, Removal, Subject};
use crate::store::values;

const AT_ONCE: usize = 20;
const BACKLOG_PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy)]
pub(crate) enum Whose<'a> {
    Resource(&'a Key),
    /// Every resource that has it, the order that has it, and that order's payments.
    Reference(&'a str),
}

#[derive(Debug, Default, Serialize, utoipa::ToSchema)]
pub(crate) struct Erased {
    pub resources: usize,
    /// The reference that the order has now, if it had the erased one.
    pub order: Option<String>,
    /// Rejected deliveries that were deleted, and held bodies of no resource that were erased.
    pub strays: usize,
    /// Whether SQLite's file and its log were written afresh, so that they keep no stale copy. Null on PostgreSQL.
    pub scrubbed: Option<bool>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum EraseError {
    #[error(transparent)]
    Unknown(#[from] UnknownResource),
    #[error("nothing has this reference; it must be exact, and is gone once it was erased")]
    UnknownReference,
    #[error(
        "events wait to be applied, and may hold the same data; nothing was erased, so try again when the backlog is gone"
    )]
    Backlog,
    #[error(transparent)]
    Store(#[from] anyhow::Error),
}

impl Ledger {
    pub async fn erase(&self, whose: Whose<'_>, remark: Remark<'_>) -> Result<Erased, EraseError> {
        self.apply_backlog().await?;
        while changes::list_unchained(self).await? {}
        let (keys, reference) = match whose {
            Whose::Resource(key) => {
                let found = resources::sql::by_keys(&mut self.store.read().await?, &[key])
                    .await?
                    .pop();
                let record = found.ok_or_else(|| UnknownResource(key.clone()))?;
                (
                    vec![key.clone()],
                    record
                        .projection
                        .evidence
                        .label(Label::Reference)
                        .map(str::to_owned),
                )
            }
            Whose::Reference(reference) => (
                self.with_reference(reference).await?,
                Some(reference.to_owned()),
            ),
        };
        let (reference, is_by_reference) =
            (reference.as_deref(), matches!(whose, Whose::Reference(_)));
        // The order keeps its reference while other resources do.
        let renamed = match reference {
            Some(reference) if is_by_reference || self.named_by(reference).await? == keys => {
                self.orders().find(reference).await?
            }
            _ => None,
        };
        let strays = Sought {
            keys: &keys,
            reference,
            is_by_reference,
        }
        .erase(self)
        .await?;
        if keys.is_empty() && renamed.is_none() && strays == 0 {
            return Err(EraseError::UnknownReference);
        }
        let note = reference.map_or(remark.note(), |reference| {
            remark.note().replace(reference, "…")
        });
        let remark = remark.with(&note, None).map_err(anyhow::Error::msg)?;
        let mut erased = Erased {
            resources: keys.len(),
            strays,
            ..Erased::default()
        };
        let parts = keys.len().div_ceil(AT_ONCE).max(1);
        for part in 1..=parts {
            let (began, mut unit) = (Instant::now(), UnitOfWork::begin(self, Mode::Locked).await?);
            let some: Vec<&Key> = keys
                .iter()
                .skip((part - 1) * AT_ONCE)
                .take(AT_ONCE)
                .collect();
            let mut entries: Vec<Entry> = unit.load(&some).await?.into_values().collect();
            for entry in &mut entries {
                unit.erase(entry, remark).await?;
            }
            unit.save(entries).await?;
            if let Some(order) = renamed.as_ref().filter(|_| part == parts) {
                erased.order = Some(unit.rename(order).await?);
            }
            if part == 1 {
                unit.audit(
                    remark,
                    Action::Erase,
                    subject(&keys, erased.order.as_deref()),
                    None,
                )?;
            }
            unit.head.erasures += 1;
            unit.commit().await?;
            self.store.give_way(began).await;
        }
        self.wakeups.forwards_due.notify_waiters();
        erased.scrubbed = self.store.scrub(false).await?;
        tracing::info!(resources = erased.resources, "erased");
        Ok(erased)
    }

    /// Writes SQLite's file afresh, however large it is.
    pub async fn scrub(&self) -> Result<Option<bool>> {
        self.store.scrub(true).await
    }

    /// The events that wait now. No service may be running to do it.
    async fn apply_backlog(&self) -> Result<(), EraseError> {
        let (began, last) = (
            Instant::now(),
            events::sql::last_seq(&mut self.store.read().await?).await?,
        );
        loop {
            let oldest = pending::waiting(&mut self.store.read().await?, 1)
                .await?
                .pop();
            match oldest.filter(|oldest| *oldest <= last) {
                None => return Ok(()),
                Some(_) if began.elapsed() > BACKLOG_PATIENCE => return Err(EraseError::Backlog),
                Some(_) => _ = self.events().apply_batch().await?,
            }
        }
    }

    async fn named_by(&self, reference: &str) -> Result<Vec<Key>> {
        let filter = Filter {
            reference: Some(reference.to_owned()),
            ..Filter::default()
        };
        let (mut keys, mut pager) = (Vec::new(), PageRequest::first(500).pager());
        while let Some(records) = pager
            .next(|page| self.resources().list(&filter, page))
            .await?
        {
            keys.extend(records.into_iter().map(|record| record.key));
        }
        Ok(keys)
    }

    async fn with_reference(&self, reference: &str) -> Result<Vec<Key>> {
        let mut keys = self.named_by(reference).await?;
        if let Some(order) = self.orders().find(reference).await? {
            let payments = self.orders().payments(order.seq).await?;
            keys.extend(payments.into_iter().map(|(_, payment)| Key {
                kind: Kind::Payment,
                id: payment.id,
            }));
        }
        keys.sort_unstable();
        keys.dedup();
        Ok(keys)
    }
}

/// For the audit, which must not keep the reference.
fn subject(keys: &[Key], order: Option<&str>) -> String {
    match (keys, order) {
        ([only], _) => only.to_string(),
        ([first, rest @ ..], _) => format!("{first} and {} more", rest.len()),
        ([], Some(order)) => Subject::order(order).to_string(),
        ([], None) => "deliveries of no resource".to_owned(),
    }
}

impl UnitOfWork<'_> {
    async fn erase(&mut self, entry: &mut Entry, remark: Remark<'_>) -> Result<()> {
        let (seq, record) = (entry.record.seq, &mut entry.record);
        self.remove_bodies(record, Removal::Erasure).await?;
        let scrub =
            |change: &mut Change| (change.resource.data, change.resource.reference) = (None, None);
        self.rewrite_changes(seq, scrub).await?;
        self.writes.one(
            "UPDATE entries SET reference = NULL WHERE resource = $1",
            values![seq],
        )?;
        self.erase_notes(seq)?;
        if !record.projection.is_erased {
            record.projection.erase();
            // So that an app which keeps a copy hears of it.
            entry.is_revised |= record.listed && record.revision > 0;
            let line = JournalEntry {
                step: self.next_step(),
                resource: seq,
                at: self.now,
                entry_type: journal::ERASURE.to_owned(),
                who: remark.who(),
                ..JournalEntry::default()
            };
            journal::add(&mut self.writes, &[line], None)?;
        }
        Ok(())
    }

    fn erase_notes(&mut self, seq: i64) -> Result<()> {
        self.writes.one(
            "UPDATE audit SET note = NULL WHERE resource = $1",
            values![seq],
        )?;
        journal::erase_details(&mut self.writes, seq)
    }

    /// An order needs a reference, so it gets one that says nothing. Its verdict and its signal stay.
    async fn rename(&mut self, order: &OrderRecord) -> Result<String> {
        let reference = format!("erased-{}-{}", self.head.identity, order.seq);
        orders::sql::rename(&mut self.writes, order.seq, &reference)?;
        self.rewrite_changes(order.seq, |change: &mut OrderChange| {
            change.order.reference.clone_from(&reference)
        })
        .await?;
        let subject = Subject::order(&reference).to_string();
        self.writes.one(
            "UPDATE audit SET subject = $2 WHERE resource = $1",
            values![order.seq, subject],
        )?;
        self.erase_notes(order.seq).map(|()| reference)
    }
}
