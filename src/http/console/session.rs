//! Signing in. The cookie is an expiry time signed with the admin token, so every instance
//! accepts it, nothing is stored, and removing a token ends its sessions.

use std::future::{Ready, ready};
use std::net::SocketAddr;
use std::time::Duration;

use actix_web::cookie::{Cookie, SameSite};
use actix_web::dev::Payload;
use actix_web::http::StatusCode;
use actix_web::web::{Data, Form};
use actix_web::{FromRequest, HttpRequest};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use subtle::ConstantTimeEq;

use super::page::{PageError, Rendered, redirect};
use crate::http::params::{Params, reason};
use crate::http::problem::Problem;
use crate::http::{Service, auth};
use crate::ledger::resources::Remark;
use crate::relay::signature::hmac_sha256;
use crate::time::{HOUR, Moment};

const COOKIE: &str = "relay_console";
const SESSION_LASTS: Duration = HOUR.saturating_mul(12);

/// Keeps a pass that was made for one use from serving the other.
#[derive(Clone, Copy, strum::Display)]
enum Pass {
    Session,
    Link,
}

impl Pass {
    fn signed(self, token: &SecretString, expiry: i64) -> String {
        let signature = hmac_sha256(
            token.expose_secret().as_bytes(),
            &[format!("{self} {expiry}").as_bytes()],
        );
        format!("{expiry}.{}", hex::encode(signature))
    }

    fn issue(self, token: &SecretString) -> String {
        self.signed(token, (Moment::now() + SESSION_LASTS).unix_seconds())
    }

    /// The token that signed it, unless it has expired.
    fn signer<'t>(self, pass: &str, tokens: &'t [SecretString]) -> Option<&'t SecretString> {
        let expiry = pass
            .split_once('.')?
            .0
            .parse()
            .ok()
            .filter(|expiry| *expiry > Moment::now().unix_seconds())?;
        tokens.iter().find(|token| {
            self.signed(token, expiry)
                .as_bytes()
                .ct_eq(pass.as_bytes())
                .into()
        })
    }
}

/// A link that signs in without showing the token.
pub(crate) fn sign_in_link(address: SocketAddr, token: &SecretString) -> String {
    format!("http://{address}/sign-in?pass={}", Pass::Link.issue(token))
}

/// An operator. A page asks for one by taking this.
pub(super) struct Session {
    /// What this session's forms must send back. Empty for a bearer header, which no other site can add.
    pub form_token: String,
}

impl FromRequest for Session {
    type Error = PageError;
    type Future = Ready<Result<Self, PageError>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let tokens = request
            .app_data::<Data<Service>>()
            .map_or(&[][..], |service| &service.settings.admin_tokens);
        let cookie = request
            .cookie(COOKIE)
            .filter(|cookie| Pass::Session.signer(cookie.value(), tokens).is_some());
        ready(
            if auth::bearer(request).is_some_and(|offered| auth::is_among(offered, tokens)) {
                Ok(Self {
                    form_token: String::new(),
                })
            } else if let Some(cookie) = cookie {
                Ok(Self {
                    form_token: hex::encode(hmac_sha256(cookie.value().as_bytes(), &[b"form"])),
                })
            } else {
                let here = request
                    .uri()
                    .path_and_query()
                    .filter(|_| request.method().is_safe());
                Err(PageError::SignIn {
                    next: here.map_or("/".to_owned(), ToString::to_string),
                    refused: false,
                    is_possible: !tokens.is_empty(),
                })
            },
        )
    }
}

/// The fields of every form.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Fields {
    form_token: String,
    token: String,
    next: String,
    reason: String,
    note: String,
    revision: Option<i64>,
}

impl Fields {
    pub fn reason<R: std::str::FromStr + strum::VariantArray + std::fmt::Display>(
        &self,
    ) -> Result<R, Problem> {
        reason(&self.reason)
    }

