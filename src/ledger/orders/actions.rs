//! What a shop or an operator does to an order.

use anyhow::Context;

use super::review::OrderEntry;
use super::{OrderError, OrderRecord, Orders, sql};
use crate::ledger::audit::{Action, Remark};
use crate::ledger::resources::{Entry, journal};
use crate::ledger::unit::{Mode, UnitOfWork};
use crate::projection::order::{AlreadySignalled, Payment, Standing, Terms};
use crate::projection::{Key, Order, OrderAttention, OrderState, Subject};
use crate::time::{Moment, Timestamp};

type Outcome<T> = Result<T, OrderError>;

impl Orders<'_> {
    /// Places or edits an order. Also tells whether it is new.
    pub async fn put(
        self,
        reference: &str,
        terms: Terms,
        remark: Remark<'_>,
    ) -> Outcome<(Order, bool)> {
        if !Key::is_usable(reference) {
            return Err(OrderError::BadReference);
        }
        let mut unit = UnitOfWork::begin(self.0, Mode::Locked).await?;
        let prepared = unit.prepare_put(reference, terms).await;
        let is_new = prepared
            .as_ref()
            .is_ok_and(|(entry, _)| entry.stored.is_none());
        Ok((unit.finish(prepared, remark, Action::Put).await?, is_new))
    }

    /// `at` is now, except in a replay.
    pub async fn cancel(
        self,
        reference: &str,
        at: Option<Moment>,
        remark: Remark<'_>,
    ) -> Outcome<Order> {
        let cancel = |standing: &mut Standing, _: &[Payment]| {
            standing
                .cancel(at.unwrap_or_else(|| self.0.clock.now()))
                .map_err(|AlreadySignalled| OrderError::Shipped)
        };
        self.act(reference, (Action::Cancel, None), remark, cancel)
            .await
    }

    pub async fn accept(self, reference: &str, remark: Remark<'_>) -> Outcome<Order> {
        let accept = |standing: &mut Standing, payments: &[Payment]| {
            standing.accept(payments);
            Ok(())
        };
        self.act(reference, (Action::Accept, None), remark, accept)
            .await
    }

    pub async fn dismiss(
        self,
        reference: &str,
        reason: OrderAttention,
        remark: Remark<'_>,
    ) -> Outcome<Order> {
        let dismiss = |standing: &mut Standing, payments: &[Payment]| {
            standing
                .dismiss(reason, payments)
                .then_some(())
                .ok_or(OrderError::NotShowing(reason))
        };
        self.act(reference, (Action::Dismiss, Some(reason)), remark, dismiss)
            .await
    }

    async fn act(
        self,
        reference: &str,
        (action, reason): (Action, Option<OrderAttention>),
        remark: Remark<'_>,
        change: impl FnOnce(&mut Standing, &[Payment]) -> Outcome<()>,
    ) -> Outcome<Order> {
        let entry_type = match action {
            Action::Cancel => "cancellation",
            Action::Accept => journal::ACCEPTANCE,
            _ => journal::DISMISSAL,
        };
        let mut unit = UnitOfWork::begin(self.0, Mode::Locked).await?;
        let prepared = async {
            let record = sql::by_references(&mut unit.conn, &[reference])
                .await?
                .pop();
            let mut entry = OrderEntry::new(
                record.ok_or_else(|| OrderError::Unknown(reference.to_owned()))?,
                entry_type,
            );
            if !remark.is_about(entry.record.revision) {
                return Err(OrderError::Changed);
            }
            let payments = sql::payments_of(&mut unit.conn, &[entry.record.seq]).await?;
            change(
                &mut entry.record.standing,
                &payments
                    .into_values()
                    .flatten()
                    .map(|(_, payment)| payment)
                    .collect::<Vec<_>>(),
            )?;
            (entry.line.cause, entry.line.detail) = (
                reason.map(|reason| reason.to_string()),
                (!matches!(action, Action::Cancel)).then(|| remark.note()),
            );
            Ok((entry, Vec::new()))
        }
        .await;
        let order = unit.finish(prepared, remark, action).await?;
        tracing::info!(order = reference, state = %order.state, "{entry_type}");
        Ok(order)
    }
}

