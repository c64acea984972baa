//! The health and metrics routes for monitoring. Only `metrics_with_token` needs a token.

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

/// Check whether the process is alive
#[utoipa::path(get, path = "/healthz", tag = "health", security(()), responses((status = 200, description = "The process lives")))]
pub(super) async fn alive() -> &'static str {
    "ok\n"
}

/// Check whether deliveries can be stored
#[utoipa::path(get, path = "/readyz", tag = "health", security(()),
    responses((status = 200, description = "Deliveries can be stored"), (status = 503, description = "Deliveries cannot be stored")))]
pub(super) async fn ready(service: Data<Service>) -> Reply {
    if service.stopping.is_cancelled() {
        Err(Problem::shutting_down())
    } else if service.inbox.is_ready().await {
        Ok(HttpResponse::Ok().body("ready\n"))
    } else {
        Err(Problem::unavailable("the database cannot store deliveries"))
    }
}

/// Serves the metrics under RECEIVER_ADMIN_PATH. This needs a token, because a proxy may expose that path publicly.
pub(super) async fn metrics_with_token(_: AnyToken, service: Data<Service>) -> HttpResponse {
    metrics(service).await
}

/// Metrics for Prometheus
#[utoipa::path(get, path = "/metrics", tag = "health", security(()), responses((status = 200, description = "OpenMetrics text")))]
pub(super) async fn metrics(service: Data<Service>) -> HttpResponse {
    // The counters matter most during an outage, so they are served even if the database is down.
    let (status, is_writable) = tokio::join!(
        tokio::time::timeout(Duration::from_secs(3), service.status()),
        service.inbox.is_ready()
    );
    let status = status.ok().and_then(Result::ok);
    HttpResponse::Ok()
        .content_type("application/openmetrics-text; version=1.0.0; charset=utf-8")
        .body(service.metrics.render(status.as_ref(), is_writable))
}
