//! Lists the differences between two versions of a resource or of an order.

use serde_json::Value;

use super::{Order, Resource};
use crate::support::json::excerpt;

/// Returns each field that differs, as `path: before -> after`.
pub(crate) fn differences(old: &Resource, new: &Resource) -> serde_json::Result<Vec<String>> {
    let mut found = Vec::new();
    let data = |resource: &Resource| resource.data.as_ref().map(|data| data.get().to_owned());
    let without_data = |resource: &Resource| {
        serde_json::to_value(Resource {
            data: None,
            ..resource.clone()
        })
    };
    compare("", &without_data(old)?, &without_data(new)?, &mut found);
    if data(old) != data(new) {
        found.push("data".to_owned());
    }
    Ok(found)
}

pub(crate) fn order_differences(old: &Order, new: &Order) -> serde_json::Result<Vec<String>> {
    let (mut found, new) = (
        Vec::new(),
        Order {
            revision: old.revision,
            ..new.clone()
        },
    );
    compare(
        "",
        &serde_json::to_value(old)?,
        &serde_json::to_value(new)?,
        &mut found,
    );
    Ok(found)
}

fn compare(path: &str, old: &Value, new: &Value, found: &mut Vec<String>) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (name, old) in old {
                compare(
                    format!("{path}.{name}").trim_start_matches('.'),
                    old,
                    new.get(name).unwrap_or(&Value::Null),
                    found,
                );
            }
        }
        _ if old != new => {
            // When a fact is added or removed, only its state is shown.
            let [old, new] =
                [old, new].map(|value| excerpt(&value.get("state").unwrap_or(value).to_string()));
            found.push(format!("{path}: {old} -> {new}"));
        }
        _ => {}
    }
}
