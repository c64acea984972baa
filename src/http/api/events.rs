//! Stored events, and the deliveries that were rejected.

use actix_web::web::{Data, Path};
use actix_web::{HttpRequest, HttpResponse};
use serde::Serialize;
use utoipa::ToSchema;

use super::list::{List, list_reply};
use crate::http::Service;
use crate::http::auth::{AdminToken, AnyToken};
use crate::http::params::{EventParams, Paging, Params, QuarantineParams};
use crate::http::problem::{Problem, Reply};
use crate::ledger::events::EventRow;
use crate::ledger::quarantine::QuarantineRow;
use crate::support::time::Timestamp;

/// A stored event, without its body.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct EventRecord {
    id: String,
    #[serde(rename = "type")]
    event_type: Option<String>,
    /// `pending`, `applied` or `held`.
    status: String,
    /// Why the event is held (could not be read): `unknown_type`, `unknown_schema`, `unreadable` or `id_conflict`.
    reason: Option<String>,
    /// The field that could not be read, or the reason why applying the event keeps failing.
    detail: Option<String>,
    deliveries: i64,
    received_at: Timestamp,
    last_received_at: Timestamp,
    /// The Relay-Signature header of the event's first delivery. It is empty once the body has been erased or pruned.
    signature: String,
    resource_kind: Option<String>,
    resource_id: Option<String>,
}

impl From<EventRow> for EventRecord {
    fn from(row: EventRow) -> Self {
        Self {
            id: row.id,
            event_type: row.event_type,
            status: row.status,
            reason: row.reason,
            detail: row.detail,
            deliveries: row.deliveries,
            received_at: row.received_at,
            last_received_at: row.last_received_at,
            signature: row.signature,
            resource_kind: row.resource_kind,
            resource_id: row.resource_id,
        }
    }
}

/// A rejected delivery, without its body.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct QuarantineRecord {
    id: String,
    /// `no_secret_matches` or `timestamp_out_of_tolerance`.
    cause: String,
    received_at: Timestamp,
    /// The combined size of the body and the signature header, in bytes.
    size: i64,
}

impl From<QuarantineRow> for QuarantineRecord {
    fn from(row: QuarantineRow) -> Self {
        Self {
            id: row.id,
            cause: row.cause,
            received_at: row.received_at,
            size: row.size,
        }
    }
}

/// List events, oldest first
#[utoipa::path(get, path = "/v1/events", tag = "events", operation_id = "list_events",
    params(EventParams, Paging),
    responses((status = 200, description = "A page", body = List<EventRecord>)))]
pub(super) async fn list(_: AnyToken, service: Data<Service>, request: HttpRequest) -> Reply {
    let (EventParams { status, event_type }, page) = Params::of(&request).paged()?;
    Ok(list_reply(
        service
            .ledger
            .events()
            .list(status, event_type.as_deref(), page)
            .await?
            .map(EventRecord::from),
    ))
}

/// Get one event
#[utoipa::path(get, path = "/v1/events/{id}", tag = "events", operation_id = "get_event", params(("id" = String, Path)),
    responses((status = 200, description = "The event", body = EventRecord)))]
pub(super) async fn one(_: AnyToken, service: Data<Service>, id: Path<String>) -> Reply {
    Ok(HttpResponse::Ok().json(
        service
            .ledger
            .events()
            .find(&id)
            .await?
            .map(EventRecord::from)
            .ok_or_else(Problem::no_such_event)?,
    ))
}

/// Get an event's body, byte for byte
#[utoipa::path(get, path = "/v1/events/{id}/body", tag = "events", params(("id" = String, Path)),
    responses((status = 200, description = "The bytes that were signed", content_type = "application/octet-stream"),
        (status = 410, description = "They were erased or pruned")))]
pub(super) async fn body(_: AnyToken, service: Data<Service>, id: Path<String>) -> Reply {
    let body = service
        .ledger
        .events()
        .with_body(&id)
        .await?
        .ok_or_else(Problem::no_such_event)?
        .kept_body()
        .ok_or_else(Problem::body_removed)?;
    Ok(HttpResponse::Ok()
        .content_type("application/octet-stream")
        .body(body))
}

/// Admin: list rejected deliveries, oldest first
#[utoipa::path(get, path = "/v1/quarantine", tag = "events",
    params(QuarantineParams, Paging),
    responses((status = 200, description = "A page", body = List<QuarantineRecord>)))]
pub(super) async fn quarantined(
    _: AdminToken,
    service: Data<Service>,
    request: HttpRequest,
) -> Reply {
    let (QuarantineParams { cause }, page) = Params::of(&request).paged()?;
    Ok(list_reply(
        service
            .ledger
            .quarantine()
            .list(cause, page)
            .await?
            .map(QuarantineRecord::from),
    ))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Admitted {
    event_id: String,
}

/// Admin: admit a delivery that was rejected only for its timestamp; returns 409 if its signature is wrong
#[utoipa::path(post, path = "/v1/quarantine/{id}/admit", tag = "events", params(("id" = String, Path)),
    responses((status = 200, description = "It is an event now", body = Admitted)))]
pub(super) async fn admit(token: AdminToken, service: Data<Service>, id: Path<String>) -> Reply {
    Ok(HttpResponse::Ok().json(Admitted {
        event_id: service.inbox.admit(&id, token.remark()).await?,
    }))
}

#[derive(Serialize, ToSchema)]
struct AllAdmitted {
    admitted: usize,
}

/// Admin: admit every delivery that was rejected only for its timestamp
#[utoipa::path(post, path = "/v1/quarantine/admit", tag = "events",
    responses((status = 200, description = "How many", body = AllAdmitted)))]
pub(super) async fn admit_all(token: AdminToken, service: Data<Service>) -> Reply {
    Ok(HttpResponse::Ok().json(AllAdmitted {
        admitted: service.inbox.admit_all(token.remark()).await?,
    }))
}
