//! The operator's console: pages rendered on the server, with no script and nothing from elsewhere.

mod action;
mod attention;
mod books;
mod download;
mod error;
mod lists;
mod notice;
mod order;
mod overview;
mod page;
mod period;
mod pushes;
mod quarantine;
mod refusal;
mod report;
mod resource;
mod search;
mod session;
mod sign_in;
mod timeline;

use actix_web::HttpResponse;
use actix_web::web::{self, FormConfig, ServiceConfig};

use crate::http::Console;
use crate::http::api::any_kind;

pub(crate) use session::sign_in_link;

pub(crate) const CONSOLE: Console = Console {
    routes,
    as_page: |response| Box::pin(refusal::as_page(response)),
    sign_in_link,
};

fn routes(config: &mut ServiceConfig) {
    let kinds = any_kind();
    let asset = |content_type: &'static str, text: &'static str| {
        web::get()
            .to(move || async move { HttpResponse::Ok().content_type(content_type).body(text) })
    };
    let of_resource = |action: &str| format!("{kinds}/{{id}}{action}");
    config
        .app_data(FormConfig::default().limit(32 << 10))
        .route(
            "/console.css",
            asset("text/css; charset=utf-8", include_str!("console.css")),
        )
        .route(
            "/icon.svg",
            asset("image/svg+xml", include_str!("icon.svg")),
        )
        .service(
            web::resource("/sign-in")
                .get(sign_in::by_link)
                .post(sign_in::by_token),
        )
        .service(web::resource("/sign-out").post(sign_in::sign_out))
        .service(web::resource(["/", ""]).get(overview::show))
        .service(web::resource("/search").get(search::show))
        .service(web::resource("/attention").get(attention::queue))
        .service(web::resource("/orders").get(order::list))
        .service(web::resource("/orders/{reference}").get(order::show))
        .service(
            web::resource("/orders/{reference}/{action:accept|cancel|dismiss}").post(order::act),
        )
        .service(web::resource("/events").get(lists::events))
        .service(web::resource("/events/{id}/body").get(lists::event_body))
        .service(web::resource("/audit").get(lists::audit))
        .service(web::resource("/quarantine").get(quarantine::list))
        .service(web::resource("/quarantine/admit").post(quarantine::admit_all))
        .service(web::resource("/quarantine/{id}/body").get(quarantine::body))
        .service(web::resource("/quarantine/{id}/admit").post(quarantine::admit))
        .service(web::resource("/pushes").get(pushes::list))
        .service(web::resource("/pushes/retry").post(pushes::retry_dead))
        .service(web::resource("/pushes/{handler}/{id}/retry").post(pushes::retry))
        .service(web::resource("/pushes/{handler}/{id}/skip").post(pushes::skip))
        .service(web::resource("/handlers/{name}/forget").post(pushes::forget))
        .service(web::resource("/problems/{name}/acknowledge").post(overview::acknowledge))
        .service(web::resource("/books").get(books::show))
        .service(web::resource("/books.csv").get(books::download))
        .service(web::resource("/books/entries").get(books::entries))
        .service(web::resource("/books/entries.csv").get(books::download_entries))
        .service(
            web::resource("/books/close")
                .get(books::confirm)
                .post(books::close),
        )
        .service(web::resource("/report").get(report::show))
        .service(web::resource("/report.csv").get(report::download))
        .service(web::resource(&kinds).get(lists::resources))
        .service(web::resource(of_resource("")).get(resource::show))
        .service(web::resource(of_resource("/fixture")).get(resource::fixture))
        .service(web::resource(of_resource("/answers/{step}")).get(resource::answer))
        .service(web::resource(of_resource("/delete")).post(resource::delete))
        .service(web::resource(of_resource("/erase")).post(resource::erase))
        .service(web::resource(of_resource("/fetch")).post(resource::fetch))
        .service(web::resource(of_resource("/dismiss")).post(attention::dismiss));
}
