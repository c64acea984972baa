//! The three types that our columns have.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

use crate::support::time::Moment;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value<'a> {
    Int(Option<i64>),
    Text(Option<Cow<'a, str>>),
    Bytes(Option<Cow<'a, [u8]>>),
}

impl Value<'_> {
    pub fn int(&self) -> Option<i64> {
        if let Self::Int(number) = self {
            *number
        } else {
            None
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self {
            text.as_deref()
        } else {
            None
        }
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self {
            bytes.as_deref()
        } else {
            None
        }
    }
}

/// A statement's arguments, or one row of a bulk statement.
macro_rules! values {
    ($($value:expr),* $(,)?) => { vec![$($crate::store::Value::from($value)),*] };
}
pub(crate) use values;

macro_rules! value_from {
    ($($source:ty => $variant:ident by $convert:expr;)*) => {$(
        impl<'a> From<Option<$source>> for Value<'a> {
            fn from(source: Option<$source>) -> Self {
                Self::$variant(source.map($convert))
            }
        }

        impl<'a> From<$source> for Value<'a> {
            fn from(source: $source) -> Self {
                Some(source).into()
            }
        }
    )*};
}

value_from! {
    i64 => Int by i64::from;
    bool => Int by i64::from;
    usize => Int by |count| count.try_into().unwrap_or(i64::MAX);
    Moment => Int by |moment| moment.0;
    &'a str => Text by Cow::from;
    &'a String => Text by Cow::from;
    String => Text by Cow::from;
    Cow<'a, str> => Text by Cow::from;
    &'a [u8] => Bytes by Cow::from;
    Vec<u8> => Bytes by Cow::from;
}

/// The rows of a bulk statement that has one value in each.
pub(crate) fn one_column<'a, T: Into<Value<'a>>>(
    values: impl IntoIterator<Item = T>,
) -> Vec<Vec<Value<'a>>> {
    values.into_iter().map(|value| vec![value.into()]).collect()
}

/// Makes untrusted text safe to store in a column. PostgreSQL rejects NUL and very long keys, so such text is truncated
/// and a hash is appended. Different texts stay different. Filter values are converted the same way.
pub(crate) fn column_text(text: &str) -> Cow<'_, str> {
    if (text.len() <= 255 || text.chars().nth(255).is_none()) && !text.contains('\0') {
        return text.into();
    }
    let start: String = text.chars().take(200).collect();
    format!(
        "{}…{}",
        start.replace('\0', "\u{FFFD}"),
        hex::encode(&Sha256::digest(text)[..16])
    )
    .into()
}

/// Encodes a list of strings as JSON, for a text column.
pub(crate) fn list_text(list: &[String]) -> String {
    serde_json::Value::from(list).to_string()
}

pub(crate) fn text_list(text: &str) -> Vec<String> {
    serde_json::from_str(text).unwrap_or_default()
}
