//! A ledger's order as a scenario's.

use anyhow::Result;
use serde_json::{Value, json};

use crate::fixtures::orders::ScenarioOrder;
use crate::ledger::Ledger;
use crate::ledger::orders::OrderRecord;
use crate::projection::OrderState;
use crate::projection::order::Terms;
use crate::time::Timestamp;

/// Gives the order, and what to expect of it. `name` gives what stands for an id.
pub(super) async fn export(
    ledger: &Ledger,
    record: &OrderRecord,
    name: impl Fn(&str) -> String,
) -> Result<(ScenarioOrder, Value)> {
    let names = |ids: &[String]| {
        let mut names: Vec<String> = ids.iter().map(|id| name(id)).collect();
        names.sort_unstable();
        names
    };
    let (standing, order) = (&record.standing, record.order());
    let mut expected = json!({ "received": order.received, "payments": names(&order.payments) });

    // A replay has another clock, no dismissals, and the order from the start.
    let (seqs, payments): (Vec<_>, Vec<_>) = ledger
        .orders()
        .payments(record.seq)
        .await?
        .into_iter()
        .unzip();
    let was_in_doubt = ledger
        .resources()
        .by_seqs(&seqs)
        .await?
        .iter()
        .any(|payment| payment.projection.was_ever_in_doubt());
    let accepted = standing.accepted.is_some() && order.state == OrderState::Paid;
    let follows_from_money = !matches!(order.state, OrderState::Open | OrderState::Expired)
        && standing.state_without_its_past(&payments) == order.state;
    if accepted || (follows_from_money && !was_in_doubt) {
        expected["state"] = json!(order.state);
    }
    let terms = Terms {
        payments: names(&standing.terms.payments),
        ..standing.terms.clone()
    };
    Ok((
        ScenarioOrder {
            terms,
            cancelled_at: standing.cancelled_at.map(Timestamp),
            accepted,
        },
        expected,
    ))
}