    pub fn remark(&self) -> Result<Remark<'_>, Problem> {
        Remark::new(self.note.trim(), self.revision).map_err(Problem::bad_request)
    }

    /// Where to go afterwards: a path of this site, whatever was sent.
    pub fn next(&self) -> &str {
        let is_local = self.next.starts_with('/') && !self.next.starts_with("//");
        if is_local
            && self
                .next
                .bytes()
                .all(|byte| byte.is_ascii_graphic() && byte != b'\\')
        {
            &self.next
        } else {
            "/"
        }
    }
}

impl Session {
    pub fn check(
        &self,
        request: &HttpRequest,
        form: Option<Form<Fields>>,
    ) -> Result<Fields, PageError> {
        let fields = form.map(Form::into_inner).unwrap_or_default();
        refuse_other_sites(request)?;
        let is_ours = self.form_token.is_empty()
            || self
                .form_token
                .as_bytes()
                .ct_eq(fields.form_token.as_bytes())
                .into();
        if is_ours {
            Ok(fields)
        } else {
            Err(forbidden(
                "this form is not from your session; go back, reload the page and try again",
            ))
        }
    }
}

fn refuse_other_sites(request: &HttpRequest) -> Result<(), PageError> {
    match request.headers().get("sec-fetch-site") {
        Some(site) if site != "same-origin" && site != "none" => {
            Err(forbidden("another site sent this request"))
        }
        _ => Ok(()),
    }
}

fn forbidden(detail: &str) -> PageError {
    Problem::new(StatusCode::FORBIDDEN, detail).into()
}

pub(super) async fn by_token(
    service: Data<Service>,
    request: HttpRequest,
    Form(fields): Form<Fields>,
) -> Rendered {
    refuse_other_sites(&request)?;
    let tokens = &service.settings.admin_tokens;
    let offered = fields.token.trim();
    if !auth::is_among(offered.as_bytes(), tokens) {
        return Err(PageError::SignIn {
            next: fields.next().to_owned(),
            refused: true,
            is_possible: !tokens.is_empty(),
        });
    }
    with_cookie(
        &request,
        fields.next(),
        Pass::Session.issue(&offered.into()),
        SESSION_LASTS,
    )
}

pub(super) async fn by_link(service: Data<Service>, request: HttpRequest) -> Rendered {
    #[derive(Deserialize)]
    struct Link {
        pass: Option<String>,
    }
    let (tokens, Link { pass }) = (
        &service.settings.admin_tokens,
        Params::of(&request).parse()?,
    );
    match pass.and_then(|pass| Pass::Link.signer(&pass, tokens)) {
        Some(token) => with_cookie(&request, "/", Pass::Session.issue(token), SESSION_LASTS),
        None => Err(PageError::SignIn {
            next: "/".to_owned(),
            refused: false,
            is_possible: !tokens.is_empty(),
        }),
    }
}

pub(super) async fn sign_out(
    session: Session,
    request: HttpRequest,
    form: Option<Form<Fields>>,
) -> Rendered {
    session.check(&request, form)?;
    with_cookie(&request, "/", String::new(), Duration::ZERO)
}

fn with_cookie(request: &HttpRequest, next: &str, value: String, lasts: Duration) -> Rendered {
    let cookie = Cookie::build(COOKIE, value)
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(request.connection_info().scheme() == "https")
        .max_age(lasts.try_into().unwrap_or_default());
    let mut response = redirect(next);
    response
        .add_cookie(&cookie.finish())
        .map_err(anyhow::Error::from)?;
    Ok(response)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_serves_its_own_purpose_and_token_until_it_expires() {
        let (tokens, now) = (
            [SecretString::from("old"), SecretString::from("new")],
            Moment::now().unix_seconds(),
        );
        let accepts = |pass: &str| Pass::Session.signer(pass, &tokens).is_some();
        assert!(accepts(&Pass::Session.signed(&tokens[1], now + 60)));
        assert!(!accepts(&Pass::Session.signed(&tokens[1], now - 1)));
        assert!(!accepts(&Pass::Link.signed(&tokens[1], now + 60)));
        assert!(!accepts(&Pass::Session.signed(&"removed".into(), now + 60)));
    }
}
