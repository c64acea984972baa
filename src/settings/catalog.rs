//! Every setting, once. The flags and `--help` are made from this table.

pub(crate) struct Setting {
    pub variable: &'static str,
    pub default: Option<&'static str>,
    /// A secret has no flag, since other users of the machine can see a command line.
    pub is_secret: bool,
    pub help: &'static str,
}

impl Setting {
    pub fn flag(&self) -> Option<String> {
        let name = self.variable.trim_start_matches("RECEIVER_");
        (!self.is_secret).then(|| name.to_lowercase().replace('_', "-"))
    }
}

const fn secret(variable: &'static str, help: &'static str) -> Setting {
    Setting { variable, default: None, is_secret: true, help }
}

const fn optional(variable: &'static str, help: &'static str) -> Setting {
    Setting { variable, default: None, is_secret: false, help }
}

const fn with_default(variable: &'static str, default: &'static str, help: &'static str) -> Setting {
    Setting { variable, default: Some(default), is_secret: false, help }
}

pub(crate) const CATALOG: &[Setting] = &[
    secret("RELAY_WEBHOOK_SECRET", "The endpoint's signing secrets"),
    secret("RELAY_ACCESS_KEY", "The key for Relay's API"),
    optional("RELAY_API_URL", "Relay's API; without it, nothing is fetched"),
    with_default("RELAY_API_RATE", "5", "Most GETs a second"),
    optional("RELAY_PROFILE", "A TOML file that overrides keys of the built-in profile"),
    with_default("RECEIVER_DATABASE_URL", "sqlite://relay.db", "A sqlite:// or postgres:// URL"),
    with_default("RECEIVER_DATABASE_CONNECTIONS", "8", "Most connections to PostgreSQL, for each instance"),
    with_default("RECEIVER_LISTEN", "127.0.0.1:8080", "Where deliveries arrive"),
    with_default("RECEIVER_ADMIN_LISTEN", "127.0.0.1:8081", "Where the API, the console and the metrics are"),
    optional("RECEIVER_TLS_CERT", "A PEM certificate chain, to take deliveries over HTTPS"),
    optional("RECEIVER_TLS_KEY", "The PEM file with its private key"),
    secret("RECEIVER_APP_TOKEN", "Bearer tokens for your app"),
    secret("RECEIVER_ADMIN_TOKEN", "Bearer tokens for operators"),
    with_default("RECEIVER_FETCH_DELAY", "1m", "How long a doubt stands before a GET"),
    with_default("RECEIVER_SWEEP_AFTER", "5m", "Silence after which an unfinished resource is fetched"),
    with_default("RECEIVER_SWEEP_FOR", "30d", "How long sweeps and retries go on"),
    with_default("RECEIVER_SETTLE_WITHIN", "24h", "How long funded money may stay unsettled"),
    with_default("RECEIVER_RETRY_BASE", "5s", "The first wait after a failed fetch or push"),
    optional("RECEIVER_FORWARD_URL", "Where changes are pushed"),
    secret("RECEIVER_FORWARD_SECRET", "The Standard Webhooks secrets that sign pushes"),
    with_default("RECEIVER_MAX_BODY", "1MiB", "Larger deliveries get 413"),
    with_default("RECEIVER_LOG", "info", "error, warn, info, debug or trace"),
    with_default("RECEIVER_LOG_FORMAT", "text", "text or json"),
];
