//! The ledger's names, figures and times as a person reads them, in the console and in alerts. Each of those escapes
//! all of it in its own way. What stands in backticks is a command or a setting.

use std::fmt::Display;
use std::ops::Bound::{Excluded, Unbounded};

use crate::ledger::status::ProblemName;
use crate::relay::get_path::url_segment;
use crate::rules::order::MAX_PAYMENTS;
use crate::rules::{Amount, Attention, Fact, FactName, Kind, OrderAttention, Resource};
use crate::support::time::{Moment, Timestamp};

/// `review_required` as `Review required`.
pub(crate) fn label(name: impl Display) -> String {
    let words = name.to_string().replace(['_', '-'], " ");
    let mut letters = words.chars();
    letters
        .next()
        .map(|first| first.to_uppercase().chain(letters).collect())
        .unwrap_or_default()
}

/// An error's message, with a full stop.
pub(crate) fn sentence(message: &str) -> String {
    let (first, rest) = message.split_at_checked(1).unwrap_or(("", message));
    format!("{}{}.", first.to_uppercase(), rest.trim_end_matches('.'))
}

/// `first` goes before the variants, unless it is empty.
pub(crate) fn choices(variants: &[impl Display], first: &str) -> Vec<String> {
    [first.to_owned()]
        .into_iter()
        .chain(variants.iter().map(ToString::to_string))
        .filter(|name| !name.is_empty())
        .collect()
}

/// Its page, below the console's own path. `kind` may be `order` too.
pub(crate) fn resource_link(kind: impl Display, id: &str) -> String {
    format!(
        "/{}/{}",
        kind.to_string().parse().map_or("orders", Kind::collection),
        url_segment(id)
    )
}

pub(crate) fn body_link(list: &str, id: &str) -> String {
    format!("/{list}/{}/body", url_segment(id))
}

/// A style, and a sign so that the colour is not alone.
pub(crate) fn tone(state: impl Display) -> (&'static str, &'static str) {
    match state.to_string().as_str() {
        "paid" | "funded" | "settled" | "applied" | "delivered" => ("good", "✓"),
        "underpaid" | "partial" | "confirming" | "pending" => ("busy", "◐"),
        "unpaid" | "skipped" | "open" | "expired" | "cancelled" => ("plain", "○"),
        "failed" | "refunded" | "dead" | "failing" | "no_secret_matches" => ("bad", "✕"),
        _ => ("warn", "!"),
    }
}

pub(crate) fn fact_meaning(name: &FactName) -> &'static str {
    name.rule().caption
}

/// For a list, which has columns for funding and settlement only: `Fee: settled`.
pub(crate) fn further_facts(resource: &Resource) -> Vec<String> {
    let further = resource
        .facts
        .range((Excluded(FactName::Settlement), Unbounded));
    let line =
        |(name, fact): (_, &Option<Fact>)| Some(label(format!("{name}: {}", fact.as_ref()?.state)));
    further.filter_map(line).collect()
}

pub(crate) fn explain(reason: &Attention) -> &'static str {
    match reason {
        Attention::AmountsDisagree => {
            "An amount is outstanding although it counts as paid, money is there that Relay does not call funded, or more went out than came in. Check the amounts before you ship."
        }
        Attention::ClosedWithFunds => {
            "Money came in for a payment that was closed. Decide whether to ship or to refund."
        }
        Attention::Failed => "A movement of money failed. Take it up with Relay.",
        Attention::FetchFailing => {
            "The last three fetches failed; the timeline says why. Dismissing this stops the retries."
        }
        Attention::HeldEvent => {
            "An event about it could not be applied, so a fact may be missing. `relay-receiver doctor` shows what to change."
        }
        Attention::Reversed => {
            "Relay once said funded or settled and no longer does, or once stated more money than it does now. If the order has shipped, look into it now."
        }
        Attention::ReviewRequired => {
            "Relay is holding money for a review. Follow it up with Relay."
        }
        Attention::SettledWithoutFunding => {
            "Money went out that was never seen to come in. The funding event is probably late or lost."
        }
        Attention::SettlementOverdue => {
            "The money came in long ago, and has not been paid out. Ask Relay why."
        }
        Attention::VersionConflict => {
            "Two events of the same version disagree. An answer from Relay will decide."
        }
        Attention::VersionGap => {
            "An event is missing. It may still come, or an answer from Relay will make up for it."
        }
    }
}

