//! The reply of every route that lists things.

use actix_web::HttpResponse;
use serde::Serialize;
use utoipa::ToSchema;

use crate::ledger::Page;

/// One page of a list.
#[derive(Serialize, ToSchema)]
pub(super) struct List<T> {
    pub items: Vec<T>,
    /// The `after` of the next page, or null on the last.
    pub next: Option<String>,
}

pub(super) fn list_reply<T: Serialize>(page: Page<T>) -> HttpResponse {
    HttpResponse::Ok().json(List {
        items: page.items,
        next: page.next.map(|next| next.to_string()),
    })
}
