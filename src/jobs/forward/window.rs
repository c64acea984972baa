//! The changes that a handler is about to be given, in memory. It decides their order, and does no I/O.
//!
//! Each resource has a line, of which only the first may be tried. The second is let go once the first's outcome is
//! recorded, so that even after a crash an app never sees an earlier change again after a later one.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use crate::ledger::forwards::{Cursor, Fate, Outgoing};
use crate::ledger::work::Priority;

/// A longer line goes to the database, so that one slow resource cannot fill the window.
const MAX_LINE: usize = 32;

#[derive(PartialEq)]
enum Stage {
    Queued,
    Calling,
    Tried(Fate),
}

struct Item {
    outgoing: Outgoing,
    priority: Priority,
    stage: Stage,
}

#[derive(Default)]
pub(super) struct Window {
    /// How far the feed has been read.
    pub reached: i64,
    pub bytes: usize,
    items: BTreeMap<i64, Item>,
    lines: HashMap<i64, VecDeque<i64>>,
    /// By priority.
    ready: [BTreeSet<i64>; 3],
    /// Resources with something to record.
    unrecorded: BTreeSet<i64>,
    /// Resources whose lines go on once the record that is under way is written.
    held: Vec<i64>,
}

impl Window {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn ready(&self, priority: Priority) -> &BTreeSet<i64> {
        &self.ready[priority as usize]
    }

    /// In order.
    pub fn with_rows(&self) -> Vec<i64> {
        self.items
            .values()
            .filter(|item| item.outgoing.has_row)
            .map(|item| item.outgoing.change)
            .collect()
    }

    pub fn has_unrecorded(&self) -> bool {
        !self.unrecorded.is_empty()
    }

    pub fn is_record_awaited(&self) -> bool {
        self.unrecorded
            .iter()
            .filter_map(|resource| self.lines.get(resource))
            .any(|line| {
                line.len() > 1
                    || line
                        .front()
                        .and_then(|first| self.items.get(first))
                        .is_some_and(|first| first.outgoing.has_row)
            })
    }

    pub fn add(&mut self, outgoing: Outgoing, priority: Priority) {
        let Outgoing {
            change,
            resource,
            is_blocked,
            ..
        } = outgoing;
        if self.items.contains_key(&change) {
            return;
        }
        let line = self.lines.entry(resource).or_default();
        let goes_after = |other: &i64| {
            *other < change
                || self
                    .items
                    .get(other)
                    .is_some_and(|item| item.stage != Stage::Queued)
        };
        line.insert(
            line.iter()
                .rposition(goes_after)
                .map_or(0, |place| place + 1),
            change,
        );
        if is_blocked || line.len() > MAX_LINE {
            self.unrecorded.insert(resource);
        }
        self.bytes += outgoing.body.len();
        self.items.insert(
            change,
            Item {
                outgoing,
                priority,
                stage: Stage::Queued,
            },
        );
        self.let_go(resource);
    }

    /// Makes the first of a line ready, and no other.
    fn let_go(&mut self, resource: i64) {
        for (place, change) in self
            .lines
            .get(&resource)
            .into_iter()
            .flatten()
            .take(2)
            .enumerate()
        {
            let Some(item) = self.items.get(change) else {
                continue;
            };
            if place == 0 && item.stage == Stage::Queued && !item.outgoing.is_blocked {
                self.ready[item.priority as usize].insert(*change);
            } else {
                self.ready[item.priority as usize].remove(change);
            }
        }
    }

    /// For a change that is ready.
    pub fn start(&mut self, change: i64) -> Option<Outgoing> {
        let item = self.items.get_mut(&change)?;
        self.ready[item.priority as usize].remove(&change);
        item.stage = Stage::Calling;
        Some(item.outgoing.clone())
    }

    pub fn finish(&mut self, change: i64, fate: Fate) {
        if let Some(item) = self.items.get_mut(&change) {
            item.stage = Stage::Tried(fate);
            self.unrecorded.insert(item.outgoing.resource);
        }
    }

    /// Drops those of `changes` that have not been started.
    pub fn drop_queued(&mut self, changes: &[i64]) {
        for change in changes {
            let is_queued = self
                .items
                .get(change)
                .is_some_and(|item| item.stage == Stage::Queued);
            let Some(Item { outgoing, .. }) = is_queued.then(|| self.remove(*change)).flatten()
            else {
                continue;
            };
            let mut line = self.lines.remove(&outgoing.resource).unwrap_or_default();
            line.retain(|other| other != change);
            if !line.is_empty() {
                self.lines.insert(outgoing.resource, line);
                self.let_go(outgoing.resource);
            }
        }
    }

    fn remove(&mut self, change: i64) -> Option<Item> {
        let item = self.items.remove(&change)?;
        self.ready[item.priority as usize].remove(&change);
        self.bytes -= item.outgoing.body.len();
        Some(item)
    }

    /// What to write. Until [`Window::recorded`], nothing may be added or dropped.
    pub fn begin_record(&mut self) -> (Cursor, Vec<(Outgoing, Fate)>) {
        let mut fates = Vec::new();
        for resource in std::mem::take(&mut self.unrecorded) {
            self.settle_line(resource, &mut fates);
        }
        let open = self
            .items
            .values()
            .filter(|item| !item.outgoing.has_row)
            .map(|item| item.outgoing.change);
        (
            Cursor {
                reached: self.reached,
                open: open.collect(),
            },
            fates,
        )
    }

    fn settle_line(&mut self, resource: i64, fates: &mut Vec<(Outgoing, Fate)>) {
        let mut line = self.lines.remove(&resource).unwrap_or_default();
        let is_blocked = |change: &i64| {
            self.items
                .get(change)
                .is_some_and(|item| item.outgoing.is_blocked)
        };
        let mut needs_rows = line.len() > MAX_LINE || line.iter().any(is_blocked);
        let Some(first) = line.front().and_then(|first| self.items.get_mut(first)) else {
            return;
        };
        let mut staying = 0;
        if let Stage::Tried(fate) = &first.stage {
            needs_rows |= *fate != Fate::Delivered;
            if first.outgoing.has_row || *fate != Fate::Delivered {
                fates.push((first.outgoing.clone(), fate.clone()));
            }
            line.pop_front().and_then(|first| self.remove(first));
            self.held.push(resource);
        } else if needs_rows && !first.outgoing.is_blocked {
            // It goes on, with a row for the others to wait behind.
            first.outgoing.has_row = true;
            fates.push((first.outgoing.clone(), Fate::Waiting));
            staying = 1;
        }
        if needs_rows {
            fates.extend(
                line.drain(staying..)
                    .filter_map(|change| Some((self.remove(change)?.outgoing, Fate::Waiting))),
            );
        }
        if !line.is_empty() {
            self.lines.insert(resource, line);
        }
    }

    pub fn recorded(&mut self) {
        for resource in std::mem::take(&mut self.held) {
            self.let_go(resource);
        }
    }
}
