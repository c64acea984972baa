//! Stores verified bodies under their event ids, and queues each new event to be applied.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::{Result, ensure};
use bytes::Bytes;

use super::group_commit::Writer;
use crate::ledger::Ledger;
use crate::ledger::events::{NewEvent, pending, sql};
use crate::relay::envelope::{Envelope, body_id};
use crate::store::{Conn, Store};
use crate::support::time::Moment;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stored {
    New,
    Repeat,
}

pub(super) fn new_event(body: Bytes, signature: String, received_at: Moment) -> NewEvent {
    let envelope = Envelope::parse(&body).ok();
    let id = envelope
        .as_ref()
        .and_then(Envelope::id)
        .unwrap_or_else(|| body_id(&body));
    let event_type = envelope.and_then(|envelope| envelope.scalar("type"));
    NewEvent {
        id,
        event_type,
        body,
        signature,
        received_at,
    }
}

pub(super) struct EventWriter(pub Store, pub Arc<Ledger>);

impl Writer for EventWriter {
    type Item = NewEvent;
    type Receipt = Stored;
    const GIVES_WAY: bool = false;

    async fn begin(&self) -> Result<Conn> {
        self.0.write_deliveries().await
    }

    async fn write(&self, mut conn: Conn, events: &[&NewEvent]) -> Result<Vec<Stored>> {
        let receipts = store(&mut conn, events).await?;
        conn.commit().await?;
        self.1.wakeups.events_stored.notify_one();
        Ok(receipts)
    }
}

/// Stores events, and returns for each whether it is new or a repeat.
///
/// One SQL statement can store only one body per id, so other bodies with that id wait for a later statement. Such a
/// body counts as a repeat if it equals the stored body. Otherwise it is stored with its own hash as its id.
pub(super) async fn store(conn: &mut Conn, events: &[&NewEvent]) -> Result<Vec<Stored>> {
    let mut receipts = vec![Stored::Repeat; events.len()];
    let mut new = Vec::new();
    let mut left: Vec<(usize, Cow<NewEvent>)> = events
        .iter()
        .map(|event| Cow::Borrowed(*event))
        .enumerate()
        .collect();
    while !left.is_empty() {
        let mut round = BTreeMap::<String, (Cow<NewEvent>, Vec<usize>)>::new();
        let mut later = Vec::new();
        for (index, event) in left {
            match round.get_mut(&event.id) {
                Some((first, copies)) if first.body == event.body => copies.push(index),
                Some(_) => later.push((index, event)),
                None => drop(round.insert(event.id.clone(), (event, vec![index]))),
            }
        }
        let mut arrivals: Vec<_> = round.values().collect();
        arrivals.sort_unstable_by_key(|(_, copies)| copies[0]);
        let upserted = sql::upsert(
            conn,
            arrivals
                .iter()
                .map(|(event, copies)| (&**event, copies.len() as i64))
                .collect(),
        )
        .await?;
        let upserted: HashMap<_, _> = upserted
            .into_iter()
            .map(|row| (row.id, (row.seq, row.deliveries)))
            .collect();
        for (id, (event, copies)) in round {
            match upserted.get(&id) {
                Some(&(seq, deliveries)) if deliveries == copies.len() as i64 => {
                    new.push(seq);
                    receipts[copies[0]] = Stored::New;
                }
                Some(_) => {}
                None if was_removed(conn, &event).await? => {
                    sql::count_repeats(conn, &event, copies.len()).await?
                }
                None => {
                    let conflicting = NewEvent {
                        id: body_id(&event.body),
                        ..event.into_owned()
                    };
                    ensure!(conflicting.id != id, "two bodies have the hash {id}");
                    later.extend(
                        copies
                            .into_iter()
                            .map(|index| (index, Cow::Owned(conflicting.clone()))),
                    );
                }
            }
        }
        left = later;
    }
    pending::add(conn, &new).await?;
    Ok(receipts)
}

async fn was_removed(conn: &mut Conn, event: &NewEvent) -> Result<bool> {
    let body = [(event.id.clone(), &*event.body)].into_iter();
    Ok(!sql::removed_among(conn, body).await?.is_empty())
}
