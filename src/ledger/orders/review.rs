//! Orders in a unit of work: giving each payment to its order, judging those orders, and saving what differs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use super::OrderRecord;
use super::sql::{self, NOBODY, Payments};
use crate::ledger::attention::Marks;
use crate::ledger::events::readings::Effect;
use crate::ledger::resources::Entry;
use crate::ledger::resources::journal::{self, JournalEntry};
use crate::ledger::unit::UnitOfWork;
use crate::ledger::work::{self, POLL, Priority, Queue, Slot};
use crate::projection::order::{MAX_PAYMENTS, Payment};
use crate::projection::{Kind, OrderAttention, Subject};
use crate::time::Moment;

pub(in crate::ledger) struct OrderEntry {
    pub record: OrderRecord,
    /// `None` for a new one.
    pub stored: Option<OrderRecord>,
    /// Its line in the history, should it turn out different.
    pub line: JournalEntry,
    /// Payments are looked for that it has not claimed so far.
    pub gathers: bool,
    /// Some claim was given to it or taken from it.
    pub has_new_claims: bool,
    // What the other tables have of it so far.
    pub marked: Vec<OrderAttention>,
    pub scheduled: Option<Moment>,
    pub(super) payments: Payments,
}

impl OrderEntry {
    pub fn new(record: OrderRecord, entry_type: &str) -> Self {
        Self {
            stored: Some(record.clone()),
            line: JournalEntry {
                entry_type: entry_type.to_owned(),
                ..JournalEntry::default()
            },
            gathers: false,
            has_new_claims: false,
            marked: record.standing.attention().to_vec(),
            scheduled: record.standing.expiry(),
            payments: Payments::new(),
            record,
        }
    }

    /// Whether it has this one already, or room for another by its reference.
    fn takes(&self, payment: i64) -> bool {
        let unlisted = self.payments.iter().filter(|(seq, other)| {
            **seq != payment && !self.record.standing.terms.lists(&other.id)
        });
        self.payments.len() < MAX_PAYMENTS || unlisted.count() < MAX_PAYMENTS
    }
}

type Orders = BTreeMap<i64, OrderEntry>;

pub(in crate::ledger) fn expiry_slot(order: i64) -> Slot {
    Slot::new(Queue::Expiry, order, Priority::Urgent)
}

impl UnitOfWork<'_> {
    /// Reviews `orders`, and those that the payments among `saved` belong to or have left. Gives them all.
    pub async fn review_orders(
        &mut self,
        saved: &[Entry],
        orders: Vec<OrderEntry>,
    ) -> Result<Orders> {
        let mut orders: Orders = orders
            .into_iter()
            .map(|entry| (entry.record.seq, entry))
            .collect();
        if self.head.orders == 0 {
            return Ok(orders);
        }
        let mut payments = self.gather(&mut orders).await?;
        let saved = saved
            .iter()
            .map(|entry| &entry.record)
            .filter(|record| record.key.kind == Kind::Payment);
        payments.extend(
            saved.map(|record| (record.seq, Payment::of(&record.key.id, &record.projection))),
        );
        let claims = sql::claims(
            &mut self.conn,
            &payments.keys().copied().collect::<Vec<_>>(),
        )
        .await?;
        self.load_claimants(&mut orders, &payments, &claims).await?;
        let moved = claim(&mut orders, payments, &claims, self.head.before_orders);
        sql::save_claims(&mut self.writes, &moved)?;
        if self.judges_orders {
            self.judge(&mut orders)?;
        }
        Ok(orders)
    }

    /// Loads the payments of `orders`, and gives those whose claims are to be decided afresh.
    async fn gather(&mut self, orders: &mut Orders) -> Result<Payments> {
        let mut claimed =
            sql::payments_of(&mut self.conn, &orders.keys().copied().collect::<Vec<_>>()).await?;
        let mut gathered = Payments::new();
        for (seq, entry) in orders {
            entry.payments = claimed.remove(seq).unwrap_or_default();
            if entry.gathers {
                entry.record.standing.has_too_many = false;
                gathered.extend(entry.payments.clone());
                gathered.extend(sql::candidates(&mut self.conn, &entry.record).await?);
            }
        }
        Ok(gathered)
    }

    /// Adds the orders that these payments name or are claimed by.
    async fn load_claimants(
        &mut self,
        orders: &mut Orders,
        payments: &Payments,
        claims: &HashMap<i64, i64>,
    ) -> Result<()> {
        let mut named: BTreeSet<&str> = payments
            .values()
            .filter_map(|payment| payment.reference.as_deref())
            .collect();
        let mut claimants: BTreeSet<i64> = claims
            .values()
            .copied()
            .filter(|seq| *seq != NOBODY && !orders.contains_key(seq))
            .collect();
        orders
            .values()
            .for_each(|entry| _ = named.remove(entry.record.reference.as_str()));
        let mut found = sql::by_references(&mut self.conn, &Vec::from_iter(named)).await?;
        found
            .iter()
            .for_each(|record| _ = claimants.remove(&record.seq));
        found.extend(sql::by_seqs(&mut self.conn, &Vec::from_iter(claimants)).await?);
        let mut claimed = sql::payments_of(
            &mut self.conn,
            &found.iter().map(|record| record.seq).collect::<Vec<_>>(),
        )
        .await?;
        for record in found {
            let payments = claimed.remove(&record.seq).unwrap_or_default();
            orders.insert(
                record.seq,
                OrderEntry {
                    payments,
                    ..OrderEntry::new(record, PAYMENT)
                },
            );
        }
        Ok(())
    }

    fn judge(&mut self, orders: &mut Orders) -> Result<()> {
        let (mut marks, mut lines, mut due, mut not_due) =
            (Marks::default(), Vec::new(), Vec::new(), Vec::new());
        for (&seq, entry) in orders.iter_mut() {
            let OrderEntry {
                record,
                stored,
                line,
                ..
            } = entry;
            let transitions = record.standing.review(&Vec::from_iter(
                std::mem::take(&mut entry.payments).into_values(),
            ));
            let (standing, before) = (
                &record.standing,
                stored.as_ref().map(|stored| &stored.standing),
            );
            marks.change(Subject::ORDER, seq, &entry.marked, standing.attention());
            match standing.expiry() {
                expiry if expiry == entry.scheduled => {}
                Some(at) => due.push((expiry_slot(seq), at)),
                None => not_due.push(expiry_slot(seq)),
            }
            if Some(standing) == before {
                continue;
            }
            let received = || Some(format!("received {}", standing.verdict.as_ref()?.received));
            lines.push(JournalEntry {
                step: self.next_step(),
                resource: seq,
                at: self.now,
                detail: line.detail.clone().or_else(received),
                effect: Effect(transitions.clone()),
                ..line.clone()
            });
            if !transitions.is_empty()
                || before.is_none_or(|before| {
                    (&before.terms, &before.verdict) != (&standing.terms, &standing.verdict)
                })
            {
                self.add_order_change(record, transitions)?;
            }
        }
        let changed = orders
            .values()
            .filter(|entry| Some(&entry.record) != entry.stored.as_ref());
        sql::save(
            &mut self.writes,
            &changed.map(|entry| &entry.record).collect::<Vec<_>>(),
        )?;
        journal::add(&mut self.writes, &lines, None)?;
        self.has_work_due |= due.iter().any(|(_, at)| *at < self.now + POLL);
        work::sql::clear(&mut self.writes, &not_due)?;
        work::sql::set(&mut self.writes, &due, self.now)?;
        self.save_marks(marks)
    }
}

