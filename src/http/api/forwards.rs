//! Routes for handlers and for the changes that are sent to them, which the API calls forwards.

use actix_web::web::{Data, Path, Payload};
use actix_web::{HttpRequest, HttpResponse};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::input;

use super::list::{List, list_reply};
use crate::http::Service;
use crate::http::auth::{AdminToken, AnyToken};
use crate::http::params::{ForwardParams, HandlerParams, NoFilter, Paging, Params};
use crate::http::problem::Reply;
use crate::ledger::outbox::{Forward, ForwardStatus, HandlerState};
use crate::support::time::Timestamp;

/// The delivery status of one change for one handler.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ForwardRecord {
    /// The change's id.
    id: String,
    /// `push`, or the name of an in-process handler.
    handler: String,
    /// `pending`, `dead`, `delivered` or `skipped`.
    status: String,
    /// The change's cursor in the feed.
    cursor: String,
    /// A resource's kind, or `order`.
    resource_kind: String,
    resource_id: String,
    attempts: i64,
    /// When the next attempt is due. Null while the change waits for an earlier, failed change of the same resource.
    due_at: Option<Timestamp>,
    /// When the last attempt was made. Null before the first attempt.
    attempted_at: Option<Timestamp>,
    error: Option<String>,
}

impl From<Forward> for ForwardRecord {
    fn from(
        Forward {
            handler,
            status,
            change_id,
            cursor,
            subject,
            attempts,
            due_at,
            attempted_at,
            error,
            ..
        }: Forward,
    ) -> Self {
        let (status, resource_kind) = (status.to_string(), subject.kind);
        Self {
            id: change_id,
            handler,
            status,
            cursor,
            resource_kind,
            resource_id: subject.id,
            attempts,
            due_at,
            attempted_at,
            error,
        }
    }
}

/// List the changes that are sent to the app or to a handler, with their delivery status
#[utoipa::path(get, path = "/v1/forwards", tag = "changes", operation_id = "forwards", params(ForwardParams, Paging),
    responses((status = 200, description = "A page", body = List<ForwardRecord>)))]
pub(super) async fn list(_: AnyToken, service: Data<Service>, request: HttpRequest) -> Reply {
    let (ForwardParams { status }, page) = Params::of(&request).paged()?;
    let statuses = status
        .as_ref()
        .map_or(ForwardStatus::UNDELIVERED, std::slice::from_ref);
    Ok(list_reply(
        service
            .ledger
            .outbox()
            .list(statuses, page)
            .await?
            .map(ForwardRecord::from),
    ))
}

#[derive(Serialize, ToSchema)]
struct Retried {
    retried: usize,
}

/// Admin: retry the dead changes, whose automatic retries have ended
#[utoipa::path(post, path = "/v1/forwards/retry", tag = "changes", operation_id = "retry",
    responses((status = 200, description = "How many", body = Retried)))]
pub(super) async fn retry_dead(token: AdminToken, service: Data<Service>) -> Reply {
    Ok(HttpResponse::Ok().json(Retried {
        retried: service.ledger.outbox().retry_dead(token.remark()).await?,
    }))
}

/// Admin: send one change now, even if it was delivered or skipped
#[utoipa::path(post, path = "/v1/forwards/{id}/retry", tag = "changes", params(("id" = String, Path, description = "The change's id"), HandlerParams),
    responses((status = 200, description = "It is due", body = Retried)))]
pub(super) async fn retry_one(
    token: AdminToken,
    service: Data<Service>,
    id: Path<String>,
    request: HttpRequest,
) -> Reply {
    service
        .ledger
        .outbox()
        .retry(
            Params::of(&request).parse::<HandlerParams>()?.name(),
            &id,
            token.remark(),
        )
        .await?;
    Ok(HttpResponse::Ok().json(Retried { retried: 1 }))
}

/// Admin: skip one change, so that the changes waiting behind it can be sent
#[utoipa::path(post, path = "/v1/forwards/{id}/skip", tag = "changes", params(("id" = String, Path, description = "The change's id"), HandlerParams),
    responses((status = 204, description = "It is skipped")))]
pub(super) async fn skip(
    token: AdminToken,
    service: Data<Service>,
    id: Path<String>,
    request: HttpRequest,
) -> Reply {
    service
        .ledger
        .outbox()
        .skip(
            Params::of(&request).parse::<HandlerParams>()?.name(),
            &id,
            token.remark(),
        )
        .await?;
    Ok(HttpResponse::NoContent().finish())
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Handler {
    name: String,
    /// The number of this handler's changes that are pending or dead.
    backlog: i64,
    dead: i64,
    /// Whether an instance is running this handler.
    served: bool,
    failing_since: Option<Timestamp>,
    /// The handler's filter: a list of transitions, where `resources` or `orders` selects every change of that type.
    only: String,
}

/// List every handler that has ever run, except those that were deleted
#[utoipa::path(get, path = "/v1/handlers", tag = "changes", responses((status = 200, description = "All of them", body = List<Handler>)))]
pub(super) async fn handlers(_: AnyToken, service: Data<Service>, request: HttpRequest) -> Reply {
    Params::of(&request).paged::<NoFilter>()?;
    let reply = |HandlerState {
                     name,
                     backlog,
                     dead,
                     is_served,
                     failing_since,
                     only,
                     ..
                 }| Handler {
        name,
        backlog,
        dead,
        served: is_served,
        failing_since,
        only: only.to_string(),
    };
    Ok(HttpResponse::Ok().json(List {
        items: service
            .ledger
            .outbox()
            .handlers()
            .await?
            .into_iter()
            .map(reply)
            .collect(),
        next: None,
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Resend {
    /// The changes that were written at this time or later are sent.
    since: Timestamp,
}

#[derive(Serialize, ToSchema)]
struct Resent {
    resent: usize,
}

/// Admin: resend every stored change since a given time that matches the handler's filter, in order for each resource
#[utoipa::path(post, path = "/v1/handlers/{name}/resend", tag = "changes", params(("name" = String, Path)), request_body = Resend,
    responses((status = 200, description = "How many are due", body = Resent)))]
pub(super) async fn resend(
    token: AdminToken,
    service: Data<Service>,
    name: Path<String>,
    payload: Payload,
) -> Reply {
    let Resend { since } = input::read(&service, payload).await?;
    let resent = service
        .ledger
        .outbox()
        .resend(&name, since, token.remark())
        .await?;
    Ok(HttpResponse::Ok().json(Resent { resent }))
}

/// Admin: delete a handler and its undelivered changes; returns 409 while an instance is running the handler
#[utoipa::path(delete, path = "/v1/handlers/{name}", tag = "changes", params(("name" = String, Path)),
    responses((status = 204, description = "It is forgotten")))]
pub(super) async fn forget(token: AdminToken, service: Data<Service>, name: Path<String>) -> Reply {
    service
        .ledger
        .outbox()
        .forget(&name, token.remark())
        .await?;
    Ok(HttpResponse::NoContent().finish())
}
