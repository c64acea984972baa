//! `compare`

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::books::{DaysArgs, finish_upgrade};
use super::output::{self, Format, or_dash};
use super::setup::{bad_input, kind};
use super::{Context, Verdict, reconcile};
use crate::json::excerpt;
use crate::ledger::comparison::{Comparison, Stated};
use crate::projection::{FactName, Key, Kind, is_hexadecimal};
use crate::table::Table;
use crate::table::figures::{DecimalMark, without_token};

/// Hold a table from Relay's dashboard, or a wallet's statement, against the ledger
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  relay-receiver compare relay.csv --kind payment --id \"Payment ID\" --amount Amount --month 2026-09"
)]
pub(super) struct Args {
    /// CSV, with commas, semicolons or tabs
    file: PathBuf,
    /// payment, wallet_transaction or customer_deposit
    #[arg(long, value_parser = kind)]
    kind: Kind,
    /// The column with Relay's ids, or with transaction hashes
    #[arg(long, value_name = "COLUMN")]
    id: String,
    /// The column with the amounts; without it, only ids are compared
    #[arg(long, value_name = "COLUMN")]
    amount: Option<String>,
    /// Which money the table is about; without it, funding, or a withdrawal's settlement
    #[arg(long, value_parser = PossibleValuesParser::new(FactName::all().filter(|name| name.has_amount()).map(FactName::as_str)).try_map(|name| name.parse::<FactName>()))]
    fact: Option<FactName>,
    /// What stands before the decimals, where a figure like 1,234 leaves that open
    #[arg(long, value_enum, requires = "amount")]
    decimal: Option<DecimalMark>,
    #[command(flatten)]
    period: DaysArgs,
    /// Have the service fetch what is missing here or different
    #[arg(long)]
    fetch: bool,
    #[command(flatten)]
    format: Format,
}

pub(super) async fn run(args: Args, context: &Context) -> Result<Verdict> {
    let statement = read(&args)?;
    let (ledger, settings) = context.ledger().await?;
    let (period, _) = args.period.period(settings.zone)?;
    if period.from.or(period.to).is_some() {
        finish_upgrade(&ledger).await?;
    }
    let comparison = ledger
        .compare(args.kind, args.fact, period, &statement)
        .await?;
    let Comparison {
        missing_here,
        missing_there,
        different,
        booked_elsewhere,
    } = &comparison;
    let groups = [
        ("missing here", missing_here),
        ("missing there", missing_there),
        ("different", different),
    ];
    let agrees = groups.iter().all(|(_, findings)| findings.is_empty());
    if args.format.json {
        output::json(&comparison)?;
    } else if agrees {
        output::line(format!(
            "the table and the ledger agree (ids: {})",
            statement.len()
        ))?;
    } else {
        let rows = groups.iter().flat_map(|(name, findings)| {
            findings.iter().map(move |finding| {
                let lines: Vec<String> = finding.lines.iter().map(u64::to_string).collect();
                [
                    (*name).to_owned(),
                    finding.id.clone(),
                    or_dash(finding.here.as_ref()),
                    or_dash(finding.there.as_ref()),
                    lines.join(", "),
                ]
            })
        });
        output::table(&["finding", "id", "ledger", "table", "line"], rows)?;
    }
    if !booked_elsewhere.is_empty() {
        let some: Vec<String> = booked_elsewhere
            .iter()
            .take(10)
            .map(|id| excerpt(id))
            .collect();
        output::note(format!(
            "note: the books have the money of {} of these, or a part of it, in another period: {}",
            booked_elsewhere.len(),
            some.join(", ")
        ));
    }
    if args.fetch {
        let ids = missing_here
            .iter()
            .chain(different)
            .flat_map(|finding| &finding.to_fetch);
        // Relay's ids have no spaces, so such a row is a remark or a total.
        let keys: Vec<Key> = ids
            .filter(|id| !id.contains(char::is_whitespace))
            .map(|id| Key {
                kind: args.kind,
                id: id.clone(),
            })
            .collect();
        reconcile::request(&ledger, &settings, &keys, true, context.remark()).await?;
        output::note(format!(
            "{} due to be fetched; run `relay-receiver status --wait-idle`, and compare again",
            keys.len()
        ));
    }
    Ok(Verdict::done_if(agrees))
}

fn read(
    Args {
        file,
        id,
        amount,
        decimal,
        ..
    }: &Args,
) -> Result<BTreeMap<String, Stated>> {
    let table = Table::read(file, id, amount.as_deref()).map_err(bad_input)?;
    let amounts = table
        .amounts(*decimal)
        .map_err(|problem| bad_input(format!("{}, {problem}", file.display())))?;
    table.remark(file).into_iter().for_each(output::note);
    let mut statement = BTreeMap::<_, Stated>::new();
    let mut spellings = HashMap::new();
    for (row, figure) in table.rows.into_iter().zip(amounts) {
        let is_hash = row.id.starts_with("0x") && is_hexadecimal(&row.id);
        let id = if is_hash {
            spellings
                .entry(row.id.to_ascii_lowercase())
                .or_insert(row.id)
                .clone()
        } else {
            row.id
        };
        let stated = statement.entry(id).or_default();
        stated.lines.push(row.line);
        stated
            .tokens
            .extend(without_token(&row.other).1.map(str::to_owned));
        if amount.is_some() {
            *stated.amount.get_or_insert_default() += figure;
        }
    }
    Ok(statement)
}
