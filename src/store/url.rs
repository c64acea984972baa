//! Which database. A PostgreSQL URL is read as libpq documents it, or refused by the name of the part at fault.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::sqlite::SqliteConnectOptions;
use url::Url;

use crate::json::excerpt;

/// libpq's variables, each with the parameter that it is the default of.
pub(crate) const POSTGRES_VARIABLES: [(&str, &str); 16] = [
    ("PGHOST", "host"),
    ("PGHOSTADDR", "hostaddr"),
    ("PGPORT", "port"),
    ("PGDATABASE", "dbname"),
    ("PGUSER", "user"),
    ("PGPASSWORD", "password"),
    ("PGOPTIONS", "options"),
    ("PGAPPNAME", "application_name"),
    ("PGSSLMODE", "sslmode"),
    ("PGSSLROOTCERT", "sslrootcert"),
    ("PGSSLCERT", "sslcert"),
    ("PGSSLKEY", "sslkey"),
    ("PGCONNECT_TIMEOUT", "connect_timeout"),
    ("PGCHANNELBINDING", "channel_binding"),
    ("PGGSSENCMODE", "gssencmode"),
    ("PGTARGETSESSIONATTRS", "target_session_attrs"),
];

/// Parameters that sqlx lacks, each with the values that ask for nothing it does not do.
const UNSUPPORTED: [(&str, &[&str]); 3] = [
    ("channel_binding", &["disable", "prefer"]),
    ("gssencmode", &["disable", "prefer"]),
    ("target_session_attrs", &["any", "prefer-standby"]),
];

/// sqlx's own spellings.
const ALIASES: [(&str, &str); 5] = [
    ("ssl-mode", "sslmode"),
    ("ssl-root-cert", "sslrootcert"),
    ("ssl-ca", "sslrootcert"),
    ("ssl-cert", "sslcert"),
    ("ssl-key", "sslkey"),
];

const UNESCAPED: &str =
    "is no valid PostgreSQL URL; write @ : / # in a password as %40 %3A %2F %23";
const SEVERAL_HOSTS: &str = "names several hosts, and only one is supported; give a name or a proxy that leads to the primary";

#[derive(Clone)]
pub(crate) enum DatabaseUrl {
    Sqlite(PathBuf),
    Postgres(Box<PostgresUrl>),
}

#[derive(Clone)]
pub(crate) struct PostgresUrl {
    pub(super) options: PgConnectOptions,
    /// For the first connection. Later waits have bounds of their own.
    pub(super) connect_timeout: Option<Duration>,
}

type Parameters = BTreeMap<String, String>;

impl DatabaseUrl {
    /// `variable` looks up libpq's variables. The message never quotes the URL, which may hold a password.
    pub fn parse<'a>(
        url: &str,
        variable: impl Fn(&str) -> Result<Option<&'a str>, String>,
    ) -> Result<Self, String> {
        if url.starts_with("postgres://") || url.starts_with("postgresql://") {
            return Ok(Self::Postgres(Box::new(postgres(url, variable)?)));
        }
        let path = url
            .strip_prefix("sqlite:")
            .ok_or("must start with sqlite:// or postgres://")?;
        if path.trim_matches('/').is_empty()
            || path.contains(":memory:")
            || path.contains("mode=memory")
        {
            return Err("must name a file: events kept in memory would be lost".to_owned());
        }
        let options = SqliteConnectOptions::from_str(url).map_err(|error| error.to_string())?;
        Ok(Self::Sqlite(options.get_filename().to_owned()))
    }
}

