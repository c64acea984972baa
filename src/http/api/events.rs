//! Stored events, and the deliveries that were rejected.

use actix_web::web::{Data, Path};
use actix_web::{HttpRequest, HttpResponse};
use serde::Serialize;
use utoipa::ToSchema;

use super::{List, Paging, list_reply};
use crate::http::Service;
use crate::http::auth::{AdminToken, AnyToken};
use crate::http::params::Params;
use crate::http::problem::{Problem, Reply};
use crate::store::events::{self, EventRecord, EventStatus};
use crate::store::quarantine::{self, QuarantineRecord};

/// Events, oldest first
#[utoipa::path(get, path = "/v1/events", tag = "events", operation_id = "list_events",
    params(("status" = inline(Option<EventStatus>), Query), ("type" = Option<String>, Query), Paging),
    responses((status = 200, description = "A page", body = List<EventRecord>)))]
pub(super) async fn list(_: AnyToken, service: Data<Service>, request: HttpRequest) -> Reply {
    let mut params = Params::of(&request);
    let (status, event_type, page) = (params.choice("status")?, params.text("type")?, params.page()?);
    params.finish()?;
    Ok(list_reply(events::list(&mut service.ledger.store.read().await?, status, event_type.as_deref(), page).await?))
}

/// One event
#[utoipa::path(get, path = "/v1/events/{id}", tag = "events", operation_id = "get_event", params(("id" = String, Path)),
    responses((status = 200, description = "The event", body = EventRecord)))]
pub(super) async fn one(_: AnyToken, service: Data<Service>, id: Path<String>) -> Reply {
    Ok(HttpResponse::Ok()
        .json(events::find(&mut service.ledger.store.read().await?, &id).await?.ok_or_else(Problem::no_such_event)?))
}

/// An event's body, byte for byte
#[utoipa::path(get, path = "/v1/events/{id}/body", tag = "events", params(("id" = String, Path)),
    responses((status = 200, description = "The bytes that were signed", content_type = "application/octet-stream")))]
pub(super) async fn body(_: AnyToken, service: Data<Service>, id: Path<String>) -> Reply {
    let body = events::body(&mut service.ledger.store.read().await?, &id).await?.ok_or_else(Problem::no_such_event)?;
    Ok(HttpResponse::Ok().content_type("application/octet-stream").body(body))
}

/// Admin: rejected deliveries, oldest first
#[utoipa::path(get, path = "/v1/quarantine", tag = "events",
    params(("cause" = Option<String>, Query, description = "`no_secret_matches` or `timestamp_out_of_tolerance`"), Paging),
    responses((status = 200, description = "A page", body = List<QuarantineRecord>)))]
pub(super) async fn quarantined(_: AdminToken, service: Data<Service>, request: HttpRequest) -> Reply {
    let mut params = Params::of(&request);
    let (cause, page) = (params.choice("cause")?, params.page()?);
    params.finish()?;
    Ok(list_reply(quarantine::list(&mut service.ledger.store.read().await?, cause, page).await?))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Admitted {
    event_id: String,
}

/// Admin: let in a delivery whose signature was right and whose timestamp was not; any other gets 409
#[utoipa::path(post, path = "/v1/quarantine/{id}/admit", tag = "events", params(("id" = String, Path)),
    responses((status = 200, description = "It is an event now", body = Admitted)))]
pub(super) async fn admit(_: AdminToken, service: Data<Service>, id: Path<String>) -> Reply {
    Ok(HttpResponse::Ok().json(Admitted { event_id: service.inbox.admit(&id).await? }))
}
