//! Everything that is kept for one order, and all that can happen to it.

use std::collections::BTreeMap;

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
            verdict: None,
        }
    }

    pub fn edit(&mut self, terms: Terms) -> Result<(), AlreadySignalled> {
        if self.has_signalled && !terms.has_the_price_of(&self.terms) {
            return Err(AlreadySignalled);
        }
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
        self.has_signalled |= verdict.state == OrderState::Paid;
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
