//! The ledger's names, figures and times as a person reads them. Templates escape all of it.

use std::fmt::Display;

use crate::projection::{Amount, Attention, FactName, Kind, Resource};
use crate::relay::get_path::url_segment;
use crate::time::{Moment, Timestamp};

/// `review_required` as `Review required`.
pub(super) fn label(name: impl Display) -> String {
    let words = name.to_string().replace(['_', '-'], " ");
    let mut letters = words.chars();
    letters
        .next()
        .map(|first| first.to_uppercase().chain(letters).collect())
        .unwrap_or_default()
}

/// `first` goes before the variants, unless it is empty.
pub(super) fn choices(variants: &[impl Display], first: &str) -> Vec<String> {
    [first.to_owned()]
        .into_iter()
        .chain(variants.iter().map(ToString::to_string))
        .filter(|name| !name.is_empty())
        .collect()
}

/// `kind` may be `order` too.
pub(super) fn resource_link(kind: impl Display, id: &str) -> String {
    format!(
        "/{}/{}",
        kind.to_string().parse().map_or("orders", Kind::collection),
        url_segment(id)
    )
}

pub(super) fn body_link(list: &str, id: &str) -> String {
    format!("/{list}/{}/body", url_segment(id))
}

/// A style, and a sign so that the colour is not alone.
pub(super) fn tone(state: impl Display) -> (&'static str, &'static str) {
    match state.to_string().as_str() {
        "paid" | "funded" | "settled" | "applied" | "delivered" => ("good", "✓"),
        "underpaid" | "partial" | "confirming" | "pending" => ("busy", "◐"),
        "unpaid" | "open" | "expired" | "cancelled" => ("plain", "○"),
        "failed" | "refunded" | "dead" | "no_secret_matches" => ("bad", "✕"),
        _ => ("warn", "!"),
    }
}

pub(super) fn fact_meaning(name: &FactName) -> &'static str {
    match name {
        FactName::Funding => "money in",
        FactName::Settlement => "money out",
        FactName::Fee => "the fee's share",
        FactName::Transfer => "between wallets",
    }
}

pub(super) fn explain(reason: &Attention) -> &'static str {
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

/// An amount in two parts, so that a column lines up on the point. No digit that counts is dropped.
pub(super) fn figure(amount: impl Display) -> (String, String) {
    let amount = amount.to_string();
    let (whole, fraction) = amount.split_once('.').unwrap_or((&amount, ""));
    (
        whole
            .strip_prefix('-')
            .map_or_else(|| grouped(whole), |digits| format!("−{}", grouped(digits))),
        format!(".{:0<2}", fraction.trim_end_matches('0')),
    )
}

pub(super) fn whole_figure(amount: impl Display) -> String {
    let (whole, fraction) = figure(amount);
    whole + &fraction
}

/// What came in, or for a withdrawal what went out.
pub(super) fn main_amount(resource: &Resource) -> Option<&Amount> {
    resource
        .fact(FactName::Funding)
        .or(resource.fact(FactName::Settlement))?
        .amount
        .as_ref()
}

pub(super) fn grouped(digits: impl Display) -> String {
    let digits = digits.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

pub(super) fn age(time: &Timestamp) -> String {
    match Moment::now().since(time.0).as_secs() {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    }
}