const PAYMENT: &str = "payment";

/// Gives each payment to the order that it has paid, or else to the one that lists it, or else to the one that it
/// names. Returns the claims that changed.
fn claim(
    orders: &mut Orders,
    payments: Payments,
    claims: &HashMap<i64, i64>,
    before_orders: i64,
) -> Vec<(i64, Option<i64>)> {
    let (mut listing, mut named) = (HashMap::new(), HashMap::new());
    for (seq, OrderEntry { record, .. }) in orders.iter() {
        listing.extend(
            record
                .standing
                .terms
                .payments
                .iter()
                .map(|id| (id.clone(), *seq)),
        );
        named.insert(record.reference.clone(), *seq);
    }
    let mut moved = Vec::new();
    for (seq, payment) in payments {
        // A payment whose events a rebuild has moved to another id has nothing left to keep.
        let has_paid = |order: &i64| {
            payment.funding.is_some()
                && orders
                    .get(order)
                    .is_some_and(|entry| entry.record.standing.paid_by.contains(&payment.id))
        };
        let paid = claims.get(&seq).copied().filter(has_paid);
        let by_reference = || {
            let order = *named.get(payment.reference.as_ref()?)?;
            let entry = orders.get_mut(&order)?;
            let has_room = entry.takes(seq);
            entry.record.standing.has_too_many |= !has_room;
            has_room.then_some(order)
        };
        let kept = claims.get(&seq).copied().filter(|_| payment.is_erased);
        let unclaimed = (payment.money().is_some() && seq > before_orders).then_some(NOBODY);
        let (before, after) = (
            claims.get(&seq).copied(),
            paid.or(listing.get(&payment.id).copied())
                .or_else(by_reference)
                .or(kept)
                .or(unclaimed),
        );
        moved.extend((before != after).then_some((seq, after)));
        for order in [before, after].into_iter().flatten() {
            let Some(entry) = orders.get_mut(&order) else {
                continue;
            };
            let now = (Some(order) == after).then_some(&payment);
            entry.has_new_claims |= before != after;
            let was = match now {
                Some(payment) => entry.payments.insert(seq, payment.clone()),
                None => entry.payments.remove(&seq),
            };
            if entry.line.entry_type == PAYMENT
                && (was.as_ref() != now || entry.line.cause.is_none())
            {
                entry.line.cause = Some(payment.id.clone());
            }
        }
    }
    moved
}
