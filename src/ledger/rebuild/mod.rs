//! Reads every stored body again, with another profile or the same one.
//!
//! 1. Plan: find the events that now name another resource.
//! 2. Carry each `funding.funded` over to its new id, and put the profile in force. From then on every instance
//!    reads with it.
//! 3. Merge each resource's bodies afresh, and rewrite those that differ or are damaged, a few at a time. The books
//!    are corrected by new entries.
//! 4. Judge each order again.
//! 5. Correct the sums and counts.
//!
//! Each unit of work is short, and leaves a ledger that a later run can finish.

mod mend;
mod moves;
mod orders;
mod plan;

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use tokio::time::Instant;

use self::plan::{Heirs, Plan};
use super::audit::{Action, Remark};
use super::events::readings::{self, ReadingRow};
use super::resources::reread::Reader;
use super::resources::{self, Arriving, Record};
use super::unit::{Mode, UnitOfWork};
use super::{Ledger, PageRequest, head, profiles};
use crate::projection::order::Payment;
use crate::projection::{Key, Kind, Subject};
use crate::relay::profile::Profile;

const PAGE: usize = 50;
/// The most readings that are looked at under the ledger's lock, and how often that is tried.
const MAX_UNDER_LOCK: usize = 2500;
const MAX_TRIES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RebuildMode {
    /// Writes nothing.
    Check,
    Write,
    /// Also changes the ids of resources that have signalled `funding.funded`.
    Force,
}

/// A resource or an order that ends up different.
#[derive(Debug, Serialize)]
pub(crate) struct Difference {
    #[serde(flatten)]
    pub subject: Subject,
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
    /// Damaged rows that are no one resource's: sums, counts, and records of events.
    pub damaged: usize,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "this profile changes the id of {0}, which has signalled funding.funded, so your app knows it by the old id. Nothing was changed. \
     `rebuild --check` lists the differences; `rebuild --force` makes them, and signals no order again"
)]
pub(crate) struct WouldChangeIds(Key);

#[derive(Debug, thiserror::Error)]
#[error(
    "this profile reads ids from other fields, and bodies that were erased or pruned cannot be read again. Should Relay tell of such a \
     resource under a new id, it would be signalled and booked twice. Nothing was changed; `rebuild --force` takes that risk"
)]
struct IdsOfRemoved;

struct Rebuild<'a> {
    ledger: &'a Ledger,
    plan: Plan,
    mode: RebuildMode,
    watcher: &'a mut dyn Watcher,
    outcome: Outcome,
}

impl Ledger {
    pub async fn rebuild(
        &self,
        document: &str,
        mode: RebuildMode,
        remark: Remark<'_>,
        watcher: &mut dyn Watcher,
    ) -> Result<Outcome> {
        let plan = Plan::new(self, Profile::with(document)?).await?;
        let mut rebuild = Rebuild {
            ledger: self,
            plan,
            mode,
            watcher,
            outcome: Outcome::default(),
        };
        let writes = mode != RebuildMode::Check;
        ensure!(
            mode != RebuildMode::Write
                || !rebuild.plan.reads_other_ids()
                || !self.has_removed_bodies().await?,
            IdsOfRemoved
        );
        rebuild.outcome.damaged += mend::readings(self, writes).await?;
        rebuild.look_ahead().await?;
        if writes {
            let subject = if mode == RebuildMode::Force {
                "ledger, forced"
            } else {
                "ledger"
            };
            self.audit()
                .record(remark, Action::Rebuild, subject)
                .await?;
            rebuild.put_in_force(document).await?;
            rebuild.reread_nameless().await?;
        }
        rebuild.reread_resources().await?;
        rebuild.review_orders().await?;
        rebuild.outcome.damaged += mend::totals(self, writes).await?;
        Ok(Outcome {
            signalled_ids_changed: rebuild.plan.signalled.len(),
            ..rebuild.outcome
        })
    }
}

