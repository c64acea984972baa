//! Search, and the lists of resources, events, rejected deliveries and pushes.

use actix_web::HttpRequest;
use actix_web::web::{Data, Form, Path};
use askama::Template;
use strum::VariantArray;

use super::page::{Done, Frame, Rendered, newest_first, raw_body, redirect, render};
use super::session::{Fields, Session};
use super::words;
use crate::http::Service;
use crate::http::api::Located;
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::projection::{Attention, FactName, FactState, Kind, Resource};
use crate::store::Page;
use crate::store::events::{self, EventRecord, EventStatus};
use crate::store::forwards::{self, ForwardRecord, ForwardStatus, Which};
use crate::store::quarantine::{self, Cause, QuarantineRecord};
use crate::store::resources::{self, Record};

#[derive(Template)]
#[template(config = "src/http/console/askama.toml")]
enum List {
    #[template(path = "search.html")]
    Search { frame: Frame, found: Vec<Resource>, event: Vec<EventRecord> },
    #[template(path = "resources.html")]
    Resources { frame: Frame, kind: Kind, page: Page<Resource> },
    #[template(path = "events.html")]
    Events { frame: Frame, page: Page<EventRecord> },
    #[template(path = "quarantine.html")]
    Quarantine { frame: Frame, page: Page<QuarantineRecord> },
    #[template(path = "pushes.html")]
    Pushes { frame: Frame, page: Page<ForwardRecord>, dead: i64, has_handlers: bool },
}

pub(super) async fn search(session: Session, service: Data<Service>, request: HttpRequest) -> Rendered {
    let text = Params::of(&request).text("q")?.unwrap_or_default();
    let found = service.ledger.search(&text).await?;
    if let [only] = &found[..] {
        return Ok(redirect(&words::resource_link(only.key.kind, &only.key.id)));
    }
    // An event may name no resource, or not have been applied yet.
    let event = events::find(&mut service.ledger.store.read().await?, text.trim()).await?.into_iter().collect();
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
    let (kind, mut params) = (Located::kind(&kind)?, Params::of_form(&request));
    let page =
        resources::list(&mut service.ledger.store.read().await?, &params.filter(kind)?, newest_first(&mut params)?)
            .await?;
    render(&List::Resources { frame: Frame::new(session, &request), kind, page: page.map(|record| record.resource()) })
}

pub(super) async fn events(session: Session, service: Data<Service>, request: HttpRequest) -> Rendered {
    let mut params = Params::of_form(&request);
    let (status, event_type) = (params.choice("status")?, params.text("type")?);
    let page = events::list(
        &mut service.ledger.store.read().await?,
        status,
        event_type.as_deref(),
        newest_first(&mut params)?,
    )
    .await?;
    render(&List::Events { frame: Frame::new(session, &request), page })
}

pub(super) async fn event_body(_: Session, service: Data<Service>, id: Path<String>) -> Rendered {
    Ok(raw_body(events::body(&mut service.ledger.store.read().await?, &id).await?.ok_or_else(Problem::no_such_event)?))
}

pub(super) async fn quarantine(session: Session, service: Data<Service>, request: HttpRequest) -> Rendered {
    let mut params = Params::of_form(&request);
    let page =
        quarantine::list(&mut service.ledger.store.read().await?, params.choice("cause")?, newest_first(&mut params)?)
            .await?;
    render(&List::Quarantine { frame: Frame::new(session, &request), page })
}

pub(super) async fn quarantined_body(_: Session, service: Data<Service>, id: Path<String>) -> Rendered {
    let rejected = quarantine::find(&mut service.ledger.store.read().await?, &id).await?;
    Ok(raw_body(rejected.ok_or_else(|| Problem::not_found("no quarantined delivery has this id"))?.body))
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

pub(super) async fn pushes(session: Session, service: Data<Service>, request: HttpRequest) -> Rendered {
    let mut params = Params::of_form(&request);
    let mut conn = service.ledger.store.read().await?;
    let page = forwards::list(
        &mut conn,
        params.choice("status")?.map_or(Which::All, Which::Status),
        newest_first(&mut params)?,
    )
    .await?;
    let dead = forwards::count(&mut conn, ForwardStatus::Dead).await?;
    render(&List::Pushes {
        frame: Frame::new(session, &request),
        page,
        dead,
        has_handlers: !service.ledger.handlers.is_empty(),
    })
}

pub(super) async fn retry(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
    form: Option<Form<Fields>>,
) -> Rendered {
    session.check(&request, form)?;
    service.ledger.retry_dead_forwards().await?;
    Ok(Done::Retried.back_to("/pushes"))
}