fn postgres<'a>(
    text: &str,
    variable: impl Fn(&str) -> Result<Option<&'a str>, String>,
) -> Result<PostgresUrl, String> {
    let mut url = split(text)?;
    let mut parameters = parameters(&url)?;
    let in_url = [
        ("host", url.has_host()),
        ("port", url.port().is_some()),
        ("user", !url.username().is_empty()),
        ("password", url.password().is_some()),
        ("dbname", url.path().len() > 1),
    ];
    for (name, parameter) in POSTGRES_VARIABLES {
        if !parameters.contains_key(parameter) && !in_url.contains(&(parameter, true)) {
            parameters
                .extend(variable(name)?.map(|value| (parameter.to_owned(), value.to_owned())));
        }
    }
    if ["host", "hostaddr", "port"]
        .iter()
        .any(|name| parameters.get(*name).is_some_and(|list| list.contains(',')))
    {
        return Err(SEVERAL_HOSTS.to_owned());
    }
    for (name, harmless) in UNSUPPORTED {
        if parameters
            .remove(name)
            .is_some_and(|value| !harmless.contains(&&*value))
        {
            return Err(format!(
                "{name} is supported only as {}",
                harmless.join(" or ")
            ));
        }
    }
    let seconds = parameters
        .remove("connect_timeout")
        .map(|text| text.parse::<u16>());
    let seconds = seconds
        .transpose()
        .map_err(|_| "connect_timeout must be a whole number of seconds")?;
    if parameters
        .get("port")
        .is_some_and(|port| port.parse::<u16>().is_err())
    {
        return Err("port must be a number up to 65535".to_owned());
    }
    let (mode, uses_system_roots) = ssl_mode(&mut parameters)?;
    url.query_pairs_mut().clear().extend_pairs(parameters);
    let options = PgConnectOptions::from_url(&url)
        .map_err(|_| UNESCAPED)?
        .ssl_mode(mode);
    Ok(PostgresUrl {
        options: if uses_system_roots {
            options.ssl_root_cert_from_pem(Vec::new())
        } else {
            options
        },
        connect_timeout: seconds
            .filter(|seconds| *seconds > 0)
            .map(|seconds| Duration::from_secs(seconds.into())),
    })
}

fn split(text: &str) -> Result<Url, &'static str> {
    let mut parts = text
        .split('?')
        .next()
        .unwrap_or(text)
        .split(['/', '#'])
        .skip(2);
    let hosts = parts
        .next()
        .and_then(|authority| authority.rsplit('@').next())
        .unwrap_or_default();
    // An unescaped password can parse too, as a port and a database, and would then be printed.
    if parts.any(|part| part.contains('@')) {
        Err(UNESCAPED)
    } else if hosts.contains(',') {
        Err(SEVERAL_HOSTS)
    } else {
        Url::parse(text).map_err(|_| UNESCAPED)
    }
}

/// sqlx would ignore a name that it does not know.
fn parameters(url: &Url) -> Result<Parameters, String> {
    let known = POSTGRES_VARIABLES.map(|(_, parameter)| parameter);
    let mut parameters = Parameters::new();
    for (name, value) in url.query_pairs() {
        let name = ALIASES
            .iter()
            .find(|(alias, _)| *alias == name)
            .map_or(&*name, |(_, name)| name);
        if known.contains(&name)
            || name == "statement-cache-capacity"
            || name.starts_with("options[")
        {
            parameters.insert(name.to_owned(), value.into_owned());
        } else if url.query().is_some_and(|query| query.contains('@')) && url.username().is_empty()
        {
            return Err(UNESCAPED.to_owned()); // The rest of a password that has a question mark.
        } else {
            return Err(format!(
                "the parameter \"{}\" is not one of {}",
                excerpt(name),
                known.join(", ")
            ));
        }
    }
    Ok(parameters)
}

/// Also tells whether `sslrootcert` is `system`.
fn ssl_mode(parameters: &mut Parameters) -> Result<(PgSslMode, bool), &'static str> {
    let given = parameters
        .remove("sslmode")
        .map(|mode| mode.parse())
        .transpose();
    let given = given
        .map_err(|_| "sslmode must be disable, allow, prefer, require, verify-ca or verify-full")?;
    if parameters
        .get("sslrootcert")
        .is_some_and(|root| root == "system")
    {
        return match given {
            None | Some(PgSslMode::VerifyFull) => Ok((PgSslMode::VerifyFull, true)),
            Some(_) => Err("sslrootcert=system needs sslmode=verify-full"),
        };
    }
    if let Some(root) = std::env::home_dir()
        .map(|home| home.join(".postgresql/root.crt"))
        .filter(|root| root.is_file())
    {
        parameters
            .entry("sslrootcert".to_owned())
            .or_insert(root.display().to_string());
    }
    let mode = match given.unwrap_or_default() {
        PgSslMode::Require if parameters.contains_key("sslrootcert") => PgSslMode::VerifyCa,
        PgSslMode::Allow => PgSslMode::Prefer, // sqlx would never try TLS.
        mode => mode,
    };
    Ok((mode, false))
}

/// Without the password.
impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => write!(f, "sqlite://{}", path.display()),
            Self::Postgres(url) => {
                let options = &url.options;
                write!(
                    f,
                    "postgres://{}:{}/{}",
                    options.get_host(),
                    options.get_port(),
                    options.get_database().unwrap_or_default()
                )
            }
        }
    }
}
