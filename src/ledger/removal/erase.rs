//! Erasing a buyer's data. What it is found by goes last, so an erasure that was interrupted can be run again.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use tokio::time::Instant;

use super::changes;
use super::strays::{MIN_TELLING, Sought};
use crate::ledger::audit::{Action, Remark};
use crate::ledger::events::{self, pending};
use crate::ledger::fetches::RequestError;
use crate::ledger::orders::{self, OrderRecord};
use crate::ledger::resources::journal::{self, JournalEntry};
use crate::ledger::resources::{self, Entry, Filter, UnknownResource};
use crate::ledger::unit::{Mode, UnitOfWork};
use crate::ledger::{Ledger, PageRequest};
use crate::projection::{Change, Key, Kind, Label, OrderChange, OrderState, Removal, Subject};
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
#[serde(rename_all = "camelCase")]
pub(crate) struct Erased {
    pub resources: usize,
    /// The reference that the order has now, if it had the erased one.
    pub order: Option<String>,
    /// Whether other resources, or an order that waits for money or a decision, still have the reference.
    pub reference_stays: bool,
    /// Held events and mistimed deliveries that can now never be applied. Their resources are fetched instead.
    pub unapplied: usize,
    /// Rejected deliveries that were deleted, and held bodies of no resource that were erased.
    pub strays: usize,
    /// Whether SQLite's file and its log were written afresh, so that they keep no stale copy. Null on PostgreSQL.
    pub scrubbed: Option<bool>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum EraseError {
    #[error(transparent)]
    Unknown(#[from] UnknownResource),
    #[error(
        "nothing has this reference now; it must be exact, and a resource that had it earlier is erased by its id"
    )]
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
        let (mut keys, reference) = match whose {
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
        let strays = Sought {
            keys: &keys,
            reference,
            is_by_reference,
        }
        .find(self)
        .await?;
        let (renamed, reference_stays) = match reference {
            Some(reference) => {
                self.to_rename(reference, (!is_by_reference).then_some(&keys[..]))
                    .await?
            }
            None => (None, false),
        };
        keys.extend(strays.named.iter().cloned());
        keys.sort_unstable();
        keys.dedup();
        if keys.is_empty() && renamed.is_none() && strays.count() == 0 {
            return Err(EraseError::UnknownReference);
        }
        // Before their bodies go, so that no money is lost with them if this is interrupted.
        match self
            .fetches()
            .request(&strays.named, true, Remark::default())
            .await
        {
            Err(RequestError::Store(error)) => return Err(error.into()),
            _ => strays.erase(self).await?,
        }
        let telling = reference.filter(|reference| reference.len() >= MIN_TELLING);
        let note = telling.map_or(remark.note(), |reference| {
            remark.note().replace(reference, "…")
        });
        let remark = remark.with(&note, None).map_err(anyhow::Error::msg)?;
        let mut erased = Erased {
            resources: keys.len(),
            reference_stays,
            unapplied: strays.unapplied,
            strays: strays.count(),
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
            let first = entries.first().map(|entry| entry.record.seq);
            unit.save(entries).await?;
            if let Some(order) = renamed.as_ref().filter(|_| part == parts) {
                erased.order = Some(unit.rename(order).await?);
            }
            if part == 1 {
                unit.audit(
                    remark,
                    Action::Erase,
                    subject(&keys, erased.order.as_deref()),
                    first,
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

    /// The order that is to lose this reference, and whether anything keeps it. Where only `these` are erased, the
    /// order keeps it for as long as another payment has it or may yet.
    async fn to_rename(
        &self,
        reference: &str,
        these: Option<&[Key]>,
    ) -> Result<(Option<OrderRecord>, bool)> {
        let order = self.orders().find(reference).await?;
        let Some(these) = these else {
            return Ok((order, false));
        };
        let is_waiting = |order: &OrderRecord| {
            matches!(
                order.order().state,
                OrderState::Open | OrderState::Underpaid | OrderState::Review
            )
        };
        let stays =
            order.as_ref().is_some_and(is_waiting) || self.named_by(reference).await? != these;
        Ok((order.filter(|_| !stays), stays))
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
        let order = orders::sql::of_payment(&mut self.conn, seq)
            .await?
            .map(|order| order.seq);
        order
            .into_iter()
            .chain([seq])
            .try_for_each(|seq| self.erase_notes(seq))?;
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
