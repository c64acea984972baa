//! An order that is being changed, together with what is stored for it.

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
    /// What its history says, if it turns out different.
    pub line_type: LineType,
    pub cause: Option<String>,
    pub note: Option<String>,
    pub who: Option<String>,
    /// Whether to look for payments that it lists or that name it, as after a PUT.
    pub looks_for_payments: bool,
    /// Whether to ask Relay about its payments, because it is expiring.
    pub wants_fetch: bool,
    /// It has gained or lost a payment.
    pub has_other_payments: bool,
    /// One of its payments has another amount. That is a change even if the payment does not count.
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

    /// The row that `work` should have for it, if any.
    pub fn work(&self) -> Vec<Due> {
        let timer = self.record.tracked.next_timer();
        Vec::from_iter(
            timer.map(|at| Due::new(Queue::EXPIRY, self.record.seq.0, Priority::Urgent, at)),
        )
    }

    pub(super) fn has_changed(&self) -> bool {
        Some(&self.record) != self.stored.as_ref()
    }

    /// Gives the order its verdict, and returns the transitions.
    pub(super) fn judge(&mut self) -> Vec<String> {
        let payments = Vec::from_iter(std::mem::take(&mut self.payments).into_values());
        self.record.tracked.review(&payments)
    }
}
