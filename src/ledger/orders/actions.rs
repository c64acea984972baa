//! What a shop, an operator or the clock does to an order.

use anyhow::Context;

use super::{OrderError, OrderRecord, Orders, sql};
use crate::ledger::audit::{Action, Remark};
use crate::ledger::journal::LineType;
use crate::ledger::seq::OrderSeq;
use crate::ledger::work::{self, Queue};
use crate::ledger::writer::{OrderDraft, ResourceDraft, Writer};
use crate::rules::order::{AlreadySignalled, Payment, Terms, TrackedOrder};
use crate::rules::{Key, Order, OrderAttention, OrderState, Subject};
use crate::support::time::{Moment, Timestamp};

type Outcome<T> = Result<T, OrderError>;

impl<'a> Orders<'a> {
    /// Places or edits an order. Also returns whether it is new.
    pub async fn put(
        self,
        reference: &str,
        terms: Terms,
        remark: Remark<'_>,
    ) -> Outcome<(Order, bool)> {
        if !Key::is_usable(reference) {
            return Err(OrderError::BadReference);
        }
        let mut writer = Writer::begin(self.0).await?;
        let mut order = match sql::by_references(&mut writer.conn, &[reference])
            .await?
            .pop()
        {
            Some(record) => OrderDraft::new(record, LineType::Edited),
            None => place(&mut writer, reference, terms.clone()),
        };
        if order.record.tracked.edit(terms).is_err() {
            return writer.refuse(OrderError::PriceFixed).await;
        }
        order.looks_for_payments = true;
        order.record.tracked.expire(writer.now);
        let listed = load_listed(&mut writer, &[&order]).await?;
        let owners: Vec<OrderSeq> = listed
            .iter()
            .filter_map(|draft| draft.record.order)
            .collect();
        let owners = sql::by_seqs(&mut writer.conn, &owners).await?;
        if let Some(refusal) = owners
            .iter()
            .find_map(|other| conflict(&order.record, other))
        {
            return writer.refuse(refusal).await;
        }
        let is_new = order.stored.is_none();
        Ok((
            finish(writer, order, listed, Action::Put, remark).await?,
            is_new,
        ))
    }

    /// `at` is now, except in a replay.
    pub async fn cancel(
        self,
        reference: &str,
        at: Option<Moment>,
        remark: Remark<'_>,
    ) -> Outcome<Order> {
        let (writer, mut order, _) = self
            .begin(reference, LineType::Cancellation, remark)
            .await?;
        if let Err(AlreadySignalled) = order.record.tracked.cancel(at.unwrap_or(writer.now)) {
            return writer.refuse(OrderError::Shipped).await;
        }
        finish(writer, order, Vec::new(), Action::Cancel, remark).await
    }

    pub async fn accept(self, reference: &str, remark: Remark<'_>) -> Outcome<Order> {
        let (writer, mut order, payments) =
            self.begin(reference, LineType::Acceptance, remark).await?;
        order.record.tracked.accept(&payments);
        order.note = Some(remark.note());
        finish(writer, order, Vec::new(), Action::Accept, remark).await
    }

    pub async fn dismiss(
        self,
        reference: &str,
        reason: OrderAttention,
        remark: Remark<'_>,
    ) -> Outcome<Order> {
        let (writer, mut order, payments) =
            self.begin(reference, LineType::Dismissal, remark).await?;
        if !order.record.tracked.dismiss(reason, &payments) {
            return writer.refuse(OrderError::NotShowing(reason)).await;
        }
        order.cause = Some(reason.to_string());
        order.note = Some(remark.note());
        finish(writer, order, Vec::new(), Action::Dismiss, remark).await
    }

    /// Expires those of these orders whose time is up, and writes their rows of `work` afresh.
    pub async fn expire(self, seqs: &[OrderSeq]) -> anyhow::Result<()> {
        let mut writer = Writer::begin(self.0).await?;
        work::sql::clear(
            &mut writer.writes,
            Queue::EXPIRY,
            seqs.iter().map(|seq| seq.0),
        )?;
        let mut orders = Vec::new();
        for record in sql::by_seqs(&mut writer.conn, seqs).await? {
            let mut order = OrderDraft::new(record, LineType::Expiry);
            order.stored_work.clear();
            order.record.tracked.expire(writer.now);
            orders.push(order);
        }
        let mut listed = load_listed(&mut writer, &Vec::from_iter(&orders)).await?;
        writer.save_with_orders(&mut listed, orders).await?;
        writer.commit().await
    }

