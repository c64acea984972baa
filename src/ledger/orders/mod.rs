//! What the merchant expects to be paid.

mod actions;
mod expiry;
mod record;
pub(super) mod review;
pub(super) mod sql;

use anyhow::Result;

use super::{Ledger, Page, PageRequest};
use crate::json::excerpt;
use crate::projection::OrderAttention;
use crate::projection::order::Payment;

pub(crate) use record::OrderRecord;
pub(crate) use sql::OrderFilter;

#[derive(Debug, thiserror::Error)]
pub(crate) enum OrderError {
    #[error("the reference must have 1 to 255 characters and no control character")]
    BadReference,
    #[error("no order has the reference \"{}\"", excerpt(.0))]
    Unknown(String),
    #[error(
        "the order has signalled order.paid, so its amount, token, network and tolerance are fixed"
    )]
    PriceFixed,
    #[error("the order has signalled order.paid, so it cannot be cancelled")]
    Shipped,
    #[error("the order \"{}\" lists the payment \"{}\" already", excerpt(.order), excerpt(.payment))]
    ListedElsewhere { payment: String, order: String },
    #[error("the payment \"{}\" has paid the order \"{}\", and stays with it", excerpt(.payment), excerpt(.order))]
    PaidElsewhere { payment: String, order: String },
    #[error("payments: this would take from the order \"{}\" a payment that it was shipped on", excerpt(.0))]
    NeedsPayment(String),
    #[error("the order does not show {0}")]
    NotShowing(OrderAttention),
    #[error("the order has changed since that revision; look at it again")]
    Changed,
    #[error(transparent)]
    Store(#[from] anyhow::Error),
}

#[derive(Clone, Copy)]
pub(crate) struct Orders<'a>(&'a Ledger);

impl Ledger {
    pub fn orders(&self) -> Orders<'_> {
        Orders(self)
    }
}

impl Orders<'_> {
    pub async fn find(self, reference: &str) -> Result<Option<OrderRecord>> {
        Ok(
            sql::by_references(&mut self.0.store.read().await?, &[reference])
                .await?
                .pop(),
        )
    }

    /// The order that a payment belongs to.
    pub async fn of_payment(self, payment: i64) -> Result<Option<OrderRecord>> {
        sql::of_payment(&mut self.0.store.read().await?, payment).await
    }

    /// An order's payments, each with its number, oldest first.
    pub async fn payments(self, order: i64) -> Result<Vec<(i64, Payment)>> {
        let found = sql::payments_of(&mut self.0.store.read().await?, &[order]).await?;
        Ok(found.into_values().flatten().collect())
    }

    pub async fn list(
        self,
        filter: &OrderFilter,
        request: PageRequest,
    ) -> Result<Page<OrderRecord>> {
        sql::list(&mut self.0.store.read().await?, filter, request).await
    }
}
