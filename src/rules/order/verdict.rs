//! Decides whether the right money came for an order. The verdict is a pure function of the order and its payments.

use std::collections::BTreeSet;

use bigdecimal::{BigDecimal, Signed};

use super::tracked::{Causes, Money, money_of};
use super::{Order, Payment, TrackedOrder, Verdict};
use crate::rules::{Amount, OrderAttention, OrderState, Transition};
use crate::support::time::Timestamp;

/// An order's payments that have money, grouped by how they count. A late payment is also in one of the other lists.
struct Sorted<'a> {
    counting: Vec<&'a Payment>,
    /// The payments in `counting` that Relay calls funded.
    funded: Vec<&'a Payment>,
    late: Vec<&'a Payment>,
    early: Vec<&'a Payment>,
    wrong_token: Vec<&'a Payment>,
}

impl Sorted<'_> {
    /// Whether there is money that only a person can decide on.
    fn has_unusable_money(&self) -> bool {
        !(self.late.is_empty() && self.early.is_empty() && self.wrong_token.is_empty())
    }
}

fn sum(payments: &[&Payment]) -> BigDecimal {
    payments.iter().map(|payment| payment.value()).sum()
}

impl TrackedOrder {
    /// Recomputes and stores the order's verdict, and returns the transitions.
    pub fn review(&mut self, payments: &[Payment]) -> Vec<String> {
        self.update_resolution(payments);
        let (verdict, causes) = self.judge(payments);
        self.dismissed
            .retain(|reason, _| causes.contains_key(reason) && !verdict.attention.contains(reason));
        let transitions = self.transitions_to(&verdict);
        if verdict.state == OrderState::Paid {
            self.paid_by.extend(self.payments_that_pay(payments));
            self.has_signalled = true;
        }
        self.verdict = Some(verdict);
        transitions.iter().map(Transition::to_string).collect()
    }

    /// Clears `resolved` once the order's money has changed.
    ///
    /// The person who resolved the order may have refunded its money, and Relay may never report that refund. So unless
    /// new payments cover the whole price, the order now waits for a person to accept it.
    fn update_resolution(&mut self, payments: &[Payment]) {
        if let Some(resolved) = self.resolved.take_if(|then| *then != money_of(payments)) {
            let counting = payments.iter().filter(|payment| self.counts(payment));
            let (old, new): (Vec<_>, Vec<_>) =
                counting.partition(|payment| resolved.contains_key(&payment.id));
            let needs_old_money =
                !old.is_empty() && self.money_that_can_pay(&new) < self.terms.least();
            if needs_old_money && self.state() != Some(OrderState::Paid) {
                self.needs_acceptance = true;
            }
        }
        // Once all the money has gone, no refunded money is left to ship the order by mistake.
        if payments.iter().all(|payment| payment.money().is_none()) {
            self.needs_acceptance = false;
        }
    }

    /// Adds up the money in these payments that can pay the order without a person: Relay has confirmed it, it came
    /// before the deadline, and its payment is not in doubt.
    fn money_that_can_pay(&self, counting: &[&Payment]) -> BigDecimal {
        let sound = counting
            .iter()
            .filter(|payment| payment.is_funded() && !payment.is_in_doubt);
        sound.map(|payment| self.on_time_part(payment)).sum()
    }

    fn transitions_to(&self, new: &Verdict) -> Vec<Transition> {
        let old = self.verdict.as_ref();
        let mut transitions = Vec::from_iter(match new.state {
            OrderState::Paid if !self.has_signalled => Some(Transition::Order(OrderState::Paid)),
            state if Some(state) == self.state() => None,
            OrderState::Paid => Some(Transition::OrderRestored),
            state => Some(Transition::Order(state)),
        });
        let cancelled = Transition::Order(OrderState::Cancelled);
        if new.is_cancelled
            && old.is_some_and(|old| !old.is_cancelled)
            && !transitions.contains(&cancelled)
        {
            transitions.push(cancelled);
        }
        if old.map_or(!new.received.is_zero(), |old| old.received != new.received) {
            transitions.push(Transition::OrderReceived);
        }
        let appeared = new
            .attention
            .iter()
            .filter(|reason| !self.attention().contains(reason));
        transitions.extend(appeared.copied().map(Transition::OrderAttention));
        transitions
    }

    /// Returns the state that the order would have if all events had arrived at once. Arrival order does not affect it.
    pub fn state_without_its_past(&self, payments: &[Payment]) -> OrderState {
        let fresh = Self {
            cancelled_at: self.cancelled_at,
            has_expired: self.has_expired,
            accepted: self.accepted.clone(),
            ..Self::new(self.terms.clone(), self.placed_at, self.placed_at)
        };
        fresh.judge(payments).0.state
    }

    pub fn order(&self, reference: &str, revision: i64) -> Order {
        let terms = self.terms.clone();
        let verdict = self.verdict.clone().unwrap_or_else(|| self.judge(&[]).0);
        let (outstanding, excess) =
            outstanding_and_excess(&terms.amount, &verdict.received, verdict.state);
        Order {
            reference: reference.to_owned(),
            amount: terms.amount,
            token: terms.token,
            network: terms.network,
            expires_at: terms.expires_at,
            tolerance: terms.tolerance,
            state: verdict.state,
            received: verdict.received,
            outstanding,
            excess,
            payments: verdict.payments,
            attention: verdict.attention,
            placed_at: Timestamp(self.placed_at),
            cancelled_at: self.cancelled_at.map(Timestamp),
            resolved: self.resolved.is_some(),
            revision,
        }
    }

