//! The actions that a shop or an operator can take on an order. The caller must call `review` afterwards.

use super::tracked::money_of;
use super::{MAX_PAYMENTS, Payment, Terms, TrackedOrder};
use crate::rules::{OrderAttention, OrderState};
use crate::support::time::Moment;

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error(
        "the order has signalled order.paid, so its amount, token, network and tolerance are fixed"
    )]
    PriceFixed,
    #[error("the order has signalled order.paid, so it cannot be cancelled")]
    Shipped,
    #[error("the order is cancelled, so its terms cannot change; reopen it first")]
    Cancelled,
    #[error(
        "no money has come for the order; to ship it all the same, accept it with withoutMoney"
    )]
    NoMoney,
    #[error("the order does not show {0}")]
    NotShowing(OrderAttention),
    #[error("the order lists {MAX_PAYMENTS} payments already, which is the most that it can")]
    ListIsFull,
    #[error("the order does not list this payment")]
    NotListed,
    #[error("this payment has paid the order, and stays with it")]
    HasPaid,
}

impl TrackedOrder {
    pub fn edit(&mut self, mut terms: Terms, now: Moment) -> Result<(), Refusal> {
        let has_same_price = terms.has_the_price_of(&self.terms);
        if self.has_signalled && !has_same_price {
            return Err(Refusal::PriceFixed);
        }
        // A listed payment that has paid the order stays listed, since it may count only for that reason.
        let stays = |id: &&String| self.paid_by.contains(*id) || self.attached.contains(*id);
        terms.list(self.terms.payments.iter().filter(stays).cloned());
        let has_same_expiry = terms.expires_at == self.terms.expires_at;
        if self.cancelled_at.is_some() {
            let is_repeat =
                has_same_price && has_same_expiry && terms.payments == self.terms.payments;
            return if is_repeat {
                Ok(())
            } else {
                Err(Refusal::Cancelled)
            };
        }
        if terms != self.terms {
            self.terms = terms;
        }
        if !has_same_expiry {
            self.needs_acceptance = false;
            self.restart_expiry(now);
        }
        Ok(())
    }

    /// Cancels the order. Cancelling again can only move the cancellation time earlier.
    pub fn cancel(&mut self, at: Moment) -> Result<(), Refusal> {
        if self.has_signalled {
            return Err(Refusal::Shipped);
        }
        if self.cancelled_at.is_none() {
            // During a restore, an order may have been accepted without having signalled yet.
            self.accepted = None;
        }
        self.cancelled_at = Some(self.cancelled_at.map_or(at, |earlier| earlier.min(at)));
        Ok(())
    }

    pub fn reopen(&mut self) {
        if self.cancelled_at.take().is_some() {
            self.needs_acceptance = false;
        }
    }

    pub fn attach(&mut self, id: &str) -> Result<(), Refusal> {
        if !self.terms.lists(id) && self.terms.payments.len() >= MAX_PAYMENTS {
            return Err(Refusal::ListIsFull);
        }
        self.attached.insert(id.to_owned());
        self.terms.list([id.to_owned()]);
        Ok(())
    }

    pub fn detach(&mut self, id: &str) -> Result<(), Refusal> {
        if !self.terms.lists(id) {
            return Err(Refusal::NotListed);
        }
        if self.paid_by.contains(id) {
            return Err(Refusal::HasPaid);
        }
        self.attached.remove(id);
        self.terms.payments.retain(|listed| listed != id);
        Ok(())
    }

    /// Accepts the order as paid with the money that it has, and dismisses its reasons for attention.
    pub fn accept(&mut self, payments: &[Payment], without_money: bool) -> Result<(), Refusal> {
        if self.state() != Some(OrderState::Paid) {
            let money = money_of(payments);
            if money.is_empty() && !without_money {
                return Err(Refusal::NoMoney);
            }
            self.accepted = Some(money);
            self.resolved = None;
            self.needs_acceptance = false;
        }
        self.dismissed = self.judge(payments).1;
        self.dismissed.remove(&OrderAttention::Restoring);
        Ok(())
    }

    /// Records that a person has dealt with the order. Until its money changes, it shows no attention and cannot ship.
    pub fn resolve(&mut self, payments: &[Payment]) {
        self.resolved = Some(money_of(payments));
    }

    /// Hides a reason for attention until a different payment or amount raises it again.
    pub fn dismiss(&mut self, reason: OrderAttention, payments: &[Payment]) -> Result<(), Refusal> {
        let (verdict, mut causes) = self.judge(payments);
        let showing = causes
            .remove(&reason)
            .filter(|_| verdict.attention.contains(&reason));
        self.dismissed
            .insert(reason, showing.ok_or(Refusal::NotShowing(reason))?);
        Ok(())
    }
}
