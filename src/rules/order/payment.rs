//! A payment, as far as an order cares.

use bigdecimal::BigDecimal;

use crate::rules::{Amount, FactName, FactState, Label, ResourceState};
use crate::support::time::Moment;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Payment {
    pub id: String,
    pub reference: Option<String>,
    pub token: Option<String>,
    pub network: Option<String>,
    /// The funding's state, amount and `since`.
    pub funding: Option<(FactState, Option<Amount>, Moment)>,
    /// It has a reason for attention that holds an order back, dismissed or not.
    pub is_in_doubt: bool,
    /// It has no reference any more, and stays with the order that it had.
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
            funding: funding.map(|fact| (fact.state, fact.amount.clone(), fact.since)),
            is_in_doubt: state.is_in_doubt(),
            is_erased,
        }
    }

    /// What has come in, if anything has.
    pub fn money(&self) -> Option<&Amount> {
        let (state, amount, _) = self.funding.as_ref()?;
        amount
            .as_ref()
            .filter(|amount| state.has_money() && amount.is_positive())
    }

    pub(super) fn value(&self) -> BigDecimal {
        self.money().map(Amount::value).unwrap_or_default()
    }

    pub fn is_funded(&self) -> bool {
        matches!(self.funding, Some((FactState::Funded, ..)))
    }
}
