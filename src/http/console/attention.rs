//! The work queue, and dismissal.

use actix_web::HttpRequest;
use actix_web::web::{Data, Form, Path};
use askama::Template;
use strum::VariantArray;

use super::page::{Done, Frame, Rendered, oldest_first, render};
use super::session::{Fields, Session};
use super::words;
use crate::http::Service;
use crate::http::api::Located;
use crate::http::params::one_of;
use crate::http::problem::Problem;
use crate::ledger::resources::Needy;
use crate::projection::{Attention, Resource};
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

pub(super) async fn queue(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    #[derive(serde::Deserialize)]
    struct Wanted {
        reason: Option<Attention>,
    }
    let (frame, (Wanted { reason }, page)) =
        (Frame::new(session, &request), oldest_first(&request)?);
    let page = service
        .ledger
        .resources()
        .needing_attention(reason, page)
        .await?;
    let page = page.map(
        |Needy {
             record,
             reason,
             since,
         }| Item {
            reason,
            since,
            resource: record.resource(),
        },
    );
    render(&Queue {
        next: frame.next(&page),
        items: page.items,
        frame,
    })
}

pub(super) async fn dismiss(
    session: Session,
    service: Data<Service>,
    path: Path<Located>,
    request: HttpRequest,
    form: Option<Form<Fields>>,
) -> Rendered {
    let fields = session.check(&request, form)?;
    let reason = one_of(&fields.reason, "")
        .map_err(|error| Problem::bad_request(format!("reason: {error}")))?;
    service
        .ledger
        .resources()
        .dismiss(&path.key()?, reason, fields.note.trim())
        .await?;
    Ok(Done::Dismissed.back_to(fields.next()))
}
