//! Where settings come from, and how each sort of value is read.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use secrecy::SecretString;

use super::catalog::CATALOG;
use super::{SettingError, dotenv};
use crate::store::{DatabaseUrl, POSTGRES_VARIABLES};
use crate::text_file;
use crate::time::DAY;

/// Variables by name. A later layer wins over an earlier one.
#[derive(Clone, Default)]
pub(crate) struct Source(HashMap<String, Result<String, String>>);

/// Other programs' conventions that we follow.
const NETWORK_VARIABLES: [&str; 6] =
    ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"];

fn is_ours(name: &str) -> bool {
    name.starts_with("RELAY_") || name.starts_with("RECEIVER_")
}

fn is_network_variable(name: &str) -> bool {
    NETWORK_VARIABLES.iter().any(|known| known.eq_ignore_ascii_case(name))
}

fn is_read(name: &str) -> bool {
    is_ours(name) || is_network_variable(name) || POSTGRES_VARIABLES.iter().any(|(known, _)| *known == name)
}

impl Source {
    /// `.env` in the working folder, then the environment.
    pub fn from_environment() -> Result<Self, SettingError> {
        let mut source = Self(dotenv::read(Path::new(".env"), is_read)?.into_iter().collect());
        source.add(
            std::env::vars_os()
                .filter_map(|(name, value)| Some((name.into_string().ok()?, value.to_string_lossy().into_owned()))),
        );
        Ok(source)
    }

    pub fn add(&mut self, layer: impl IntoIterator<Item = (String, String)>) {
        let layer: Vec<_> = layer.into_iter().filter(|(name, _)| is_read(name)).collect();
        for (name, _) in layer.iter().filter(|(_, value)| !value.trim().is_empty()) {
            self.0.remove(&name.strip_suffix("_FILE").map_or_else(|| format!("{name}_FILE"), str::to_owned));
        }
        self.0.extend(layer.into_iter().map(|(name, value)| (name, Ok(value))));
    }

    /// An empty value is unset.
    pub fn given(&self, name: &str) -> Result<Option<&str>, SettingError> {
        let value =
            self.0.get(name).map(Result::as_ref).transpose().map_err(|problem| SettingError::new(name, problem))?;
        Ok(value.map(|value| value.trim()).filter(|value| !value.is_empty()))
    }

    /// For a command that must not be led to the real database, API or app by the environment.
    pub fn only(mut self, variables: &[&str]) -> Self {
        self.0.retain(|name, _| variables.contains(&name.trim_end_matches("_FILE")) || is_network_variable(name));
        self
    }

    /// Variables that look like ours and are not: probably misspelt.
    pub fn unknown(&self) -> Vec<String> {
        let is_known = |name: &str| CATALOG.iter().any(|setting| setting.variable == name.trim_end_matches("_FILE"));
        let mut unknown: Vec<_> = self.0.keys().filter(|name| is_ours(name) && !is_known(name)).cloned().collect();
        unknown.sort();
        unknown
    }

    fn text(&self, variable: &'static str) -> Result<Option<String>, SettingError> {
        let from_file = format!("{variable}_FILE");
        match (self.given(variable)?, self.given(&from_file)?) {
            (Some(_), Some(_)) => Err(SettingError::new(variable, format!("is set, and so is {from_file}; keep one"))),
            (None, Some(path)) => {
                // The path stays out of the message: people paste the secret itself there.
                let text = text_file::read(Path::new(path));
                let text = text.map_err(|error| {
                    SettingError::new(&from_file, format!("names no readable text file: {}", error.root_cause()))
                })?;
                Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
            }
            (value, None) => Ok(value
                .or_else(|| CATALOG.iter().find(|setting| setting.variable == variable)?.default)
                .map(str::to_owned)),
        }
    }

    pub fn optional<T, E: Display>(
        &self,
        variable: &'static str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, SettingError> {
        self.text(variable)?
            .map(|text| parse(&text).map_err(|error| SettingError::new(variable, format!("{error:#}"))))
            .transpose()
    }

    pub fn required<T, E: Display>(
        &self,
        variable: &'static str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<T, SettingError> {
        self.optional(variable, parse)?.ok_or_else(|| SettingError::new(variable, "is not set"))
    }

    /// With libpq's variables for what a PostgreSQL URL leaves out.
    pub fn database(&self, url: &str) -> Result<DatabaseUrl, String> {
        DatabaseUrl::parse(url, |name| self.given(name).map_err(|error| error.to_string()))
    }

    /// Separated by commas, or in a file by lines too.
    pub fn secrets(&self, variable: &'static str) -> Result<Vec<SecretString>, SettingError> {
        let text = self.text(variable)?.unwrap_or_default();
        Ok(text.split([',', '\n']).map(str::trim).filter(|entry| !entry.is_empty()).map(SecretString::from).collect())
    }
}

pub(crate) fn duration(text: &str) -> Result<Duration, String> {
    let parsed = humantime::parse_duration(text).ok().filter(|duration| *duration <= 3650 * DAY);
    // To humantime, 5M is five months.
    parsed
        .filter(|_| !text.contains('M'))
        .ok_or_else(|| format!("{text:?} is not a duration like 500ms, 5m or 30d, of up to ten years"))
}

pub(super) fn positive_duration(text: &str) -> Result<Duration, String> {
    Some(duration(text)?).filter(|duration| !duration.is_zero()).ok_or_else(|| "must be more than zero".to_owned())
}

/// Parses a value that is no secret, and says what was expected of it.
pub(super) fn like<T: FromStr>(expected: &str, accept: impl Fn(&T) -> bool) -> impl Fn(&str) -> Result<T, String> {
    move |text| text.parse().ok().filter(&accept).ok_or_else(|| format!("{text:?} is not {expected}"))
}
