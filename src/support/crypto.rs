//! The cryptography behind TLS and random keys.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;

/// Returns the process's rustls crypto provider. Installs `ring` unless the program has already chosen one.
pub(crate) fn provider() -> Arc<CryptoProvider> {
    #[allow(
        deprecated,
        reason = "sqlx links ring anyway, and it builds with a C compiler alone"
    )]
    let ring = rustls::crypto::ring::default_provider();
    let _ = ring.clone().install_default();
    CryptoProvider::get_default()
        .cloned()
        .unwrap_or_else(|| Arc::new(ring))
}

pub(crate) fn random_key() -> anyhow::Result<[u8; 32]> {
    let mut key = [0; 32];
    provider()
        .secure_random
        .fill(&mut key)
        .map_err(|_| anyhow::anyhow!("the system gave no random bytes"))?;
    Ok(key)
}

/// Generates a random token for a temporary receiver, which lasts only as long as its process.
pub(crate) fn random_token() -> anyhow::Result<String> {
    Ok(hex::encode(&random_key()?[..16]))
}
