//! `report`

use std::io::Write;

use anyhow::Result;

use super::output::{self, Excel, Format};
use super::setup::bad_input;
use super::{Context, Verdict};
use crate::export;
use crate::ledger::report::ReportRow;
use crate::time::Period;
use crate::time::Timestamp;

/// Print exact sums for each kind, token and network
#[derive(clap::Args)]
#[command(
    after_help = "Example, for September:\n  relay-receiver report --from 2026-09-01 --to 2026-10-01"
)]
pub(super) struct Args {
    #[command(flatten)]
    period: PeriodArgs,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    excel: Excel,
    #[command(flatten)]
    format: Format,
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct PeriodArgs {
    /// From this time on; a date alone is midnight UTC
    #[arg(long)]
    from: Option<Timestamp>,
    /// Up to this time, which is not included
    #[arg(long)]
    to: Option<Timestamp>,
}

impl PeriodArgs {
    pub fn period(self) -> Result<Period> {
        Period::new(self.from, self.to).map_err(bad_input)
    }
}

pub(super) async fn run(args: Args, context: &Context) -> Result<Verdict> {
    let period = args.period.period()?;
    let report = context.ledger().await?.0.reports().report(period).await?;
    if args.format.json {
        output::json(&report)?;
    } else if args.csv || args.excel.excel {
        args.excel
            .stdout()?
            .write_all(&export::csv::report(&report)?)?;
    } else {
        output::table(
            &ReportRow::COLUMNS,
            report.items.iter().map(ReportRow::cells),
        )?;
    }
    Ok(Verdict::Done)
}
