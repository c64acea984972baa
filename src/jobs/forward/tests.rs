//! The window against a model of the database, with calls that end in any order.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use super::window::Window;
use crate::ledger::forwards::{Cursor, Fate, Outgoing};
use crate::ledger::work::Priority;

#[derive(Default)]
struct Model {
    /// The resource of each change, from the first.
    feed: Vec<i64>,
    cursor: Cursor,
    /// The changes whose rows are owed.
    rows: BTreeSet<i64>,
    window: Window,
    calling: Vec<i64>,
    /// Of each resource, the last change that the app saw, and the last that it took.
    seen: BTreeMap<i64, (i64, i64)>,
}

impl Model {
    fn resource(&self, change: i64) -> i64 {
        self.feed[change as usize - 1]
    }

    fn outgoing(&self, change: i64) -> Outgoing {
        let resource = self.resource(change);
        let is_blocked = self
            .rows
            .range(..change)
            .any(|other| self.resource(*other) == resource);
        Outgoing {
            change,
            resource,
            has_row: self.rows.contains(&change),
            is_blocked,
            ..Outgoing::default()
        }
    }

    fn read(&mut self, changes: usize) {
        for change in (self.window.reached + 1..=self.feed.len() as i64).take(changes) {
            self.window.add(self.outgoing(change), Priority::Listed);
            self.window.reached = change;
        }
        let due = self
            .rows
            .iter()
            .map(|change| self.outgoing(*change))
            .filter(|outgoing| !outgoing.is_blocked);
        due.collect::<Vec<_>>()
            .into_iter()
            .for_each(|outgoing| self.window.add(outgoing, Priority::Listed));
    }

    fn start(&mut self, pick: usize) {
        let ready = self.window.ready(Priority::Listed);
        let Some(&change) = ready.iter().nth(pick % ready.len().max(1)) else {
            return;
        };
        let resource = self.window.start(change).unwrap().resource;
        assert!(
            self.calling
                .iter()
                .all(|other| self.resource(*other) != resource),
            "two of one resource at once"
        );
        let before = (1..change)
            .rfind(|other| self.resource(*other) == resource)
            .unwrap_or(0);
        let (saw, took) = self.seen.entry(resource).or_default();
        assert!(
            *saw <= change && *took >= before,
            "{change} is out of order"
        );
        *saw = change;
        self.calling.push(change);
    }

    fn finish(&mut self, pick: usize, is_taken: bool) {
        if !self.calling.is_empty() {
            let change = self.calling.remove(pick % self.calling.len());
            if is_taken {
                self.seen.entry(self.resource(change)).or_default().1 = change;
            }
            self.window.finish(
                change,
                if is_taken {
                    Fate::Delivered
                } else {
                    Fate::Failed {
                        error: String::new(),
                        retry_at: None,
                    }
                },
            );
        }
    }

    fn record(&mut self) {
        let fates;
        (self.cursor, fates) = self.window.begin_record();
        for (Outgoing { change, .. }, fate) in fates {
            if fate == Fate::Delivered {
                self.rows.remove(&change)
            } else {
                self.rows.insert(change)
            };
        }
        self.window.recorded();
    }

    fn crash(&mut self) {
        (self.window, self.calling) = Default::default();
        self.window.reached = self.cursor.reached;
        for change in self.cursor.open.clone() {
            self.window.add(self.outgoing(change), Priority::Listed);
        }
    }
}

proptest! {
    #[test]
    fn every_change_is_taken_in_order_and_one_of_a_resource_at_a_time(
        feed in prop::collection::vec(0..3_i64, 0..150),
        steps in prop::collection::vec((0..20, 0..100_usize), 0..300),
    ) {
        let mut model = Model { feed, ..Model::default() };
        for (step, pick) in steps {
            match step {
                0..3 => model.read(pick),
                3..9 => model.start(pick),
                9..14 => model.finish(pick, pick % 5 > 0),
                14..18 => model.record(),
                18 => model.window.drop_queued(&model.window.with_rows()),
                _ => model.crash(),
            }
        }
        for _ in 0..2 * model.feed.len() + 5 {
            model.read(10);
            model.start(0);
            model.finish(0, true);
            model.record();
        }
        prop_assert_eq!((model.window.len(), model.rows.len()), (0, 0));
        for (change, resource) in (1..).zip(&model.feed) {
            prop_assert!(model.seen[resource].1 >= change);
        }
    }
}
