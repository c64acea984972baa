//! Bearer tokens. A route asks for one by taking `AnyToken` or `AdminToken`.

use std::future::{Ready, ready};

use actix_web::dev::Payload;
use actix_web::http::StatusCode;
use actix_web::web::Data;
use actix_web::{FromRequest, HttpRequest};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use subtle::{Choice, ConstantTimeEq};

use super::Service;
use super::problem::Problem;

/// Compares hashes, so that not even a token's length shows in the time taken.
pub(super) fn is_among(offered: &[u8], tokens: &[SecretString]) -> bool {
    let offered = Sha256::digest(offered);
    tokens
        .iter()
        .fold(Choice::from(0), |any, token| {
            any | Sha256::digest(token.expose_secret())
                .as_slice()
                .ct_eq(&offered)
        })
        .into()
}

pub(super) fn bearer(request: &HttpRequest) -> Option<&[u8]> {
    let (scheme, token) = request
        .headers()
        .get("authorization")?
        .as_bytes()
        .split_at_checked("bearer ".len())?;
    scheme
        .eq_ignore_ascii_case(b"bearer ")
        .then(|| token.trim_ascii())
}

pub(super) struct Token<const ADMIN_ONLY: bool>;
pub(super) type AnyToken = Token<false>;
pub(super) type AdminToken = Token<true>;

impl<const ADMIN_ONLY: bool> FromRequest for Token<ADMIN_ONLY> {
    type Error = Problem;
    type Future = Ready<Result<Self, Problem>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let offered = bearer(request).zip(
            request
                .app_data::<Data<Service>>()
                .map(|service| &service.settings),
        );
        let is_admin =
            offered.is_some_and(|(token, settings)| is_among(token, &settings.admin_tokens));
        let is_app = offered.is_some_and(|(token, settings)| is_among(token, &settings.app_tokens));
        ready(if is_admin || (is_app && !ADMIN_ONLY) {
            Ok(Self)
        } else if is_app {
            Err(Problem::new(
                StatusCode::FORBIDDEN,
                "this route needs RECEIVER_ADMIN_TOKEN",
            ))
        } else {
            Err(Problem::new(
                StatusCode::UNAUTHORIZED,
                "send `Authorization: Bearer` with RECEIVER_APP_TOKEN or RECEIVER_ADMIN_TOKEN",
            ))
        })
    }
}
