//! Which bodies a profile gives to another resource, and what that means for orders already signalled.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::Result;

use super::moves::{Move, Moves};
use crate::ledger::events::{self, Body, readings};
use crate::ledger::resources::{self, journal};
use crate::ledger::{Ledger, PageRequest, head};
use crate::projection::{Fact, Key};
use crate::relay::profile::Profile;
use crate::store::{Conn, batches_within_budget};
use crate::time::Moment;

pub(super) struct Plan {
    pub profile: Profile,
    in_force: Arc<Profile>,
    pub moves: Moves,
    pub has_moves: bool,
    /// Every body up to this step has been looked at, and there were so many readings then.
    step: i64,
    readings: i64,
    /// Every link up to this one has been looked at for a signal.
    link: i64,
    /// The signalled resources whose bodies name another.
    pub signalled: BTreeMap<i64, Key>,
}

/// Resources that take over a signal, each with its source.
pub(super) type Heirs = HashMap<Key, String>;

impl Plan {
    pub async fn new(ledger: &Ledger, profile: Profile) -> Result<Self> {
        let (in_force, moves) = (ledger.profiles().in_force().await?, Moves::new().await?);
        Ok(Self {
            profile,
            in_force,
            moves,
            has_moves: false,
            step: 0,
            readings: 0,
            link: 0,
            signalled: BTreeMap::new(),
        })
    }

    pub fn reads_other_ids(&self) -> bool {
        self.profile
            .kinds()
            .any(|(kind, spellings)| spellings.id != self.in_force.of(kind).id)
    }

    /// Looks at the events and answers that have been merged since the last look. Those events are nearly always
    /// the newest, so it looks from that end until it has found them all. False if that takes over `limit` rows.
    pub async fn catch_up(
        &mut self,
        conn: &mut Conn,
        limit: usize,
        advance: &mut (dyn FnMut(usize) + Send),
    ) -> Result<bool> {
        let head = head::read(conn).await?;
        let mut missing = if self.step == 0 {
            i64::MAX
        } else {
            head.applied + head.held - self.readings
        };
        let (mut pager, mut seen) = (PageRequest::newest(500).pager(), 0);
        while missing > 0
            && let Some(outlines) = pager.next(|page| readings::outlines(conn, page)).await?
        {
            seen += outlines.len();
            if seen > limit {
                return Ok(false);
            }
            let new = outlines
                .into_iter()
                .filter(|(_, step, _)| (self.step + 1..=head.steps).contains(step));
            let sized: Vec<(i64, i64)> = new.map(|(event, _, size)| (event, size)).collect();
            missing -= i64::try_from(sized.len())?;
            for events in batches_within_budget(&sized) {
                self.find_moves(conn, &events).await?;
            }
            advance(sized.len());
        }
        if self.reads_other_ids() {
            self.link_answers(conn).await?;
        }
        (self.step, self.readings) = (head.steps, head.applied + head.held);
        Ok(true)
    }

    async fn find_moves(&mut self, conn: &mut Conn, events: &[i64]) -> Result<()> {
        let read = readings::with_bodies(conn, events).await?;
        let owners: Vec<i64> = read.iter().filter_map(|(row, _)| row.resource).collect();
        let owners = resources::sql::keys_by_seq(conn, &owners).await?;
        let moves = read.into_iter().filter_map(|(row, event)| {
            let owner = row.resource.and_then(|seq| owners.get(&seq));
            let to = match event.read(&self.profile).key {
                Some(key) if Some(&key) != owner => key,
                // It has lost its id. It stays, held, so that a later profile can still trace it.
                None if row.reason.is_none() => owner?.clone(),
                _ => return None,
            };
            Some(Move {
                event: event.seq,
                step: row.step,
                size: event.body.len(),
                from: row.resource,
                to,
            })
        });
        let moves: Vec<Move> = moves.collect();
        self.has_moves |= moves.iter().any(|moved| moved.from.is_some());
        self.moves.add(&moves).await
    }

    /// An answer stays with the id that was asked for, but may be all that ties a signal to its new id.
    async fn link_answers(&mut self, conn: &mut Conn) -> Result<()> {
        let mut answers = journal::answers_after(conn, self.step, super::PAGE).await?;
        while let Some(&(_, last)) = answers.last() {
            let owners = resources::sql::keys_by_seq(
                conn,
                &answers.iter().map(|(seq, _)| *seq).collect::<Vec<_>>(),
            )
            .await?;
            for (seq, step) in answers {
                let Some(owner) = owners.get(&seq) else {
                    continue;
                };
                let body = journal::answer_at(conn, seq, step)
                    .await?
                    .and_then(Body::kept)
                    .unwrap_or_default();
                let [old, new] = [&*self.in_force, &self.profile]
                    .map(|profile| profile.key_of_answer(owner.kind, &body));
                if old == new {
                    continue;
                }
                let [old, new] = [&old, &new].map(|key| key.as_ref().unwrap_or(owner));
                let origin = resources::sql::by_keys(conn, &[old]).await?.pop();
                self.moves
                    .link(origin.iter().map(|origin| (origin.seq, new)).collect())
                    .await?;
            }
            answers = journal::answers_after(conn, last, super::PAGE).await?;
        }
        Ok(())
    }

    /// Looks at the next page of links, if there is one.
    ///
    /// A signal follows the event that gave it. So where one id had covered two deposits, the second is still
    /// signalled. One that a GET gave, or whose event names no id, goes to every new id.
    pub async fn next_heirs(&mut self, conn: &mut Conn) -> Result<Option<Heirs>> {
        let links = self.moves.links(self.link).await?;
        let Some(&(last, ..)) = links.last() else {
            return Ok(None);
        };
        self.link = last;
        let origins = resources::sql::by_seqs(
            conn,
            &links
                .iter()
                .map(|(_, origin, _)| *origin)
                .collect::<Vec<_>>(),
        )
        .await?;
        let mut heirs = Heirs::new();
        for (_, origin, to) in links {
            let Some(origin) = origins.iter().find(|record| record.seq == origin) else {
                continue;
            };
            let Some(source) = &origin.signal else {
                continue;
            };
            self.signalled.insert(origin.seq, origin.key.clone());
            let body = events::sql::body(conn, source)
                .await?
                .and_then(Body::kept)
                .filter(|_| source != Fact::FROM_FETCH);
            let destination = body.and_then(|body| {
                self.profile
                    .read_event(source, &body, Moment::default())
                    .key
            });
            if destination.is_none_or(|destination| destination == to) {
                heirs.insert(to, source.clone());
            }
        }
        Ok(Some(heirs))
    }
}
