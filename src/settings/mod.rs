//! Settings, checked once at start-up.

pub(crate) mod catalog;
mod dotenv;
mod network;
pub(crate) mod source;

use std::fmt;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytesize::ByteSize;
use reqwest::Url;
use reqwest::header::HeaderValue;
use secrecy::{ExposeSecret, SecretSlice, SecretString};
use tracing::level_filters::LevelFilter;

use self::source::{Source, duration, like, positive_duration};
use crate::projection::Timing;
use crate::relay::client::ApiAccess;
use crate::relay::profile::Profile;
use crate::store::DatabaseUrl;
use crate::{outbound, text_file};

/// A setting that is missing or wrong. Its message names the setting, and quotes no secret.
#[derive(Debug, thiserror::Error)]
#[error("{name}: {problem}")]
pub struct SettingError {
    name: String,
    problem: String,
}

impl SettingError {
    pub(crate) fn new(name: &str, problem: impl Into<String>) -> Self {
        Self { name: name.to_owned(), problem: problem.into() }
    }
}

/// The receiver's settings. `docs/settings.md` lists them.
#[derive(Clone)]
pub struct Settings {
    pub(crate) webhook_secrets: Vec<SecretString>,
    pub(crate) api: Option<ApiAccess>,
    /// The built-in profile with the overrides, as TOML.
    pub(crate) profile: String,
    pub(crate) database: DatabaseUrl,
    pub(crate) database_connections: u32,
    pub(crate) network: outbound::Network,
    pub(crate) listen: SocketAddr,
    pub(crate) admin_listen: SocketAddr,
    pub(crate) tls: Option<TlsFiles>,
    pub(crate) app_tokens: Vec<SecretString>,
    pub(crate) admin_tokens: Vec<SecretString>,
    pub(crate) timing: Timing,
    pub(crate) forward_url: Option<Url>,
    pub(crate) forward_keys: Vec<SecretSlice<u8>>,
    pub(crate) max_body: usize,
    pub(crate) log_level: LevelFilter,
    pub(crate) log_as_json: bool,
    pub(crate) unknown_variables: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct TlsFiles {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings")
            .field("database", &self.database.to_string())
            .field("listen", &self.listen)
            .finish_non_exhaustive()
    }
}

impl Settings {
    /// From the environment, and from `.env` in the working folder.
    pub fn from_env() -> Result<Self, SettingError> {
        Self::read(&Source::from_environment()?)
    }

    /// From these variables alone, named as in the environment.
    pub fn from_variables<N: Into<String>, V: Into<String>>(
        variables: impl IntoIterator<Item = (N, V)>,
    ) -> Result<Self, SettingError> {
        let mut source = Source::default();
        source.add(variables.into_iter().map(|(name, value)| (name.into(), value.into())));
        Self::read(&source)
    }

    pub(crate) fn read(source: &Source) -> Result<Self, SettingError> {
        let path = |text: &str| text.parse::<PathBuf>();
        let tls = both(
            ("RECEIVER_TLS_CERT", source.optional("RECEIVER_TLS_CERT", path)?),
            ("RECEIVER_TLS_KEY", source.optional("RECEIVER_TLS_KEY", path)?),
        )?;
        let api = both(
            ("RELAY_API_URL", source.optional("RELAY_API_URL", api_url)?),
            ("RELAY_ACCESS_KEY", source.optional("RELAY_ACCESS_KEY", access_key)?),
        )?;
        let rate = source
            .required("RELAY_API_RATE", like("a whole number from 1 to 10000", |rate| (1..=10_000).contains(rate)))?;
        let body_sizes = ByteSize::kb(1)..=ByteSize::mib(16);
        let max_body = source
            .required("RECEIVER_MAX_BODY", like("a size from 1KiB to 16MiB", |size| body_sizes.contains(size)))?;
        let overrides = source.optional("RELAY_PROFILE", |file| text_file::read(Path::new(file)))?.unwrap_or_default();
        let profile = Profile::with(&overrides).and_then(|_| Profile::document(&overrides));
        let network = network::read(source)?;
        let settings = Self {
            webhook_secrets: source.secrets("RELAY_WEBHOOK_SECRET")?,
            api: api.map(|(url, key)| ApiAccess { url, key, rate, network: network.clone() }),
            profile: profile.map_err(|error| SettingError::new("RELAY_PROFILE", format!("{error:#}")))?,
            database: source.required("RECEIVER_DATABASE_URL", |url| source.database(url))?,
            database_connections: source.required(
                "RECEIVER_DATABASE_CONNECTIONS",
                like("a whole number from 4 to 100", |count| (4..=100).contains(count)),
            )?,
            network,
            listen: source.required("RECEIVER_LISTEN", address)?,
            admin_listen: source.required("RECEIVER_ADMIN_LISTEN", address)?,
            tls: tls.map(|(certificate, key)| TlsFiles { certificate, key }),
            app_tokens: source.secrets("RECEIVER_APP_TOKEN")?,
            admin_tokens: source.secrets("RECEIVER_ADMIN_TOKEN")?,
            timing: Timing {
                fetch_delay: source.required("RECEIVER_FETCH_DELAY", duration)?,
                sweep_after: source.required("RECEIVER_SWEEP_AFTER", positive_duration)?,
                sweep_for: source.required("RECEIVER_SWEEP_FOR", duration)?,
                settle_within: source.required("RECEIVER_SETTLE_WITHIN", duration)?,
                retry_base: source.required("RECEIVER_RETRY_BASE", positive_duration)?,
            },
            forward_url: source.optional("RECEIVER_FORWARD_URL", http_url)?,
            forward_keys: source
                .secrets("RECEIVER_FORWARD_SECRET")?
                .iter()
                .map(forward_key)
                .collect::<Result<_, _>>()?,
            max_body: max_body.as_u64().try_into().unwrap_or(usize::MAX),
            log_level: source.required("RECEIVER_LOG", like("error, warn, info, debug or trace", |_| true))?,
            log_as_json: source.required(
                "RECEIVER_LOG_FORMAT",
                like("text or json", |format: &String| format == "text" || format == "json"),
            )? == "json",
            unknown_variables: source.unknown(),
        };
        if settings.forward_url.is_some() && settings.forward_keys.is_empty() {
            return Err(SettingError::new(
                "RECEIVER_FORWARD_SECRET",
                format!("is needed to sign pushes; {MAKE_A_KEY}"),
            ));
        }
        Ok(settings)
    }

