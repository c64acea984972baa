//! The work queue, and dismissal.

use std::collections::HashMap;

use actix_web::HttpRequest;
use actix_web::web::{Data, Form, Path};
use askama::Template;
use strum::VariantArray;

use super::page::{Done, Frame, Rendered, oldest_first, render};
use super::session::{Fields, Session};
use super::words;
use crate::http::Service;
use crate::http::api::Located;
use crate::http::params::{Params, one_of};
use crate::http::problem::Problem;
use crate::projection::{Attention, Resource};
use crate::store::{attention, resources};
use crate::time::Timestamp;

struct Item {
    reason: Attention,
    since: Timestamp,
    resource: Resource,
}

#[derive(Template)]
#[template(config = "src/http/console/askama.toml", path = "attention.html")]
struct Queue {
    frame: Frame,
    items: Vec<Item>,
    next: Option<String>,
}

pub(super) async fn queue(session: Session, service: Data<Service>, request: HttpRequest) -> Rendered {
    let (frame, mut params) = (Frame::new(session, &request), Params::of_form(&request));
    let mut conn = service.ledger.store.read().await?;
    let page = attention::queue(&mut conn, params.choice("reason")?, oldest_first(&mut params)?).await?;
    let records =
        resources::by_seqs(&mut conn, &page.items.iter().map(|item| item.resource).collect::<Vec<_>>()).await?;
    let resources: HashMap<i64, Resource> = records.iter().map(|record| (record.seq, record.resource())).collect();
    let items = page.items.iter().filter_map(|item| {
        Some(Item {
            reason: item.reason.parse().ok()?,
            since: item.since,
            resource: resources.get(&item.resource)?.clone(),
        })
    });
    render(&Queue { next: frame.next(&page), items: items.collect(), frame })
}

pub(super) async fn dismiss(
    session: Session,
    service: Data<Service>,
    path: Path<Located>,
    request: HttpRequest,
    form: Option<Form<Fields>>,
) -> Rendered {
    let fields = session.check(&request, form)?;
    let reason = one_of(&fields.reason, "").map_err(|error| Problem::bad_request(format!("reason: {error}")))?;
    service.ledger.dismiss(&path.key()?, reason, fields.note.trim()).await?;
    Ok(Done::Dismissed.back_to(fields.next()))
}
