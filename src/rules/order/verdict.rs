//! Did the right money come? One pure function of an order and its payments.

use std::collections::BTreeSet;

use bigdecimal::BigDecimal;

use super::tracked::Causes;
use super::{Order, Payment, Terms, TrackedOrder, Verdict};
use crate::rules::{Amount, OrderAttention, OrderState, Transition};

fn sum<'a>(payments: impl IntoIterator<Item = &'a &'a Payment>) -> BigDecimal {
    payments.into_iter().map(|payment| payment.value()).sum()
}

impl TrackedOrder {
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

    /// One that is listed by id may lack a token or a network.
    pub fn counts(&self, payment: &Payment) -> bool {
        let fits = |wanted: &String, given: &Option<String>| match given {
            Some(given) => given.eq_ignore_ascii_case(wanted),
            None => self.terms.lists(&payment.id),
        };
        fits(&self.terms.token, &payment.token)
            && self
                .terms
                .network
                .iter()
                .all(|network| fits(network, &payment.network))
    }

    /// By when the money came, and not when we heard of it.
    pub fn is_late(&self, payment: &Payment) -> bool {
        let deadlines = [self.terms.expires_at.map(|at| at.0), self.cancelled_at];
        payment
            .funding
            .as_ref()
            .is_some_and(|(.., since)| deadlines.iter().flatten().any(|deadline| since > deadline))
    }

    /// Also gives every reason for attention, dismissed or not.
    pub(super) fn judge(&self, payments: &[Payment]) -> (Verdict, Causes) {
        let (terms, least) = (&self.terms, self.terms.least());
        let with_money = payments.iter().filter(|payment| payment.money().is_some());
        let late: Vec<&Payment> = with_money
            .clone()
            .filter(|payment| self.is_late(payment))
            .collect();
        let (counting, wrong): (Vec<&Payment>, Vec<_>) =
            with_money.partition(|payment| self.counts(payment));
        let funded: Vec<&Payment> = counting
            .iter()
            .copied()
            .filter(|payment| payment.is_funded())
            .collect();
        let sound = funded
            .iter()
            .filter(|payment| !payment.is_in_doubt && !self.is_late(payment));
        let (received, covering) = (sum(&counting), sum(&funded));

        let was_paid = self
            .verdict
            .as_ref()
            .is_some_and(|verdict| verdict.state == OrderState::Paid);
        let state = match () {
            () if sum(sound) >= least
                || (was_paid && covering >= least)
                || self.keeps_what_was_accepted(payments) =>
            {
                OrderState::Paid
            }
            () if self.has_signalled => OrderState::Reversed,
            () if received >= least || !late.is_empty() || !wrong.is_empty() => OrderState::Review,
            () if !counting.is_empty() => OrderState::Underpaid,
            () if self.cancelled_at.is_some() => OrderState::Cancelled,
            () if self.has_expired => OrderState::Expired,
            () => OrderState::Open,
        };

        let mut causes = Causes::new();
        let mut raise = |reason, by: &[&Payment]| {
            let money = by.iter().map(|payment| {
                format!(
                    "{} {}",
                    payment.id,
                    payment.value().normalized().to_plain_string()
                )
            });
            causes.extend((!by.is_empty()).then(|| (reason, money.collect())));
        };
        if funded
            .iter()
            .any(|payment| &covering - payment.value() >= least)
        {
            raise(OrderAttention::PaidTwice, &counting);
        } else if received > terms.amount.value() + terms.tolerance.value() {
            raise(OrderAttention::Overpaid, &counting);
        }
        raise(OrderAttention::PaidLate, &late);
        raise(OrderAttention::WrongToken, &wrong);
        causes.extend(
            self.has_too_many
                .then(|| (OrderAttention::TooManyPayments, BTreeSet::new())),
        );

        let is_dismissed = |reason, by: &BTreeSet<String>| {
            self.dismissed
                .get(reason)
                .is_some_and(|seen| by.is_subset(seen))
        };
        let mut ids: Vec<String> = payments.iter().map(|payment| payment.id.clone()).collect();
        ids.sort_unstable();
        let verdict = Verdict {
            state,
            received: received.to_plain_string(),
            payments: ids,
            attention: causes
                .iter()
                .filter(|(reason, by)| !is_dismissed(*reason, by))
                .map(|(reason, _)| *reason)
                .collect(),
        };
        (verdict, causes)
    }

    /// The ids of the payments that a paid order needs. A payment beyond those stays free to pay another order.
    pub(super) fn payments_that_pay(&self, payments: &[Payment]) -> Vec<String> {
        if self.keeps_what_was_accepted(payments) {
            return self
                .accepted
                .iter()
                .flat_map(|accepted| accepted.keys().cloned())
                .collect();
        }
        let mut funded: Vec<&Payment> = payments
            .iter()
            .filter(|payment| {
                payment.money().is_some() && payment.is_funded() && self.counts(payment)
            })
            .collect();
        funded.sort_by_key(|payment| {
            let is_new = !self.paid_by.contains(&payment.id);
            let is_unsound = payment.is_in_doubt || self.is_late(payment);
            let since = payment.funding.as_ref().map(|(.., since)| *since);
            (is_new, is_unsound, since, &payment.id)
        });
        let mut missing = self.terms.least();
        let mut needed = Vec::new();
        for payment in funded {
            if missing > BigDecimal::default() {
                missing -= payment.value();
                needed.push(payment.id.clone());
            }
        }
        needed
    }

    /// Payment by payment, since different tokens cannot be added up.
    fn keeps_what_was_accepted(&self, payments: &[Payment]) -> bool {
        self.accepted.as_ref().is_some_and(|accepted| {
            accepted.iter().all(|(id, then)| {
                payments
                    .iter()
                    .any(|payment| payment.id == *id && payment.money() >= Some(then))
            })
        })
    }
}
