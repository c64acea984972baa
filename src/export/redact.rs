//! Replaces whatever could identify someone. It goes by what is known to be harmless, so that a
//! field which Relay adds later is replaced too.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::json::Json;
use crate::projection::Key;
use crate::relay::profile::{Field, Profile};
use crate::relay::signature::hmac_sha256;

pub(super) struct Redactor {
    /// Random, so that nobody can test a guess against a stand-in.
    key: [u8; 32],
    /// Paths in `data` whose values the facts need.
    kept: HashSet<String>,
    /// Every step of a path in the profile.
    known_names: HashSet<String>,
    /// Sorted. Ids break ties between events, so their stand-ins keep their order.
    event_ids: Vec<String>,
    answer_wrapper: String,
    answer_version: String,
}

impl Redactor {
    pub fn new(profile: &Profile, mut event_ids: Vec<String>) -> anyhow::Result<Self> {
        event_ids.sort_unstable();
        let fields = || profile.kinds().flat_map(|(_, spellings)| &spellings.fields);
        let ids: HashSet<&String> = profile
            .kinds()
            .flat_map(|(_, spellings)| &spellings.id.0)
            .collect();
        let harmless = fields().filter(|(field, _)| {
            !matches!(field, Field::Reference | Field::WalletId | Field::TxHash)
        });
        let paths = fields().map(|(_, path)| path).chain(ids.iter().copied());
        Ok(Self {
            key: crate::crypto::random_key()?,
            kept: harmless.map(|(_, path)| path.clone()).collect(),
            known_names: paths
                .flat_map(|path| path.split('.'))
                .map(str::to_owned)
                .collect(),
            event_ids,
            answer_wrapper: profile.api.answer_wrapper.clone(),
            answer_version: profile.api.answer_version.clone(),
        })
    }

    /// Part by part, so that an id that is joined from several fields still is.
    pub fn stand_in(&self, text: &str) -> String {
        let part = |part: &str| {
            format!(
                "x{}",
                hex::encode(&hmac_sha256(&self.key, &[part.as_bytes()])[..6])
            )
        };
        text.split(':').map(part).collect::<Vec<_>>().join(":")
    }

    pub fn event<'a>(&self, event: Json<'a>) -> Json<'a> {
        let Json::Object(members) = event else {
            return Json::Null;
        };
        let redacted = members.into_iter().map(|(name, value)| {
            let value = match &*name {
                "type" | "schemaVersion" | "occurredAt" | "resourceVersion"
                    if value.scalar().is_some() =>
                {
                    value
                }
                "id" => match value.scalar().and_then(|id| {
                    self.event_ids
                        .binary_search_by(|known| known.as_str().cmp(id))
                        .ok()
                }) {
                    Some(place) => Json::Text(format!("event-{place:08}").into()),
                    None => Json::Null,
                },
                "data" => self.value("", value),
                _ => self.value(".", value),
            };
            (self.name(name), value)
        });
        Json::Object(redacted.collect())
    }

    pub fn answer<'a>(&self, answer: Json<'a>) -> Json<'a> {
        self.value("", answer)
    }

    fn value<'a>(&self, path: &str, value: Json<'a>) -> Json<'a> {
        let path = if path == self.answer_wrapper {
            ""
        } else {
            path
        };
        let below = |step: &str| {
            if path.is_empty() {
                step.to_owned()
            } else {
                format!("{path}.{step}")
            }
        };
        match value {
            Json::Object(members) => Json::Object(
                members
                    .into_iter()
                    .map(|(name, value)| {
                        (self.name(name.clone()), self.value(&below(&name), value))
                    })
                    .collect(),
            ),
            Json::List(items) => Json::List(
                items
                    .into_iter()
                    .enumerate()
                    .map(|(index, item)| self.value(&below(&index.to_string()), item))
                    .collect(),
            ),
            _ if !path.is_empty() && (self.kept.contains(path) || path == self.answer_version) => {
                value
            }
            // What could not be an id must not become one.
            _ => value
                .scalar()
                .map(|text| {
                    if Key::is_usable(text) {
                        self.stand_in(text)
                    } else {
                        String::new()
                    }
                })
                .map_or(value, |text| Json::Text(text.into())),
        }
    }

    /// An object may be keyed by addresses or the like.
    fn name<'a>(&self, name: Cow<'a, str>) -> Cow<'a, str> {
        let is_word = name.len() <= 30 && name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
        if is_word || self.known_names.contains(&*name) {
            name
        } else {
            self.stand_in(&name).into()
        }
    }
}
