//! Everything that is kept for one order, and all that can happen to it.

use std::collections::{BTreeMap, BTreeSet};

use super::verdict::Causes;
use super::{Order, Payment, Terms, Verdict};
use crate::projection::{Amount, OrderAttention, OrderState, Transition};
use crate::time::Moment;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Standing {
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

#[derive(Debug)]
pub(crate) struct AlreadySignalled;

impl Standing {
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

    /// True if its time has just run out.
    pub fn expire(&mut self, now: Moment) -> bool {
        let is_due = self.expiry().is_some_and(|at| at <= now);
        self.has_expired |= is_due;
        is_due
    }

    pub fn accept(&mut self, payments: &[Payment]) {
        if self.state() != Some(OrderState::Paid) {
            let money = payments
                .iter()
                .filter_map(|payment| Some((payment.id.clone(), payment.money()?.clone())));
            self.accepted = Some(money.collect());
        }
    }

    /// Hides a reason until other money causes it. False if it is not showing.
    pub fn dismiss(&mut self, reason: OrderAttention, payments: &[Payment]) -> bool {
        let (verdict, mut causes) = self.judge(payments);
        let showing = causes
            .remove(&reason)
            .filter(|_| verdict.attention.contains(&reason));
        showing
            .map(|by| self.dismissed.insert(reason, by))
            .is_some()
    }

    /// Judges it again, and gives the transitions.
    pub fn review(&mut self, payments: &[Payment]) -> Vec<String> {
        let (verdict, causes) = self.judge(payments);
        self.dismissed
            .retain(|reason, _| causes.contains_key(reason) && !verdict.attention.contains(reason));
        let state = match verdict.state {
            OrderState::Paid if !self.has_signalled => Some(Transition::Order(OrderState::Paid)),
            state if Some(state) == self.state() => None,
            OrderState::Paid => Some(Transition::OrderRestored),
            state => Some(Transition::Order(state)),
        };
        let appeared = verdict
            .attention
            .iter()
            .filter(|reason| !self.attention().contains(reason));
        let transitions = state
            .into_iter()
            .chain(appeared.copied().map(Transition::OrderAttention))
            .map(|transition| transition.to_string())
            .collect();
        if verdict.state == OrderState::Paid {
            self.has_signalled = true;
            self.paid_by.extend(self.payments_that_pay(payments));
        }
        self.verdict = Some(verdict);
        transitions
    }

    /// The state that it would have if all had arrived at once, which is the same for any order of arrival.
    pub fn state_without_its_past(&self, payments: &[Payment]) -> OrderState {
        Self {
            has_signalled: false,
            verdict: None,
            ..self.clone()
        }
        .judge(payments)
        .0
        .state
    }

    pub fn state(&self) -> Option<OrderState> {
        self.verdict.as_ref().map(|verdict| verdict.state)
    }

    pub fn attention(&self) -> &[OrderAttention] {
        self.verdict
            .as_ref()
            .map_or(&[], |verdict| &verdict.attention)
    }

    pub fn order(&self, reference: &str, revision: i64) -> Order {
        let Terms {
            amount,
            token,
            network,
            expires_at,
            tolerance,
            ..
        } = self.terms.clone();
        let Verdict {
            state,
            received,
            payments,
            attention,
        } = self.verdict.clone().unwrap_or_else(|| self.judge(&[]).0);
        Order {
            reference: reference.to_owned(),
            amount,
            token,
            network,
            expires_at,
            tolerance,
            state,
            received: Amount::of_sum(&received),
            payments,
            attention,
            revision,
        }
    }
}
