//! The work queue, and dismissal.

use actix_web::HttpRequest;
use actix_web::web::{Data, Path};
use askama::Template;
use strum::VariantArray;

use super::action::Action;
use super::notice::Done;
use super::page::{Frame, Rendered, oldest_first, render};
use super::session::Session;
use crate::http::Service;
use crate::http::api::Located;
use crate::http::params::{Params, reason};
use crate::ledger::attention::Needy;
use crate::ledger::status::OrderCounts;
use crate::rules::{Attention, OrderAttention, OrderState};
use crate::support::time::Timestamp;
use crate::words;

#[derive(Template)]
#[template(config = "src/console/askama.toml", path = "attention.html")]
struct Queue {
    frame: Frame,
    orders: OrderCounts,
    items: Vec<(Needy, Timestamp)>,
    next: Option<String>,
}

impl Queue {
    /// The states of orders that wait for a person, each with its count.
    fn undecided(&self) -> Vec<(OrderState, i64)> {
        let counts = [
            (OrderState::Review, self.orders.review),
            (OrderState::Reversed, self.orders.reversed),
        ];
        counts.into_iter().filter(|(_, count)| *count > 0).collect()
    }

    fn reasons() -> Vec<String> {
        [
            words::choices(Attention::VARIANTS, ""),
            words::choices(OrderAttention::VARIANTS, ""),
        ]
        .concat()
    }
}

pub(super) async fn queue(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Wanted {
        reason: Option<String>,
    }
    let (frame, (wanted, page)) = (
        Frame::new(session, &request),
        oldest_first::<Wanted>(Params::of_form(&request))?,
    );
    if let Some(text) = wanted
        .reason
        .as_ref()
        .filter(|text| text.parse::<OrderAttention>().is_err())
    {
        reason::<Attention>(text)?;
    }
    let page = service
        .ledger
        .needing_attention(wanted.reason.as_deref(), page)
        .await?;
    render(&Queue {
        next: frame.next(&page),
        items: page.items,
        orders: service.status().await?.orders,
        frame,
    })
}

pub(super) async fn dismiss(
    action: Action,
    service: Data<Service>,
    path: Path<Located>,
) -> Rendered {
    service
        .ledger
        .resources()
        .dismiss(&path.key()?, action.reason()?, action.remark()?)
        .await?;
    action.done(Done::Dismissed)
}
