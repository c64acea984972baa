//! The books: a period's figures, its entries, and closing.

use actix_web::web::{Data, Payload};
use actix_web::{HttpRequest, HttpResponse};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{List, input, list_reply};
use crate::http::Service;
use crate::http::auth::{AdminToken, AnyToken};
use crate::http::book_params::{self, BookPeriodParams, EntryParams};
use crate::http::params::{Paging, Params};
use crate::http::problem::Reply;
use crate::ledger::books::{BookEntry, PeriodBooks};
use crate::time::Timestamp;

/// What moved in a period, from opening to closing, for each kind, token and network
#[utoipa::path(get, path = "/v1/books", tag = "books", operation_id = "books", params(BookPeriodParams),
    responses((status = 200, description = "The figures", body = PeriodBooks)))]
pub(super) async fn figures(_: AnyToken, service: Data<Service>, request: HttpRequest) -> Reply {
    let (period, _) = Params::of(&request)
        .parse::<BookPeriodParams>()?
        .period(service.settings.zone)?;
    Ok(HttpResponse::Ok().json(service.ledger.books().of(period).await?))
}

/// A period's entries, in the order of their dates
#[utoipa::path(get, path = "/v1/books/entries", tag = "books", operation_id = "book_entries", params(BookPeriodParams, EntryParams, Paging),
    responses((status = 200, description = "A page of entries", body = List<BookEntry>)))]
pub(super) async fn entries(_: AnyToken, service: Data<Service>, request: HttpRequest) -> Reply {
    let (filter, page) = book_params::entries(Params::of(&request), service.settings.zone)?;
    Ok(list_reply(
        service.ledger.books().entries(&filter, page).await?,
    ))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Close {
    /// A date. All before that day's start is closed.
    to: String,
    /// Without it, RECEIVER_TIME_ZONE.
    zone: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Closed {
    closed_to: Timestamp,
}

/// Admin: close the books, for good
#[utoipa::path(post, path = "/v1/books/close", tag = "books", operation_id = "close_books", request_body = Close,
    responses((status = 200, description = "They are closed", body = Closed), (status = 409, description = "They are closed to a later day")))]
pub(super) async fn close(token: AdminToken, service: Data<Service>, payload: Payload) -> Reply {
    let Close { to, zone } = input::read(&service, payload).await?;
    let zone = zone.map_or(Ok(service.settings.zone), |zone| {
        book_params::named("zone", &zone)
    })?;
    let closed_to = book_params::day_start(&to, zone)?;
    service
        .ledger
        .books()
        .close(closed_to, token.remark())
        .await?;
    Ok(HttpResponse::Ok().json(Closed { closed_to }))
}
