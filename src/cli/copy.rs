//! `copy`

use anyhow::{Context as _, Result};
use indicatif::ProgressBar;

use super::setup::bad_input;
use super::{Context, Verdict, output};
use crate::store::copy::{self, NotEmpty};
use crate::store::{Access, Store};

/// Copy the ledger into an empty database of either kind, while the service runs
///
/// The copy is of one moment, with the feed's cursors and all pending work.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  relay-receiver copy --to sqlite://backup.db\n  relay-receiver copy --to postgres://relay@localhost/shop"
)]
pub(super) struct Args {
    /// A sqlite:// or postgres:// URL; PGPASSWORD keeps a password off the command line
    #[arg(long, value_name = "URL")]
    to: String,
}

pub(super) async fn run(args: Args, context: &Context) -> Result<Verdict> {
    // Not parsed by clap, whose message would quote the password.
    let url = context.source()?.database(&args.to).map_err(|problem| bad_input(format!("--to {problem}")))?;
    let (ledger, settings) = context.ledger(Access::Existing).await?;
    let target = Store::open(&url, Access::Create, settings.database_connections).await?;
    let progress = ProgressBar::new_spinner();
    let copied = copy::copy(&ledger.store, &target, |table, rows| {
        progress.set_message(format!("{table}: {rows} rows"));
        progress.tick();
    })
    .await;
    progress.set_message("syncing and checking");
    let finished = target.close_checked().await;
    progress.finish_and_clear();
    let events = copied.map_err(|error| if error.is::<NotEmpty>() { bad_input(error) } else { error })?;
    finished.with_context(|| format!("{url} is not complete; delete it, and copy again"))?;
    output::line(format!("copied {events} events, and all that follows from them, to {url}"))?;
    Ok(Verdict::Done)
}
