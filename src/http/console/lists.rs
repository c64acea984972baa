//! Search, and the lists of resources, events and rejected deliveries.

use actix_web::HttpRequest;
use actix_web::web::{Data, Form, Path};
use askama::Template;
use strum::VariantArray;

use super::page::{Done, Frame, Rendered, newest_first, raw_body, redirect, render};
use super::session::{Fields, Session};
use super::words;
use crate::http::Service;
use crate::http::api::Located;
use crate::http::params::{EventParams, Params, QuarantineParams, ResourceParams};
use crate::http::problem::Problem;
use crate::ledger::Page;
use crate::ledger::events::{EventRow, EventStatus};
use crate::ledger::quarantine::{Cause, QuarantineRow};
use crate::ledger::resources::Record;
use crate::projection::{Attention, FactName, FactState, Kind, Resource, Subject};

#[derive(Template)]
#[template(config = "src/http/console/askama.toml")]
enum List {
    #[template(path = "search.html")]
    Search {
        frame: Frame,
        found: Vec<Resource>,
        event: Vec<EventRow>,
    },
    #[template(path = "resources.html")]
    Resources {
        frame: Frame,
        kind: Kind,
        page: Page<Resource>,
    },
    #[template(path = "events.html")]
    Events { frame: Frame, page: Page<EventRow> },
    #[template(path = "quarantine.html")]
    Quarantine {
        frame: Frame,
        page: Page<QuarantineRow>,
    },
}

pub(super) async fn search(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    #[derive(serde::Deserialize)]
    struct Search {
        q: Option<String>,
    }
    let text = Params::of(&request)
        .parse::<Search>()?
        .q
        .unwrap_or_default();
    if let Some(order) = service.ledger.orders().search(&text).await? {
        return Ok(redirect(&words::resource_link(
            Subject::ORDER,
            &order.reference,
        )));
    }
    let found = service.ledger.resources().search(&text).await?;
    if let [only] = &found[..] {
        return Ok(redirect(&words::resource_link(only.key.kind, &only.key.id)));
    }
    // An event may name no resource, or not have been applied yet.
    let event = service
        .ledger
        .events()
        .find(text.trim())
        .await?
        .into_iter()
        .collect();
    render(&List::Search {
        frame: Frame::new(session, &request),
        found: found.iter().map(Record::resource).collect(),
        event,
    })
}

pub(super) async fn resources(
    session: Session,
    service: Data<Service>,
    kind: Path<String>,
    request: HttpRequest,
) -> Rendered {
    let (kind, (params, page)) = (
        Located::kind(&kind)?,
        newest_first::<ResourceParams>(&request)?,
    );
    let page = service
        .ledger
        .resources()
        .list(&params.filter(kind)?, page)
        .await?;
    render(&List::Resources {
        frame: Frame::new(session, &request),
        kind,
        page: page.map(|record| record.resource()),
    })
}

pub(super) async fn events(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let (EventParams { status, event_type }, page) = newest_first(&request)?;
    let page = service
        .ledger
        .events()
        .list(status, event_type.as_deref(), page)
        .await?;
    render(&List::Events {
        frame: Frame::new(session, &request),
        page,
    })
}

pub(super) async fn event_body(_: Session, service: Data<Service>, id: Path<String>) -> Rendered {
    Ok(raw_body(
        service
            .ledger
            .events()
            .body(&id)
            .await?
            .ok_or_else(Problem::no_such_event)?,
    ))
}

pub(super) async fn quarantine(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let (QuarantineParams { cause }, page) = newest_first(&request)?;
    let page = service.ledger.quarantine().list(cause, page).await?;
    render(&List::Quarantine {
        frame: Frame::new(session, &request),
        page,
    })
}

pub(super) async fn quarantined_body(
    _: Session,
    service: Data<Service>,
    id: Path<String>,
) -> Rendered {
    let rejected = service.ledger.quarantine().find(&id).await?;
    Ok(raw_body(
        rejected
            .ok_or_else(|| Problem::not_found("no quarantined delivery has this id"))?
            .body,
    ))
}

pub(super) async fn admit(
    session: Session,
    service: Data<Service>,
    id: Path<String>,
    request: HttpRequest,
    form: Option<Form<Fields>>,
) -> Rendered {
    let fields = session.check(&request, form)?;
    service.inbox.admit(&id).await?;
    Ok(Done::Admitted.back_to(fields.next()))
}
