//! A transaction that changes resources, and writes all that follows from that with them.
//!
//! One lock covers the whole ledger. That puts the feed in commit order, rules out deadlocks
//! between instances, and costs little, since one transaction applies hundreds of events.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::Ledger;
use super::report::account;
use crate::projection::{Attention, Change, FactName, Key, Position, Summary};
use crate::relay::profile::Profile;
use crate::store::attention::{self, Mark};
use crate::store::changes::{self, StoredChange};
use crate::store::head::{self, Head};
use crate::store::resources::{self, Record};
use crate::store::totals::{self, Account, Daily};
use crate::store::{Conn, forwards, readings};
use crate::time::{DAY, Moment, Timestamp};

pub(super) struct Edit<'a> {
    ledger: &'a Ledger,
    pub conn: Conn,
    pub head: Head,
    pub now: Moment,
    pub profile: Arc<Profile>,
    /// Each with its resource.
    changes: Vec<(i64, StoredChange)>,
}

/// A resource that is being edited, with what the database has of it so far.
pub(super) struct Entry {
    pub record: Record,
    /// Of the events whose readings a draft has yet to write.
    pub new_versions: Vec<i64>,
    told: Summary,
    marked: Vec<Attention>,
    booked: (Account, Position),
}

impl From<Record> for Entry {
    fn from(record: Record) -> Self {
        let projection = &record.projection;
        let booked = (account(projection), Position::of(&projection.evidence));
        let (told, marked) = (Summary::of(projection), projection.attention.clone());
        Self { record, new_versions: Vec::new(), told, marked, booked }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("another edit was committed while this one was drafted")]
pub(super) struct Overtaken;

impl Ledger {
    pub(super) async fn edit(&self) -> Result<Edit<'_>> {
        let mut conn = self.store.write().await?;
        let head = head::lock(&mut conn).await?;
        self.edit_from(conn, head).await
    }

    /// On SQLite the ledger's lock keeps deliveries out too, so this edit reads and computes
    /// without it, until [`Edit::lock`]. It does not see its own writes before that.
    pub(super) async fn draft(&self) -> Result<Edit<'_>> {
        if !self.store.is_sqlite() {
            return self.edit().await;
        }
        let mut conn = self.store.draft().await?;
        let head = head::read(&mut conn).await?;
        self.edit_from(conn, head).await
    }

    async fn edit_from(&self, mut conn: Conn, head: Head) -> Result<Edit<'_>> {
        let profile = self.profile_of(&mut conn, head.profile).await?;
        Ok(Edit { ledger: self, conn, head, now: self.clock.now(), profile, changes: Vec::new() })
    }
}

