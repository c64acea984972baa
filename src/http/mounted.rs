//! The webhook route, packaged so that another program can mount it in its own actix app.

use std::fmt;

use actix_web::dev::{AppService, HttpServiceFactory};
use actix_web::middleware::from_fn;
use actix_web::web;

use super::{Service, unread, webhook};

/// `POST /relay/webhooks` as an actix-web 4 service. It reads the raw body with its own limits, and responds exactly as
/// the receiver's public listener does.
///
/// Your app's middleware must not read the body or require a session on this path, because Relay never retries a 4xx.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
/// use actix_web::{App, test, web};
/// use relay_receiver::testing;
///
/// # let (_folder, settings) = relay_receiver::testing::settings()?;
/// let receiver = relay_receiver::Receiver::builder(settings).mount().await?;
/// let app = App::new().service(receiver.webhook()).route("/", web::get().to(async || "the shop"));
///
/// let body = r#"{"id": "event-1"}"#;
/// let delivery = test::TestRequest::post()
///     .uri("/relay/webhooks")
///     .insert_header(("Relay-Signature", testing::sign(testing::SECRET, body.as_bytes())))
///     .set_payload(body);
/// assert_eq!(delivery.send_request(&test::init_service(app).await).await.status(), 204);
/// # Ok(()) }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Webhook {
    service: web::Data<Service>,
    path: String,
}

impl Webhook {
    pub(super) fn new(service: web::Data<Service>) -> Self {
        Self {
            service,
            path: webhook::PATH.to_owned(),
        }
    }

    /// Serves the webhook at `path` instead of the default path.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), relay_receiver::BoxError> {
    /// use actix_web::{App, test};
    ///
    /// # let (_folder, settings) = relay_receiver::testing::settings()?;
    /// let receiver = relay_receiver::Receiver::builder(settings).mount().await?;
    /// let app = App::new().service(receiver.webhook().at("/hooks/relay"));
    ///
    /// let unsigned = test::TestRequest::post().uri("/hooks/relay");
    /// assert_eq!(unsigned.send_request(&test::init_service(app).await).await.status(), 400);
    /// # Ok(()) }
    /// ```
    pub fn at(self, path: &str) -> Self {
        Self {
            path: path.trim_end_matches('/').to_owned(),
            ..self
        }
    }
}

impl HttpServiceFactory for Webhook {
    fn register(self, app: &mut AppService) {
        for path in [format!("{}/", self.path), self.path] {
            web::resource(path)
                .post(webhook::deliver)
                .app_data(self.service.clone())
                .wrap(from_fn(unread::hold_body))
                .register(app);
        }
    }
}

impl fmt::Debug for Webhook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Webhook")
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}
