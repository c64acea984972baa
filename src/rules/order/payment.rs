//! The parts of a payment that matter to an order.

use bigdecimal::{BigDecimal, Zero};

use crate::rules::{Amount, FactName, FactState, Label, ResourceState};
use crate::support::time::Moment;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Payment {
    pub id: String,
    pub reference: Option<String>,
    pub token: Option<String>,
    pub network: Option<String>,
    /// The funding's state and amount.
    pub funding: Option<(FactState, Option<Amount>)>,
    /// Each rise and fall of the funding amount, earliest first.
    pub movements: Vec<(Moment, BigDecimal)>,
    /// The payment has a reason for attention, dismissed or not, that stops it from paying an order.
    pub is_in_doubt: bool,
    /// The payment was erased, so it has lost its reference. It stays with the order that it belonged to.
    pub is_erased: bool,
}

impl Payment {
    pub fn of(id: &str, state: &ResourceState, is_erased: bool) -> Self {
        let label = |label| state.projection.labels.get(&label).cloned();
        let funding = state.projection.facts.get(&FactName::Funding);
        Self {
            id: id.to_owned(),
            reference: label(Label::Reference),
            token: label(Label::Token),
            network: label(Label::Network),
            funding: funding.map(|fact| (fact.state, fact.amount.clone())),
            movements: state.projection.funding_movements.clone(),
            is_in_doubt: state.is_in_doubt(),
            is_erased,
        }
    }

    /// Returns the amount that has come in, or `None` if no money has.
    pub fn money(&self) -> Option<&Amount> {
        let (state, amount) = self.funding.as_ref()?;
        amount
            .as_ref()
            .filter(|amount| state.has_money() && amount.is_positive())
    }

    pub fn value(&self) -> BigDecimal {
        self.money().map(Amount::value).unwrap_or_default()
    }

    pub fn is_funded(&self) -> bool {
        matches!(self.funding, Some((FactState::Funded, _)))
    }

    pub fn first_money_at(&self) -> Option<Moment> {
        self.movements.first().map(|(at, _)| *at)
    }

    /// Returns the part of the payment's money that it had at `moment` and has kept ever since.
    pub(super) fn held_since(&self, moment: Moment) -> BigDecimal {
        let (mut balance, mut least) = (BigDecimal::zero(), self.value());
        for (at, amount) in &self.movements {
            if *at > moment {
                least = least.min(balance.clone());
            }
            balance += amount;
        }
        least.max(BigDecimal::zero())
    }
}
