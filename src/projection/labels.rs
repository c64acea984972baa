//! What a resource is called and counted in. Each label is that of the highest observation that has it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::rank::{Highest, Rank};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, VariantArray,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Label {
    Status,
    Token,
    Network,
    Reference,
    WalletId,
    TxHash,
}

pub(crate) type Labels = BTreeMap<Label, String>;

/// The labels of outranked observations, where what outranked them lacked the label. Usually there are none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Inherited(BTreeMap<Label, Highest<String>>);

impl Inherited {
    pub fn keep(&mut self, rank: &Rank, floats: bool, outranked: &Labels, higher: &Labels) {
        for (label, value) in outranked
            .iter()
            .filter(|(label, _)| !higher.contains_key(label))
        {
            self.0
                .entry(*label)
                .or_default()
                .offer(rank, floats, || value.clone());
        }
    }

    pub fn lift(&mut self, version: i64, known_at: crate::time::Moment) {
        self.0
            .values_mut()
            .for_each(|value| value.lift(version, known_at));
    }

    pub fn get(&self, label: Label) -> Option<&(Rank, String)> {
        self.0.get(&label)?.get()
    }

    pub fn remove(&mut self, label: Label) {
        self.0.remove(&label);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Whether a hash means the same in any letter case, as one in base 58 does not.
pub(crate) fn is_hexadecimal(hash: &str) -> bool {
    let digits = hash
        .strip_prefix("0x")
        .or(hash.strip_prefix("0X"))
        .unwrap_or(hash);
    digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}
