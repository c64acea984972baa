//! The feed, and the pushes.

use std::time::Duration;

use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};
use serde::Serialize;
use utoipa::ToSchema;

use super::{List, Paging, list_reply};
use crate::http::Service;
use crate::http::auth::{AdminToken, AnyToken};
use crate::http::params::Params;
use crate::http::problem::{Problem, Reply};
use crate::ledger::FeedPage;
use crate::settings::source::duration;
use crate::store::forwards::{self, ForwardRecord, ForwardStatus, Which};

const MAX_WAIT: Duration = Duration::from_secs(60);

/// Changes, in the order they were written; a cursor that this database never issued gets 410
#[utoipa::path(get, path = "/v1/changes", tag = "changes",
    params(
        ("after" = Option<String>, Query, description = "A cursor, or `now`; without it, the feed's start"),
        ("wait" = Option<String>, Query, description = "How long to wait for a change, such as `30s`; more than `60s` counts as that"),
        ("limit" = Option<u16>, Query, minimum = 1, maximum = 1000)),
    responses((status = 200, description = "The next changes, perhaps none", body = FeedPage)))]
pub(super) async fn feed(_: AnyToken, service: Data<Service>, request: HttpRequest) -> Reply {
    let mut params = Params::of(&request);
    let (after, limit, wait) = (params.text("after")?, params.limit()?, params.parsed("wait", duration)?);
    params.finish()?;
    let reading = service.ledger.changes(after.as_deref(), limit, wait.unwrap_or_default().min(MAX_WAIT));
    Ok(HttpResponse::Ok()
        .json(service.stopping.run_until_cancelled(reading).await.ok_or_else(Problem::shutting_down)??))
}

/// Changes on their way to the app or a handler
#[utoipa::path(get, path = "/v1/forwards", tag = "changes",
    params(("status" = inline(Option<ForwardStatus>), Query, description = "Without it, those pending or dead"), Paging),
    responses((status = 200, description = "A page", body = List<ForwardRecord>)))]
pub(super) async fn forwards(_: AnyToken, service: Data<Service>, request: HttpRequest) -> Reply {
    let mut params = Params::of(&request);
    let (which, page) = (params.choice("status")?.map_or(Which::Undelivered, Which::Status), params.page()?);
    params.finish()?;
    Ok(list_reply(forwards::list(&mut service.ledger.store.read().await?, which, page).await?))
}

#[derive(Serialize, ToSchema)]
struct Retried {
    retried: usize,
}

/// Admin: send the dead ones again
#[utoipa::path(post, path = "/v1/forwards/retry", tag = "changes", responses((status = 200, description = "How many", body = Retried)))]
pub(super) async fn retry(_: AdminToken, service: Data<Service>) -> Reply {
    Ok(HttpResponse::Ok().json(Retried { retried: service.ledger.retry_dead_forwards().await? }))
}
