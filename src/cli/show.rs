//! `show`

use anyhow::Result;
use serde::Serialize;

use super::output::{self, Format, or_dash};
use super::setup::{bad_input, kind};
use super::{Context, Verdict};
use crate::ledger::resources::{HistoryEntry, Record};
use crate::ledger::{Ledger, PageRequest};
use crate::projection::{Kind, Resource};

/// Print a resource and its history
#[derive(clap::Args)]
#[command(after_help = "Example:\n  relay-receiver show PMI-example")]
pub(super) struct Args {
    /// Its id; or an event's id, a reference, a wallet's id or a transaction hash that leads to one resource
    id: String,
    /// Its kind, should two kinds share the id
    #[arg(long, value_parser = kind)]
    kind: Option<Kind>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Shown {
    resource: Resource,
    history: Vec<HistoryEntry>,
}

pub(super) async fn run(args: Args, context: &Context) -> Result<Verdict> {
    let (ledger, _) = context.ledger().await?;
    let record = find_one(&ledger, &args.id, args.kind).await?;
    let mut shown = Shown {
        resource: record.resource(),
        history: Vec::new(),
    };
    let mut pager = PageRequest::first(1000).pager();
    while let Some(entries) = pager
        .next(|page| ledger.resources().history(record.seq, page))
        .await?
    {
        shown.history.extend(entries);
    }
    if args.format.json {
        output::json(&shown)
    } else {
        print(&shown)
    }?;
    Ok(Verdict::Done)
}

pub(super) async fn find_one(ledger: &Ledger, text: &str, kind: Option<Kind>) -> Result<Record> {
    let mut found = ledger.resources().search(text).await?;
    found.retain(|record| kind.is_none_or(|kind| kind == record.key.kind));
    if found.iter().any(|record| record.key.id == text) {
        found.retain(|record| record.key.id == text);
    }
    if found.len() > 1 {
        let keys: Vec<_> = found
            .iter()
            .take(10)
            .map(|record| record.key.to_string())
            .collect();
        return Err(bad_input(format!(
            "{text:?} leads to several resources ({}); give one's id, and --kind if need be",
            keys.join(", ")
        )));
    }
    found.pop().ok_or_else(|| {
        bad_input(format!(
            "nothing is known of {text:?}; `relay-receiver reconcile KIND ID` asks Relay"
        ))
    })
}

fn print(Shown { resource, history }: &Shown) -> Result<()> {
    let attention: Vec<_> = resource
        .attention
        .iter()
        .map(|reason| reason.as_str())
        .collect();
    let labels = [
        (resource.kind.as_str(), Some(resource.id.clone())),
        (
            "version",
            resource.version.map(|version| version.to_string()),
        ),
        ("status", resource.status.clone()),
        ("token", resource.token.clone()),
        ("network", resource.network.clone()),
        ("reference", resource.reference.clone()),
        ("wallet", resource.wallet_id.clone()),
        ("hash", resource.tx_hash.clone()),
        (
            "attention",
            Some(attention.join(", ")).filter(|reasons| !reasons.is_empty()),
        ),
    ];
    output::table(
        &[],
        labels
            .into_iter()
            .filter_map(|(name, value)| Some([name.to_owned(), value?])),
    )?;
    output::line("")?;
    let facts = resource.facts.iter().map(|(name, fact)| {
        let fact = fact.as_ref();
        let amount = fact.and_then(|fact| fact.amount.as_ref());
        [
            name.to_string(),
            or_dash(fact.map(|fact| fact.state)),
            or_dash(amount),
            or_dash(fact.map(|fact| fact.since)),
            or_dash(fact.map(|fact| &fact.source)),
        ]
    });
    output::table(&["fact", "state", "amount", "since", "source"], facts)?;
    output::line("")?;
    let entries = history.iter().map(|entry| {
        let what = entry.event_type.as_ref().unwrap_or(&entry.entry_type);
        let remarks = [
            entry.reason.clone(),
            entry.detail.clone(),
            entry.late.filter(|late| *late).map(|_| "late".to_owned()),
        ];
        let repeats = entry
            .deliveries
            .filter(|count| *count > 1)
            .map(|count| format!("delivered {count} times"));
        let remarks = remarks
            .into_iter()
            .flatten()
            .chain(repeats)
            .collect::<Vec<_>>()
            .join("; ");
        [
            entry.at.to_string(),
            what.clone(),
            or_dash(entry.version),
            or_dash(entry.outcome.as_ref()),
            entry.changed.join(", "),
            remarks,
        ]
    });
    output::table(
        &["at", "what", "version", "outcome", "changed", "remarks"],
        entries,
    )
}