    /// Takes the ledger's lock, and loads an order with its payments.
    async fn begin(
        self,
        reference: &str,
        line_type: LineType,
        remark: Remark<'_>,
    ) -> Outcome<(Writer<'a>, OrderDraft, Vec<Payment>)> {
        let mut writer = Writer::begin(self.0).await?;
        let Some(record) = sql::by_references(&mut writer.conn, &[reference])
            .await?
            .pop()
        else {
            return writer
                .refuse(OrderError::Unknown(reference.to_owned()))
                .await;
        };
        if !remark.is_about(record.revision) {
            return writer.refuse(OrderError::Changed).await;
        }
        let payments = sql::payments_of(&mut writer.conn, &[record.seq]).await?;
        let payments = payments.into_iter().map(|record| record.payment).collect();
        Ok((writer, OrderDraft::new(record, line_type), payments))
    }
}

fn place(writer: &mut Writer, reference: &str, terms: Terms) -> OrderDraft {
    writer.head.orders += 1;
    let record = OrderRecord {
        seq: writer.head.next_subject(),
        reference: reference.to_owned(),
        placed_at: Timestamp(writer.now),
        revision: 0,
        tracked: TrackedOrder::new(terms),
    };
    let mut order = OrderDraft::new(record, LineType::Placed);
    order.stored = None;
    order.stored_work.clear();
    order
}

/// Makes the payments that orders list known, so that they are swept. If an order has just expired, its unfinished
/// payments are fetched.
async fn load_listed(
    writer: &mut Writer<'_>,
    orders: &[&OrderDraft],
) -> anyhow::Result<Vec<ResourceDraft>> {
    let keys: Vec<Key> = orders
        .iter()
        .flat_map(|order| &order.record.tracked.terms.payments)
        .map(|id| Key::payment(id))
        .collect();
    let mut drafts = writer.load(&Vec::from_iter(&keys)).await?;
    let just_expired: Vec<&Terms> = orders
        .iter()
        .filter(|order| order.has_just_expired())
        .map(|order| &order.record.tracked.terms)
        .collect();
    for ResourceDraft { record, .. } in &mut drafts {
        record.listed = true;
        if !record.projection().is_finished()
            && just_expired.iter().any(|terms| terms.lists(&record.key.id))
        {
            record.state.schedule.request(writer.now, true);
        }
    }
    Ok(drafts)
}

/// Why `order` cannot list a payment that belongs to `other`, if it cannot.
fn conflict(order: &OrderRecord, other: &OrderRecord) -> Option<OrderError> {
    let is_taken =
        |id: &&String| other.tracked.paid_by.contains(*id) || other.tracked.terms.lists(id);
    let payment = order
        .tracked
        .terms
        .payments
        .iter()
        .find(is_taken)
        .filter(|_| other.seq != order.seq)?
        .clone();
    let order = other.reference.clone();
    Some(match other.tracked.terms.lists(&payment) {
        true => OrderError::ListedElsewhere { payment, order },
        false => OrderError::PaidElsewhere { payment, order },
    })
}

/// Commits an edited order, together with the payments that it lists.
async fn finish(
    mut writer: Writer<'_>,
    mut order: OrderDraft,
    mut listed: Vec<ResourceDraft>,
    action: Action,
    remark: Remark<'_>,
) -> Outcome<Order> {
    let (seq, subject) = (order.record.seq, Subject::order(&order.record.reference));
    let description = order
        .cause
        .as_ref()
        .map_or(subject.to_string(), |reason| format!("{subject}: {reason}"));
    writer.audit(remark, action, description, Some(seq.into()))?;
    order.who = remark.who();
    let judged = writer.save_with_orders(&mut listed, vec![order]).await?;
    // Otherwise the same money could ship two orders.
    let is_paid = |record: &OrderRecord| record.tracked.state() == Some(OrderState::Paid);
    if let Some(unpaid) = judged
        .values()
        .find(|order| order.stored.as_ref().is_some_and(is_paid) && !is_paid(&order.record))
    {
        return writer
            .refuse(OrderError::NeedsPayment(unpaid.record.reference.clone()))
            .await;
    }
    writer.commit().await?;
    let order = judged
        .get(&seq)
        .context("an order was not judged")?
        .record
        .order();
    if !matches!(action, Action::Put) {
        tracing::info!(order = order.reference, state = %order.state, "{action}");
    }
    Ok(order)
}
