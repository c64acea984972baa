//! How each payment counts towards an order.

use bigdecimal::{BigDecimal, Signed, Zero};

use super::{Payment, TrackedOrder};
use crate::rules::OrderAttention;
use crate::support::time::{DAY, Moment};

impl TrackedOrder {
    /// A payment that is listed by its id may lack a token or a network.
    pub fn has_right_token(&self, payment: &Payment) -> bool {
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

    /// Whether only its reference ties it to the order, and its money came more than a day before the order was placed.
    /// The shop has then probably used the reference before.
    pub fn is_early(&self, payment: &Payment) -> bool {
        let is_vouched_for = self.terms.lists(&payment.id)
            || self.paid_by.contains(&payment.id)
            || self
                .accepted
                .iter()
                .any(|money| money.contains_key(&payment.id));
        !is_vouched_for
            && payment
                .first_money_at()
                .is_some_and(|at| at < self.placed_at - DAY)
    }

    /// Whether it has money that is part of the order's `received`.
    pub fn counts(&self, payment: &Payment) -> bool {
        payment.money().is_some() && self.has_right_token(payment) && !self.is_early(payment)
    }

    /// The expiry or the cancellation, whichever is first.
    pub fn deadline(&self) -> Option<Moment> {
        let expires_at = self.terms.expires_at.map(|at| at.0);
        expires_at.into_iter().chain(self.cancelled_at).min()
    }

    /// The money that a payment held at the deadline. It does not matter when we heard of it, or when Relay called it
    /// funded.
    pub(super) fn on_time_part(&self, payment: &Payment) -> BigDecimal {
        self.deadline()
            .map_or_else(|| payment.value(), |deadline| payment.held_since(deadline))
    }

    pub fn late_part(&self, payment: &Payment) -> BigDecimal {
        payment.value() - self.on_time_part(payment)
    }

    /// The funded payments that count, in two lists: those that the price needs, and the rest.
    pub(super) fn needed_and_surplus<'a>(
        &self,
        payments: &'a [Payment],
    ) -> (Vec<&'a Payment>, Vec<&'a Payment>) {
        let mut funded: Vec<&Payment> = payments
            .iter()
            .filter(|payment| payment.is_funded() && self.counts(payment))
            .collect();
        funded.sort_by_cached_key(|payment| {
            let is_new = !self.paid_by.contains(&payment.id);
            let is_unsound = payment.is_in_doubt || self.on_time_part(payment).is_zero();
            (is_new, is_unsound, payment.first_money_at(), &payment.id)
        });
        let mut missing = self.terms.least();
        funded.into_iter().partition(|payment| {
            let is_needed = missing.is_positive();
            // Before the signal only money that came in time can pay, so a late rise must not make another payment free.
            missing -= if self.has_signalled {
                payment.value()
            } else {
                self.on_time_part(payment)
            };
            is_needed
        })
    }

    /// The payments that a reason for attention is about, each with the amount that a person has to decide on.
    pub fn amounts_at_issue<'a>(
        &self,
        reason: OrderAttention,
        payments: &'a [Payment],
    ) -> Vec<(&'a Payment, BigDecimal)> {
        use OrderAttention::*;
        let whole = |test: &dyn Fn(&Payment) -> bool| -> Vec<_> {
            let chosen = payments.iter().filter(|payment| test(payment));
            chosen.map(|payment| (payment, payment.value())).collect()
        };
        let mut amounts = match reason {
            ClosedUnderpaid | Restoring | Unconfirmed => whole(&|payment| self.counts(payment)),
            PaidEarly => whole(&|payment| self.is_early(payment)),
            WrongToken => whole(&|payment| !self.has_right_token(payment)),
            PaidLate => payments
                .iter()
                .map(|payment| (payment, self.late_part(payment)))
                .collect(),
            Overpaid | PaidTwice => self.excess_by_payment(payments),
            TooManyPayments => Vec::new(),
        };
        amounts.retain(|(_, amount)| amount.is_positive());
        amounts
    }

    /// Spends the payments on the price, those that paid it first, and returns what is left of each.
    fn excess_by_payment<'a>(&self, payments: &'a [Payment]) -> Vec<(&'a Payment, BigDecimal)> {
        let (needed, surplus) = self.needed_and_surplus(payments);
        let unfunded = payments
            .iter()
            .filter(|payment| !payment.is_funded() && self.counts(payment));
        let mut missing = self.terms.amount.value();
        let left_of = |payment: &'a Payment| {
            let spent = payment.value().min(missing.clone());
            missing -= &spent;
            (payment, payment.value() - spent)
        };
        needed
            .into_iter()
            .chain(surplus)
            .chain(unfunded)
            .map(left_of)
            .collect()
    }
}
