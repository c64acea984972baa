//! Relay's spellings: `profile.toml`, with a merchant's overrides.

use std::collections::BTreeMap;

use anyhow::{Context, bail, ensure};
use reqwest::header::{HeaderName, HeaderValue};
use serde::Deserialize;
use strum::{Display, VariantArray};
use toml_edit::{DocumentMut, Item, TableLike};

use crate::projection::Kind;

const BUILT_IN: &str = include_str!("profile.toml");

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Profile {
    pub schema_versions: Names,
    pub api: Api,
    payment: Spellings,
    wallet_transaction: Spellings,
    customer_deposit: Spellings,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Api {
    pub key_header: String,
    pub key_prefix: String,
    pub answer_wrapper: String,
    pub answer_version: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Spellings {
    pub id: Names,
    pub get: String,
    #[serde(default)]
    pub event_prefix: String,
    pub events: BTreeMap<Meaning, Names>,
    pub fields: BTreeMap<Field, String>,
    pub values: BTreeMap<ValueMeaning, Names>,
}

/// What an event's type says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Meaning {
    Funded,
    FundingReview,
    Settled,
    SettlementFailed,
    SettlementReview,
    FeeSettled,
    FeeReview,
    TransferReview,
    Incoming,
    Outgoing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Field {
    Status,
    Amount,
    OutstandingAmount,
    SettlementStatus,
    SettlementAmount,
    FeeStatus,
    FeeAmount,
    Confirmations,
    RequiredConfirmations,
    Direction,
    Token,
    Network,
    Reference,
    WalletId,
    TxHash,
    FundedAt,
    SettledAt,
}

/// What a field's value says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ValueMeaning {
    StatusSuccessful,
    StatusClosed,
    StatusFailed,
    StatusFunded,
    StatusReview,
    StatusRefunded,
    SettlementPending,
    SettlementSettled,
    SettlementFailed,
    SettlementReview,
    FeeSettled,
    FeeReview,
    DirectionIncoming,
    DirectionOutgoing,
}

impl ValueMeaning {
    pub fn field(self) -> Field {
        match self {
            Self::StatusSuccessful
            | Self::StatusClosed
            | Self::StatusFailed
            | Self::StatusFunded
            | Self::StatusReview
            | Self::StatusRefunded => Field::Status,
            Self::SettlementPending
            | Self::SettlementSettled
            | Self::SettlementFailed
            | Self::SettlementReview => Field::SettlementStatus,
            Self::FeeSettled | Self::FeeReview => Field::FeeStatus,
            Self::DirectionIncoming | Self::DirectionOutgoing => Field::Direction,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "OneOrMany")]
pub(crate) struct Names(pub Vec<String>);

#[derive(Deserialize)]
#[serde(untagged)]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl From<OneOrMany> for Names {
    fn from(written: OneOrMany) -> Self {
        let mut names = match written {
            OneOrMany::One(name) => vec![name],
            OneOrMany::Many(names) => names,
        };
        names.retain(|name| !name.is_empty());
        Self(names)
    }
}

impl Names {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|known| known == name)
    }
}

impl Profile {
    /// The built-in profile with `overrides`, which is TOML and may be empty.
    pub fn with(overrides: &str) -> anyhow::Result<Self> {
        Self::read(&Self::document(overrides)?)
    }

    /// A profile that a database holds. A fork may have renamed or dropped some of its keys since.
    pub fn stored(document: &str) -> anyhow::Result<Self> {
        let (built_in, mut stored) = (
            BUILT_IN.parse::<DocumentMut>()?,
            document.parse::<DocumentMut>()?,
        );
        drop_unknown(stored.as_table_mut(), built_in.as_table());
        Self::with(&stored.to_string())
    }

    fn read(document: &str) -> anyhow::Result<Self> {
        let profile: Self = toml::from_str(document)?;
        profile.check()?;
        Ok(profile)
    }

    /// The same as text, with its comments.
    pub fn document(overrides: &str) -> anyhow::Result<String> {
        let mut document: DocumentMut = BUILT_IN.parse()?;
        overlay(
            document.as_table_mut(),
            overrides.parse::<DocumentMut>()?.as_table(),
            "",
        )?;
        Ok(document.to_string())
    }

