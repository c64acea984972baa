//! An order that is being changed, together with its stored version.

use std::collections::BTreeMap;

use crate::ledger::journal::LineType;
use crate::ledger::orders::OrderRecord;
use crate::ledger::seq::{OrderSeq, ResourceSeq};
use crate::ledger::work::{Due, Queue};
use crate::rules::order::Payment;
use crate::rules::{OrderAttention, Priority};

pub(crate) type OrderDrafts = BTreeMap<OrderSeq, OrderDraft>;

pub(crate) struct OrderDraft {
    pub record: OrderRecord,
    /// This field and the next three make up the line that is added to the order's history if the order changes.
    pub line_type: LineType,
    pub cause: Option<String>,
    pub note: Option<String>,
    pub who: Option<String>,
    /// Whether to search for payments that the order lists or that have its reference, for example after a PUT.
    pub looks_for_payments: bool,
    /// Whether to fetch the order's payments, because the order is about to expire.
    pub wants_fetch: bool,
    /// Whether the order has gained or lost a payment.
    pub has_other_payments: bool,
    /// Whether a payment's amount has changed. The order then gets a change, even if that payment does not count.
    pub(super) has_other_money: bool,
    pub(super) payments: BTreeMap<ResourceSeq, Payment>,

    /// `None` for a new order.
    pub stored: Option<OrderRecord>,
    pub stored_attention: Vec<OrderAttention>,
    pub stored_work: Vec<Due>,
}

impl OrderDraft {
    pub fn new(record: OrderRecord, line_type: LineType) -> Self {
        let mut draft = Self {
            stored: Some(record.clone()),
            stored_attention: record.tracked.attention().to_vec(),
            stored_work: Vec::new(),
            record,
            line_type,
            cause: None,
            note: None,
            who: None,
            looks_for_payments: false,
            wants_fetch: false,
            has_other_payments: false,
            has_other_money: false,
            payments: BTreeMap::new(),
        };
        draft.stored_work = draft.work();
        draft
    }

    /// Returns the row that the table `work` should have for this order, if any.
    pub fn work(&self) -> Vec<Due> {
        let timer = self.record.tracked.next_timer();
        Vec::from_iter(
            timer.map(|at| Due::new(Queue::EXPIRY, self.record.seq.0, Priority::Urgent, at)),
        )
    }

    /// Whether this edit has taken the payment off the order's list.
    pub(super) fn no_longer_lists(&self, id: &str) -> bool {
        let lists = |record: &OrderRecord| record.tracked.terms.lists(id);
        self.stored.as_ref().is_some_and(lists) && !lists(&self.record)
    }

    pub(super) fn has_changed(&self) -> bool {
        Some(&self.record) != self.stored.as_ref()
    }

    /// Computes the order's verdict, and returns the transitions.
    pub(super) fn judge(&mut self) -> Vec<String> {
        let payments = Vec::from_iter(std::mem::take(&mut self.payments).into_values());
        self.record.tracked.review(&payments)
    }
}
