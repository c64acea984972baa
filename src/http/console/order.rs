//! Orders: the list, and one order in plain words.

use actix_web::HttpRequest;
use actix_web::web::{Data, Form, Path};
use askama::Template;
use strum::VariantArray;

use super::page::{Done, Frame, Rendered, newest_first, render};
use super::session::{Fields, Session};
use super::timeline::{self, Line};
use super::words;
use crate::http::Service;
use crate::http::api::Referenced;
use crate::http::params::OrderParams;
use crate::ledger::Page;
use crate::projection::order::{MAX_PAYMENTS, Payment, Standing};
use crate::projection::{Order, OrderAttention, OrderState};
use crate::time::Timestamp;

#[derive(Template)]
#[template(config = "src/http/console/askama.toml", path = "orders.html")]
struct Listed {
    frame: Frame,
    page: Page<Order>,
}

#[derive(Template)]
#[template(config = "src/http/console/askama.toml", path = "order.html")]
struct Shown {
    frame: Frame,
    order: Order,
    standing: Standing,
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
            OrderState::Paid if self.standing.accepted.is_some() => "An operator accepted what came, and your app was signalled to ship it.".to_owned(),
            OrderState::Paid => "The right money came, and your app was signalled to ship it.".to_owned(),
            OrderState::Reversed => "Your app was signalled to ship it, and money has gone or come into doubt since. Stop the shipment if you can, or accept what is left.".to_owned(),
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
            () if !self.standing.counts(payment) => {
                "It does not count: its token or network is not the order's."
            }
            () if self.standing.is_late(payment) => "It came late.",
            () if payment.is_in_doubt => "It is in doubt; its own page says why.",
            () if !payment.is_funded() => "Relay has not called it funded.",
            () => "It counts.",
        }
    }
}

pub(super) fn explain(reason: &OrderAttention) -> String {
    match reason {
        OrderAttention::Overpaid => "More came than was asked. Refund the rest at Relay, or keep it.".to_owned(),
        OrderAttention::PaidLate => "Money came after the order had expired or was cancelled. Accept the order, or refund it at Relay.".to_owned(),
        OrderAttention::PaidTwice => "One of its payments was not needed. Refund that one at Relay.".to_owned(),
        OrderAttention::TooManyPayments => {
            format!("Over {MAX_PAYMENTS} payments name it, and the rest belong to no order. Your shop is probably using one reference for many orders.")
        }
        OrderAttention::WrongToken => "Money came in another token, or on another network. Accept the order, or refund it at Relay.".to_owned(),
    }
}

pub(super) async fn list(
    session: Session,
    service: Data<Service>,
    request: HttpRequest,
) -> Rendered {
    let (params, page) = newest_first::<OrderParams>(&request)?;
    let page = service.ledger.orders().list(&params.into(), page).await?;
    render(&Listed {
        frame: Frame::new(session, &request),
        page: page.map(|record| record.order()),
    })
}

pub(super) async fn show(
    session: Session,
    service: Data<Service>,
    path: Path<Referenced>,
    request: HttpRequest,
) -> Rendered {
    let (frame, record) = (Frame::new(session, &request), path.record(&service).await?);
    let (lines, older) = timeline::of(&service, record.seq, &frame, &request).await?;
    let payments = service
        .ledger
        .orders()
        .payments(record.seq)
        .await?
        .into_iter()
        .map(|(_, payment)| payment)
        .collect();
    render(&Shown {
        frame,
        order: record.order(),
        standing: record.standing,
        payments,
        lines,
        older,
    })
}

pub(super) async fn act(
    session: Session,
    service: Data<Service>,
    path: Path<(String, String)>,
    request: HttpRequest,
    form: Option<Form<Fields>>,
) -> Rendered {
    let (fields, orders, (reference, action)) = (
        session.check(&request, form)?,
        service.ledger.orders(),
        &*path,
    );
    let done = match action.as_str() {
        "accept" => orders
            .accept(reference, fields.remark()?)
            .await
            .map(|_| Done::Accepted),
        "cancel" => orders
            .cancel(reference, None)
            .await
            .map(|_| Done::Cancelled),
        _ => orders
            .dismiss(reference, fields.reason()?, fields.remark()?)
            .await
            .map(|_| Done::Dismissed),
    };
    Ok(done?.back_to(fields.next()))
}
