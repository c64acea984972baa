//! The routes that monitors ask, which need no token.

use std::time::Duration;

use actix_web::HttpResponse;
use actix_web::web::{self, Data};

use super::Service;
use super::auth::AnyToken;
use super::problem::{Problem, Reply};

pub(super) fn routes(config: &mut web::ServiceConfig) {
    config
        .service(web::resource("/healthz").get(alive).head(alive))
        .service(web::resource("/readyz").get(ready).head(ready));
}

/// Whether the process lives
#[utoipa::path(get, path = "/healthz", tag = "health", security(()), responses((status = 200, description = "It does")))]
pub(super) async fn alive() -> &'static str {
    "ok\n"
}

/// Whether deliveries can be stored
#[utoipa::path(get, path = "/readyz", tag = "health", security(()),
    responses((status = 200, description = "They can"), (status = 503, description = "They cannot")))]
pub(super) async fn ready(service: Data<Service>) -> Reply {
    if service.stopping.is_cancelled() {
        Err(Problem::shutting_down())
    } else if service.inbox.is_ready().await {
        Ok(HttpResponse::Ok().body("ready\n"))
    } else {
        Err(Problem::unavailable(
            "the database does not take deliveries",
        ))
    }
}

/// Under RECEIVER_ADMIN_PATH, which a proxy may show to the world.
pub(super) async fn metrics_with_token(_: AnyToken, service: Data<Service>) -> HttpResponse {
    metrics(service).await
}

/// Metrics for Prometheus
#[utoipa::path(get, path = "/metrics", tag = "health", security(()), responses((status = 200, description = "OpenMetrics text")))]
pub(super) async fn metrics(service: Data<Service>) -> HttpResponse {
    // An outage is when the counters matter most, so they are served without the database too.
    let (status, is_writable) = tokio::join!(
        tokio::time::timeout(Duration::from_secs(3), service.status()),
        service.inbox.is_ready()
    );
    let status = status.ok().and_then(Result::ok);
    HttpResponse::Ok()
        .content_type("application/openmetrics-text; version=1.0.0; charset=utf-8")
        .body(service.metrics.render(status.as_ref(), is_writable))
}
