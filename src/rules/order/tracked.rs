//! All that is stored for one order: its terms, people's decisions, its timers and its last verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::{Payment, Terms};
use crate::rules::{Amount, OrderAttention, OrderState};
use crate::support::time::Moment;

/// An order's payments are fetched this long before it expires, so that money found by the fetch counts as on time.
const FETCH_BEFORE_EXPIRY: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TrackedOrder {
    pub terms: Terms,
    pub placed_at: Moment,
    pub cancelled_at: Option<Moment>,
    /// Set when the order expires, so that the verdict does not need to read a clock.
    pub has_expired: bool,
    pub timers: Timers,
    /// The listed payments that were added one by one. A later PUT does not remove them.
    pub attached: BTreeSet<String>,
    /// The money that the order had when an operator accepted it as paid.
    pub accepted: Option<Money>,
    /// The money that the order had when a person resolved it. This is cleared when the money changes.
    pub resolved: Option<Money>,
    pub dismissed: Causes,
    /// The order ships only if a person accepts it, because someone may have refunded its money already. This is set
    /// when a resolved order's money changes, and by the upgrade for money that an earlier release called late.
    pub needs_acceptance: bool,
    /// The order comes from a backup, and the restore is not finished.
    pub is_restoring: bool,
    /// More payments have the order's reference than [`MAX_PAYMENTS`](super::MAX_PAYMENTS) allows.
    pub has_too_many: bool,
    /// The order has signalled `order.paid`. This is never cleared.
    pub has_signalled: bool,
    /// The ids of the payments that paid the order. They stay with it, so that one payment never pays two orders.
    pub paid_by: BTreeSet<String>,
    /// The result of the last review.
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Timers {
    /// When to fetch the order's payments before it expires. This is cleared once the fetch has been requested.
    pub fetch_at: Option<Moment>,
    /// When the order will have been in review for too long.
    pub review_due_at: Option<Moment>,
    pub is_review_overdue: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Verdict {
    pub state: OrderState,
    pub received: Amount,
    pub payments: Vec<String>,
    /// The reasons that apply and that nobody has dismissed.
    pub attention: Vec<OrderAttention>,
    pub is_cancelled: bool,
}

/// The amount of each payment that has money, keyed by payment id.
pub(super) type Money = BTreeMap<String, Amount>;

pub(super) fn money_of(payments: &[Payment]) -> Money {
    let money = |payment: &Payment| Some((payment.id.clone(), payment.money()?.clone()));
    payments.iter().filter_map(money).collect()
}

/// Each reason for attention, with the payments and amounts that cause it. A dismissal lasts until a new cause appears.
pub(super) type Causes = BTreeMap<OrderAttention, BTreeSet<String>>;

impl TrackedOrder {
    pub fn new(terms: Terms, placed_at: Moment, now: Moment) -> Self {
        let mut order = Self {
            terms,
            placed_at,
            cancelled_at: None,
            has_expired: false,
            timers: Timers::default(),
            attached: BTreeSet::new(),
            accepted: None,
            resolved: None,
            dismissed: Causes::new(),
            needs_acceptance: false,
            is_restoring: false,
            has_too_many: false,
            has_signalled: false,
            paid_by: BTreeSet::new(),
            verdict: None,
        };
        order.restart_expiry(now);
        order
    }

    pub fn state(&self) -> Option<OrderState> {
        self.verdict.as_ref().map(|verdict| verdict.state)
    }

    pub fn attention(&self) -> &[OrderAttention] {
        self.verdict
            .as_ref()
            .map_or(&[], |verdict| &verdict.attention)
    }

    /// Whether the order has expired or been cancelled.
    pub fn is_closed(&self) -> bool {
        self.has_expired || self.cancelled_at.is_some()
    }

    /// Whether a buyer may still be about to pay the order, or Relay may still confirm the money that has come.
    pub fn awaits_money(&self) -> bool {
        let is_short = |verdict: &Verdict| verdict.received.value() < self.terms.least();
        let expects_more = self.resolved.is_none() || self.verdict.as_ref().is_none_or(is_short);
        !self.has_signalled && !self.is_closed() && expects_more
    }

    /// Whether the two orders are equal apart from their timers, which are never reported to a person or an app.
    pub fn equals_but_for_timers(&self, other: &Self) -> bool {
        *self
            == Self {
                timers: self.timers,
                ..other.clone()
            }
    }

    pub(super) fn restart_expiry(&mut self, now: Moment) {
        self.has_expired = false;
        let ahead = self.terms.expires_at.map(|at| at.0).filter(|at| *at > now);
        self.timers.fetch_at = ahead.map(|at| at - FETCH_BEFORE_EXPIRY.min(at.since(now) / 2));
    }

    /// Returns the expiry time, unless the order has already expired or signalled.
    fn expiry(&self) -> Option<Moment> {
        let expires_at = self.terms.expires_at.map(|at| at.0);
        expires_at.filter(|_| !self.has_expired && !self.has_signalled)
    }

    /// When [`Self::run_timers`] next has something to do.
    pub fn next_timer(&self) -> Option<Moment> {
        let fetch_at = self.expiry().and(self.timers.fetch_at);
        let review_due_at = self
            .timers
            .review_due_at
            .filter(|_| !self.timers.is_review_overdue);
        [fetch_at, self.expiry(), review_due_at]
            .into_iter()
            .flatten()
            .min()
    }

    /// Handles the timers that are due. Returns true if the order's payments should be fetched now.
    pub fn run_timers(&mut self, now: Moment) -> bool {
        self.timers.is_review_overdue |= self.timers.review_due_at.is_some_and(|at| at <= now);
        let Some(expiry) = self.expiry() else {
            return false;
        };
        self.has_expired = expiry <= now;
        self.timers.fetch_at.take_if(|at| *at <= now).is_some() || self.has_expired
    }

    /// Starts or clears the review timer. Call this after a review. `due_at` is used only if the order has just entered
    /// the state `review`.
    pub fn time_the_review(&mut self, due_at: Moment) {
        if self.state() == Some(OrderState::Review) {
            self.timers.review_due_at.get_or_insert(due_at);
        } else {
            self.timers.review_due_at = None;
            self.timers.is_review_overdue = false;
        }
    }
}
