//! The `.env` file, which may be another program's too.

use std::path::Path;

use adotenv::{Dialect, Entry, ItemKind, Multiline, Quote};

use super::SettingError;

/// Its value, or why its line cannot be taken whole. The reason quotes no value, which may be a secret.
pub(super) type Variable = (String, Result<String, String>);

/// The variables that `is_wanted`. Any other line may be what it likes.
pub(super) fn read(
    path: &Path,
    is_wanted: fn(&str) -> bool,
) -> Result<Vec<Variable>, SettingError> {
    if !path.is_file() {
        return Ok(Vec::new());
    }
    let text = crate::text_file::read_lossy(path)
        .map_err(|error| SettingError::new(".env", format!("{error:#}")))?;
    // A quote that may span lines would swallow those after a stray apostrophe.
    let (document, _) =
        adotenv::parse_with(&text, Dialect::PORTABLE.with_multiline(Multiline::NONE));
    let is_set = |name: &str| document.get(name).is_some() || std::env::var_os(name).is_some();
    let lines = document
        .items()
        .filter(|item| item.entry().is_some() || item.kind() == ItemKind::Invalid);
    let variables = lines.filter_map(|item| {
        let (name, value) = match item.entry() {
            Some(entry) => (
                Some(entry.key()).filter(|name| is_wanted(name))?,
                value(entry, is_set),
            ),
            None => {
                let mut words = item
                    .raw()
                    .split('=')
                    .next()?
                    .split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
                (words.find(|word| is_wanted(word))?, Err(NOT_AN_ASSIGNMENT))
            }
        };
        Some((
            name.to_owned(),
            value.map_err(|problem| format!("its line in .env {problem}")),
        ))
    });
    Ok(variables.collect())
}

const NOT_AN_ASSIGNMENT: &str = "is not NAME=value, with any quotes closed on that line";

fn value(entry: Entry, is_set: impl Fn(&str) -> bool) -> Result<String, &'static str> {
    let value = entry.value().ok_or(NOT_AN_ASSIGNMENT)?;
    let is_reference = |after: &str| {
        let name = after
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .next()
            .unwrap_or_default();
        after.starts_with('{') || (!name.is_empty() && is_set(name))
    };
    if value.contains(char::REPLACEMENT_CHARACTER) {
        Err("is not UTF-8; save the file as UTF-8")
    } else if entry.quote() != Quote::Single && value.split('$').skip(1).any(is_reference) {
        // Taken as it stands, `${TOKEN}` would be a token that anyone can guess.
        Err(
            "refers to another variable, and nothing is expanded; write the value out, or put it in 'single quotes' if it is one",
        )
    } else {
        Ok(value.to_owned())
    }
}
