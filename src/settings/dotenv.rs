//! Reads the `.env` file, which other programs may share. The usual libraries are not used because they expand `$` in a
//! value, which would corrupt a secret.

use std::path::Path;

use super::SettingError;
use crate::support::text_file;

/// A variable's name, and its value or the reason its line is invalid. The reason never quotes the possibly secret
/// value.
pub(super) type Variable = (String, Result<String, String>);

const NOT_AN_ASSIGNMENT: &str = "is not NAME=value, with any quotes closed on that line";

/// Returns the variables whose names pass `is_wanted`. Other lines are ignored, even if they are malformed.
pub(super) fn read(
    path: &Path,
    is_wanted: fn(&str) -> bool,
) -> Result<Vec<Variable>, SettingError> {
    if !path.is_file() {
        return Ok(Vec::new());
    }
    let text = text_file::read_lossy(path, text_file::MAX_SETTINGS)
        .map_err(|error| SettingError::new(".env", format!("{error:#}")))?;
    let lines = text.split(['\r', '\n']).map(str::trim);
    let lines: Vec<_> = lines
        .filter(|line| !line.starts_with('#'))
        .map(split)
        .collect();
    let is_set =
        |name: &str| lines.iter().any(|(set, _)| *set == name) || std::env::var_os(name).is_some();
    let mut variables = Vec::new();
    for (left, right) in &lines {
        let Some(name) = words(left).find(|word| is_wanted(word)) else {
            continue;
        };
        let value = match right {
            Some(right) if name == *left => value(right, is_set),
            _ => Err(NOT_AN_ASSIGNMENT),
        };
        let value = value.map_err(|problem| format!("its line in .env {problem}"));
        variables.push((name.to_owned(), value));
    }
    Ok(variables)
}

/// Splits a line at its first `=`, after removing a shell's `export` prefix.
fn split(line: &str) -> (&str, Option<&str>) {
    let line = line.strip_prefix("export ").unwrap_or(line);
    match line.split_once('=') {
        Some((left, right)) => (left.trim(), Some(right)),
        None => (line, None),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

fn value(written: &str, is_set: impl Fn(&str) -> bool) -> Result<String, &'static str> {
    let trimmed = written.trim();
    let quote = trimmed.chars().next().filter(|c| ['"', '\''].contains(c));
    let value = match quote {
        Some(quote) => {
            let (inside, after) = trimmed[1..].split_once(quote).ok_or(NOT_AN_ASSIGNMENT)?;
            if !after.is_empty() && !after.trim_start().starts_with('#') {
                return Err(NOT_AN_ASSIGNMENT);
            }
            inside
        }
        None => {
            let comment = [" #", "\t#"]
                .iter()
                .filter_map(|mark| written.find(mark))
                .min();
            written[..comment.unwrap_or(written.len())].trim()
        }
    };
    let is_reference = |after: &str| {
        after.starts_with('{')
            || words(after)
                .next()
                .is_some_and(|name| !name.is_empty() && is_set(name))
    };
    if value.contains(char::REPLACEMENT_CHARACTER) {
        Err("is not UTF-8; save the file as UTF-8")
    } else if quote != Some('\'') && value.split('$').skip(1).any(is_reference) {
        // Without expansion, the literal text `${TOKEN}` would become a token that anyone can guess.
        Err(
            "refers to another variable, and nothing is expanded; write the value out, or put it in 'single quotes' if the $ is literal",
        )
    } else {
        Ok(value.to_owned())
    }
}
