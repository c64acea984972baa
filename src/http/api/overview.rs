//! The ledger as a whole: its counts and its sums.

use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};

use crate::http::Service;
use crate::http::auth::AnyToken;
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::ledger::{Report, Status};

/// The counts that say whether all is well
#[utoipa::path(get, path = "/v1/status", tag = "overview", responses((status = 200, description = "The counts", body = Status)))]
pub(super) async fn status(_: AnyToken, service: Data<Service>) -> Reply {
    Ok(HttpResponse::Ok().json(service.status().await?))
}

/// Exact sums for each kind, token and network
#[utoipa::path(get, path = "/v1/report", tag = "overview",
    params(
        ("from" = Option<String>, Query, description = "Inclusive: an RFC 3339 time, or a date for midnight UTC"),
        ("to" = Option<String>, Query, description = "Exclusive")),
    responses((status = 200, description = "The sums", body = Report)))]
pub(super) async fn report(_: AnyToken, service: Data<Service>, request: HttpRequest) -> Reply {
    let mut params = Params::of(&request);
    let period = params.period()?;
    params.finish()?;
    Ok(HttpResponse::Ok().json(service.ledger.report(period).await?))
}
