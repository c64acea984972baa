//! A place in an event's `data`, such as `payouts[-1].status`.

use std::fmt;

use serde::Deserialize;

use crate::support::json::Json;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    /// A member of an object. In a list, a number picks an item.
    Name(String),
    /// An index such as `[0]`, or `[-1]` to count from the end.
    Item(isize),
    /// `[*]`, which selects every item.
    Every,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Path {
    text: String,
    pub steps: Vec<Step>,
}

impl From<String> for Path {
    fn from(text: String) -> Self {
        let steps = text
            .split('.')
            .flat_map(|part| with_items(part).unwrap_or_else(|| vec![Step::Name(part.to_owned())]));
        Self {
            steps: steps.collect(),
            text,
        }
    }
}

/// Parses a part such as `name[0][*]`. Returns `None` for any other brackets, which are then part of a name.
fn with_items(part: &str) -> Option<Vec<Step>> {
    let (name, items) = part.strip_suffix(']')?.split_once('[')?;
    let items = items.split("][").map(|item| {
        if item == "*" {
            Some(Step::Every)
        } else {
            item.parse().ok().map(Step::Item)
        }
    });
    [Some(Step::Name(name.to_owned()))]
        .into_iter()
        .chain(items)
        .collect()
}

impl Step {
    /// Returns the index that this step selects in a list of the given length.
    pub fn index(&self, length: usize) -> Option<usize> {
        match self {
            Self::Name(number) => number.parse().ok(),
            Self::Item(index) => usize::try_from(*index)
                .ok()
                .or(length.checked_add_signed(*index)),
            Self::Every => None,
        }
    }
}

impl Path {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn is_sum(&self) -> bool {
        self.steps.contains(&Step::Every)
    }

    /// Whether the path has an empty step or an unmatched bracket.
    pub fn is_malformed(&self) -> bool {
        let is_bad = |name: &str| {
            name.is_empty()
                || name.ends_with("[]")
                || name.matches('[').count() != name.matches(']').count()
        };
        self.steps
            .iter()
            .any(|step| matches!(step, Step::Name(name) if is_bad(name)))
    }

    /// Returns the value at this path. A `null` counts as absent.
    pub fn find<'j, 'a>(&self, json: &'j Json<'a>) -> Option<&'j Json<'a>> {
        follow(json, &self.steps)
    }

    /// Returns the value for each item that `[*]` selects, or `None` if any item lacks the value.
    pub fn find_all<'j, 'a>(&self, json: &'j Json<'a>) -> Option<Vec<&'j Json<'a>>> {
        let mut runs = self.steps.split(|step| *step == Step::Every);
        let mut found = vec![follow(json, runs.next()?)?];
        for run in runs {
            let lists = found.into_iter().map(|json| {
                if let Json::List(items) = json {
                    Some(items)
                } else {
                    None
                }
            });
            found = lists
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .flatten()
                .map(|item| follow(item, run))
                .collect::<Option<_>>()?;
        }
        Some(found)
    }
}

fn follow<'j, 'a>(json: &'j Json<'a>, steps: &[Step]) -> Option<&'j Json<'a>> {
    let found = steps
        .iter()
        .try_fold(json, |json, step| match (json, step) {
            (Json::Object(members), Step::Name(name)) => members.get(name.as_str()),
            (Json::List(items), _) => items.get(step.index(items.len())?),
            _ => None,
        });
    found.filter(|json| !matches!(json, Json::Null))
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