impl Edit<'_> {
    /// Makes a draft a transaction, unless what it read is out of date.
    pub async fn lock(&mut self) -> Result<()> {
        if !self.conn.is_draft() {
            return Ok(());
        }
        let mut conn = self.ledger.store.write().await?;
        if head::lock(&mut conn).await?.edits != self.head.edits {
            conn.rollback().await?;
            return Err(Overtaken.into());
        }
        let draft = std::mem::replace(&mut self.conn, conn);
        self.conn.carry_out(draft).await
    }

    pub fn next_step(&mut self) -> i64 {
        self.head.steps += 1;
        self.head.steps
    }

    /// Loads resources. One that is not there is made, and not yet listed.
    pub async fn open(&mut self, keys: &[&Key]) -> Result<BTreeMap<Key, Entry>> {
        let mut distinct = keys.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        let found = resources::by_keys(&mut self.conn, &distinct).await?;
        let mut entries: BTreeMap<Key, Entry> =
            found.into_iter().map(|record| (record.key.clone(), record.into())).collect();
        for &key in keys {
            if !entries.contains_key(key) {
                entries.insert(key.clone(), self.create(key));
            }
        }
        Ok(entries)
    }

    pub async fn open_one(&mut self, key: &Key) -> Result<Entry> {
        let found = resources::by_keys(&mut self.conn, &[key]).await?.pop();
        Ok(found.map_or_else(|| self.create(key), Entry::from))
    }

    fn create(&mut self, key: &Key) -> Entry {
        self.head.resources += 1;
        Record::new(self.head.resources, key.clone(), self.now).into()
    }

    /// Writes a change if the resource differs from what was last told of it.
    pub fn publish(&mut self, entry: &mut Entry) -> Result<()> {
        entry.record.projection.review(self.now, &self.ledger.timing);
        if Summary::of(&entry.record.projection) != entry.told {
            self.announce(entry)?;
        }
        Ok(())
    }

    /// Writes a change for a resource that has been reviewed.
    pub fn announce(&mut self, entry: &mut Entry) -> Result<()> {
        let record = &mut entry.record;
        let summary = Summary::of(&record.projection);
        record.revision += 1;
        self.head.changes += 1;
        let seq = self.head.changes;
        let transitions = summary.transitions(&entry.told, record.signal.is_some());
        // A restored backup gives out the same numbers again, so an id or a cursor also depends on
        // what it stands for. Neither is random, so that a replay repeats them.
        let id = digest(&format!(
            "{} {seq} {} {} {transitions:?} {}",
            self.head.identity, record.key, record.revision, self.now.0
        ));
        let change = Change {
            cursor: format!("{seq}-{}", &id[..12]),
            id: format!("chg_{id}"),
            change_type: format!("{}.updated", record.key.kind),
            timestamp: Timestamp(self.now),
            transitions,
            resource: record.resource(),
        };
        if change.is_funding_signal() {
            record.signal = change.resource.fact(FactName::Funding).map(|funding| funding.source.clone());
        }
        self.changes
            .push((record.seq, StoredChange { seq, body: serde_json::to_vec(&change)?, cursor: change.cursor }));
        entry.told = summary;
        Ok(())
    }

    /// Publishes and stores.
    pub async fn save(&mut self, mut entries: Vec<Entry>) -> Result<()> {
        entries.sort_by_key(|entry| entry.record.seq);
        let (mut raised, mut cleared, mut books) = (Vec::new(), Vec::new(), Daily::new());
        for entry in &mut entries {
            if entry.record.projection.evidence.needs_recount() {
                let mut versions = readings::versions(&mut self.conn, entry.record.seq).await?;
                versions.extend(&entry.new_versions);
                versions.sort_unstable();
                entry.record.projection.evidence.recount(versions);
            }
            self.publish(entry)?;
            let Record { seq, key, projection, .. } = &entry.record;
            let mark = |reason: &Attention| Mark { reason: *reason, kind: key.kind, resource: *seq };
            cleared.extend(entry.marked.iter().filter(|reason| !projection.attention.contains(reason)).map(mark));
            for reason in projection.attention.iter().filter(|reason| !entry.marked.contains(reason)) {
                raised.push((mark(reason), self.next_step()));
            }
            book(&mut books, &entry.booked, &(account(projection), Position::of(&projection.evidence)));
        }
        let records: Vec<&Record> = entries.iter().map(|entry| &entry.record).collect();
        resources::save(&mut self.conn, &records, &self.ledger.timing).await?;
        attention::clear(&mut self.conn, &cleared).await?;
        attention::raise(&mut self.conn, &raised, self.now).await?;
        totals::add(&mut self.conn, books).await
    }

    pub async fn commit(mut self) -> Result<()> {
        let owners: Vec<(i64, i64)> = self.changes.iter().map(|(resource, change)| (*resource, change.seq)).collect();
        let written: Vec<StoredChange> = self.changes.into_iter().map(|(_, change)| change).collect();
        changes::add(&mut self.conn, &written).await?;
        for handler in &self.ledger.handlers {
            forwards::add(&mut self.conn, handler, &owners, self.now).await?;
        }
        self.head.edits += 1;
        head::save(&mut self.conn, &self.head).await?;
        self.conn.commit().await?;
        self.ledger.bells.work_scheduled.notify_one();
        self.ledger.bells.changed.notify_waiters();
        Ok(())
    }
}

/// Takes a resource's old position out of the books, and puts its new one in.
fn book(books: &mut Daily, before: &(Account, Position), after: &(Account, Position)) {
    if before == after {
        return;
    }
    for (since, sums) in before.1.entries(before.0.kind) {
        *books.entry((since.floor(DAY), before.0.clone())).or_default() += -sums;
    }
    for (since, sums) in after.1.entries(after.0.kind) {
        *books.entry((since.floor(DAY), after.0.clone())).or_default() += sums;
    }
}

fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..16])
}
