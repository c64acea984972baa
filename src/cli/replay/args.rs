//! The arguments of `replay`.

use std::ffi::OsString;
use std::path::PathBuf;

use reqwest::Url;

use crate::cli::output::Format;
use crate::settings::variables::http_url;

/// Run events or scenarios through the real pipeline, offline
///
/// A file of events prints the resources that it gives. A folder checks every scenario under it.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  relay-receiver replay events.jsonl --json\n  relay-receiver replay fixtures --shuffle 20 --junit report.xml\n  relay-receiver replay fixtures --serve -- npm test"
)]
pub(in crate::cli) struct Args {
    /// Events files, and folders of scenarios
    #[arg(value_name = "PATH", required = true)]
    pub(super) paths: Vec<PathBuf>,
    /// Also check N other orders of arrival, with repeats; every one, if there are no more than N
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(super) shuffle: usize,
    /// The seed of those orders
    #[arg(long, default_value_t = 1)]
    pub(super) seed: u64,
    /// Write each scenario's expected.json from what it gives now
    #[arg(long)]
    pub(super) update: bool,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    pub(super) junit: Option<PathBuf>,
    /// Push the changes to an app, signed with RECEIVER_FORWARD_SECRET or else with whsec_cmVsYXktcmVjZWl2ZXItcmVwbGF5LWtleQ==
    #[arg(long, value_name = "URL", value_parser = http_url)]
    pub(super) forward_to: Option<Url>,
    /// Call the handlers that this program adds, with the made-up events
    #[arg(long)]
    pub(super) handlers: bool,
    /// Do not even set those handlers up, or name them
    #[arg(long, conflicts_with = "handlers")]
    pub(super) no_handlers: bool,
    /// If all pass, serve them as one ledger, with its feed, API and console, until the command ends or until Ctrl-C
    #[arg(long)]
    pub(super) serve: bool,
    /// A test command for --serve, whose exit code is passed on. It gets RECEIVER_ADMIN_URL, RECEIVER_APP_TOKEN,
    /// RECEIVER_ADMIN_TOKEN, RECEIVER_WEBHOOK_URL and RELAY_WEBHOOK_SECRET
    #[arg(last = true, requires = "serve")]
    pub(super) command: Vec<OsString>,
    #[command(flatten)]
    pub(super) format: Format,
}
