//! What all our HTTP requests share: a time-out, no redirects, and errors that quote no URL.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use reqwest::{Certificate, Client, ClientBuilder, Proxy, Response, StatusCode, Url, redirect};
use rustls_native_certs::load_certs_from_paths;
use url::Host;

use crate::support::time::HOUR;

pub(crate) const TIMEOUT: Duration = Duration::from_secs(10);

/// The proxy and root certificate settings for outgoing requests.
#[derive(Clone, Default)]
pub(crate) struct Network {
    pub proxies: Vec<Proxy>,
    /// The certificates here and in `root_folders` take the place of the system's.
    pub root_file: Option<PathBuf>,
    pub root_folders: Vec<PathBuf>,
}

impl Network {
    pub fn client(&self, target: &Url) -> anyhow::Result<Client> {
        crate::support::crypto::provider();
        let mut builder = Client::builder()
            .user_agent(concat!("relay-receiver/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .timeout(TIMEOUT);
        if is_loopback(target) {
            builder = builder.no_proxy();
        } else {
            builder = self
                .proxies
                .iter()
                .cloned()
                .fold(builder, ClientBuilder::proxy);
        }
        if target.scheme() == "http" {
            // Plain HTTP needs no root certificates, and a slim CI image may have none to load.
            builder = builder.tls_certs_only([]);
        } else if self.root_file.is_some() || !self.root_folders.is_empty() {
            builder = builder.tls_certs_only(self.roots()?);
        }
        Ok(builder.build()?)
    }

    fn roots(&self) -> anyhow::Result<Vec<Certificate>> {
        let in_folders = self
            .root_folders
            .iter()
            .map(|folder| load_certs_from_paths(None, Some(folder)));
        let found = in_folders
            .chain([load_certs_from_paths(self.root_file.as_deref(), None)])
            .flat_map(|found| found.certs);
        let roots = found
            .map(|root| Certificate::from_der(&root))
            .collect::<Result<Vec<_>, _>>()?;
        anyhow::ensure!(
            !roots.is_empty(),
            "SSL_CERT_FILE and SSL_CERT_DIR name no readable PEM certificate"
        );
        Ok(roots)
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Reads `Retry-After`, given as seconds or as a date, and clamps the wait to between a second and an hour.
pub(crate) fn retry_after(response: &Response) -> Option<Duration> {
    let text = response.headers().get("retry-after")?.to_str().ok()?.trim();
    let wait = if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) {
        Duration::from_secs(text.parse().unwrap_or(u64::MAX))
    } else {
        httpdate::parse_http_date(text)
            .ok()?
            .duration_since(SystemTime::now())
            .unwrap_or_default()
    };
    Some(wait.clamp(Duration::from_secs(1), HOUR))
}

/// Describes a request error without the URL, which may contain a credential.
pub(crate) fn describe(error: reqwest::Error) -> String {
    if error.is_timeout() {
        return format!("no answer within {} s", TIMEOUT.as_secs());
    }
    let what = if error.is_connect() {
        "no connection"
    } else {
        "the connection broke"
    };
    let cause = anyhow::Error::from(error.without_url())
        .root_cause()
        .to_string();
    format!(
        "{what}: {}",
        cause.split(" (os error").next().unwrap_or_default()
    )
}

pub(crate) fn describe_status(status: StatusCode) -> String {
    if status.is_redirection() {
        format!("{status}, and redirects are not followed")
    } else {
        status.to_string()
    }
}
