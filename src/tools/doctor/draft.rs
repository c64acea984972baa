//! The proposed profile overrides, and the TOML file that is written from them.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use toml::{Table, Value};

use crate::relay::names::Names;
use crate::relay::overrides;
use crate::relay::profile::Profile;
use crate::support::json::printable;

const HEADER: &str = "\
# Drafted by `relay-receiver doctor`. Read each line's evidence before you rely on it.
# A line that is commented out does nothing until you remove its #.
";

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Certainty {
    Proposed,
    /// The proposal is a guess that would change which money counts, so it is written commented out.
    ToConfirm,
    /// The evidence fits several choices, or is too weak for one. Each choice is written commented out.
    Undecided,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Proposal {
    /// The profile key, such as `payment.fields.token`.
    pub key: String,
    pub certainty: Certainty,
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Choice {
    pub value: Value,
    pub evidence: String,
}

pub(super) struct Draft {
    /// The existing overrides, by their full dotted keys.
    kept: BTreeMap<String, Value>,
    pub proposals: Vec<Proposal>,
}

impl Draft {
    pub fn over(document: &str) -> Result<Self> {
        let mut kept = BTreeMap::new();
        flatten("", overrides::of(document)?, &mut kept);
        Ok(Self {
            kept,
            proposals: Vec::new(),
        })
    }

    pub fn keeps(&self, key: &str) -> bool {
        self.kept.contains_key(key)
    }

    /// Adds a proposal, replacing any earlier proposal for the same key.
    pub fn propose(&mut self, key: String, certainty: Certainty, choices: Vec<Choice>) {
        let proposal = Proposal {
            key,
            certainty,
            choices,
        };
        match self
            .proposals
            .iter_mut()
            .find(|earlier| earlier.key == proposal.key)
        {
            Some(earlier) => *earlier = proposal,
            None => self.proposals.push(proposal),
        }
    }

    /// Proposes adding `name` to the list of names that a key accepts.
    pub fn add_name(
        &mut self,
        key: String,
        known: &Names,
        name: &str,
        certainty: Certainty,
        evidence: &str,
    ) {
        let evidence = format!("\"{name}\": {evidence}");
        let Some(earlier) = self.proposals.iter_mut().find(|earlier| earlier.key == key) else {
            let value = known
                .0
                .iter()
                .map(String::as_str)
                .chain([name])
                .collect::<Vec<_>>()
                .into();
            return self.propose(key, certainty, vec![Choice { value, evidence }]);
        };
        if let [
            Choice {
                value: Value::Array(names),
                evidence: all,
            },
        ] = &mut earlier.choices[..]
            && !names.contains(&name.into())
        {
            names.push(name.into());
            *all = format!("{all}; {evidence}");
            if certainty == Certainty::ToConfirm {
                earlier.certainty = certainty;
            }
        }
    }

    /// Returns the profile that would result if a person accepted every `ToConfirm` proposal too.
    pub fn as_confirmed(&self) -> Result<Profile> {
        let decided = self
            .proposals
            .iter()
            .filter(|proposal| proposal.certainty != Certainty::Undecided);
        let proposed =
            decided.filter_map(|proposal| Some((&proposal.key, &proposal.choices.first()?.value)));
        let keys: BTreeMap<_, _> = self.kept.iter().chain(proposed).collect();
        Profile::with(
            &keys
                .into_iter()
                .map(|(key, value)| format!("{key} = {value}\n"))
                .collect::<String>(),
        )
    }

    pub fn to_toml(&self) -> String {
        let mut lines: BTreeMap<(&str, &str), String> = self
            .kept
            .iter()
            .map(|(key, value)| (split(key), format!("{} = {value}\n", split(key).1)))
            .collect();
        for Proposal {
            key,
            certainty,
            choices,
        } in &self.proposals
        {
            let (text, name) = (lines.entry(split(key)).or_default(), split(key).1);
            let instead = if text.is_empty() {
                ""
            } else {
                ", in place of the line above"
            };
            let mark = match certainty {
                Certainty::Proposed => {
                    text.clear();
                    ""
                }
                Certainty::ToConfirm => {
                    *text +=
                        &format!("# CONFIRM with Relay, since money would count on it{instead}:\n");
                    "# "
                }
                Certainty::Undecided => {
                    *text += &format!("# CHOOSE one at most{instead}:\n");
                    "# "
                }
            };
            for Choice { value, evidence } in choices {
                *text += &format!("# {}\n{mark}{name} = {value}\n", printable(evidence));
            }
        }
        let (mut text, mut heading) = (HEADER.to_owned(), "");
        for ((table, _), line) in lines {
            if std::mem::replace(&mut heading, table) != table {
                text += &format!("\n[{table}]\n");
            }
            text += &line;
        }
        text
    }
}

/// Splits a dotted key into its TOML table and its name in that table.
fn split(key: &str) -> (&str, &str) {
    key.rsplit_once('.').unwrap_or(("", key))
}

fn flatten(table: &str, overrides: Table, into: &mut BTreeMap<String, Value>) {
    for (name, value) in overrides {
        match value {
            Value::Table(inner) if !table.ends_with(".fields.") => {
                flatten(&format!("{table}{name}."), inner, into)
            }
            value => drop(into.insert(format!("{table}{name}"), value)),
        }
    }
}

/// Whether untrusted text can be written on one line of a draft.
pub(super) fn is_writable(text: &str) -> bool {
    (1..=100).contains(&text.len()) && !text.contains(char::is_control)
}
