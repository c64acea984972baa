//! Did the right money come? One pure function of an order and its payments.

use std::collections::{BTreeMap, BTreeSet};

use bigdecimal::BigDecimal;

use super::{Payment, Standing};
use crate::projection::{OrderAttention, OrderState};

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

fn sum<'a>(payments: impl IntoIterator<Item = &'a &'a Payment>) -> BigDecimal {
    payments.into_iter().map(|payment| payment.value()).sum()
}

impl Standing {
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
