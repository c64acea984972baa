//! Signing in and out.

use std::time::Duration;

use actix_web::HttpRequest;
use actix_web::web::{Data, Form};
use serde::Deserialize;

use super::action::{Fields, refuse_other_sites};
use super::error::{PageError, SignIn};
use super::page::{Rendered, redirect};
use super::session::{self, LASTS, Pass, Session};
use crate::http::params::Params;
use crate::http::{Service, auth};
use crate::settings::Role;
use crate::support::time::Moment;

pub(super) async fn by_token(
    service: Data<Service>,
    request: HttpRequest,
    Form(fields): Form<Fields>,
) -> Rendered {
    refuse_other_sites(&request)?;
    fields.keep(&request);
    let holder = auth::holder_of(fields.token.trim().as_bytes(), &service.settings.holders)
        .filter(|holder| holder.role != Role::App);
    let pass = Pass::Session.issue(&holder.ok_or(PageError::SignIn(SignIn::WrongToken))?.token);
    with_cookie(&service, &request, fields.next(), pass, LASTS).await
}

pub(super) async fn by_link(service: Data<Service>, request: HttpRequest) -> Rendered {
    #[derive(Deserialize)]
    struct Link {
        pass: Option<String>,
    }
    let Link { pass } = Params::of(&request).parse()?;
    let why = if request.query_string().is_empty() {
        SignIn::Needed
    } else {
        SignIn::BadLink
    };
    let (holder, _) = pass
        .and_then(|pass| Pass::Link.signer(&pass, &service.settings.holders))
        .ok_or(PageError::SignIn(why))?;
    with_cookie(
        &service,
        &request,
        "/",
        Pass::Session.issue(&holder.token),
        LASTS,
    )
    .await
}

/// Signs out a viewer or an operator. The session is recorded as ended, so that a copy of its cookie stops working. The
/// form token is not checked, because signing out must work from a tab that an earlier session opened.
pub(super) async fn sign_out(service: Data<Service>, request: HttpRequest) -> Rendered {
    refuse_other_sites(&request)?;
    if let Some(id) = Session::find(&request)
        .await?
        .and_then(|session| session.id)
    {
        service
            .ledger
            .end_session(&id, Moment::now() + LASTS)
            .await?;
    }
    with_cookie(&service, &request, "/", String::new(), Duration::ZERO).await
}

async fn with_cookie(
    service: &Service,
    request: &HttpRequest,
    next: &str,
    pass: String,
    lasts: Duration,
) -> Rendered {
    let name = session::cookie_name(&service.ledger.identity().await?.0);
    Ok(redirect(service, next)
        .cookie(session::cookie(request, &name, pass, lasts)?)
        .finish())
}