impl UnitOfWork<'_> {
    async fn prepare_put(
        &mut self,
        reference: &str,
        terms: Terms,
    ) -> Outcome<(OrderEntry, Vec<Entry>)> {
        let mut entry = match sql::by_references(&mut self.conn, &[reference])
            .await?
            .pop()
        {
            Some(record) => {
                let mut entry = OrderEntry::new(record, "edited");
                entry
                    .record
                    .standing
                    .edit(terms)
                    .map_err(|AlreadySignalled| OrderError::PriceFixed)?;
                entry
            }
            None => self.place(reference, terms),
        };
        entry.gathers = true;
        let has_expired = entry.record.standing.expire(self.now);
        let listed = self.load_listed(&entry.record, has_expired).await?;
        let claims = sql::claims(
            &mut self.conn,
            &listed
                .iter()
                .map(|listed| listed.record.seq)
                .collect::<Vec<_>>(),
        )
        .await?;
        for other in sql::by_seqs(
            &mut self.conn,
            &claims
                .into_values()
                .filter(|seq| *seq != entry.record.seq)
                .collect::<Vec<_>>(),
        )
        .await?
        {
            let listed = &entry.record.standing.terms.payments;
            if let Some(id) = listed
                .iter()
                .find(|id| other.standing.paid_by.contains(*id) && !other.standing.terms.lists(id))
            {
                return Err(OrderError::PaidElsewhere {
                    payment: id.clone(),
                    order: other.reference,
                });
            }
            if let Some(id) = listed.iter().find(|id| other.standing.terms.lists(id)) {
                return Err(OrderError::ListedElsewhere {
                    payment: id.clone(),
                    order: other.reference,
                });
            }
        }
        Ok((entry, listed))
    }

    fn place(&mut self, reference: &str, terms: Terms) -> OrderEntry {
        if self.head.orders == 0 {
            self.head.before_orders = self.head.resources;
        }
        self.head.orders += 1;
        self.head.resources += 1;
        let record = OrderRecord {
            seq: self.head.resources,
            reference: reference.to_owned(),
            placed_at: Timestamp(self.now),
            revision: 0,
            last_change: None,
            standing: Standing::new(terms),
        };
        OrderEntry {
            stored: None,
            scheduled: None,
            ..OrderEntry::new(record, "placed")
        }
    }

    /// Commits an order with the payments that it lists, or gives the unit up if the action was refused.
    async fn finish(
        mut self,
        prepared: Outcome<(OrderEntry, Vec<Entry>)>,
        remark: Remark<'_>,
        action: Action,
    ) -> Outcome<Order> {
        let (mut entry, mut listed) = match prepared {
            Ok(prepared) => prepared,
            Err(error @ OrderError::Store(_)) => return Err(error),
            Err(refusal) => return self.abandon().await.map_err(Into::into).and(Err(refusal)),
        };
        let (seq, subject) = (entry.record.seq, Subject::order(&entry.record.reference));
        let reason = entry
            .line
            .cause
            .as_ref()
            .map(|reason| format!(": {reason}"));
        self.audit(
            remark,
            action,
            format!("{subject}{}", reason.unwrap_or_default()),
            Some(seq),
        )?;
        entry.line.who = remark.who();
        self.save_alone(&mut listed).await?;
        let mut reviewed = self.review_orders(&listed, vec![entry]).await?;
        // Or the same money could ship two orders.
        let is_paid = |record: &OrderRecord| record.order().state == OrderState::Paid;
        if let Some(undone) = reviewed
            .values()
            .find(|entry| entry.stored.as_ref().is_some_and(is_paid) && !is_paid(&entry.record))
        {
            self.abandon().await?;
            return Err(OrderError::NeedsPayment(undone.record.reference.clone()));
        }
        self.commit().await?;
        Ok(reviewed
            .remove(&seq)
            .context("an order was lost in its review")?
            .record
            .order())
    }
}
