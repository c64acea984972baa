//! Orders.

use actix_web::web::{Data, Path, Payload};
use actix_web::{HttpRequest, HttpResponse};
use serde::Deserialize;
use utoipa::IntoParams;

use super::input::{self, Decision, Dismissal};
use super::list::{List, list_reply};
use crate::http::Service;
use crate::http::auth::{AdminToken, AnyToken};
use crate::http::params::{NoFilter, OrderParams, Paging, Params, reason};
use crate::http::problem::{Problem, Reply};
use crate::ledger::history::HistoryEntry;
use crate::ledger::orders::{OrderError, OrderRecord};
use crate::rules::Order;
use crate::rules::order::TermsBody;

/// An order, as a path names it.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(crate) struct Referenced {
    /// Your own name for the order.
    pub reference: String,
}

impl Referenced {
    pub async fn record(&self, service: &Service) -> Result<OrderRecord, Problem> {
        let found = service.ledger.orders().find(&self.reference).await?;
        Ok(found.ok_or_else(|| OrderError::Unknown(self.reference.clone()))?)
    }
}

/// Place an order, or edit it; 409 for another price once it has signalled, or for a payment that another order lists
#[utoipa::path(put, path = "/v1/orders/{reference}", tag = "orders", operation_id = "put_order", params(Referenced), request_body = TermsBody,
    responses((status = 201, description = "The new order", body = Order), (status = 200, description = "A repeat or an edit", body = Order)))]
pub(super) async fn put(
    token: AnyToken,
    service: Data<Service>,
    path: Path<Referenced>,
    payload: Payload,
) -> Reply {
    let terms = input::read::<TermsBody>(&service, payload)
        .await?
        .terms()
        .map_err(Problem::bad_request)?;
    let (order, is_new) = service
        .ledger
        .orders()
        .put(&path.reference, terms, token.remark())
        .await?;
    Ok(if is_new {
        HttpResponse::Created()
    } else {
        HttpResponse::Ok()
    }
    .json(order))
}

/// Orders, oldest first
#[utoipa::path(get, path = "/v1/orders", tag = "orders", operation_id = "list_orders", params(OrderParams, Paging),
    responses((status = 200, description = "A page", body = List<Order>)))]
pub(super) async fn list(_: AnyToken, service: Data<Service>, request: HttpRequest) -> Reply {
    let (params, page) = Params::of(&request).paged::<OrderParams>()?;
    Ok(list_reply(
        service
            .ledger
            .orders()
            .list(&params.into(), page)
            .await?
            .map(|record| record.order()),
    ))
}

/// One order
#[utoipa::path(get, path = "/v1/orders/{reference}", tag = "orders", operation_id = "get_order", params(Referenced),
    responses((status = 200, description = "The order", body = Order)))]
pub(super) async fn one(_: AnyToken, service: Data<Service>, path: Path<Referenced>) -> Reply {
    Ok(HttpResponse::Ok().json(path.record(&service).await?.order()))
}

/// All that changed an order
#[utoipa::path(get, path = "/v1/orders/{reference}/history", tag = "orders", operation_id = "order_history", params(Referenced, Paging),
    responses((status = 200, description = "A page", body = List<HistoryEntry>)))]
pub(super) async fn history(
    _: AnyToken,
    service: Data<Service>,
    path: Path<Referenced>,
    request: HttpRequest,
) -> Reply {
    let ((NoFilter {}, page), record) =
        (Params::of(&request).paged()?, path.record(&service).await?);
    Ok(list_reply(service.ledger.history(record.seq, page).await?))
}

/// Cancel an order, so that money which comes from now on is late; 409 once it has signalled
#[utoipa::path(post, path = "/v1/orders/{reference}/cancel", tag = "orders", operation_id = "cancel_order", params(Referenced),
    responses((status = 200, description = "The order afterwards", body = Order)))]
pub(super) async fn cancel(
    token: AnyToken,
    service: Data<Service>,
    path: Path<Referenced>,
) -> Reply {
    Ok(HttpResponse::Ok().json(
        service
            .ledger
            .orders()
            .cancel(&path.reference, None, token.remark())
            .await?,
    ))
}

/// Admin: call an order paid with the money that it has now
#[utoipa::path(post, path = "/v1/orders/{reference}/accept", tag = "orders", operation_id = "accept_order", params(Referenced), request_body = Decision,
    responses((status = 200, description = "The order afterwards", body = Order)))]
pub(super) async fn accept(
    token: AdminToken,
    service: Data<Service>,
    path: Path<Referenced>,
    payload: Payload,
) -> Reply {
    let decision: Decision = input::read(&service, payload).await?;
    Ok(HttpResponse::Ok().json(
        service
            .ledger
            .orders()
            .accept(&path.reference, decision.remark(token.remark())?)
            .await?,
    ))
}

/// Admin: hide a reason for attention until other money causes it
#[utoipa::path(post, path = "/v1/orders/{reference}/dismiss", tag = "orders", operation_id = "dismiss_order", params(Referenced), request_body = Dismissal,
    responses((status = 200, description = "The order afterwards", body = Order)))]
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
    Ok(HttpResponse::Ok().json(
        service
            .ledger
            .orders()
            .dismiss(&path.reference, reason, remark)
            .await?,
    ))
}
