//! Orders: the list, and one order in plain words.

use actix_web::HttpRequest;
use actix_web::web::{Data, Path};
use askama::Template;
use strum::VariantArray;

use super::action::Action;
use super::notice::Done;
use super::page::{Frame, Rendered, newest_first, render};
use super::session::Session;
use super::timeline::{self, Line};
use crate::http::Service;
use crate::http::api::Referenced;
use crate::http::params::{OrderParams, Params};
use crate::ledger::Page;
use crate::ledger::orders::OrderRecord;
use crate::rules::order::{Payment, TrackedOrder};
use crate::rules::{Order, OrderAttention, OrderState};
use crate::support::time::Timestamp;
use crate::words;

#[derive(Template)]
#[template(config = "src/console/askama.toml", path = "orders.html")]
struct Listed {
    frame: Frame,
    page: Page<OrderRecord>,
}

#[derive(Template)]
#[template(config = "src/console/askama.toml", path = "order.html")]
struct Shown {
    frame: Frame,
    order: Order,
    tracked: TrackedOrder,
    payments: Vec<Payment>,
    lines: Vec<Line>,
    older: Option<String>,
}

impl Shown {
    fn advice(&self) -> String {
        let Order {
            amount,
            token,
            received,
            state,
            ..
        } = &self.order;
        let missing = words::whole_figure((amount.value() - received.value()).to_plain_string());
        match state {
            OrderState::Paid if self.tracked.accepted.is_some() => "An operator accepted what came, and the signal to ship was given.".to_owned(),
            OrderState::Paid => "The right money came, and the signal to ship was given.".to_owned(),
            OrderState::Reversed => "The signal to ship was given, and money has gone or come into doubt since. Stop the shipment if you can, or accept what is left.".to_owned(),
            OrderState::Review => "Money came that cannot pay it as it stands; the table says why. Accept it to ship, or refund it at Relay.".to_owned(),
            OrderState::Underpaid => format!("{missing} {token} is missing. Wait for the rest, accept what came, or refund it at Relay."),
            OrderState::Cancelled => "It was cancelled, and no money came. There is nothing to do.".to_owned(),
            OrderState::Expired => "Its time ran out, and no money came. There is nothing to do.".to_owned(),
            OrderState::Open => "No money has come yet. There is nothing to do but wait.".to_owned(),
        }
    }

    /// What a payment means for the order.
    fn bearing(&self, payment: &Payment) -> &'static str {
        match () {
            () if payment.money().is_none() => "It has no money.",
            () if !self.tracked.counts(payment) => {
                "It does not count: its token or network is not the order's."
            }
            () if self.tracked.late_part(payment) > 0 => "It came late.",
            () if payment.is_in_doubt => "It is in doubt; its own page says why.",
            () if !payment.is_funded() => "Relay has not called it funded.",
            () => "It counts.",
        }
    }
}

pub(super) async fn list(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let (params, page) = newest_first::<OrderParams>(Params::of_form(&request))?;
    let page = service.ledger.orders().list(&params.into(), page).await?;
    render(&Listed {
        frame: Frame::new(session, &request),
        page,
    })
}

pub(super) async fn show(
    session: Session,
    service: Data<Service>,
    path: Path<Referenced>,
    request: HttpRequest,
) -> Rendered {
    let (frame, record) = (Frame::new(session, &request), path.record(&service).await?);
    let (lines, older) = timeline::of(&service, record.seq.into(), None, &frame, &request).await?;
    let payments = service
        .ledger
        .orders()
        .payments(record.seq)
        .await?
        .into_iter()
        .map(|record| record.payment)
        .collect();
    render(&Shown {
        frame,
        order: record.order(),
        tracked: record.tracked,
        payments,
        lines,
        older,
    })
}

pub(super) async fn act(
    action: Action,
    service: Data<Service>,
    path: Path<(String, String)>,
) -> Rendered {
    let (orders, (reference, name), remark) = (service.ledger.orders(), &*path, action.remark()?);
    let done = match name.as_str() {
        "accept" => orders
            .accept(reference, false, remark)
            .await
            .map(|_| Done::Accepted),
        "cancel" => orders
            .cancel(reference, None, remark)
            .await
            .map(|_| Done::Cancelled),
        _ => orders
            .dismiss(reference, action.reason()?, remark)
            .await
            .map(|_| Done::Dismissed),
    };
    action.done(done?)
}
