//! Writes a step of a life as Relay would, by a profile.

use serde_json::{Map, Value as JsonValue, json};

use super::lives::{EventName, Step, Value};
use crate::relay::profile::{Field, Names, Spellings};

fn first(names: Option<&Names>) -> &str {
    names
        .and_then(|names| names.0.first())
        .map_or("", String::as_str)
}

pub(super) fn event_type(spellings: &Spellings, name: EventName) -> String {
    match name {
        EventName::Meaning(meaning) => first(spellings.events.get(&meaning)).to_owned(),
        EventName::Invented(name) => format!("{}{name}", spellings.event_prefix),
    }
}

/// A step's `data`, and the id that a reader will find in it.
pub(super) fn data(spellings: &Spellings, own_id: &str, step: &Step) -> (JsonValue, String) {
    let mut data = json!({});
    let mut fields: Vec<(&String, JsonValue)> = Vec::new();
    for (path, value) in step
        .fields
        .iter()
        .filter_map(|(field, value)| Some((spellings.fields.get(field)?, value)))
    {
        let value = match value {
            Value::Text(text) => json!(text),
            Value::Count(count) => json!(count),
            Value::Meaning(meaning) => json!(first(spellings.values.get(meaning))),
        };
        fields.push((path, value));
    }
    // An id may be made of fields that have a meaning of their own.
    let part = |path: &String| {
        fields
            .iter()
            .find(|(known, _)| *known == path)
            .and_then(|(_, value)| value.as_str())
            .unwrap_or(own_id)
            .to_owned()
    };
    let parts: Vec<String> = spellings.id.0.iter().map(part).collect();
    fields.extend(
        spellings
            .id
            .0
            .iter()
            .zip(parts.iter().map(|part| json!(part))),
    );
    fields
        .into_iter()
        .for_each(|(path, value)| put(&mut data, path, value));
    (data, parts.join(":"))
}

/// The `data` of a step's event, which may leave out what an answer has.
pub(super) fn event_data(spellings: &Spellings, own_id: &str, step: &Step) -> JsonValue {
    let mut sparse = step.clone();
    let is_id = |field: &Field| {
        spellings
            .fields
            .get(field)
            .is_some_and(|path| spellings.id.has(path))
    };
    let is_optional = |field: &Field| {
        matches!(field, Field::Token | Field::Network | Field::Reference) && !is_id(field)
    };
    sparse
        .fields
        .retain(|field, _| !(step.is_sparse && is_optional(field)));
    data(spellings, own_id, &sparse).0
}

/// The labels that a reader will find in a step, in the API's words.
pub(super) fn labels(spellings: &Spellings, step: &Step) -> Vec<(&'static str, String)> {
    let named = [
        ("token", Field::Token),
        ("network", Field::Network),
        ("reference", Field::Reference),
        ("txHash", Field::TxHash),
    ];
    let sent = named.into_iter().filter(|(_, field)| {
        spellings
            .fields
            .get(field)
            .is_some_and(|path| !path.is_empty())
    });
    sent.filter_map(|(name, field)| match step.fields.get(&field)? {
        Value::Text(text) => Some((name, text.clone())),
        _ => None,
    })
    .collect()
}

/// Sets a dotted path. An empty one is no field.
pub(super) fn put(target: &mut JsonValue, path: &str, value: JsonValue) {
    let Some(members) = target.as_object_mut().filter(|_| !path.is_empty()) else {
        return;
    };
    match path.split_once('.') {
        Some((step, rest)) => put(
            members.entry(step).or_insert(JsonValue::Object(Map::new())),
            rest,
            value,
        ),
        None => drop(members.insert(path.to_owned(), value)),
    }
}
