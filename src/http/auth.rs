//! Identifies the caller and checks their role. An API route requires this check by taking an `AnyToken` or
//! `AdminToken` argument, and a console page by taking a `Session`.

use std::future::{Ready, ready};

use actix_web::dev::Payload;
use actix_web::http::StatusCode;
use actix_web::{FromRequest, HttpRequest};
use secrecy::ExposeSecret;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::Service;
use super::problem::Problem;
use crate::ledger::audit::Remark;
use crate::settings::{Holder, Role};

/// Finds the holder of a bearer token. It compares hashes, so that timing does not reveal even a token's length.
pub(crate) fn holder_of<'h>(offered: &[u8], holders: &'h [Holder]) -> Option<&'h Holder> {
    let offered = Sha256::digest(offered);
    holders.iter().find(|holder| {
        Sha256::digest(holder.token.expose_secret())
            .as_slice()
            .ct_eq(&offered)
            .into()
    })
}

pub(crate) fn bearer<'h>(request: &HttpRequest, holders: &'h [Holder]) -> Option<&'h Holder> {
    let (scheme, token) = request
        .headers()
        .get("authorization")?
        .as_bytes()
        .split_at_checked("bearer ".len())?;
    holder_of(token.trim_ascii(), holders).filter(|_| scheme.eq_ignore_ascii_case(b"bearer "))
}

/// Checks the caller's role. Any unsafe HTTP method counts as a change, so new routes refuse viewers automatically.
pub(crate) fn permit(
    role: Role,
    request: &HttpRequest,
    is_for_people: bool,
) -> Result<(), Problem> {
    let refusal = match role {
        Role::App if is_for_people => {
            "this route needs RECEIVER_ADMIN_TOKEN, or a token of RECEIVER_OPERATORS"
        }
        Role::Viewer if !request.method().is_safe() => {
            "a viewer cannot make changes; this request needs an operator"
        }
        _ => return Ok(()),
    };
    Err(Problem::new(StatusCode::FORBIDDEN, refusal))
}

pub(crate) struct Token<const FOR_PEOPLE: bool> {
    who: Option<String>,
}
pub(crate) type AnyToken = Token<false>;
pub(crate) type AdminToken = Token<true>;

impl<const FOR_PEOPLE: bool> Token<FOR_PEOPLE> {
    pub fn remark(&self) -> Remark<'_> {
        Remark::by(self.who.as_deref())
    }

    fn of(request: &HttpRequest) -> Result<Self, Problem> {
        let holder = bearer(request, &Service::of(request)?.settings.holders).ok_or_else(|| {
            Problem::new(
                StatusCode::UNAUTHORIZED,
                "send `Authorization: Bearer` with RECEIVER_APP_TOKEN, RECEIVER_ADMIN_TOKEN or a token of RECEIVER_OPERATORS",
            )
        })?;
        permit(holder.role, request, FOR_PEOPLE)?;
        Ok(Self {
            who: holder.name.clone(),
        })
    }
}

impl<const FOR_PEOPLE: bool> FromRequest for Token<FOR_PEOPLE> {
    type Error = Problem;
    type Future = Ready<Result<Self, Problem>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(Self::of(request))
    }
}
