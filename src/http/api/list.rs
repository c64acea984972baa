//! The response of every route that returns a list.

use actix_web::HttpResponse;
use serde::Serialize;
use utoipa::ToSchema;

use crate::ledger::Page;

/// One page of a list.
#[derive(Serialize, ToSchema)]
pub(super) struct List<T> {
    pub items: Vec<T>,
    /// The value to pass as `after` to get the next page. It is null on the last page.
    pub next: Option<String>,
}

pub(super) fn list_reply<T: Serialize>(page: Page<T>) -> HttpResponse {
    HttpResponse::Ok().json(List {
        items: page.items,
        next: page.next.map(|next| next.to_string()),
    })
}
