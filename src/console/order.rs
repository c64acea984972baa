//! The page of one order, and the decisions that a person can make on it.

use actix_web::HttpRequest;
use actix_web::web::{Data, Path};
use askama::Template;
use serde::Deserialize;

use super::action::Action;
use super::advice::Advice;
use super::notice::Done;
use super::page::{Frame, Rendered, render};
use super::period;
use super::session::Session;
use super::timeline::Timeline;
use crate::http::Service;
use crate::http::api::Referenced;
use crate::http::problem::Problem;
use crate::ledger::orders::OrderError;
use crate::ledger::outbox::{Forward, ForwardStatus};
use crate::ledger::removal::Whose;
use crate::ledger::search::bare;
use crate::rules::order::TrackedOrder;
use crate::rules::{Key, OrderState, Subject};
use crate::support::json::excerpt;
use crate::words;

#[derive(Template)]
#[template(config = "src/console/askama.toml", path = "order.html")]
struct OrderPage {
    frame: Frame,
    advice: Advice,
    timeline: Timeline,
}

impl OrderPage {
    /// Returns the `order.paid` messages to the shop that have failed, were skipped, or wait behind a failed message.
    fn unsent_signals(&self) -> impl Iterator<Item = &Forward> {
        self.timeline.pushes.iter().filter(|push| {
            let has_gone_wrong = push.status != ForwardStatus::Pending
                || push.error.is_some()
                || push.due_at.is_none();
            push.status != ForwardStatus::Delivered
                && has_gone_wrong
                && push.transitions.iter().any(|name| name == "order.paid")
        })
    }
}

pub(super) async fn show(
    session: Session,
    service: Data<Service>,
    path: Path<Referenced>,
    request: HttpRequest,
) -> Rendered {
    let (frame, record) = (Frame::new(session, &request), path.record(&service).await?);
    let payments = service.ledger.orders().payments(record.seq).await?;
    let payments = Vec::from_iter(payments.into_iter().map(|record| record.payment));
    let timeline = Timeline::of_order(&service, record.seq, &payments, &frame, &request).await?;
    let advice = Advice {
        order: record.order(),
        tracked: record.tracked,
        payments,
    };
    render(&OrderPage {
        frame,
        advice,
        timeline,
    })
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Decision {
    Accept,
    AcceptWithoutMoney,
    Resolve,
    Cancel,
    Reopen,
    Attach,
    Detach,
    Dismiss,
}

impl Decision {
    /// Whether the order already reflects this decision. If so, the second click of a double click is not an error.
    fn is_made(self, order: &TrackedOrder, payment: &str) -> bool {
        match self {
            Self::Accept | Self::AcceptWithoutMoney => {
                order.accepted.is_some() && order.state() != Some(OrderState::Reversed)
            }
            Self::Resolve => order.resolved.is_some(),
            Self::Cancel => order.cancelled_at.is_some(),
            Self::Reopen => order.cancelled_at.is_none(),
            Self::Attach => order.terms.lists(payment),
            Self::Detach => !order.terms.lists(payment),
            Self::Dismiss => order.attention().is_empty(),
        }
    }
}

pub(super) async fn decide(
    action: Action,
    service: Data<Service>,
    path: Path<(String, Decision)>,
) -> Rendered {
    let (orders, (reference, decision), remark) =
        (service.ledger.orders(), &*path, action.remark()?);
    let other = action.fields.other.as_str();
    let (result, done) = match decision {
        Decision::Accept => (
            orders.accept(reference, false, remark).await,
            Done::Accepted,
        ),
        Decision::AcceptWithoutMoney => {
            (orders.accept(reference, true, remark).await, Done::Accepted)
        }
        Decision::Resolve => (orders.resolve(reference, remark).await, Done::Resolved),
        Decision::Cancel => {
            let at = period::past_time(other, service.ledger.zone().await?)?;
            (orders.cancel(reference, at, remark).await, Done::Cancelled)
        }
        Decision::Reopen => (orders.reopen(reference, remark).await, Done::Reopened),
        Decision::Attach => (
            orders
                .attach(reference, &known_payment(&service, other).await?, remark)
                .await,
            Done::Attached,
        ),
        Decision::Detach => (
            orders.detach(reference, other, remark).await,
            Done::Detached,
        ),
        Decision::Dismiss => (
            orders.dismiss(reference, action.reason()?, remark).await,
            Done::Dismissed,
        ),
    };
    if let Err(error) = result {
        let now = orders
            .find(reference)
            .await?
            .filter(|_| matches!(error, OrderError::Changed));
        if !now.is_some_and(|record| decision.is_made(&record.tracked, bare(other))) {
            return Err(error.into());
        }
    }
    action.done(done)
}

/// Returns the id only if the ledger knows the payment. Otherwise a mistyped id would be fetched from Relay for a
/// month.
async fn known_payment(service: &Service, typed: &str) -> Result<String, Problem> {
    let keys = [typed, bare(typed)].map(Key::payment);
    let found = service
        .ledger
        .resources()
        .find_all(&keys.each_ref())
        .await?
        .pop();
    let unknown = || {
        Problem::bad_request(format!(
            "no payment has the id \"{}\"; search for it first",
            excerpt(typed)
        ))
    };
    Ok(found.ok_or_else(unknown)?.key.id)
}

pub(super) async fn erase(
    action: Action,
    service: Data<Service>,
    path: Path<Referenced>,
) -> Rendered {
    let erased = service
        .ledger
        .erase(Whose::Reference(&path.reference), action.remark()?)
        .await?;
    let reference = erased.order.as_ref().unwrap_or(&path.reference);
    action.done_at(
        (&erased).into(),
        &words::resource_link(Subject::ORDER, reference),
    )
}
