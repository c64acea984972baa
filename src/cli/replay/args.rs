//! The arguments of `replay`.

use std::ffi::OsString;
use std::path::PathBuf;

use reqwest::Url;

use crate::cli::output::Format;
use crate::settings::variables::http_url;

/// Process events or test scenarios offline, with the same code as the service
///
/// For a file of events, prints the resulting resources. For a folder, checks every scenario in it. A scenario is a
/// folder of events with their expected result.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  relay-receiver replay events.jsonl --json\n  relay-receiver replay fixtures --shuffle 20 --junit report.xml\n  relay-receiver replay fixtures --serve -- npm test"
)]
pub(in crate::cli) struct Args {
    /// Event files or scenario folders
    #[arg(value_name = "PATH", required = true)]
    pub(super) paths: Vec<PathBuf>,
    /// Also check the events in N other sequences, with duplicates. If at most N sequences exist, checks them all
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(super) shuffle: usize,
    /// The random seed for --shuffle
    #[arg(long, default_value_t = 1)]
    pub(super) seed: u64,
    /// Overwrite each scenario's expected.json with its current result
    #[arg(long)]
    pub(super) update: bool,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    pub(super) junit: Option<PathBuf>,
    /// Push the changes to your app at this URL. They are signed with RECEIVER_FORWARD_SECRET, or if that is not set,
    /// with whsec_cmVsYXktcmVjZWl2ZXItcmVwbGF5LWtleQ==
    #[arg(long, value_name = "URL", value_parser = http_url)]
    pub(super) forward_to: Option<Url>,
    /// Call the Rust handlers that this program adds, even though the events are not real
    #[arg(long)]
    pub(super) handlers: bool,
    /// Do not set up or list this program's Rust handlers
    #[arg(long, conflicts_with = "handlers")]
    pub(super) no_handlers: bool,
    /// If every scenario passes, load them all into one ledger and serve its feed, API and console, until the test
    /// command ends or you press Ctrl-C
    #[arg(long)]
    pub(super) serve: bool,
    /// A test command to run with --serve. Replay exits with its exit code. Its environment has RECEIVER_ADMIN_URL,
    /// RECEIVER_APP_TOKEN, RECEIVER_ADMIN_TOKEN, RECEIVER_WEBHOOK_URL and RELAY_WEBHOOK_SECRET
    #[arg(last = true, requires = "serve")]
    pub(super) command: Vec<OsString>,
    #[command(flatten)]
    pub(super) format: Format,
}
