//! How each payment counts towards an order.

use bigdecimal::{BigDecimal, Signed, Zero};

use super::{Payment, TrackedOrder};
use crate::rules::OrderAttention;
use crate::support::time::{DAY, Moment};

impl TrackedOrder {
    /// Whether the token and network match. A payment that the order lists by id may lack either label.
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

    /// Whether the payment is linked to the order only by its reference, and its money came more than a day before the
    /// order was placed. In that case the shop has probably reused the reference.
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

    /// Whether the payment has money that is included in the order's `received`.
    pub fn counts(&self, payment: &Payment) -> bool {
        payment.money().is_some() && self.has_right_token(payment) && !self.is_early(payment)
    }

    /// The expiry or the cancellation, whichever is first.
    pub fn deadline(&self) -> Option<Moment> {
        let expires_at = self.terms.expires_at.map(|at| at.0);
        expires_at.into_iter().chain(self.cancelled_at).min()
    }

    /// Returns the money that the payment had at the deadline and still has. It does not matter when the receiver
    /// learned of the money, or when Relay called it funded.
    pub(super) fn on_time_part(&self, payment: &Payment) -> BigDecimal {
        self.deadline()
            .map_or_else(|| payment.value(), |deadline| payment.held_since(deadline))
    }

    pub fn late_part(&self, payment: &Payment) -> BigDecimal {
        payment.value() - self.on_time_part(payment)
    }

    /// Splits the funded payments that count into those needed to cover the price, and the rest.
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
            // Until the order has signalled, only on-time money can pay it, so a late top-up must not make another
            // payment surplus.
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

    /// Applies the payments to the price, starting with the needed ones, and returns what is left of each payment.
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
