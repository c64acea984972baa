//! Where settings come from: `.env`, the environment, files and flags.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;

use clap::error::ContextKind;
use clap::{CommandFactory, FromArgMatches};

use super::variables::Variables;
use super::{SettingError, dotenv};
use crate::store::{DatabaseUrl, POSTGRES_VARIABLES};
use crate::support::text_file;

/// Variables by name. A layer that is added later overrides an earlier one.
#[derive(Clone, Default)]
pub(crate) struct Source(HashMap<String, Result<String, String>>);

/// Standard variables, shared with other programs, that the receiver also reads.
const NETWORK_VARIABLES: [&str; 6] = [
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
];

fn is_ours(name: &str) -> bool {
    name.starts_with("RELAY_") || name.starts_with("RECEIVER_")
}

fn is_network_variable(name: &str) -> bool {
    NETWORK_VARIABLES
        .iter()
        .any(|known| known.eq_ignore_ascii_case(name))
}

fn is_read(name: &str) -> bool {
    is_ours(name)
        || is_network_variable(name)
        || POSTGRES_VARIABLES.iter().any(|(known, _)| *known == name)
}

impl Source {
    /// Reads `.env` in the working folder, then the environment, which overrides it.
    pub fn from_environment() -> Result<Self, SettingError> {
        let mut source = Self(
            dotenv::read(Path::new(".env"), is_read)?
                .into_iter()
                .collect(),
        );
        source.add(std::env::vars_os().filter_map(|(name, value)| {
            Some((
                name.into_string().ok()?,
                value.to_string_lossy().into_owned(),
            ))
        }));
        Ok(source)
    }

    pub fn add(&mut self, layer: impl IntoIterator<Item = (String, String)>) {
        let layer: Vec<_> = layer
            .into_iter()
            .filter(|(name, _)| is_read(name))
            .collect();
        for (name, _) in layer.iter().filter(|(_, value)| !value.trim().is_empty()) {
            self.0.remove(
                &name
                    .strip_suffix("_FILE")
                    .map_or_else(|| format!("{name}_FILE"), str::to_owned),
            );
        }
        self.0
            .extend(layer.into_iter().map(|(name, value)| (name, Ok(value))));
    }

    /// Returns a variable's trimmed value. An empty value counts as unset.
    pub fn given(&self, name: &str) -> Result<Option<&str>, SettingError> {
        let value = self
            .0
            .get(name)
            .map(Result::as_ref)
            .transpose()
            .map_err(|problem| SettingError::new(name, problem))?;
        Ok(value
            .map(|value| value.trim())
            .filter(|value| !value.is_empty()))
    }

    /// Keeps only these and the network variables, for a command that must not reach the real database, API or app.
    pub fn only(mut self, variables: &[&str]) -> Self {
        self.0.retain(|name, _| {
            variables.contains(&name.trim_end_matches("_FILE")) || is_network_variable(name)
        });
        self
    }

    /// Returns the `RELAY_` and `RECEIVER_` variables that are not settings. They are probably misspelt.
    pub fn unknown(&self) -> Vec<String> {
        let known = Variables::command();
        let is_known = |name: &str| {
            known
                .get_arguments()
                .any(|setting| setting.get_id() == name.trim_end_matches("_FILE"))
        };
        let mut unknown: Vec<_> = self
            .0
            .keys()
            .filter(|name| is_ours(name) && !is_known(name))
            .cloned()
            .collect();
        unknown.sort();
        unknown
    }

    /// Returns a variable's value, or the contents of the file that `NAME_FILE` points to.
    pub fn text(&self, variable: &str) -> Result<Option<String>, SettingError> {
        let from_file = format!("{variable}_FILE");
        match (self.given(variable)?, self.given(&from_file)?) {
            (Some(_), Some(_)) => Err(SettingError::new(
                variable,
                format!("is set, and so is {from_file}; keep one"),
            )),
            (None, Some(path)) => {
                // The error omits the path, because people sometimes paste the secret itself there.
                let text = text_file::read(Path::new(path), text_file::MAX_SETTINGS);
                let text = text.map_err(|error| {
                    SettingError::new(
                        &from_file,
                        format!("names no readable text file: {}", error.root_cause()),
                    )
                })?;
                Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
            }
            (value, None) => Ok(value.map(str::to_owned)),
        }
    }

    /// Parses the settings by passing each variable to clap as a flag of the same name.
    pub(super) fn parse(&self) -> Result<Variables, SettingError> {
        let command = Variables::command().mut_args(|setting| {
            let variable = setting.get_id().to_string();
            setting.long(variable)
        });
        let mut flags = Vec::new();
        for variable in command
            .get_arguments()
            .map(|setting| setting.get_id().as_str())
        {
            flags.extend(
                self.text(variable)?
                    .map(|text| format!("--{variable}={text}")),
            );
        }
        command
            .try_get_matches_from(flags)
            .and_then(|matches| Variables::from_arg_matches(&matches))
            .map_err(|error| {
                // clap's own message would quote the value, which may be a secret.
                let flag = error
                    .get(ContextKind::InvalidArg)
                    .map(ToString::to_string)
                    .unwrap_or_default();
                let variable = flag
                    .trim_start_matches('-')
                    .split(' ')
                    .next()
                    .unwrap_or_default();
                SettingError::new(
                    variable,
                    error
                        .source()
                        .map_or_else(|| error.kind().to_string(), ToString::to_string),
                )
            })
    }

    /// Parses a database URL. libpq's `PG*` variables supply the parameters that a PostgreSQL URL leaves out.
    pub fn database(&self, url: &str) -> Result<DatabaseUrl, String> {
        DatabaseUrl::parse(url, |name| {
            self.given(name).map_err(|error| error.to_string())
        })
    }
}
