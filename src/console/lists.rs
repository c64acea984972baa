//! The lists of resources, of events and of the audit.

use actix_web::HttpRequest;
use actix_web::web::{Data, Path};
use askama::Template;
use strum::VariantArray;

use super::download::raw_body;
use super::page::{Frame, Rendered, newest_first, render};
use super::period;
use super::session::Session;
use crate::http::Service;
use crate::http::api::Located;
use crate::http::params::{AuditParams, EventParams, Params};
use crate::http::period_params::PeriodParams;
use crate::http::problem::Problem;
use crate::http::resource_params::ResourceParams;
use crate::ledger::Page;
use crate::ledger::audit::AuditLine;
use crate::ledger::events::{EventRow, EventStatus};
use crate::ledger::resources::ResourceRecord;
use crate::rules::{Attention, FactName, FactState, Kind};
use crate::words;

#[derive(Template)]
#[template(config = "src/console/askama.toml")]
enum List {
    #[template(path = "resources.html")]
    Resources {
        frame: Frame,
        kind: Kind,
        page: Page<ResourceRecord>,
    },
    #[template(path = "events.html")]
    Events {
        frame: Frame,
        types: Vec<String>,
        page: Page<EventRow>,
    },
    #[template(path = "audit.html")]
    Audit { frame: Frame, page: Page<AuditLine> },
}

pub(super) async fn resources(
    session: Session,
    service: Data<Service>,
    kind: Path<String>,
    request: HttpRequest,
) -> Rendered {
    let mut params = period::params(&request, session.zone)?;
    let period = PeriodParams::take(&mut params, session.zone)?;
    let (params, page) = newest_first::<ResourceParams>(params)?;
    let kind = Located::kind(&kind)?;
    let page = service
        .ledger
        .resources()
        .list(&params.filter(kind, period)?, page)
        .await?;
    render(&List::Resources {
        frame: Frame::new(session, &request),
        kind,
        page,
    })
}

pub(super) async fn events(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let ((EventParams { status, event_type }, page), events) = (
        newest_first(Params::of_form(&request))?,
        service.ledger.events(),
    );
    let page = events.list(status, event_type.as_deref(), page).await?;
    let mut types = events.types().await?;
    types.extend(event_type.filter(|asked| !types.contains(asked)));
    render(&List::Events {
        frame: Frame::new(session, &request),
        types,
        page,
    })
}

pub(super) async fn event_body(_: Session, service: Data<Service>, id: Path<String>) -> Rendered {
    let body = service
        .ledger
        .events()
        .with_body(&id)
        .await?
        .ok_or_else(Problem::no_such_event)?;
    Ok(raw_body(
        body.kept_body().ok_or_else(Problem::body_removed)?,
    ))
}

pub(super) async fn audit(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let (AuditParams { who }, page) = newest_first(Params::of_form(&request))?;
    let page = service.ledger.audit().list(who.as_deref(), page).await?;
    render(&List::Audit {
        frame: Frame::new(session, &request),
        page,
    })
}
