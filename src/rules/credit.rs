//! How much a customer is to be credited for a deposit.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::{Amount, FactName, Key, Kind, Label, Projection};
use crate::support::json::excerpt;

const MAX_TOKENS: usize = 200;

/// Which customer deposits are credited without a person's decision.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CreditPolicy {
    /// A deposit must match one of these entries to be credited. The list may have up to 200 entries.
    pub tokens: Vec<CreditedToken>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CreditedToken {
    /// The token's name, in any letter case.
    pub token: String,
    /// The network that the deposit must be on. If this is absent, any network matches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub network: Option<String>,
    /// The smallest deposit that matches.
    #[serde(
        default,
        deserialize_with = "string_or_number",
        skip_serializing_if = "Option::is_none"
    )]
    pub minimum: Option<Amount>,
}

fn string_or_number<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Amount>, D::Error> {
    let read = |json: Box<RawValue>| {
        let refusal = |_| {
            format!(
                "minimum must be a decimal such as \"1.00\", and is {}",
                excerpt(json.get())
            )
        };
        json.get()
            .trim_matches('"')
            .parse()
            .map_err(refusal)
            .map_err(serde::de::Error::custom)
    };
    Option::deserialize(input)?.map(read).transpose()
}

impl CreditPolicy {
    /// Trims the token and network names, and rejects an invalid policy.
    pub fn checked(mut self) -> Result<Self, String> {
        if self.tokens.len() > MAX_TOKENS {
            return Err(format!("tokens must have at most {MAX_TOKENS} items"));
        }
        for CreditedToken {
            token,
            network,
            minimum,
        } in &mut self.tokens
        {
            for name in network.iter_mut().chain([token]) {
                *name = name.trim().to_owned();
                if !Key::is_usable(name) {
                    return Err("each token and network must have 1 to 255 characters and no control character".to_owned());
                }
            }
            if let Some(minimum) = minimum.as_ref().filter(|minimum| minimum.is_negative()) {
                return Err(format!("minimum must be zero or more, and is {minimum}"));
            }
        }
        Ok(self)
    }

    /// Whether the deposit matches the policy. This uses its highest funded amount, so event order does not matter.
    pub fn fits(&self, deposit: &Projection) -> bool {
        let Some(amount) = deposit
            .most_funded
            .as_ref()
            .filter(|amount| amount.is_positive())
        else {
            return false;
        };
        let has = |label, wanted: &String| {
            deposit
                .label(label)
                .is_some_and(|given| given.eq_ignore_ascii_case(wanted))
        };
        let fits = |entry: &CreditedToken| {
            has(Label::Token, &entry.token)
                && entry
                    .network
                    .iter()
                    .all(|network| has(Label::Network, network))
                && entry.minimum.iter().all(|minimum| amount >= minimum)
        };
        deposit
            .label(Label::WalletId)
            .is_some_and(|id| !id.is_empty())
            && self.tokens.iter().any(fits)
    }
}

/// The decision on whether to credit a deposit. It depends on the policy at the time, so a rebuild keeps it.
#[derive(Clone, Copy, Debug, Default, PartialEq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Credit {
    /// The resource has never been funded, or is not a customer deposit.
    #[default]
    #[strum(to_string = "")]
    Undecided,
    /// The deposit was funded before there was a policy, so the merchant may have credited it in another way.
    BeforePolicy,
    NotAccepted,
    /// An operator declined the deposit. A later policy does not accept it, but an operator still can.
    Declined,
    /// The deposit is credited, unless Relay later names another token or network.
    Accepted,
}

impl Credit {
    /// Returns the updated decision.
    pub fn decide(self, deposit: &Projection, policy: Option<&CreditPolicy>) -> Self {
        if deposit.kind != Kind::CustomerDeposit || deposit.most_funded.is_none() {
            return self;
        }
        match (self, policy) {
            (Self::Accepted | Self::Declined | Self::BeforePolicy, _) => self,
            (_, Some(policy)) if policy.fits(deposit) => Self::Accepted,
            (Self::Undecided, None) => Self::BeforePolicy,
            _ => Self::NotAccepted,
        }
    }

    /// Makes an accepted deposit `NotAccepted` if Relay has changed its token or network, so that it is judged again.
    /// Otherwise a deposit that was accepted as USDC would stay credited after it turned out to be a worthless token.
    pub fn after_correction(self, before: &Projection, after: &Projection) -> Self {
        let differs = |label| {
            let both = before.label(label).zip(after.label(label));
            both.is_some_and(|(before, after)| !before.eq_ignore_ascii_case(after))
        };
        match self {
            Self::Accepted if differs(Label::Token) || differs(Label::Network) => Self::NotAccepted,
            _ => self,
        }
    }

    /// The total that the customer should have been credited for the deposit.
    pub fn credited(self, deposit: &Projection) -> Option<Amount> {
        deposit.most_funded.as_ref()?;
        match self {
            Self::Undecided | Self::BeforePolicy => None,
            Self::Accepted if deposit.is_funded() => deposit.amount(FactName::Funding).cloned(),
            Self::Accepted | Self::NotAccepted | Self::Declined => Some(Amount::from(0)),
        }
    }
}