impl Rebuild<'_> {
    /// Brings the plan up to date without the lock.
    async fn look_ahead(&mut self) -> Result<()> {
        let mut conn = self.ledger.store.read().await?;
        let head = head::read(&mut conn).await?;
        self.watcher.stage("events", head.applied + head.held);
        self.plan
            .catch_up(&mut conn, usize::MAX, &mut |done| {
                self.watcher.advance(done)
            })
            .await?;
        while let Some(heirs) = self.plan.next_heirs(&mut conn).await? {
            if self.mode != RebuildMode::Check && !self.plan.signalled.is_empty() {
                let mut unit = UnitOfWork::begin(self.ledger, Mode::Locked).await?;
                self.carry_signals(&mut unit, heirs).await?;
                unit.commit().await?;
            }
        }
        Ok(())
    }

    async fn carry_signals(&mut self, unit: &mut UnitOfWork<'_>, mut heirs: Heirs) -> Result<()> {
        if let Some(key) = self
            .plan
            .signalled
            .values()
            .next()
            .filter(|_| self.mode != RebuildMode::Force)
        {
            return Err(WouldChangeIds(key.clone()).into());
        }
        let mut entries = unit.load(&heirs.keys().collect::<Vec<_>>()).await?;
        for (key, entry) in &mut entries {
            entry.record.signal = entry.record.signal.take().or(heirs.remove(key));
        }
        unit.save(entries.into_values().collect()).await
    }

    async fn put_in_force(&mut self, document: &str) -> Result<()> {
        for _ in 0..MAX_TRIES {
            let mut unit = UnitOfWork::begin(self.ledger, Mode::Locked).await?;
            if *unit.profiles.in_force != self.plan.profile {
                if !self
                    .plan
                    .catch_up(&mut unit.conn, MAX_UNDER_LOCK, &mut |_| {})
                    .await?
                {
                    unit.abandon().await?;
                    self.look_ahead().await?;
                    continue;
                }
                let mut heirs = Heirs::new();
                while let Some(more) = self.plan.next_heirs(&mut unit.conn).await? {
                    heirs.extend(more);
                }
                self.carry_signals(&mut unit, heirs).await?;
                if unit.head.profile == 0 {
                    unit.install_profile("")?; // So that the built-in one counts as replaced.
                }
                unit.install_profile(document)?;
            }
            profiles::sql::mark_replaced_before(&mut unit.writes, unit.head.profile)?;
            return unit.commit().await.map(drop);
        }
        bail!(
            "events are applied faster than a rebuild can read them; run it again when the backlog is gone"
        )
    }

    /// Held events that name no resource change none, but may be held for another reason now.
    async fn reread_nameless(&mut self) -> Result<()> {
        let (store, mut pager) = (&self.ledger.store, PageRequest::first(500).pager());
        while let Some(held) = pager
            .next(async |page| readings::held(&mut store.read().await?, true, page).await)
            .await?
        {
            let reread = held.iter().filter_map(|(old, event)| {
                let reading = event.read(&self.plan.profile);
                Some(ReadingRow::new(&reading, old.event, old.step))
                    .filter(|new| reading.key.is_none() && new != old)
            });
            let reread: Vec<ReadingRow> = reread.collect();
            if !reread.is_empty() {
                let mut unit = self.begin().await?;
                readings::save(&mut unit.writes, &reread)?;
                unit.commit().await?;
            }
        }
        Ok(())
    }

    async fn reread_resources(&mut self) -> Result<()> {
        let (store, mut pager) = (&self.ledger.store, PageRequest::first(PAGE).pager());
        self.watcher.stage(
            "resources",
            head::read(&mut store.read().await?).await?.resources,
        );
        while let Some(keys) = pager
            .next(async |page| resources::sql::keys(&mut store.read().await?, page).await)
            .await?
        {
            self.reread_some(&keys).await?;
            self.watcher.advance(keys.len());
        }
        let mut pager = PageRequest::first(PAGE).pager();
        while let Some(mut keys) = pager.next(|page| self.plan.moves.targets(page)).await? {
            let known =
                resources::sql::by_keys(&mut store.read().await?, &keys.iter().collect::<Vec<_>>())
                    .await?;
            keys.retain(|key| known.iter().all(|record| record.key != *key));
            self.reread_some(&keys).await?;
        }
        Ok(())
    }

    /// Looks without the lock first, since most resources turn out the same.
    async fn reread_some(&mut self, keys: &[Key]) -> Result<()> {
        let arriving = self.plan.moves.arriving(keys).await?;
        let mut stale = self.find_stale(keys, &arriving).await?;
        if self.mode != RebuildMode::Check && !stale.is_empty() {
            let (began, mut unit) = (Instant::now(), self.begin().await?);
            let keys: Vec<&Key> = stale.iter().map(|(key, ..)| key).collect();
            let mut loaded = unit.load_as_stored(&keys).await?;
            let mut entries: Vec<_> = keys
                .into_iter()
                .filter_map(|key| loaded.remove(key))
                .collect();
            let records: Vec<&Record> = entries.iter().map(|entry| &entry.record).collect();
            let rereads = Reader::new(&self.plan.profile, self.ledger)
                .reread(&mut unit.conn, &records, &arriving)
                .await?;
            for ((entry, reread), (_, differences, _)) in
                entries.iter_mut().zip(rereads).zip(&mut stale)
            {
                differences.clone_from(&reread.differences);
                unit.replace(entry, reread, None)?;
            }
            unit.save(entries).await?;
            unit.commit().await?;
            self.ledger.store.give_way(began).await;
        }
        for (key, differences, faults) in stale {
            let changes = [differences, faults].concat();
            if !changes.is_empty() {
                self.outcome.different += 1;
                self.watcher.found(Difference {
                    subject: key.into(),
                    changes,
                })?;
            }
        }
        Ok(())
    }

    /// Those that need writing, each with what would differ and what is damaged.
    async fn find_stale(
        &mut self,
        keys: &[Key],
        arriving: &Arriving,
    ) -> Result<Vec<(Key, Vec<String>, Vec<String>)>> {
        let mut conn = self.ledger.store.snapshot().await?;
        let stored = resources::sql::by_keys(&mut conn, &Vec::from_iter(keys)).await?;
        let absent: Vec<Record> = keys
            .iter()
            .filter(|key| stored.iter().all(|record| record.key != **key))
            .map(Record::absent)
            .collect();
        let mut records: Vec<&Record> = stored.iter().chain(&absent).collect();
        records.sort_by_key(|record| record.seq);
        let rereads = Reader::new(&self.plan.profile, self.ledger)
            .reread(&mut conn, &records, arriving)
            .await?;
        let columns = resources::sql::Columns::of(&mut conn, &records).await?;
        let with_money = records.iter().filter(
            |Record {
                 key, projection, ..
             }| {
                key.kind == Kind::Payment && Payment::of(&key.id, projection).money().is_some()
            },
        );
        let with_money: Vec<i64> = with_money.map(|record| record.seq).collect();
        let unclaimed = super::orders::sql::lacking_claims(&mut conn, &with_money).await?;
        let mut stale = Vec::new();
        for (record, reread) in records.into_iter().zip(rereads) {
            let mut faults = record
                .faults(&mut conn, &self.ledger.timing, &reread, &columns)
                .await?;
            faults.extend(
                unclaimed
                    .contains(&record.seq)
                    .then(|| "claim: damaged".to_owned()),
            );
            if reread.needs_writing || !faults.is_empty() {
                stale.push((record.key.clone(), reread.differences, faults));
            }
        }
        conn.rollback().await.map(|()| stale)
    }
}

impl<'a> Rebuild<'a> {
    async fn begin(&mut self) -> Result<UnitOfWork<'a>> {
        let mut unit = UnitOfWork::begin(self.ledger, Mode::Locked).await?;
        unit.judges_orders = !self.plan.has_moves;
        ensure!(
            *unit.profiles.in_force == self.plan.profile,
            "another profile has come into force meanwhile; run rebuild again"
        );
        Ok(unit)
    }
}
