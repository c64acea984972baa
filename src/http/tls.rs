//! The public listener's certificate, which is read again when its files change.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use tokio_util::sync::CancellationToken;

use crate::settings::{SettingError, TlsFiles};
use crate::support::throttle::Throttle;

const CHECK_EVERY: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(crate) struct Certificate {
    files: TlsFiles,
    current: RwLock<Arc<CertifiedKey>>,
}

impl Certificate {
    pub fn load(files: &TlsFiles) -> Result<Arc<Self>, SettingError> {
        Ok(Arc::new(Self {
            files: files.clone(),
            current: RwLock::new(Arc::new(read(files)?)),
        }))
    }

    /// Returns the TLS configuration, and starts a task that watches the files until `stopping` is cancelled.
    pub(super) fn serve(
        self: Arc<Self>,
        stopping: CancellationToken,
    ) -> Result<ServerConfig, rustls::Error> {
        tokio::spawn(stopping.run_until_cancelled_owned(self.clone().watch()));
        let builder = ServerConfig::builder_with_provider(crate::support::crypto::provider())
            .with_safe_default_protocol_versions()?;
        Ok(builder.with_no_client_auth().with_cert_resolver(self))
    }

    async fn watch(self: Arc<Self>) {
        let log = Throttle::new();
        loop {
            tokio::time::sleep(CHECK_EVERY).await;
            match read(&self.files) {
                Ok(renewed) => {
                    let mut current = self.current.write().unwrap_or_else(PoisonError::into_inner);
                    if current.cert != renewed.cert {
                        *current = Arc::new(renewed);
                        tracing::info!("loaded a renewed certificate");
                    }
                }
                // A renewal writes two files, and only one of them may have been written so far.
                Err(error) if log.pass().is_some() => {
                    tracing::warn!("keeping the certificate in use: {error}")
                }
                Err(_) => {}
            }
        }
    }
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(
            self.current
                .read()
                .unwrap_or_else(PoisonError::into_inner)
                .clone(),
        )
    }
}

fn read(files: &TlsFiles) -> Result<CertifiedKey, SettingError> {
    let bad_chain = |problem: String| SettingError::new("RECEIVER_TLS_CERT", problem);
    let bad_key = |problem: String| SettingError::new("RECEIVER_TLS_KEY", problem);
    let text = |path| {
        crate::support::text_file::read(path, crate::support::text_file::MAX_SETTINGS)
            .map_err(|error| format!("names no readable text file: {}", error.root_cause()))
    };
    let chain = text(&files.certificate).map_err(bad_chain)?;
    let chain = CertificateDer::pem_slice_iter(chain.as_bytes())
        .collect::<Result<Vec<_>, _>>()
        .ok()
        .filter(|chain| !chain.is_empty());
    let chain = chain.ok_or_else(|| bad_chain("its file holds no PEM certificate".to_owned()))?;
    let key = PrivateKeyDer::from_pem_slice(text(&files.key).map_err(bad_key)?.as_bytes());
    let key =
        key.map_err(|_| bad_key("its file holds no unencrypted PEM private key".to_owned()))?;
    crate::support::crypto::provider().key_provider.load_private_key(key.clone_key()).map_err(|_| {
        bad_key(
            "is of a kind that is not supported; use RSA of 2,048 to 4,096 bits, ECDSA on P-256 or P-384, or Ed25519"
                .to_owned(),
        )
    })?;
    CertifiedKey::from_der(chain, key, &crate::support::crypto::provider())
        .map_err(|error| bad_key(format!("is not the key of RECEIVER_TLS_CERT: {error}")))
}
