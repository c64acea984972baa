//! A shop's own actix app, with the webhook beside a route of its own.
//!
//!     RELAY_WEBHOOK_SECRET=whsec_… cargo run --example mounted

use actix_web::error::{ErrorNotFound, ErrorServiceUnavailable};
use actix_web::web::{self, Data, Path};
use actix_web::{App, HttpServer};
use relay_receiver::{BoxError, LedgerReader, Receiver, Settings};

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let address = std::env::var("SHOP_LISTEN").unwrap_or_else(|_| "127.0.0.1:3000".to_owned());
    let receiver = Receiver::builder(Settings::from_env()?).mount().await?;
    let (webhook, ledger) = (receiver.webhook(), Data::new(receiver.ledger()));
    let app = move || {
        App::new()
            .service(webhook.clone())
            .app_data(ledger.clone())
            .route("/orders/{reference}", web::get().to(order_state))
    };
    HttpServer::new(app).bind(address)?.run().await?;
    receiver.stop().await;
    Ok(())
}

/// What a checkout page polls. A real shop checks first that the order is this buyer's.
async fn order_state(
    ledger: Data<LedgerReader>,
    reference: Path<String>,
) -> actix_web::Result<&'static str> {
    let order = ledger
        .order(&reference)
        .await
        .map_err(|_| ErrorServiceUnavailable("try again"))?;
    Ok(order.ok_or(ErrorNotFound("no such order"))?.state.as_str())
}
