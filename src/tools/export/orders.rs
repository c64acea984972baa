//! Converts an order in the ledger into an order in a scenario.

use anyhow::Result;
use serde_json::{Value, json};

use crate::ledger::Ledger;
use crate::ledger::orders::OrderRecord;
use crate::rules::OrderState;
use crate::rules::order::Terms;
use crate::support::time::Timestamp;
use crate::tools::fixtures::orders::ScenarioOrder;

/// Returns the scenario order and its expected result. `name` maps a payment id to the id to export.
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
    let (tracked, order) = (&record.tracked, record.order());
    let mut expected = json!({ "received": order.received, "payments": names(&order.payments) });

    // A replay has a different clock and no dismissals, and it knows the order from the start. So the order's state is
    // expected only if it depends on none of these.
    let (seqs, payments): (Vec<_>, Vec<_>) = ledger
        .orders()
        .payments(record.seq)
        .await?
        .into_iter()
        .map(|record| (record.seq, record.payment))
        .unzip();
    let was_in_doubt = ledger
        .resources()
        .by_seqs(&seqs)
        .await?
        .iter()
        .any(|payment| payment.projection().held_at.is_some() || payment.state.is_in_doubt());
    let accepted = tracked.accepted.is_some() && order.state == OrderState::Paid;
    let follows_from_money = !matches!(order.state, OrderState::Open | OrderState::Expired)
        && tracked.state_without_its_past(&payments) == order.state;
    if accepted || (follows_from_money && !was_in_doubt) {
        expected["state"] = json!(order.state);
    }
    let terms = Terms {
        payments: names(&tracked.terms.payments),
        ..tracked.terms.clone()
    };
    Ok((
        ScenarioOrder {
            terms,
            placed_at: Some(order.placed_at),
            cancelled_at: tracked.cancelled_at.map(Timestamp),
            accepted,
        },
        expected,
    ))
}
