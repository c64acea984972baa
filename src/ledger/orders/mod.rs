//! What the merchant expects to be paid.

mod actions;
pub(super) mod filter;
mod payment;
mod record;
pub(super) mod sql;

use anyhow::Result;

use super::seq::OrderSeq;
use super::{Ledger, Page, PageRequest};
use crate::rules::OrderAttention;
use crate::support::json::excerpt;

pub(crate) use filter::OrderFilter;
pub(crate) use payment::PaymentRecord;
pub(crate) use record::OrderRecord;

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

    /// Takes a payment's `order`, which may be none.
    pub async fn by_seq(self, order: Option<OrderSeq>) -> Result<Option<OrderRecord>> {
        Ok(
            sql::by_seqs(&mut self.0.store.read().await?, order.as_slice())
                .await?
                .pop(),
        )
    }

    /// Returns them oldest first.
    pub async fn payments(self, order: OrderSeq) -> Result<Vec<PaymentRecord>> {
        sql::payments_of(&mut self.0.store.read().await?, &[order]).await
    }

    pub async fn list(
        self,
        filter: &OrderFilter,
        request: PageRequest,
    ) -> Result<Page<OrderRecord>> {
        filter::list(&mut self.0.store.read().await?, filter, request).await
    }
}
