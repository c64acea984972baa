//! Where a profile says that a field's value comes from.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bigdecimal::BigDecimal;
use serde::Deserialize;

use super::meanings::Field;
use super::path::Path;
use super::profile::{Names, Spellings};
use crate::json::Json;
use crate::projection::Amount;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub(crate) enum Lookup {
    /// The first that is there.
    Paths(Paths),
    Label {
        value: String,
    },
    Threshold {
        value: u32,
    },
    Thresholds {
        by_network: BTreeMap<String, u32>,
    },
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Names")]
pub(crate) struct Paths(pub Vec<Path>);

impl From<Names> for Paths {
    fn from(names: Names) -> Self {
        Self(names.0.into_iter().map(Path::from).collect())
    }
}

impl Lookup {
    /// None for a fixed value.
    pub fn paths(&self) -> &[Path] {
        match self {
            Self::Paths(paths) => &paths.0,
            _ => &[],
        }
    }

    /// The fixed count of confirmations that a network needs.
    pub fn threshold(&self, network: Option<&str>) -> Option<u32> {
        match self {
            Self::Threshold { value } => Some(*value),
            Self::Thresholds { by_network } => {
                let network = network?;
                by_network
                    .iter()
                    .find(|(name, _)| name.eq_ignore_ascii_case(network))
                    .map(|(_, count)| *count)
            }
            Self::Paths(_) | Self::Label { .. } => None,
        }
    }
}

impl Spellings {
    pub fn paths(&self, field: Field) -> &[Path] {
        self.fields.get(&field).map_or(&[], Lookup::paths)
    }

    /// False where the profile has `""`, or the kind no such field.
    pub fn has(&self, field: Field) -> bool {
        self.fields
            .get(&field)
            .is_some_and(|lookup| !matches!(lookup, Lookup::Paths(paths) if paths.0.is_empty()))
    }

    pub fn text<'j>(&'j self, field: Field, data: &'j Json) -> Option<Cow<'j, str>> {
        match self.fields.get(&field)? {
            Lookup::Paths(paths) => {
                // A payout that is not listed is unknown, and not one of zero.
                let is_unlisted = |path: &&Path| {
                    matches!(field, Field::SettlementAmount | Field::FeeAmount)
                        && path.is_sum()
                        && path.find_all(data).is_some_and(|items| items.is_empty())
                };
                let found = paths
                    .0
                    .iter()
                    .filter(|path| !is_unlisted(path))
                    .filter_map(|path| text_at(path, data));
                found.reduce(|first, next| if first.is_empty() { next } else { first })
            }
            Lookup::Label { value } => Some(value.into()),
            fixed => Some(
                fixed
                    .threshold(self.text(Field::Network, data).as_deref())?
                    .to_string()
                    .into(),
            ),
        }
    }
}

/// A sum is whole or absent: one item without a decimal would make it too low, in silence.
pub(crate) fn text_at<'j>(path: &Path, data: &'j Json) -> Option<Cow<'j, str>> {
    if !path.is_sum() {
        return path.find(data)?.scalar().map(Cow::from);
    }
    let amounts = path
        .find_all(data)?
        .into_iter()
        .map(|item| Some(item.scalar()?.parse::<Amount>().ok()?.value()));
    Some(
        amounts
            .sum::<Option<BigDecimal>>()?
            .to_plain_string()
            .into(),
    )
}
