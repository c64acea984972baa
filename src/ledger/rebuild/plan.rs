//! Which bodies a profile gives to another resource, and what that means for orders already signalled.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;

use super::Watcher;
use crate::ledger::Ledger;
use crate::ledger::edit::Edit;
use crate::projection::{Fact, Key};
use crate::relay::profile::Profile;
use crate::store::readings::{self, Which};
use crate::store::resources::{self, Record};
use crate::store::scratch::{Move, Moves};
use crate::store::{Conn, PageRequest, events, head, journal};

pub(super) struct Plan {
    pub profile: Profile,
    in_force: Arc<Profile>,
    pub moves: Moves,
    /// Every body up to this step has been looked at.
    step: i64,
}

impl Plan {
    pub async fn make(ledger: &Ledger, profile: Profile, watcher: &mut dyn Watcher) -> Result<Self> {
        let mut plan = Self { profile, in_force: ledger.profile().await?, moves: Moves::new().await?, step: 0 };
        let mut conn = ledger.store.read().await?;
        let head = head::read(&mut conn).await?;
        watcher.stage("events", head.applied + head.held);
        plan.catch_up(&mut conn, &mut |done| watcher.advance(done)).await?;
        // Once more, so that little is left to do under the lock.
        plan.catch_up(&mut conn, &mut |_| {}).await?;
        Ok(plan)
    }

    /// Looks at the events and answers that have been merged since the last look.
    pub async fn catch_up(&mut self, conn: &mut Conn, advance: &mut (dyn FnMut(usize) + Send)) -> Result<()> {
        let reached = head::read(conn).await?.steps;
        let mut next = Some(PageRequest::first(500)).filter(|_| reached > self.step);
        while let Some(request) = next {
            let page = readings::scan(conn, Which::AfterStep(self.step), request).await?;
            next = request.following(&page);
            let owners: Vec<i64> = page.items.iter().filter_map(|(row, _)| row.resource).collect();
            let owners = resources::keys_by_seq(conn, &owners).await?;
            advance(page.items.len());
            let moves = page.items.into_iter().filter_map(|(row, event)| {
                let owner = row.resource.and_then(|seq| owners.get(&seq));
                let to = match self.profile.read_event(&event.id, &event.body, event.received_at).key {
                    Some(key) if Some(&key) != owner => key,
                    // It has lost its id. It stays, held, so that a later profile can still trace it.
                    None if row.reason.is_none() => owner?.clone(),
                    _ => return None,
                };
                Some(Move { event: event.seq, step: row.step, size: event.body.len(), from: row.resource, to })
            });
            self.moves.add(&moves.collect::<Vec<_>>()).await?;
        }
        if self.profile.kinds().any(|(kind, spellings)| spellings.id != self.in_force.of(kind).id) {
            self.link_answers(conn).await?;
        }
        self.step = reached;
        Ok(())
    }

    /// An answer stays with the id that was asked for, but may be all that ties a signal to its new id.
    async fn link_answers(&mut self, conn: &mut Conn) -> Result<()> {
        let mut answers = journal::answers_after(conn, self.step, super::PAGE).await?;
        while let Some(&(_, last)) = answers.last() {
            let owners = resources::keys_by_seq(conn, &answers.iter().map(|(seq, _)| *seq).collect::<Vec<_>>()).await?;
            for (seq, step) in answers {
                let Some(owner) = owners.get(&seq) else { continue };
                let body = journal::answer_at(conn, seq, step).await?.unwrap_or_default();
                let [old, new] =
                    [&*self.in_force, &self.profile].map(|profile| profile.key_of_answer(owner.kind, &body));
                if old == new {
                    continue;
                }
                let [old, new] = [&old, &new].map(|key| key.as_ref().unwrap_or(owner));
                let origin = resources::by_keys(conn, &[old]).await?.pop();
                self.moves.link(origin.iter().map(|origin| (origin.seq, new)).collect()).await?;
            }
            answers = journal::answers_after(conn, last, super::PAGE).await?;
        }
        Ok(())
    }

    /// A page of the signalled resources whose bodies name another, each with that other.
    async fn signalled_links(
        &mut self,
        conn: &mut Conn,
        request: PageRequest,
    ) -> Result<(Vec<(Record, Key)>, Option<PageRequest>)> {
        let page = self.moves.links(request).await?;
        let next = request.following(&page);
        let origins =
            resources::by_seqs(conn, &page.items.iter().map(|(origin, _)| *origin).collect::<Vec<_>>()).await?;
        let signalled: HashMap<i64, Record> =
            origins.into_iter().filter(|origin| origin.signal.is_some()).map(|origin| (origin.seq, origin)).collect();
        Ok((
            page.items.into_iter().filter_map(|(origin, to)| Some((signalled.get(&origin)?.clone(), to))).collect(),
            next,
        ))
    }

    /// How many signalled resources have such bodies, and the first of them.
    pub async fn count_signalled(&mut self, conn: &mut Conn) -> Result<(usize, Option<Key>)> {
        let (mut origins, mut first, mut next) = (HashSet::new(), None, Some(PageRequest::first(super::PAGE)));
        while let Some(request) = next {
            let links;
            (links, next) = self.signalled_links(conn, request).await?;
            for (origin, _) in links {
                origins.insert(origin.seq);
                first.get_or_insert(origin.key);
            }
        }
        Ok((origins.len(), first))
    }

    /// A signal follows the event that gave it. So where one id had covered two deposits, the
    /// second is still signalled. One that a GET gave, or whose event names no id, goes to every new id.
    pub async fn carry_signals(&mut self, edit: &mut Edit<'_>) -> Result<()> {
        let mut next = Some(PageRequest::first(super::PAGE));
        while let Some(request) = next {
            let links;
            (links, next) = self.signalled_links(&mut edit.conn, request).await?;
            let mut heirs = HashMap::new();
            for (origin, to) in links {
                let source = origin.signal.unwrap_or_default();
                let body = events::body(&mut edit.conn, &source).await?.filter(|_| source != Fact::FROM_FETCH);
                let destination = body.and_then(|body| self.profile.read_event(&source, &body, edit.now).key);
                if destination.is_none_or(|destination| destination == to) {
                    heirs.insert(to, source);
                }
            }
            let mut entries = edit.open(&heirs.keys().collect::<Vec<_>>()).await?;
            for (key, entry) in &mut entries {
                entry.record.signal = entry.record.signal.take().or(heirs.remove(key));
            }
            edit.save(entries.into_values().collect()).await?;
        }
        Ok(())
    }
}
