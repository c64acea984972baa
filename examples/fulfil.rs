//! The whole receiver, with a handler that ships each paid order once.
//!
//!     SHOP_DATABASE=shop.db RELAY_WEBHOOK_SECRET=whsec_… cargo run --example fulfil -- serve
//!
//! The shop's tables are in `shop.sql`.

use std::process::ExitCode;

use relay_receiver::{Amount, Attention, BoxError, Change, FactName, FactState, Kind};
use sqlx::SqlitePool;
use sqlx::sqlite::SqliteConnectOptions;

/// Reasons to wait for Relay or a person. The others are about money going out.
const HOLD_BACK: [Attention; 5] = [
    Attention::AmountsDisagree,
    Attention::ClosedWithFunds,
    Attention::HeldEvent,
    Attention::Reversed,
    Attention::VersionConflict,
];

fn main() -> ExitCode {
    relay_receiver::run(|receiver| {
        let file = std::env::var("SHOP_DATABASE").unwrap_or_else(|_| "shop.db".to_owned());
        let shop = SqlitePool::connect_lazy_with(SqliteConnectOptions::new().filename(file));
        receiver.handler("fulfil", move |change| fulfil(shop.clone(), change))
    })
}

async fn fulfil(shop: SqlitePool, change: Change) -> Result<(), BoxError> {
    let payment = &change.resource;
    if payment.kind != Kind::Payment {
        return Ok(());
    }
    let mut transaction = shop.begin_with("BEGIN IMMEDIATE").await?;
    // The signal comes in one change only. It is noted, since shipping may have to wait for a later one.
    if change.is_funding_signal() {
        sqlx::query("INSERT OR IGNORE INTO paid (payment) VALUES ($1)")
            .bind(&payment.id)
            .execute(&mut *transaction)
            .await?;
    }
    let price: Option<String> = sqlx::query_scalar(
        "SELECT price FROM orders, paid WHERE reference = $1 AND token = $2 AND payment = $3",
    )
    .bind(&payment.reference)
    .bind(&payment.token)
    .bind(&payment.id)
    .fetch_optional(&mut *transaction)
    .await?;
    let funded = payment
        .fact(FactName::Funding)
        .filter(|funding| funding.state == FactState::Funded);
    if let Some((price, paid)) = price.zip(funded.and_then(|funding| funding.amount.as_ref()))
        && *paid >= price.parse::<Amount>()?
        && !payment
            .attention
            .iter()
            .any(|reason| HOLD_BACK.contains(reason))
    {
        // A change can come twice. The primary key makes the second time do nothing.
        sqlx::query("INSERT OR IGNORE INTO shipments (reference, payment) VALUES ($1, $2)")
            .bind(&payment.reference)
            .bind(&payment.id)
            .execute(&mut *transaction)
            .await?;
    }
    Ok(transaction.commit().await?)
}
