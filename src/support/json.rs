//! JSON whose numbers keep their digits. `serde_json::Value` would turn an unquoted amount into a
//! float, and its `arbitrary_precision` feature would change every program that links this crate.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

/// The nesting limit. It is low enough that clients can still parse an API response that wraps such a value.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Json<'a> {
    Null,
    Bool(bool),
    Number(&'a RawValue),
    Text(Cow<'a, str>),
    /// A string in which an unpaired surrogate was replaced with U+FFFD. It can be displayed, but not used as an id.
    Mended(Cow<'a, str>),
    List(Vec<Json<'a>>),
    Object(BTreeMap<Cow<'a, str>, Json<'a>>),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum JsonError {
    #[error("{0}")]
    Syntax(#[from] serde_json::Error),
    #[error("{} is nested more than {MAX_DEPTH} levels deep", if .0.is_empty() { "it" } else { .0 })]
    TooDeep(String),
}

/// The members of an object, each still unparsed.
pub(crate) type Members<'a> = BTreeMap<Cow<'a, str>, &'a RawValue>;

pub(crate) fn members(object: &str) -> serde_json::Result<Members<'_>> {
    let members: BTreeMap<LossyText, &RawValue> = serde_json::from_str(object)?;
    Ok(members
        .into_iter()
        .map(|(key, value)| (key.text, value))
        .collect())
}

impl<'a> Json<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, JsonError> {
        Self::read(serde_json::from_slice(bytes)?)
    }

    pub fn read(raw: &'a RawValue) -> Result<Self, JsonError> {
        Self::take(&mut raw.get(), MAX_DEPTH, false)
    }

    /// Parses a value, replacing anything that is nested too deeply with `null`.
    pub fn read_pruned(raw: &'a RawValue) -> Result<Self, JsonError> {
        Self::take(&mut raw.get(), MAX_DEPTH, true)
    }

    /// Parses the receiver's own output, with a higher nesting limit because `data` is a few levels down in it.
    pub fn read_result(raw: &'a RawValue) -> Result<Self, JsonError> {
        Self::take(&mut raw.get(), MAX_DEPTH + 8, false)
    }

    /// Parses one value from the front of valid JSON, in one pass. With serde, each level would rescan the levels
    /// below.
    fn take(rest: &mut &'a str, levels: usize, prune: bool) -> Result<Self, JsonError> {
        if levels > 0 && take_mark(rest, '{') {
            let mut members = BTreeMap::new();
            while !take_mark(rest, '}') {
                let key = serde_json::from_str::<LossyText>(take_raw(rest)?.get())?.text;
                match Self::take(rest, levels - 1, prune) {
                    Err(JsonError::TooDeep(_)) => return Err(JsonError::TooDeep(excerpt(&key))),
                    value => members.insert(key, value?),
                };
            }
            return Ok(Self::Object(members));
        }
        if levels > 0 && take_mark(rest, '[') {
            let mut items = Vec::new();
            while !take_mark(rest, ']') {
                items.push(Self::take(rest, levels - 1, prune)?);
            }
            return Ok(Self::List(items));
        }
        let raw = take_raw(rest)?;
        let text = raw.get();
        Ok(match text.as_bytes().first() {
            Some(b'{' | b'[') if prune => Self::Null,
            Some(b'{' | b'[') => return Err(JsonError::TooDeep(String::new())),
            Some(b'"') => match serde_json::from_str(text)? {
                LossyText {
                    text,
                    mended: false,
                } => Self::Text(text),
                LossyText { text, mended: true } => Self::Mended(text),
            },
            Some(b'n') => Self::Null,
            Some(b't') => Self::Bool(true),
            Some(b'f') => Self::Bool(false),
            // Quote an extreme number. If a client's parser rejected it, the client could never get past that page.
            _ if is_absurd(text) => Self::Text(text.into()),
            _ => Self::Number(raw),
        })
    }

    /// Returns the value at a dotted path, in which a number is a list index. A `null` counts as absent.
    pub fn at(&self, path: &str) -> Option<&Self> {
        let found = path.split('.').try_fold(self, |json, step| match json {
            Self::Object(members) => members.get(step),
            Self::List(items) => items.get(step.parse::<usize>().ok()?),
            _ => None,
        });
        found.filter(|json| !matches!(json, Self::Null))
    }

    /// The values of an object's members.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        if let Self::Object(members) = self {
            Some(members.values_mut())
        } else {
            None
        }
        .into_iter()
        .flatten()
    }

    /// Returns a string's text or a number's digits, since Relay may send either.
    pub fn scalar(&self) -> Option<&str> {
        match self {
            Self::Number(digits) => Some(digits.get()),
            Self::Text(text) | Self::Mended(text) => Some(text),
            _ => None,
        }
    }

    /// Returns a hash that ignores key order, spacing, quotes around a number, and members that are `null`.
    pub fn fingerprint(&self) -> String {
        let mut hasher = Sha256::new();
        self.hash_into(&mut hasher);
        hex::encode(&hasher.finalize()[..12])
    }

    fn hash_into(&self, hasher: &mut Sha256) {
        match self {
            Self::Null => hasher.update("n"),
            Self::Bool(value) => hasher.update(if *value { "t" } else { "f" }),
            Self::Number(digits) => hash_text(hasher, digits.get()),
            Self::Text(text) | Self::Mended(text) => hash_text(hasher, text),
            Self::List(items) => {
                hasher.update("[");
                items.iter().for_each(|item| item.hash_into(hasher));
                hasher.update("]");
            }
            Self::Object(members) => {
                hasher.update("{");
                for (key, value) in members
                    .iter()
                    .filter(|(_, value)| !matches!(value, Self::Null))
                {
                    hash_text(hasher, key);
                    value.hash_into(hasher);
                }
                hasher.update("}");
            }
        }
    }
}

impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

const SEPARATORS: [char; 6] = [',', ':', ' ', '\t', '\r', '\n'];

fn take_mark(rest: &mut &str, mark: char) -> bool {
    rest.trim_start_matches(SEPARATORS)
        .strip_prefix(mark)
        .map(|after| *rest = after)
        .is_some()
}

fn take_raw<'a>(rest: &mut &'a str) -> serde_json::Result<&'a RawValue> {
    let text = rest.trim_start_matches(SEPARATORS);
    let raw = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(text))?;
    *rest = &text[raw.get().len()..];
    Ok(raw)
}

fn hash_text(hasher: &mut Sha256, text: &str) {
    hasher.update("\"");
    hasher.update(text);
    hasher.update([0xFF]); // No UTF-8 has this byte, so it ends the text.
}

fn is_absurd(number: &str) -> bool {
    let exponent = number
        .split_once(['e', 'E'])
        .map_or("", |(_, exponent)| exponent);
    number.len() > 200 || exponent.trim_start_matches(['+', '-']).len() > 2
}

/// Shortens untrusted text and escapes its control characters, so that a message can quote it.
pub(crate) fn excerpt(text: &str) -> String {
    let mut shown: String = text.chars().take(80).collect();
    if shown.len() < text.len() {
        shown.push('…');
    }
    printable(&shown)
}

/// Escapes control characters, so that the text is safe to print to a terminal.
pub(crate) fn printable(text: &str) -> String {
    let escape = |c: char| {
        if c.is_control() {
            c.escape_default().to_string()
        } else {
            c.to_string()
        }
    };
    text.chars().map(escape).collect()
}

/// A string that may have held an unpaired surrogate. JavaScript writes one when it cuts a string inside an emoji, and
/// serde_json accepts such a string only as bytes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LossyText<'a> {
    text: Cow<'a, str>,
    mended: bool,
}

impl<'de> Deserialize<'de> for LossyText<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> serde::de::Visitor<'de> for Visitor {
            type Value = LossyText<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                let text = String::from_utf8_lossy(bytes);
                Ok(LossyText {
                    mended: matches!(text, Cow::Owned(_)),
                    text,
                })
            }

            fn visit_bytes<E: serde::de::Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                let LossyText { text, mended } = Visitor.visit_borrowed_bytes::<E>(bytes)?;
                Ok(LossyText {
                    text: text.into_owned().into(),
                    mended,
                })
            }
        }

        deserializer.deserialize_bytes(Visitor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Json<'_> {
        Json::parse(text.as_bytes()).unwrap()
    }

    #[test]
    fn numbers_keep_their_digits_and_absurd_ones_become_text() {
        let json = parsed(r#"{ "b": 10.000000000000000001, "a": [1E5, 1e999, "x\ud83d"] }"#);
        assert_eq!(
            json.to_string(),
            r#"{"a":[1E5,"1e999","x���"],"b":10.000000000000000001}"#
        );
    }

    #[test]
    fn marks_inside_strings_and_any_spacing_read_as_serde_reads_them() {
        let text = " {\r\n\t\"]}\" : [ [ ] , { } , \", :\\\"[\" ,-1,true , null] ,\"\":{\"a\":1,\"a\":[false]} } ";
        assert_eq!(
            parsed(text).to_string(),
            serde_json::from_str::<serde_json::Value>(text)
                .unwrap()
                .to_string()
        );
        assert!(Json::parse(b"[1 2,]").is_err());
    }

    #[test]
    fn a_fingerprint_ignores_form_and_not_content() {
        let print = |text| parsed(text).fingerprint();
        assert_eq!(
            print(r#"{"a":1,"b":"é","c":null}"#),
            print(r#"{ "b": "\u00e9", "a": "1" }"#)
        );
        assert_ne!(print(r#"{"a":"1","b":"2"}"#), print(r#"{"a":"1b2"}"#));
        assert_ne!(print(r#"{"a":[null]}"#), print(r#"{"a":[]}"#));
    }

    #[test]
    fn deep_nesting_is_refused_by_its_outermost_field() {
        let deep = format!(
            r#"{{"note":{{"x":{}{}}}}}"#,
            "[".repeat(100_000),
            "]".repeat(100_000)
        );
        let error = Json::parse(deep.as_bytes()).unwrap_err();
        assert_eq!(error.to_string(), "note is nested more than 64 levels deep");
    }
}