    /// Returns the verdict, and every reason for attention that applies, dismissed or not.
    pub(super) fn judge(&self, payments: &[Payment]) -> (Verdict, Causes) {
        let with_money = |test: &dyn Fn(&Payment) -> bool| {
            let has_money = payments.iter().filter(|payment| payment.money().is_some());
            has_money.filter(|payment| test(payment)).collect()
        };
        let sorted = Sorted {
            counting: with_money(&|payment| self.counts(payment)),
            funded: with_money(&|payment| self.counts(payment) && payment.is_funded()),
            late: with_money(&|payment| self.late_part(payment).is_positive()),
            early: with_money(&|payment| self.is_early(payment)),
            wrong_token: with_money(&|payment| !self.has_right_token(payment)),
        };
        let received = sum(&sorted.counting);
        let is_payable = self.is_payable(&sorted, payments);
        let waits_for_restore = is_payable && self.is_restoring && !self.has_signalled;
        let state = match () {
            () if is_payable && !waits_for_restore => OrderState::Paid,
            () if self.has_signalled => OrderState::Reversed,
            () if is_payable || received >= self.terms.least() || sorted.has_unusable_money() => {
                OrderState::Review
            }
            () if received.is_positive() => OrderState::Underpaid,
            () if self.cancelled_at.is_some() => OrderState::Cancelled,
            () if self.has_expired => OrderState::Expired,
            () => OrderState::Open,
        };
        let causes = self.causes(&sorted, state, waits_for_restore);
        let shows = |(reason, by): &(&OrderAttention, &BTreeSet<String>)| {
            self.resolved.is_none()
                && self
                    .dismissed
                    .get(reason)
                    .is_none_or(|seen| !by.is_subset(seen))
        };
        let mut ids: Vec<String> = payments.iter().map(|payment| payment.id.clone()).collect();
        ids.sort_unstable();
        let verdict = Verdict {
            state,
            received: Amount::of_sum(&received.to_plain_string()),
            payments: ids,
            attention: causes
                .iter()
                .filter(shows)
                .map(|(reason, _)| *reason)
                .collect(),
            is_cancelled: self.cancelled_at.is_some(),
        };
        (verdict, causes)
    }

    fn is_payable(&self, sorted: &Sorted, payments: &[Payment]) -> bool {
        let least = self.terms.least();
        // A paid order stays paid while it is covered, even by money that is now in doubt.
        if self.state() == Some(OrderState::Paid) {
            return sum(&sorted.funded) >= least || self.keeps_what_was_accepted(payments);
        }
        self.resolved.is_none()
            && ((self.money_that_can_pay(&sorted.counting) >= least && !self.needs_acceptance)
                || self.keeps_what_was_accepted(payments))
    }

    fn causes(&self, sorted: &Sorted, state: OrderState, waits_for_restore: bool) -> Causes {
        use OrderAttention::*;
        let (terms, covering) = (&self.terms, sum(&sorted.funded));
        let is_paid_twice = sorted
            .funded
            .iter()
            .any(|payment| &covering - payment.value() >= terms.least());
        let is_overpaid = sum(&sorted.counting) > terms.amount.value() + terms.tolerance.value();
        let is_unexplained =
            state == OrderState::Review && !waits_for_restore && !sorted.has_unusable_money();
        let reasons = [
            (
                ClosedUnderpaid,
                state == OrderState::Underpaid && self.is_closed(),
                &sorted.counting,
            ),
            (Overpaid, is_overpaid && !is_paid_twice, &sorted.counting),
            (PaidEarly, !sorted.early.is_empty(), &sorted.early),
            (PaidLate, !sorted.late.is_empty(), &sorted.late),
            (PaidTwice, is_paid_twice, &sorted.counting),
            (Restoring, waits_for_restore, &sorted.counting),
            (TooManyPayments, self.has_too_many, &Vec::new()),
            (
                Unconfirmed,
                is_unexplained && self.timers.is_review_overdue,
                &sorted.counting,
            ),
            (
                WrongToken,
                !sorted.wrong_token.is_empty(),
                &sorted.wrong_token,
            ),
        ];
        let name = |payment: &&Payment| {
            format!(
                "{} {}",
                payment.id,
                payment.value().normalized().to_plain_string()
            )
        };
        let applying = reasons.into_iter().filter(|(_, applies, _)| *applies);
        applying
            .map(|(reason, _, by)| (reason, by.iter().map(name).collect()))
            .collect()
    }

    /// Returns the ids of the payments that a paid order needs for its price, and of those that a person accepted. Any
    /// other payment stays free to pay another order.
    fn payments_that_pay(&self, payments: &[Payment]) -> Vec<String> {
        let (needed, _) = self.needed_and_surplus(payments);
        let accepted = self
            .accepted
            .iter()
            .filter(|_| self.keeps_what_was_accepted(payments));
        let needed = needed.into_iter().map(|payment| &payment.id);
        needed
            .chain(accepted.flat_map(Money::keys))
            .cloned()
            .collect()
    }

    /// Whether the order still has all the money that was accepted. Each payment is compared separately, because
    /// amounts in different tokens cannot be added up.
    fn keeps_what_was_accepted(&self, payments: &[Payment]) -> bool {
        self.accepted.as_ref().is_some_and(|accepted| {
            let now = money_of(payments);
            accepted.iter().all(|(id, then)| now.get(id) >= Some(then))
        })
    }
}

/// Returns how far `received` is below the price, and how far above. A paid order has nothing outstanding.
pub(crate) fn outstanding_and_excess(
    price: &Amount,
    received: &Amount,
    state: OrderState,
) -> (Amount, Amount) {
    let zero = || Amount::from(0);
    let outstanding = if state == OrderState::Paid {
        zero()
    } else {
        (price - received).max(zero())
    };
    (outstanding, (received - price).max(zero()))
}