pub(crate) fn explain_order(reason: &OrderAttention) -> String {
    match reason {
        OrderAttention::ClosedUnderpaid => "Part of the price came, and the order has expired or was cancelled. Refund the money at Relay and resolve the order, or accept it.".to_owned(),
        OrderAttention::PaidEarly => "A payment has this order's reference, but its money came more than a day before the order was placed. Attach it if it really is for this order.".to_owned(),
        OrderAttention::Restoring => "The money is there, but the ledger was restored from a backup, which may lack a cancellation. The order ships when the restore is finished.".to_owned(),
        OrderAttention::Unconfirmed => "Enough money came, but Relay has not confirmed it beyond doubt. Check the payment at Relay, and then accept or resolve the order.".to_owned(),
        OrderAttention::Overpaid => "More came than was asked. Refund the rest at Relay, or keep it.".to_owned(),
        OrderAttention::PaidLate => "Money came after the order had expired or was cancelled. Accept the order, or refund it at Relay.".to_owned(),
        OrderAttention::PaidTwice => "One of its payments was not needed. Refund that one at Relay.".to_owned(),
        OrderAttention::TooManyPayments => {
            format!("Over {MAX_PAYMENTS} payments name it, and the rest belong to no order. Your shop is probably using one reference for many orders.")
        }
        OrderAttention::WrongToken => "Money came in another token, or on another network. Accept the order, or refund it at Relay.".to_owned(),
    }
}

/// A problem's title, and the page that shows more.
pub(crate) fn problem(name: ProblemName) -> (&'static str, Option<&'static str>) {
    use ProblemName::*;
    match name {
        Restoring => (
            "A restore is not finished",
            Some("/orders?attention=restoring"),
        ),
        PaymentsUnclaimed => ("Money came for no order", Some("/payments?order=none")),
        ApplyingStalled => (
            "Events are not being applied",
            Some("/events?status=pending"),
        ),
        BacklogUnserved => ("A handler is not running", Some("/pushes?status=pending")),
        PushesFailing => ("Pushes are failing", Some("/pushes?status=pending")),
        PushesDead => ("Pushes are dead", Some("/pushes?status=dead")),
        HeldEvents => ("Events could not be read", Some("/events?status=held")),
        BadKey => ("Relay refuses the access key", None),
        FetchingPaused => ("Fetching is paused", None),
        DeliveriesRejected => ("Deliveries were rejected", Some("/quarantine")),
        DeliveriesLost => ("Rejected deliveries were dropped", None),
        DeliveriesTooLarge => ("Deliveries were too large", None),
        DeliveriesMisrouted => ("Deliveries came to a wrong path", None),
        DeliveriesUnsigned => ("Deliveries came without a signature", None),
        LogGrowing => ("The database's log is growing", None),
        DeliveriesRefused => ("Deliveries cannot be stored", None),
        SecretsDiffer => ("Instances have different secrets", None),
        AlertsFailing => ("Alerts are not reaching the chat", None),
    }
}

/// The parts that a reason is about, such as `fee of 1.00 USDC and settlement of 99.00 USDC`.
pub(crate) fn stake(parts: &[(FactName, Option<Amount>)], token: &str) -> String {
    let part = |(name, amount): &(FactName, Option<Amount>)| match amount {
        Some(amount) => format!("{name} of {} {token}", whole_figure(amount))
            .trim_end()
            .to_owned(),
        None => format!("{name}, with no amount given"),
    };
    let parts = parts
        .iter()
        .map(part)
        .reduce(|all, part| format!("{all} and {part}"));
    parts.unwrap_or_else(|| "no money is known".to_owned())
}

/// An amount in two parts, so that a column lines up on the point. No digit that counts is dropped.
pub(crate) fn figure(amount: impl Display) -> (String, String) {
    let amount = amount.to_string();
    let (whole, fraction) = amount.split_once('.').unwrap_or((&amount, ""));
    (
        whole
            .strip_prefix('-')
            .map_or_else(|| grouped(whole), |digits| format!("−{}", grouped(digits))),
        format!(".{:0<2}", fraction.trim_end_matches('0')),
    )
}

/// Whether it needs more room than a column of amounts has.
pub(crate) fn is_long(amount: impl Display) -> bool {
    whole_figure(amount).chars().count() > 16
}

pub(crate) fn whole_figure(amount: impl Display) -> String {
    let (whole, fraction) = figure(amount);
    whole + &fraction
}

/// What came in, or for a withdrawal what went out.
pub(crate) fn main_amount(resource: &Resource) -> Option<&Amount> {
    resource
        .fact(FactName::Funding)
        .or(resource.fact(FactName::Settlement))?
        .amount
        .as_ref()
}

pub(crate) fn grouped(digits: impl Display) -> String {
    let digits = digits.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

pub(crate) fn age(time: &Timestamp) -> String {
    span(Moment::now().since(time.0).as_secs())
}

pub(crate) fn span(seconds: u64) -> String {
    match seconds {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    }
}
