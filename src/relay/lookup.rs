//! Where a profile says that a field's value comes from.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bigdecimal::BigDecimal;
use serde::Deserialize;

use super::names::Names;
use super::path::Path;
use crate::rules::Amount;
use crate::support::json::Json;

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
