//! `books`

use std::io::{Write, stdout};

use anyhow::Result;
use serde_json::json;

use super::output::{self, Excel, Format};
use super::setup::bad_input;
use super::{Context, Verdict};
use crate::export::{self, hledger::Journal};
use crate::ledger::books::{BookRow, BooksError, EntryFilter};
use crate::ledger::{Ledger, PageRequest};
use crate::time::Period;
use crate::zone::{Bound, Month, Zone};

/// Print what moved in a period, from opening to closing; list its entries; or close it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  relay-receiver books --month 2026-09
  relay-receiver books entries --month 2026-09 --excel > september.csv
  relay-receiver books close --to 2026-10-01")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    period: DaysArgs,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    excel: Excel,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the period's entries, in the order of their dates
    Entries {
        /// A table, or a double-entry journal
        #[arg(long, value_enum, default_value = "csv")]
        format: EntryFormat,
    },
    /// Close all before the day that --to names, for good
    Close {
        #[command(flatten)]
        format: Format,
    },
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum EntryFormat {
    Csv,
    Hledger,
}

/// A period of the merchant's own days.
#[derive(Clone, Copy, clap::Args)]
pub(super) struct DaysArgs {
    /// Such as 2026-09; it stands for both --from and --to
    #[arg(long, global = true)]
    month: Option<Month>,
    /// From the start of this day, or from this time
    #[arg(long, global = true)]
    from: Option<Bound>,
    /// Up to this day or time, which is not included
    #[arg(long, global = true)]
    to: Option<Bound>,
    /// Whose days, by an IANA name; without it, RECEIVER_TIME_ZONE
    #[arg(long, global = true)]
    zone: Option<Zone>,
}

impl DaysArgs {
    pub fn period(self, usual: Zone) -> Result<(Period, Zone)> {
        let zone = self.zone.unwrap_or(usual);
        Ok((
            zone.period(self.month, self.from, self.to)
                .map_err(bad_input)?,
            zone,
        ))
    }
}

pub(super) async fn run(args: Args, context: &Context) -> Result<Verdict> {
    let (ledger, settings) = context.ledger().await?;
    let (period, zone) = args.period.period(settings.zone)?;
    finish_upgrade(&ledger).await?;
    match args.action {
        Some(Action::Entries { .. }) if args.format.json => {
            return Err(bad_input(
                "entries are printed as CSV or as a journal; GET /v1/books/entries gives JSON",
            ));
        }
        Some(Action::Entries {
            format: EntryFormat::Hledger,
        }) if args.excel.excel => return Err(bad_input("--excel is for CSV")),
        Some(Action::Entries { format }) => {
            entries(&ledger, period, zone, format, args.excel).await?
        }
        Some(Action::Close { format }) => {
            let to = period.to.filter(|_| args.period.from.is_none());
            let to = to.ok_or_else(|| {
                bad_input("give --to DATE alone, or --month; all before that end is closed")
            })?;
            ledger
                .books()
                .close(to, context.remark())
                .await
                .map_err(explain)?;
            if format.json || args.format.json {
                output::json(&json!({ "closedTo": to }))?;
            } else {
                output::line(format!(
                    "closed all before {}",
                    zone.format(to.0, "%Y-%m-%d %H:%M %Z")
                ))?;
            }
        }
        None => {
            let books = ledger.books().of(period).await.map_err(explain)?;
            if args.format.json {
                output::json(&books)?;
            } else if args.csv || args.excel.excel {
                args.excel
                    .stdout()?
                    .write_all(&export::books::figures(&books)?)?;
            } else {
                output::table(
                    &BookRow::COLUMNS,
                    books.items.iter().map(|row| row.cells(str::to_owned)),
                )?;
                let closed = books.closed_to.map(|to| {
                    format!(
                        "All before {} is closed.",
                        zone.format(to.0, "%Y-%m-%d %H:%M")
                    )
                });
                output::line(format!(
                    "Days are those of {zone}. {}",
                    closed.as_deref().unwrap_or("Nothing is closed.")
                ))?;
            }
        }
    }
    Ok(Verdict::Done)
}

/// No service may be running to do it.
pub(super) async fn finish_upgrade(ledger: &Ledger) -> Result<()> {
    if ledger.status(&[], false, 0).await?.outdated > 0 {
        output::note("finishing the upgrade, which writes the entries");
        while ledger.resources().upgrade_some().await? {}
    }
    Ok(())
}

/// What is booked meanwhile is left out, so that the entries add up to the figures of one moment.
async fn entries(
    ledger: &Ledger,
    period: Period,
    zone: Zone,
    format: EntryFormat,
    excel: Excel,
) -> Result<()> {
    let books = ledger.books().of(period).await.map_err(explain)?;
    let (journal, beginning) = Journal::begin(&books, zone)?;
    match format {
        EntryFormat::Csv => excel
            .stdout()?
            .write_all(&export::books::entries_header()?)?,
        EntryFormat::Hledger => stdout().write_all(beginning.as_bytes())?,
    }
    let filter = EntryFilter {
        period,
        last_entry: Some(books.last_entry),
        ..EntryFilter::default()
    };
    let mut pager = PageRequest::first(1000).pager();
    while let Some(entries) = pager
        .next(async |page| ledger.books().entries(&filter, page).await.map_err(explain))
        .await?
    {
        stdout().write_all(&match format {
            EntryFormat::Csv => export::books::entries(&entries, zone)?,
            EntryFormat::Hledger => journal.transactions(&entries)?.into_bytes(),
        })?;
    }
    Ok(())
}

fn explain(error: BooksError) -> anyhow::Error {
    match error {
        BooksError::Store(error) => error,
        BooksError::Upgrading(_) => error.into(),
        BooksError::Future(_) | BooksError::Backward(_) => bad_input(error),
    }
}
