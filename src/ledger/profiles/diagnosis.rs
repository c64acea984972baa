//! Says, from a survey, which keys of a profile to change.

use serde::Serialize;

use super::survey::{Counts, KindSurvey, Survey};
use crate::projection::Kind;
use crate::relay::profile::{Profile, Spellings};

const MAX_OF_A_SORT: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Level {
    Ok,
    Note,
    #[strum(to_string = "PROBLEM")]
    Problem,
}

#[derive(Debug, Serialize)]
pub(crate) struct Finding {
    pub level: Level,
    /// A key of the profile, or a part of the set-up.
    pub topic: String,
    pub message: String,
}

impl Finding {
    pub fn new(level: Level, topic: &str, message: String) -> Self {
        Self {
            level,
            topic: topic.to_owned(),
            message,
        }
    }
}

fn listed(counts: &Counts) -> String {
    counts
        .0
        .iter()
        .map(|(name, count)| format!("{name} ({count})"))
        .collect::<Vec<_>>()
        .join(", ")
}

impl Survey {
    pub fn diagnose(&self, profile: &Profile) -> Vec<Finding> {
        let mut findings = vec![Finding::new(
            Level::Ok,
            "profile",
            format!("events read with it, newest first: {}", self.events),
        )];
        let mut each =
            |counts: &Counts, topic: &str, describe: fn(&str, usize) -> String| {
                findings.extend(counts.0.iter().take(MAX_OF_A_SORT).map(|(name, count)| {
                    Finding::new(Level::Problem, topic, describe(name, *count))
                }));
            };
        each(&self.unknown_types, "event types", |name, count| {
            format!(
                "\"{name}\" ({count}) is not mapped; if it states a fact, add it to that key under its kind's events"
            )
        });
        each(&self.held, "held events", |why, count| {
            format!("{why} ({count})")
        });
        each(&self.unreadable_answers, "answers", |why, count| {
            format!("{why} ({count})")
        });
        each(&self.wrappers, "api.answer_wrapper", |name, count| {
            format!("the resource is inside \"{name}\" ({count}); try answer_wrapper = \"{name}\"")
        });
        for (kind, survey) in &self.kinds {
            findings.extend(survey.diagnose(*kind, profile));
        }
        findings
    }
}

impl KindSurvey {
    fn diagnose(&self, kind: Kind, profile: &Profile) -> Vec<Finding> {
        let spellings = profile.of(kind);
        let ids = spellings.id.0.iter().map(|path| ("id".to_owned(), path));
        let keys = ids.chain(
            spellings
                .fields
                .iter()
                .map(|(field, path)| (format!("fields.{field}"), path)),
        );
        let mut findings = Vec::new();
        for (key, path) in
            keys.filter(|(_, path)| !path.is_empty() && !self.matched.contains(*path))
        {
            let likely = self.lookalikes(path, spellings);
            let hint = if likely.is_empty() {
                String::new()
            } else {
                format!("; try \"{}\"", likely.join("\" or \""))
            };
            // Relay may simply not send an optional field.
            let level = if key == "id" || !likely.is_empty() {
                Level::Problem
            } else {
                Level::Note
            };
            findings.push(Finding::new(
                level,
                &format!("{kind}.{key}"),
                format!("\"{path}\" never matched in {} bodies{hint}", self.bodies),
            ));
        }
        let unmapped = Counts(
            self.types
                .0
                .clone()
                .into_iter()
                .filter(|(name, _)| {
                    profile
                        .classify(name)
                        .is_some_and(|(_, meaning)| meaning.is_none())
                })
                .collect(),
        );
        if !unmapped.0.is_empty() {
            let unseen = profile
                .event_types()
                .filter(|(of, _, name)| *of == kind && !self.types.0.contains_key(*name));
            let unseen: Vec<String> = unseen
                .map(|(_, meaning, name)| format!("{meaning} = \"{name}\""))
                .collect();
            let never = if unseen.is_empty() {
                String::new()
            } else {
                format!("; never seen: {}", unseen.join(", "))
            };
            findings.push(Finding::new(
                Level::Note,
                &format!("{kind}.events"),
                format!(
                    "not mapped, so only their fields count: {}{never}",
                    listed(&unmapped)
                ),
            ));
        }
        for (field, values) in &self.unknown_values {
            findings.push(Finding::new(
                Level::Note,
                &format!("{kind}.values"),
                format!(
                    "{field} values that state no fact here, which is harmless unless one should: {}",
                    listed(values)
                ),
            ));
        }
        findings.push(Finding::new(
            Level::Ok,
            kind.as_str(),
            format!("fields that are there: {}", listed(&self.present)),
        ));
        findings
    }

    /// Paths that the profile does not use, and whose last step is like that of `path`.
    fn lookalikes(&self, path: &str, spellings: &Spellings) -> Vec<&str> {
        let last_step = |path: &str| {
            path.rsplit('.')
                .next()
                .unwrap_or(path)
                .to_lowercase()
                .replace(['_', '-'], "")
        };
        let wanted = last_step(path);
        let is_used = |path: &String| {
            spellings.id.0.contains(path) || spellings.fields.values().any(|used| used == path)
        };
        let unused = self.present.0.keys().filter(|present| !is_used(present));
        unused
            .filter(|present| {
                last_step(present).ends_with(&wanted) || last_step(present).starts_with(&wanted)
            })
            .map(String::as_str)
            .take(3)
            .collect()
    }
}
