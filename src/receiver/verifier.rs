//! Verifies a delivery's signature without running the service.

use std::time::SystemTime;

use secrecy::SecretString;

use crate::relay::signature::{Rejection, Signature};
use crate::settings::{SettingError, variables};

/// Verifies that a delivery came from Relay, with the same check as the receiver. It needs no database and no runtime.
///
/// It stores nothing, so the caller must handle duplicate and out-of-order events.
///
/// ```
/// use relay_receiver::{Verifier, testing};
///
/// let body = br#"{"id": "event-1"}"#;
/// let header = testing::sign("whsec_example", body);
/// Verifier::new("whsec_example")?.verify(&header, body)?;
/// # Ok::<(), relay_receiver::BoxError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Verifier {
    secrets: Vec<SecretString>,
}

impl Verifier {
    /// Takes the same text as `RELAY_WEBHOOK_SECRET`: one secret, or during a rotation several separated by commas.
    ///
    /// # Errors
    ///
    /// Fails if there is no secret, because anyone could sign with an empty one.
    ///
    /// ```
    /// use relay_receiver::{Verifier, testing};
    ///
    /// let verifier = Verifier::new("whsec_new, whsec_old")?;
    /// verifier.verify(&testing::sign("whsec_old", b"{}"), b"{}")?;
    /// assert!(!format!("{verifier:?}").contains("whsec"));
    /// assert!(Verifier::new(" ").is_err());
    /// # Ok::<(), relay_receiver::BoxError>(())
    /// ```
    pub fn new(secrets: &str) -> Result<Self, SettingError> {
        let secrets = variables::secrets(secrets)
            .ok()
            .filter(|secrets| !secrets.is_empty());
        let secrets =
            secrets.ok_or_else(|| SettingError::new("RELAY_WEBHOOK_SECRET", "is empty"))?;
        Ok(Self { secrets })
    }

    /// Verifies the `Relay-Signature` header against the body, which must be the exact bytes that were received.
    ///
    /// # Errors
    ///
    /// Fails unless the body is signed with one of the secrets and the signature's time is within five minutes of now.
    ///
    /// ```
    /// use relay_receiver::{Verifier, testing};
    ///
    /// let header = testing::sign("whsec_example", b"{}");
    /// assert!(Verifier::new("whsec_example")?.verify(&header, b"{ }").is_err());
    /// # Ok::<(), relay_receiver::BoxError>(())
    /// ```
    pub fn verify(&self, header: &str, body: &[u8]) -> Result<(), Rejection> {
        self.verify_at(header, body, SystemTime::now())
    }

    /// Like [`verify`](Self::verify), for a delivery that arrived at another time, such as one that waited in a queue.
    ///
    /// # Errors
    ///
    /// Fails unless the body is signed with one of the secrets and the signature's time is within five minutes of
    /// `arrived`.
    ///
    /// ```
    /// use std::time::{Duration, UNIX_EPOCH};
    /// use relay_receiver::{Rejection, Verifier};
    ///
    /// let header = "t=1790000000,v1=b85d639ba8e000d1cf75b3a6808d1cd853ab39bd3b9071e32fb703d7bf5f7a84";
    /// let verifier = Verifier::new("whsec_example")?;
    /// let at = |seconds| verifier.verify_at(header, b"{}", UNIX_EPOCH + Duration::from_secs(seconds));
    /// assert_eq!(at(1790000300), Ok(()));
    /// assert_eq!(at(1790000301), Err(Rejection::TimestampOutOfTolerance(301)));
    /// # Ok::<(), relay_receiver::BoxError>(())
    /// ```
    pub fn verify_at(
        &self,
        header: &str,
        body: &[u8],
        arrived: SystemTime,
    ) -> Result<(), Rejection> {
        let seconds = arrived
            .duration_since(SystemTime::UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs();
        Signature::parse(header)?
            .verify(body, &self.secrets, seconds.try_into().unwrap_or(i64::MAX))
            .map(drop)
    }
}
