//! The standard variables for proxies and root certificates. They are read here rather than by the libraries, so that
//! they work in `.env` as well as in the environment.

use reqwest::{NoProxy, Proxy};

use super::SettingError;
use super::source::Source;
use crate::support::outbound::Network;

pub(super) fn read(source: &Source) -> Result<Network, SettingError> {
    let in_any_case = |name: &str| {
        Ok::<_, SettingError>(source.given(name)?.or(source.given(&name.to_lowercase())?))
    };
    let exceptions = in_any_case("NO_PROXY")?.and_then(NoProxy::from_string);
    let mut network = Network::default();
    for (name, scheme) in [
        ("HTTPS_PROXY", "https"),
        ("HTTP_PROXY", "http"),
        ("ALL_PROXY", ""),
    ] {
        let Some(url) = in_any_case(name)? else {
            continue;
        };
        if scheme.is_empty() && network.proxies.len() == 2 {
            continue; // The other two leave nothing to ALL_PROXY.
        }
        if url.to_ascii_lowercase().starts_with("socks") {
            return Err(SettingError::new(
                name,
                "names a SOCKS proxy, and only http:// and https:// proxies are supported",
            ));
        }
        let proxy = match scheme {
            "https" => Proxy::https(url),
            "http" => Proxy::http(url),
            _ => Proxy::all(url),
        };
        let proxy = proxy.map_err(|_| SettingError::new(name, "is not the URL of a proxy"))?;
        network.proxies.push(proxy.no_proxy(exceptions.clone()));
    }
    network.root_file = source.given("SSL_CERT_FILE")?.map(Into::into);
    network.root_folders = source
        .given("SSL_CERT_DIR")?
        .map(|list| std::env::split_paths(list).collect())
        .unwrap_or_default();
    Ok(network)
}
