//! Routes for the decisions that a shop or an operator makes about an order.

use actix_web::HttpResponse;
use actix_web::web::{Data, Path, Payload};
use serde::Deserialize;
use utoipa::ToSchema;

use super::input::{self, Decision, Dismissal, Note};
use super::orders::Referenced;
use crate::http::Service;
use crate::http::auth::{AdminToken, AnyToken};
use crate::http::params::reason;
use crate::http::problem::{Problem, Reply};
use crate::ledger::orders::OrderError;
use crate::ledger::removal::{Erased, Whose};
use crate::rules::Order;
use crate::support::json::excerpt;
use crate::support::time::{Moment, Timestamp};

fn reply(order: Result<Order, OrderError>) -> Reply {
    Ok(HttpResponse::Ok().json(order?))
}

#[derive(Deserialize, ToSchema)]
struct Cancellation {
    /// When the order was cancelled, if that was earlier than now.
    #[schema(value_type = Option<Timestamp>)]
    at: Option<String>,
    #[serde(flatten)]
    decision: Decision,
}

/// Cancel an order, so that money arriving afterwards is late; returns 409 if the order has signalled `order.paid`
#[utoipa::path(post, path = "/v1/orders/{reference}/cancel", tag = "orders", operation_id = "cancel_order", params(Referenced),
    request_body = Option<Cancellation>, responses((status = 200, description = "The order afterwards", body = Order)))]
pub(super) async fn cancel(
    token: AnyToken,
    service: Data<Service>,
    path: Path<Referenced>,
    payload: Payload,
) -> Reply {
    let Cancellation { at, decision } = input::read(&service, payload).await?;
    let parse = |text: String| {
        let wanted = "a time with an offset, such as \"2026-09-20T12:00:00Z\"";
        let refusal = || {
            Problem::bad_request(format!(
                "at must be {wanted}, and is \"{}\"",
                excerpt(&text)
            ))
        };
        Moment::parse(&text).map(Timestamp).ok_or_else(refusal)
    };
    let at = input::not_in_the_future(&service, "at", at.map(parse).transpose()?)?;
    let remark = decision.remark(token.remark())?;
    reply(
        service
            .ledger
            .orders()
            .cancel(&path.reference, at, remark)
            .await,
    )
}

/// Remove an order's cancellation, and recompute its state
#[utoipa::path(post, path = "/v1/orders/{reference}/reopen", tag = "orders", operation_id = "reopen_order", params(Referenced),
    request_body = Option<Decision>, responses((status = 200, description = "The order afterwards", body = Order)))]
pub(super) async fn reopen(
    token: AnyToken,
    service: Data<Service>,
    path: Path<Referenced>,
    payload: Payload,
) -> Reply {
    let decision: Decision = input::read(&service, payload).await?;
    let remark = decision.remark(token.remark())?;
    reply(
        service
            .ledger
            .orders()
            .reopen(&path.reference, remark)
            .await,
    )
}

#[derive(Deserialize, ToSchema)]
struct Attachment {
    /// Relay's id of the payment.
    id: String,
    #[serde(flatten)]
    decision: Decision,
}

/// Attach a payment to an order; a later PUT keeps it; returns 409 if it is attached to or has paid another order
#[utoipa::path(post, path = "/v1/orders/{reference}/payments", tag = "orders", operation_id = "attach_payment", params(Referenced),
    request_body = Attachment, responses((status = 200, description = "The order afterwards", body = Order)))]
pub(super) async fn attach(
    token: AnyToken,
    service: Data<Service>,
    path: Path<Referenced>,
    payload: Payload,
) -> Reply {
    let Attachment { id, decision } = input::read(&service, payload).await?;
    let remark = decision.remark(token.remark())?;
    reply(
        service
            .ledger
            .orders()
            .attach(&path.reference, &id, remark)
            .await,
    )
}

/// Detach a payment from an order; returns 409 if the payment has paid the order
#[utoipa::path(delete, path = "/v1/orders/{reference}/payments/{id}", tag = "orders", operation_id = "detach_payment",
    params(Referenced, ("id" = String, Path)), responses((status = 200, description = "The order afterwards", body = Order)))]
pub(super) async fn detach(
    token: AnyToken,
    service: Data<Service>,
    path: Path<(String, String)>,
) -> Reply {
    let (reference, id) = path.into_inner();
    reply(
        service
            .ledger
            .orders()
            .detach(&reference, &id, token.remark())
            .await,
    )
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Acceptance {
    /// Accept the order even if no money has come for it.
    #[serde(default)]
    without_money: bool,
    #[serde(flatten)]
    decision: Decision,
}

/// Admin: mark an order as paid with the money it has now, and clear its attention; returns 409 if it has no money,
/// unless `withoutMoney` is set
#[utoipa::path(post, path = "/v1/orders/{reference}/accept", tag = "orders", operation_id = "accept_order", params(Referenced),
    request_body = Acceptance, responses((status = 200, description = "The order afterwards", body = Order)))]
pub(super) async fn accept(
    token: AdminToken,
    service: Data<Service>,
    path: Path<Referenced>,
    payload: Payload,
) -> Reply {
    let Acceptance {
        without_money,
        decision,
    } = input::read(&service, payload).await?;
    let remark = decision.remark(token.remark())?;
    reply(
        service
            .ledger
            .orders()
            .accept(&path.reference, without_money, remark)
            .await,
    )
}

/// Record that a person has dealt with an order, and clear its attention; this does not mark the order as paid
#[utoipa::path(post, path = "/v1/orders/{reference}/resolve", tag = "orders", operation_id = "resolve_order", params(Referenced),
    request_body = Decision, responses((status = 200, description = "The order afterwards", body = Order)))]
pub(super) async fn resolve(
    token: AnyToken,
    service: Data<Service>,
    path: Path<Referenced>,
    payload: Payload,
) -> Reply {
    let decision: Decision = input::read(&service, payload).await?;
    let remark = decision.remark(token.remark())?;
    reply(
        service
            .ledger
            .orders()
            .resolve(&path.reference, remark)
            .await,
    )
}

/// Admin: hide one of an order's reasons for attention until other money raises it again
#[utoipa::path(post, path = "/v1/orders/{reference}/dismiss", tag = "orders", operation_id = "dismiss_order", params(Referenced),
    request_body = Dismissal, responses((status = 200, description = "The order afterwards", body = Order)))]
pub(super) async fn dismiss(
    token: AdminToken,
    service: Data<Service>,
    path: Path<Referenced>,
    payload: Payload,
) -> Reply {
    let dismissal: Dismissal = input::read(&service, payload).await?;
    let (reason, remark) = (
        reason(&dismissal.reason)?,
        dismissal.decision.remark(token.remark())?,
    );
    reply(
        service
            .ledger
            .orders()
            .dismiss(&path.reference, reason, remark)
            .await,
    )
}

/// Admin: erase the buyer's data from an order and from every resource with its reference; returns 409 while the order
/// is waiting for money
#[utoipa::path(post, path = "/v1/orders/{reference}/erase", tag = "orders", operation_id = "erase_order", params(Referenced),
    request_body = Note, responses((status = 200, description = "What was erased", body = Erased)))]
pub(super) async fn erase(
    token: AdminToken,
    service: Data<Service>,
    path: Path<Referenced>,
    payload: Payload,
) -> Reply {
    let note: Note = input::read(&service, payload).await?;
    let whose = Whose::Reference(&path.reference);
    Ok(HttpResponse::Ok().json(
        service
            .ledger
            .erase(whose, note.remark(token.remark())?)
            .await?,
    ))
}
