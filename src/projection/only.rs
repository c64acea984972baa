//! Which changes a reader or a handler wants, by their transitions.

use std::fmt;
use std::str::FromStr;

use strum::VariantArray;

use super::{Attention, FactName};
use crate::json::excerpt;

const MAX_NAMES: usize = 100;

/// Names such as `funding.funded` and `attention.*`. `*` is every change, even one with no transition.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Only(Vec<String>);

impl Default for Only {
    fn default() -> Self {
        Self(vec!["*".to_owned()])
    }
}

impl Only {
    pub fn is_everything(&self) -> bool {
        self.0.iter().any(|name| name == "*")
    }

    pub fn passes(&self, transitions: &[String]) -> bool {
        let matches = |name: &String, transition: &String| match name.strip_suffix('*') {
            Some(prefix) => transition.starts_with(prefix),
            None => name == transition,
        };
        self.is_everything()
            || self.0.iter().any(|name| {
                transitions
                    .iter()
                    .any(|transition| matches(name, transition))
            })
    }
}

impl FromStr for Only {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let names: Vec<&str> = text
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .collect();
        if !(1..=MAX_NAMES).contains(&names.len()) {
            return Err(format!(
                "give 1 to {MAX_NAMES} transitions, such as funding.funded,attention.*"
            ));
        }
        for name in names.iter().filter(|name| **name != "*") {
            check(name).map_err(|hint| {
                format!(
                    "no change can have the transition \"{}\"; {hint}",
                    excerpt(name)
                )
            })?;
        }
        Ok(Self(names.into_iter().map(str::to_owned).collect()))
    }
}

fn check(name: &str) -> Result<(), String> {
    let (subject, value) = name.split_once('.').unwrap_or((name, ""));
    let mut values: Vec<&str> = match (subject, subject.parse::<FactName>()) {
        // Statuses are Relay's own words, so any may occur.
        ("status", _) if value == "*" || !(value.is_empty() || value.contains('*')) => {
            return Ok(());
        }
        ("status", _) => Vec::new(),
        ("attention", _) => Attention::VARIANTS
            .iter()
            .map(|reason| reason.as_str())
            .collect(),
        (_, Ok(fact)) => fact.states().iter().map(|state| state.as_str()).collect(),
        _ => {
            return Err(
                "one starts with funding., settlement., fee., transfer., status. or attention."
                    .to_owned(),
            );
        }
    };
    values.extend((subject == FactName::Funding.as_str()).then_some("restored"));
    values.push("*");
    if values.contains(&value) {
        Ok(())
    } else {
        Err(format!("after \"{subject}.\" comes {}", values.join(", ")))
    }
}

impl fmt::Display for Only {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(","))
    }
}
