//! Reads every stored body again, with another profile or the same one.
//!
//! 1. Plan: find the events that now name another resource.
//! 2. In one transaction, carry each `funding.funded` over to its new id and put the profile in
//!    force. From then on every instance reads with it.
//! 3. Merge each resource's bodies afresh, and rewrite those that differ, a few at a time.
//!
//! Each transaction leaves a ledger that a later run can finish.

mod plan;
mod refold;

use anyhow::{Result, ensure};
use serde::Serialize;
use tokio::time::Instant;

use self::plan::Plan;
use self::refold::refold;
use super::Ledger;
use super::apply::reading_row;
use super::edit::Edit;
use crate::projection::{Key, Summary};
use crate::relay::profile::Profile;
use crate::store::journal::{self, JournalEntry};
use crate::store::readings::{self, Effect, ReadingRow, Which};
use crate::store::{PageRequest, head, profiles, resources};

const PAGE: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// Writes nothing.
    Check,
    Write,
    /// Also changes the ids of resources that have signalled `funding.funded`.
    Force,
}

/// A resource that ends up different.
#[derive(Debug, Serialize)]
pub(crate) struct Difference {
    #[serde(flatten)]
    pub key: Key,
    /// Each part that differs, as `path: before -> after`.
    pub changes: Vec<String>,
}

pub(crate) trait Watcher: Send {
    fn stage(&mut self, name: &'static str, total: i64);
    fn advance(&mut self, done: usize);
    fn found(&mut self, difference: Difference) -> Result<()>;
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Outcome {
    pub different: usize,
    /// Resources that have signalled `funding.funded`, and whose events or answers name another id now.
    pub signalled_ids_changed: usize,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "this profile changes the id of {0}, which has signalled funding.funded, so your app knows it by the old id. Nothing was changed. \
     `rebuild --check` lists the differences; `rebuild --force` makes them, and signals no order again"
)]
pub(crate) struct WouldChangeIds(Key);

impl Ledger {
    pub async fn rebuild(&self, document: &str, mode: Mode, watcher: &mut dyn Watcher) -> Result<Outcome> {
        let mut plan = Plan::make(self, Profile::with(document)?, watcher).await?;
        let mut outcome = Outcome::default();
        if mode == Mode::Check {
            outcome.signalled_ids_changed = plan.count_signalled(&mut self.store.read().await?).await?.0;
        } else {
            outcome.signalled_ids_changed = self.put_in_force(&mut plan, document, mode).await?;
            self.reread_nameless(&plan.profile).await?;
        }
        watcher.stage("resources", head::read(&mut self.store.read().await?).await?.resources);
        let mut next = Some(PageRequest::first(PAGE));
        while let Some(request) = next {
            let page = resources::keys(&mut self.store.read().await?, request).await?;
            next = request.following(&page);
            outcome.different += self.rebuild_some(&mut plan, &page.items, mode, watcher).await?;
            watcher.advance(page.items.len());
        }
        next = Some(PageRequest::first(PAGE));
        while let Some(request) = next {
            let mut page = plan.moves.targets(request).await?;
            next = request.following(&page);
            let known =
                resources::by_keys(&mut self.store.read().await?, &page.items.iter().collect::<Vec<_>>()).await?;
            page.items.retain(|key| known.iter().all(|record| record.key != *key));
            outcome.different += self.rebuild_some(&mut plan, &page.items, mode, watcher).await?;
        }
        Ok(outcome)
    }

    async fn put_in_force(&self, plan: &mut Plan, document: &str, mode: Mode) -> Result<usize> {
        let mut edit = self.edit().await?;
        if *edit.profile != plan.profile {
            plan.catch_up(&mut edit.conn, &mut |_| {}).await?;
            if edit.head.profile == 0 {
                edit.install_profile("").await?; // So that the built-in one counts as replaced.
            }
            edit.install_profile(document).await?;
        }
        let (count, first) = plan.count_signalled(&mut edit.conn).await?;
        if let Some(key) = first.filter(|_| mode != Mode::Force) {
            return Err(WouldChangeIds(key).into());
        }
        plan.carry_signals(&mut edit).await?;
        profiles::mark_replaced_before(&mut edit.conn, edit.head.profile).await?;
        edit.commit().await?;
        Ok(count)
    }

    /// Held events that name no resource change none, but may be held for another reason now.
    async fn reread_nameless(&self, profile: &Profile) -> Result<()> {
        let mut next = Some(PageRequest::first(500));
        while let Some(request) = next {
            let mut edit = self.edit().await?;
            let page = readings::scan(&mut edit.conn, Which::WithoutResource, request).await?;
            next = request.following(&page);
            let reread = page.items.iter().filter_map(|(old, event)| {
                let reading = profile.read_event(&event.id, &event.body, event.received_at);
                Some(reading_row(&reading, old.event, old.step)).filter(|new| reading.key.is_none() && new != old)
            });
            readings::save(&mut edit.conn, &reread.collect::<Vec<ReadingRow>>()).await?;
            edit.commit().await?;
        }
        Ok(())
    }

    /// Looks without the lock first, since most resources turn out the same.
    async fn rebuild_some(
        &self,
        plan: &mut Plan,
        keys: &[Key],
        mode: Mode,
        watcher: &mut dyn Watcher,
    ) -> Result<usize> {
        let (mut stale, mut differences) = (Vec::new(), Vec::new());
        let mut conn = self.store.snapshot().await?;
        for key in keys {
            let record = resources::by_keys(&mut conn, &[key]).await?.pop();
            let refolded = refold(self, &mut conn, plan, key, record.as_ref()).await?;
            if refolded.needs_writing {
                stale.push(key);
                differences.extend(refolded.difference);
            }
        }
        conn.rollback().await?;
        if mode != Mode::Check && !stale.is_empty() {
            let began = Instant::now();
            let mut edit = self.edit().await?;
            ensure!(*edit.profile == plan.profile, "another profile has come into force meanwhile; run rebuild again");
            differences.clear();
            for key in stale {
                differences.extend(self.rewrite(&mut edit, plan, key).await?);
            }
            edit.commit().await?;
            self.store.give_way(began).await;
        }
        let count = differences.len();
        differences.into_iter().try_for_each(|difference| watcher.found(difference))?;
        Ok(count)
    }

    async fn rewrite(&self, edit: &mut Edit<'_>, plan: &mut Plan, key: &Key) -> Result<Option<Difference>> {
        let mut entry = edit.open_one(key).await?;
        let refolded = refold(self, &mut edit.conn, plan, key, Some(&entry.record)).await?;
        readings::save(&mut edit.conn, &refolded.readings).await?;
        for fetch in &refolded.fetches {
            journal::revise(&mut edit.conn, fetch).await?;
        }
        edit.head.held += refolded.newly_held;
        edit.head.applied -= refolded.newly_held;
        let effect = Summary::of(&refolded.projection).effect(&Summary::of(&entry.record.projection));
        (entry.record.projection, entry.record.listed) = (refolded.projection, refolded.listed);
        if refolded.difference.is_some() {
            let line = JournalEntry {
                step: edit.next_step(),
                resource: entry.record.seq,
                at: edit.now,
                entry_type: journal::REBUILD.to_owned(),
                effect: Effect(effect),
                ..JournalEntry::default()
            };
            journal::add(&mut edit.conn, &line, None).await?;
            edit.announce(&mut entry)?;
        }
        edit.save(vec![entry]).await?;
        Ok(refolded.difference)
    }
}
