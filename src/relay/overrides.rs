//! Applies a merchant's overrides to the built-in profile.

use anyhow::{Context, Result, ensure};
use toml::{Table, Value};
use toml_edit::{DocumentMut, Item};

const BUILT_IN: &str = include_str!("profile.toml");

/// Returns the built-in profile with `overrides` applied, as TOML text that keeps the comments.
pub(super) fn lay_over(overrides: &Table) -> Result<String> {
    let mut document: DocumentMut = BUILT_IN.parse()?;
    overlay(document.as_table_mut(), overrides, "")?;
    Ok(document.to_string())
}

/// Returns the keys in which a profile differs from the built-in one, except keys that a fork has renamed or dropped.
pub(crate) fn of(document: &str) -> Result<Table> {
    Ok(differences(document.parse()?, &BUILT_IN.parse()?))
}

fn differences(table: Table, built_in: &Table) -> Table {
    let differing = table.into_iter().filter_map(|(name, value)| {
        let value = match (built_in.get(&name)?, value) {
            (Value::Table(known), Value::Table(inner)) => {
                Value::Table(Some(differences(inner, known)).filter(|left| !left.is_empty())?)
            }
            (Value::Table(_), _) => return None,
            (known, value) => Some(value).filter(|value| value != known)?,
        };
        Some((name, value))
    });
    differing.collect()
}

fn overlay(base: &mut toml_edit::Table, overrides: &Table, table: &str) -> Result<()> {
    for (name, new) in overrides {
        let key = format!("{table}{name}");
        let known = base
            .iter()
            .map(|(name, _)| name)
            .collect::<Vec<_>>()
            .join(", ");
        match base
            .get_mut(name)
            .with_context(|| format!("unknown key {key}; the keys there are {known}"))?
        {
            Item::Table(inner) => overlay(
                inner,
                new.as_table()
                    .with_context(|| format!("{key} must be a table"))?,
                &format!("{key}."),
            )?,
            old => {
                check_form(table, name, new)?;
                *old = Item::Value(
                    new.to_string()
                        .parse::<toml_edit::Value>()?
                        .decorated(" ", " # overridden"),
                );
            }
        }
    }
    Ok(())
}

fn check_form(table: &str, name: &str, value: &Value) -> Result<()> {
    let is_list = value
        .as_array()
        .is_some_and(|items| items.iter().all(Value::is_str));
    let only = |key| {
        value
            .as_table()
            .filter(|members| members.len() == 1)?
            .get(key)
    };
    let is_count = |value: &Value| {
        value
            .as_integer()
            .is_some_and(|count| (1..=1_000_000).contains(&count))
    };
    let (fits, others) = match name {
        "token" | "network" | "reference" | "wallet_id" => (
            is_list
                || only("value")
                    .and_then(Value::as_str)
                    .is_some_and(|label| !label.is_empty()),
            r#", a list of them, or a fixed label like { value = "USDT" }"#,
        ),
        "required_confirmations" => (
            is_list
                || only("value").is_some_and(is_count)
                || only("by_network")
                    .and_then(Value::as_table)
                    .is_some_and(|counts| !counts.is_empty() && counts.values().all(is_count)),
            ", a list of them, or a count from 1 like { value = 12 } or { by_network = { tron = 19 } }",
        ),
        "get" | "event_prefix" => (false, ""),
        _ if table == "api." => (false, ""),
        _ => (is_list, ", or a list of them"),
    };
    ensure!(
        value.is_str() || fits,
        "{table}{name} must be a string in quotes{others}"
    );
    Ok(())
}
