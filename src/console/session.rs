//! Console sessions. The cookie holds an expiry time and a random id, signed with the person's bearer token. So every
//! instance accepts the cookie, and removing a token ends all of its sessions.

use std::net::SocketAddr;
use std::time::Duration;

use actix_web::cookie::{Cookie, SameSite};
use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpRequest};
use anyhow::Result;
use futures_util::future::LocalBoxFuture;
use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;

use super::error::{PageError, SignIn};
use crate::http::{Service, auth};
use crate::relay::signature::hmac_sha256;
use crate::settings::{Holder, Role};
use crate::support::time::{HOUR, Moment};
use crate::support::zone::Zone;

pub(super) const LASTS: Duration = HOUR.saturating_mul(12);

/// The purpose of a signed pass. It is signed too, so a sign-in link cannot be used as a session cookie, or vice versa.
#[derive(Clone, Copy, strum::Display)]
pub(super) enum Pass {
    Session,
    Link,
}

impl Pass {
    fn signed(self, token: &SecretString, expiry: i64, id: &str) -> String {
        let signature = hmac_sha256(
            token.expose_secret().as_bytes(),
            &[format!("{self} {expiry} {id}").as_bytes()],
        );
        format!("{expiry}.{id}.{}", hex::encode(signature))
    }

    pub fn issue(self, token: &SecretString) -> String {
        self.signed(
            token,
            (Moment::now() + LASTS).unix_seconds(),
            &format!("{:016x}", fastrand::u64(..)),
        )
    }

    /// Returns the person whose token signed the pass, and the pass's id. Returns `None` if it is invalid or expired.
    pub fn signer<'h>(self, pass: &str, holders: &'h [Holder]) -> Option<(&'h Holder, String)> {
        let mut parts = pass.split('.');
        let expiry = parts
            .next()?
            .parse()
            .ok()
            .filter(|expiry| *expiry > Moment::now().unix_seconds())?;
        let id = parts.next()?;
        let is_signer = |holder: &&Holder| {
            self.signed(&holder.token, expiry, id)
                .as_bytes()
                .ct_eq(pass.as_bytes())
                .into()
        };
        let signer = holders
            .iter()
            .find(is_signer)
            .filter(|holder| holder.role != Role::App)?;
        Some((signer, id.to_owned()))
    }
}

/// Returns a link that signs the token's holder in without revealing the token.
pub(crate) fn sign_in_link(address: SocketAddr, token: &SecretString) -> String {
    format!("http://{address}/sign-in?pass={}", Pass::Link.issue(token))
}

/// Returns a cookie name that is unique to the ledger, because a browser sends a host's cookies to all of its ports.
pub(super) fn cookie_name(identity: &str) -> String {
    format!(
        "relay_console_{}",
        hex::encode(&hmac_sha256(identity.as_bytes(), &[b"cookie"])[..4])
    )
}

/// Builds a cookie that is limited to the console's path, so that another app on the same host does not receive it.
pub(super) fn cookie(
    request: &HttpRequest,
    name: &str,
    value: String,
    lasts: Duration,
) -> Result<Cookie<'static>> {
    let base = &Service::of(request)?.settings.admin_path;
    Ok(Cookie::build(name.to_owned(), value)
        .path(if base.is_empty() { "/" } else { base }.to_owned())
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(request.connection_info().scheme() == "https")
        .max_age(lasts.try_into().unwrap_or_default())
        .finish())
}

/// A signed-in viewer or operator. A page requires sign-in by taking this as an argument.
pub(super) struct Session {
    pub name: String,
    pub role: Role,
    pub account: Option<String>,
    /// The ledger's time zone.
    pub zone: Zone,
    /// The session's id, or `None` if the request used a bearer header instead of a cookie.
    pub id: Option<String>,
    /// The CSRF token that this session's forms must send. It is empty with a bearer header, which no other site can
    /// add.
    pub form_token: String,
}

impl Session {
    pub async fn find(request: &HttpRequest) -> Result<Option<Self>> {
        let Service {
            ledger, settings, ..
        } = Service::of(request)?.as_ref();
        let (identity, account) = ledger.identity().await?;
        let zone = ledger.zone().await?;
        let of = |holder: &Holder, id, form_token| {
            Some(Self {
                name: holder.name.clone()?,
                role: holder.role,
                account: account.clone(),
                zone,
                id,
                form_token,
            })
        };
        if let Some(session) = auth::bearer(request, &settings.holders)
            .and_then(|holder| of(holder, None, String::new()))
        {
            return Ok(Some(session));
        }
        // Try several cookies, because a copy of the ledger served under another path may have set one of the same
        // name.
        let name = cookie_name(&identity);
        let passes: Vec<String> = request
            .cookies()
            .iter()
            .flat_map(|all| all.iter())
            .filter(|cookie| cookie.name() == name)
            .map(|cookie| cookie.value().to_owned())
            .collect();
        for pass in passes.iter().take(4) {
            if let Some((holder, id)) = Pass::Session.signer(pass, &settings.holders)
                && !ledger.has_session_ended(&id).await?
            {
                return Ok(of(
                    holder,
                    Some(id),
                    hex::encode(hmac_sha256(pass.as_bytes(), &[b"form"])),
                ));
            }
        }
        Ok(None)
    }

    pub async fn permitted(request: &HttpRequest) -> Result<Self, PageError> {
        let why = if request.method().is_safe() {
            SignIn::Needed
        } else {
            SignIn::Ended
        };
        let session = Self::find(request).await?.ok_or(PageError::SignIn(why))?;
        auth::permit(session.role, request, true)?;
        Ok(session)
    }
}

impl FromRequest for Session {
    type Error = PageError;
    type Future = LocalBoxFuture<'static, Result<Self, PageError>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let request = request.clone();
        Box::pin(async move { Self::permitted(&request).await })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_serves_its_own_purpose_and_token_until_it_expires() {
        let holders = [
            ("old", Role::Operator),
            ("new", Role::Viewer),
            ("app", Role::App),
        ]
        .map(|(token, role)| Holder {
            name: None,
            role,
            token: token.into(),
        });
        let now = Moment::now().unix_seconds();
        let accepts = |pass: Pass, token: &str, expiry| {
            Pass::Session
                .signer(&pass.signed(&token.into(), expiry, "1"), &holders)
                .is_some()
        };
        assert!(accepts(Pass::Session, "new", now + 60));
        assert!(!accepts(Pass::Session, "new", now - 1));
        assert!(!accepts(Pass::Link, "new", now + 60));
        assert!(!accepts(Pass::Session, "removed", now + 60));
        assert!(!accepts(Pass::Session, "app", now + 60));
    }
}
