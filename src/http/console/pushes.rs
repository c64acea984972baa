//! Handlers, and the changes on their way to them.

use actix_web::HttpRequest;
use actix_web::web::{Data, Form, Path};
use askama::Template;
use strum::VariantArray;

use super::page::{Done, Frame, Rendered, newest_first, render};
use super::session::{Fields, Session};
use super::words;
use crate::http::Service;
use crate::http::params::ForwardParams;
use crate::ledger::Page;
use crate::ledger::forwards::{Forward, ForwardStatus, HandlerState, Which};
use crate::projection::Only;

#[derive(Template)]
#[template(config = "src/http/console/askama.toml", path = "pushes.html")]
struct Pushes {
    frame: Frame,
    page: Page<Forward>,
    handlers: Vec<HandlerState>,
    dead: i64,
}

pub(super) async fn list(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let ((ForwardParams { status }, page), forwards) =
        (newest_first(&request)?, service.ledger.forwards());
    let statuses = status
        .as_ref()
        .map_or(ForwardStatus::VARIANTS, std::slice::from_ref);
    let (page, handlers) = (
        forwards.list(Which::Statuses(statuses), page).await?,
        forwards.handlers().await?,
    );
    render(&Pushes {
        frame: Frame::new(session, &request),
        page,
        dead: handlers.iter().map(|handler| handler.dead).sum(),
        handlers,
    })
}

pub(super) async fn retry_dead(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
    form: Option<Form<Fields>>,
) -> Rendered {
    session.check(&request, form)?;
    service.ledger.forwards().retry_dead().await?;
    Ok(Done::Retried.back_to("/pushes"))
}

pub(super) async fn retry(
    session: Session,
    service: Data<Service>,
    path: Path<(String, String)>,
    request: HttpRequest,
    form: Option<Form<Fields>>,
) -> Rendered {
    let (fields, (handler, id)) = (session.check(&request, form)?, &*path);
    service.ledger.forwards().retry(handler, id).await?;
    Ok(Done::Hurried.back_to(fields.next()))
}

pub(super) async fn skip(
    session: Session,
    service: Data<Service>,
    path: Path<(String, String)>,
    request: HttpRequest,
    form: Option<Form<Fields>>,
) -> Rendered {
    let (fields, (handler, id)) = (session.check(&request, form)?, &*path);
    service.ledger.forwards().skip(handler, id).await?;
    Ok(Done::Skipped.back_to(fields.next()))
}

pub(super) async fn forget(
    session: Session,
    service: Data<Service>,
    name: Path<String>,
    request: HttpRequest,
    form: Option<Form<Fields>>,
) -> Rendered {
    session.check(&request, form)?;
    service.ledger.forwards().forget(&name).await?;
    Ok(Done::Forgotten.back_to("/pushes"))
}
