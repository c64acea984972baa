//! A payment as its order sees it. It is read from the resource's columns, which is cheaper than its whole state.

use crate::ledger::resources::ResourceRecord;
use crate::ledger::seq::{OrderSeq, ResourceSeq};
use crate::rules::order::Payment;
use crate::support::time::Moment;

#[derive(Clone)]
pub(crate) struct PaymentRecord {
    pub seq: ResourceSeq,
    pub order: Option<OrderSeq>,
    pub payment: Payment,
}

impl PaymentRecord {
    /// `None` for another kind of resource.
    pub fn of(record: &ResourceRecord) -> Option<Self> {
        Some(Self {
            seq: record.seq,
            order: record.order,
            payment: record.payment()?,
        })
    }
}

#[derive(sqlx::FromRow)]
pub(super) struct PaymentRow {
    seq: ResourceSeq,
    order_seq: Option<OrderSeq>,
    id: String,
    reference: Option<String>,
    token: Option<String>,
    network: Option<String>,
    funding_state: Option<String>,
    funding_amount: Option<String>,
    funding_since: Option<Moment>,
    in_doubt: i64,
    erased: i64,
}

impl PaymentRow {
    pub const COLUMNS: &str = "seq, order_seq, id, reference, token, network, funding_state, funding_amount, funding_since, in_doubt, erased";

    pub fn decode(self) -> PaymentRecord {
        let state = self.funding_state.and_then(|state| state.parse().ok());
        let amount = self.funding_amount.and_then(|amount| amount.parse().ok());
        PaymentRecord {
            seq: self.seq,
            order: self.order_seq,
            payment: Payment {
                id: self.id,
                reference: self.reference,
                token: self.token,
                network: self.network,
                funding: state
                    .zip(self.funding_since)
                    .map(|(state, since)| (state, amount, since)),
                is_in_doubt: self.in_doubt != 0,
                is_erased: self.erased != 0,
            },
        }
    }
}
