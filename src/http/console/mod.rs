//! The operator's console: pages rendered on the server, with no script and nothing from elsewhere.

mod attention;
mod lists;
mod overview;
mod page;
mod report;
mod resource;
mod session;
mod timeline;
mod words;

use actix_web::HttpResponse;
use actix_web::web::{self, FormConfig, ServiceConfig};

use super::api::KINDS;

pub(crate) use session::sign_in_link;

pub(super) const POLICY: &str =
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

pub(super) fn routes(config: &mut ServiceConfig) {
    let asset = |content_type: &'static str, text: &'static str| {
        web::get().to(move || async move { HttpResponse::Ok().content_type(content_type).body(text) })
    };
    let of_resource = |action: &str| format!("{KINDS}/{{id}}{action}");
    config
        .app_data(FormConfig::default().limit(32 << 10))
        .route("/console.css", asset("text/css; charset=utf-8", include_str!("console.css")))
        .route("/icon.svg", asset("image/svg+xml", include_str!("icon.svg")))
        .service(web::resource("/sign-in").get(session::by_link).post(session::by_token))
        .route("/sign-out", web::post().to(session::sign_out))
        .route("/", web::get().to(overview::show))
        .route("/search", web::get().to(lists::search))
        .route("/attention", web::get().to(attention::queue))
        .route("/events", web::get().to(lists::events))
        .route("/events/{id}/body", web::get().to(lists::event_body))
        .route("/quarantine", web::get().to(lists::quarantine))
        .route("/quarantine/{id}/body", web::get().to(lists::quarantined_body))
        .route("/quarantine/{id}/admit", web::post().to(lists::admit))
        .route("/pushes", web::get().to(lists::pushes))
        .route("/pushes/retry", web::post().to(lists::retry))
        .route("/report", web::get().to(report::show))
        .route("/report.csv", web::get().to(report::download))
        .route(KINDS, web::get().to(lists::resources))
        .route(&of_resource(""), web::get().to(resource::show))
        .route(&of_resource("/fixture"), web::get().to(resource::fixture))
        .route(&of_resource("/fetch"), web::post().to(resource::fetch))
        .route(&of_resource("/dismiss"), web::post().to(attention::dismiss));
}