    /// What works, and is probably a mistake.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let unknown = self.unknown_variables.iter().map(|variable| {
            format!("{variable} is no setting, and is ignored; `relay-receiver serve --help` lists them")
        });
        let short = self.forward_keys.iter().zip(1..).filter(|(key, _)| key.expose_secret().len() < 24).map(|(_, position)| {
            format!("RECEIVER_FORWARD_SECRET: secret {position} is under the 24 bytes that Standard Webhooks asks for; {MAKE_A_KEY}")
        });
        unknown.chain(short).collect()
    }

    pub(crate) fn require_webhook_secrets(&self) -> Result<&[SecretString], SettingError> {
        let missing = || {
            SettingError::new(
                "RELAY_WEBHOOK_SECRET",
                "is not set; give it the whsec_… value that Relay showed when you created the endpoint",
            )
        };
        Some(&*self.webhook_secrets).filter(|secrets| !secrets.is_empty()).ok_or_else(missing)
    }
}

const MAKE_A_KEY: &str = "make one with: echo whsec_$(openssl rand -base64 32)";

fn both<A, B>(first: (&str, Option<A>), second: (&str, Option<B>)) -> Result<Option<(A, B)>, SettingError> {
    match (first.1, second.1) {
        (Some(_), None) => Err(SettingError::new(second.0, format!("is needed, since {} is set", first.0))),
        (None, Some(_)) => Err(SettingError::new(first.0, format!("is needed, since {} is set", second.0))),
        (first, second) => Ok(first.zip(second)),
    }
}

pub(crate) fn address(text: &str) -> Result<SocketAddr, String> {
    text.to_socket_addrs()
        .ok()
        .and_then(|mut found| found.next())
        .ok_or_else(|| format!("{text:?} is not an address like 127.0.0.1:8080"))
}

/// The message never quotes the URL, which may hold a credential.
pub(crate) fn http_url(text: &str) -> Result<Url, &'static str> {
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or("is not an http:// or https:// URL")
}

fn api_url(text: &str) -> Result<Url, &'static str> {
    let url = http_url(text)?;
    if url.scheme() == "http" && !outbound::is_loopback(&url) {
        return Err("must be https://, unless it is loopback, since the access key goes there");
    }
    let has_more =
        url.query().is_some() || url.fragment().is_some() || !url.username().is_empty() || url.password().is_some();
    if has_more { Err("must have no credentials, query or fragment") } else { Ok(url) }
}

fn access_key(text: &str) -> Result<SecretString, &'static str> {
    HeaderValue::from_str(text).map(|_| text.into()).map_err(|_| "has a character that cannot be sent in a header")
}

/// Unlike Relay's, a Standard Webhooks secret is decoded before it is used.
fn forward_key(secret: &SecretString) -> Result<SecretSlice<u8>, SettingError> {
    let text = secret.expose_secret();
    let key = BASE64_STANDARD.decode(text.strip_prefix("whsec_").unwrap_or(text)).ok().filter(|key| !key.is_empty());
    key.map(SecretSlice::from).ok_or_else(|| {
        SettingError::new("RECEIVER_FORWARD_SECRET", format!("is not whsec_ followed by base64; {MAKE_A_KEY}"))
    })
}