    pub fn of(&self, kind: Kind) -> &Spellings {
        match kind {
            Kind::Payment => &self.payment,
            Kind::WalletTransaction => &self.wallet_transaction,
            Kind::CustomerDeposit => &self.customer_deposit,
        }
    }

    pub fn kinds(&self) -> impl Iterator<Item = (Kind, &Spellings)> {
        Kind::VARIANTS.iter().map(|&kind| (kind, self.of(kind)))
    }

    /// The kind of an event type, and what the type itself says, if anything.
    pub fn classify(&self, event_type: &str) -> Option<(Kind, Option<Meaning>)> {
        let listed = self.event_types().find(|(.., name)| *name == event_type);
        let by_prefix = || {
            self.kinds().find(|(_, of)| {
                !of.event_prefix.is_empty() && event_type.starts_with(&of.event_prefix)
            })
        };
        listed
            .map(|(kind, meaning, _)| (kind, Some(meaning)))
            .or_else(|| by_prefix().map(|(kind, _)| (kind, None)))
    }

    pub fn event_types(&self) -> impl Iterator<Item = (Kind, Meaning, &str)> {
        self.kinds().flat_map(|(kind, spellings)| {
            spellings.events.iter().flat_map(move |(meaning, names)| {
                names
                    .0
                    .iter()
                    .map(move |name| (kind, *meaning, name.as_str()))
            })
        })
    }

    fn check(&self) -> anyhow::Result<()> {
        HeaderName::try_from(&self.api.key_header).context("api.key_header is no header name")?;
        HeaderValue::try_from(&self.api.key_prefix)
            .context("api.key_prefix cannot be sent in a header")?;
        for (kind, Spellings { id, get, .. }) in self.kinds() {
            ensure!(!id.0.is_empty(), "{kind}.id must name a field");
            let is_path = get.starts_with('/') && get.contains("{id}");
            ensure!(
                get.is_empty() || is_path,
                "{kind}.get must start with / and contain {{id}}, or be \"\""
            );
        }
        let mut keys = BTreeMap::new();
        for (kind, meaning, name) in self.event_types() {
            let key = format!("{kind}.events.{meaning}");
            if let Some(other) = keys.insert(name, key.clone()) {
                bail!("{name:?} is both {other} and {key}");
            }
        }
        Ok(())
    }
}

fn drop_unknown(stored: &mut toml_edit::Table, known: &toml_edit::Table) {
    stored.retain(|name, item| {
        known
            .get(name)
            .is_some_and(|known| known.is_table() == item.is_table())
    });
    for (name, item) in stored.iter_mut() {
        if let Some((inner, known)) = item
            .as_table_mut()
            .zip(known.get(&name).and_then(Item::as_table))
        {
            drop_unknown(inner, known);
        }
    }
}

fn overlay(base: &mut dyn TableLike, overrides: &dyn TableLike, table: &str) -> anyhow::Result<()> {
    for (name, new) in overrides.iter() {
        let key = format!("{table}{name}");
        let known = base
            .iter()
            .map(|(name, _)| name)
            .collect::<Vec<_>>()
            .join(", ");
        match base
            .get_mut(name)
            .filter(|item| !item.is_none())
            .with_context(|| format!("unknown key {key}; the keys there are {known}"))?
        {
            Item::Table(inner) => overlay(
                inner,
                new.as_table_like()
                    .with_context(|| format!("{key} must be a table"))?,
                &format!("{key}."),
            )?,
            old => {
                let takes_list = name == "id"
                    || name == "schema_versions"
                    || table.ends_with(".events.")
                    || table.ends_with(".values.");
                let is_list = new
                    .as_array()
                    .is_some_and(|items| items.iter().all(|item| item.is_str()));
                let fits = new
                    .as_value()
                    .filter(|value| value.is_str() || (takes_list && is_list));
                let expected = if takes_list {
                    "a string in quotes, or a list of them"
                } else {
                    "a string in quotes"
                };
                let value = fits.with_context(|| format!("{key} must be {expected}"))?;
                *old = Item::Value(value.clone().decorated(" ", " # overridden"));
            }
        }
    }
    Ok(())
}
