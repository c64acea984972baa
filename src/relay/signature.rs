//! The `Relay-Signature` header.

use hmac::{Hmac, KeyInit, Mac};
use secrecy::{ExposeSecret, SecretString};
use sha2::Sha256;
use subtle::{Choice, ConstantTimeEq};

pub const HEADER: &str = "relay-signature";
const TOLERANCE_SECONDS: u64 = 300;

/// The reason why a delivery's signature was rejected.
///
/// ```
/// use relay_receiver::{Rejection, Verifier, testing};
///
/// let header = testing::sign("whsec_other", b"{}");
/// assert_eq!(Verifier::new("whsec_example")?.verify(&header, b"{}"), Err(Rejection::NoSecretMatches));
/// # Ok::<(), relay_receiver::BoxError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// The header is missing, or is not of the form `t=…,v1=…`.
    #[error("the Relay-Signature header {0}")]
    Malformed(&'static str),
    /// The body was changed, or signed with another secret.
    #[error("no secret matches the signature")]
    NoSecretMatches,
    /// The signature's timestamp differs from the current time by this many seconds, which is over the limit of 300.
    #[error("the signature is right and the clock is {0} s off")]
    TimestampOutOfTolerance(u64),
}

/// A header with one timestamp and at least one digest.
pub struct Signature<'a> {
    timestamp: &'a str,
    digests: Vec<[u8; 32]>,
}

impl<'a> Signature<'a> {
    pub fn parse(header: &'a str) -> Result<Self, Rejection> {
        if header.is_empty() {
            return Err(Rejection::Malformed("is missing"));
        }
        let values = |prefix| {
            header
                .split(',')
                .filter_map(move |part| part.trim().strip_prefix(prefix))
        };
        let mut timestamps = values("t=");
        let (Some(timestamp), None) = (timestamps.next(), timestamps.next()) else {
            return Err(Rejection::Malformed("must have exactly one t="));
        };
        if timestamp.is_empty() || !timestamp.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(Rejection::Malformed("has a t= that is not all digits"));
        }
        let digests: Vec<_> = values("v1=").filter_map(lowercase_hex).collect();
        if digests.is_empty() {
            return Err(Rejection::Malformed(
                "has no v1= of 64 lowercase hexadecimal digits",
            ));
        }
        Ok(Self { timestamp, digests })
    }

    /// Returns the header's timestamp in Unix seconds, or `i64::MAX` if it is too large.
    pub fn unix_time(&self) -> i64 {
        self.timestamp.parse().unwrap_or(i64::MAX)
    }

    pub fn seconds_from(&self, unix_time: i64) -> u64 {
        self.unix_time().abs_diff(unix_time)
    }

    /// Returns the index of the first secret that matches. The signature is checked before the time, so that a wrong
    /// clock can be distinguished from a wrong secret.
    pub fn verify(
        &self,
        body: &[u8],
        secrets: &[SecretString],
        unix_now: i64,
    ) -> Result<usize, Rejection> {
        let matches = |secret: &SecretString| {
            let expected = digest(secret, self.timestamp, body);
            self.digests
                .iter()
                .fold(Choice::from(0), |any, sent| any | sent.ct_eq(&expected))
                .into()
        };
        let position = secrets
            .iter()
            .position(matches)
            .ok_or(Rejection::NoSecretMatches)?;
        match self.seconds_from(unix_now) {
            ..=TOLERANCE_SECONDS => Ok(position),
            seconds => Err(Rejection::TimestampOutOfTolerance(seconds)),
        }
    }
}

/// Returns the header that Relay would send, with one digest for each secret.
pub fn sign(body: &[u8], secrets: &[SecretString], unix_now: i64) -> String {
    let timestamp = unix_now.to_string();
    let digests = secrets
        .iter()
        .map(|secret| hex::encode(digest(secret, &timestamp, body)));
    digests.fold(format!("t={timestamp}"), |header, digest| {
        header + ",v1=" + &digest
    })
}

/// Returns a short hash that identifies a secret without revealing it.
pub fn fingerprint(secret: &SecretString) -> String {
    hex::encode(&digest(secret, "fingerprint", b"")[..6])
}

fn digest(secret: &SecretString, timestamp: &str, body: &[u8]) -> [u8; 32] {
    hmac_sha256(
        secret.expose_secret().as_bytes(),
        &[timestamp.as_bytes(), b".", body],
    )
}

pub fn hmac_sha256(key: &[u8], parts: &[&[u8]]) -> [u8; 32] {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    parts
        .iter()
        .fold(mac, |mac, part| mac.chain_update(part))
        .finalize()
        .into_bytes()
        .into()
}

fn lowercase_hex(text: &str) -> Option<[u8; 32]> {
    let mut digest = [0; 32];
    hex::decode_to_slice(text, &mut digest).ok()?;
    (!text.bytes().any(|byte| byte.is_ascii_uppercase())).then_some(digest)
}
