//! All that is stored for one order: its terms, the operators' decisions, and its last verdict.

use std::collections::{BTreeMap, BTreeSet};

use super::{Payment, Terms};
use crate::rules::{Amount, OrderAttention, OrderState};
use crate::support::time::Moment;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TrackedOrder {
    pub terms: Terms,
    pub cancelled_at: Option<Moment>,
    /// Noted when it happens, so that the verdict reads no clock.
    pub has_expired: bool,
    /// The money of each payment, when an operator last called it paid.
    pub accepted: Option<BTreeMap<String, Amount>>,
    pub dismissed: Causes,
    /// Payments name it that it had no room for.
    pub has_too_many: bool,
    /// It has had `order.paid`. Nothing clears this.
    pub has_signalled: bool,
    /// The ids of the payments that have paid it. They stay with this order, so that no payment ships two.
    pub paid_by: BTreeSet<String>,
    /// As of the last review.
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Verdict {
    pub state: OrderState,
    pub received: String,
    pub payments: Vec<String>,
    /// Less what was dismissed.
    pub attention: Vec<OrderAttention>,
}

/// Each reason with the money that causes it. A dismissal stands until there is other money.
pub(super) type Causes = BTreeMap<OrderAttention, BTreeSet<String>>;

#[derive(Debug)]
pub(crate) struct AlreadySignalled;

impl TrackedOrder {
    pub fn new(terms: Terms) -> Self {
        Self {
            terms,
            cancelled_at: None,
            has_expired: false,
            accepted: None,
            dismissed: Causes::new(),
            has_too_many: false,
            has_signalled: false,
            paid_by: BTreeSet::new(),
            verdict: None,
        }
    }

    pub fn edit(&mut self, mut terms: Terms) -> Result<(), AlreadySignalled> {
        if self.has_signalled && !terms.has_the_price_of(&self.terms) {
            return Err(AlreadySignalled);
        }
        // A listed payment that has paid the order stays listed, since it may count only for that reason.
        let kept = self
            .terms
            .payments
            .iter()
            .filter(|id| self.paid_by.contains(*id));
        terms.payments.extend(kept.cloned());
        terms.payments.sort_unstable();
        terms.payments.dedup();
        self.has_expired &= terms.expires_at == self.terms.expires_at;
        if terms != self.terms {
            self.terms = terms;
        }
        Ok(())
    }

    pub fn cancel(&mut self, now: Moment) -> Result<(), AlreadySignalled> {
        if self.has_signalled {
            return Err(AlreadySignalled);
        }
        self.cancelled_at.get_or_insert(now);
        Ok(())
    }

    /// When it has yet to expire, if that can still matter.
    pub fn expiry(&self) -> Option<Moment> {
        self.terms
            .expires_at
            .map(|at| at.0)
            .filter(|_| !self.has_expired && !self.has_signalled)
    }

    pub fn expire(&mut self, now: Moment) {
        self.has_expired |= self.expiry().is_some_and(|at| at <= now);
    }

    pub fn accept(&mut self, payments: &[Payment]) {
        if self.state() != Some(OrderState::Paid) {
            let money = payments
                .iter()
                .filter_map(|payment| Some((payment.id.clone(), payment.money()?.clone())));
            self.accepted = Some(money.collect());
        }
    }

    pub fn state(&self) -> Option<OrderState> {
        self.verdict.as_ref().map(|verdict| verdict.state)
    }

    pub fn attention(&self) -> &[OrderAttention] {
        self.verdict
            .as_ref()
            .map_or(&[], |verdict| &verdict.attention)
    }
}
