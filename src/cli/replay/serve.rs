//! `replay --serve`: every scenario in one ledger, for a shop's own tests.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitStatus;

use anyhow::{Context as _, Result};

use crate::cli::setup::bad_input;
use crate::cli::{Verdict, output};
use crate::fixtures::outcome::Outcome;
use crate::fixtures::run::SECRET;
use crate::fixtures::runner::{Recipients, Runner};
use crate::fixtures::scenario::Scenario;
use crate::http::console;
use crate::json::excerpt;
use crate::projection::Kind;
use crate::relay::envelope::Envelope;
use crate::relay::profile::Profile;
use crate::testing::served::Served;

/// Which scenario has each id and reference. Two that shared one would change each other's result.
#[derive(Default)]
pub(super) struct Names(HashMap<(&'static str, String), PathBuf>);

impl Names {
    pub fn add(&mut self, scenario: &Scenario, outcome: &Outcome) -> Result<()> {
        let events = scenario
            .events
            .iter()
            .filter_map(|body| Some(("event", Envelope::id_of(body)?)));
        let resources = || {
            outcome
                .resources
                .values()
                .flat_map(|of_kind| of_kind.values())
        };
        let ids = resources().map(|resource| (resource.kind.as_str(), resource.id.clone()));
        let references = resources()
            .filter(|resource| resource.kind == Kind::Payment)
            .filter_map(|payment| payment.reference.clone())
            .chain(outcome.order.keys().cloned())
            .map(|reference| ("reference", reference));
        for (what, name) in ids.chain(references).chain(events) {
            let owner = self
                .0
                .entry((what, name.clone()))
                .or_insert_with(|| scenario.path.clone());
            if *owner != scenario.path {
                return Err(bad_input(format!(
                    "{} and {} both have the {what} \"{}\"; --serve puts them in one ledger, so rename one, or serve each by itself",
                    owner.display(),
                    scenario.path.display(),
                    excerpt(&name)
                )));
            }
        }
        Ok(())
    }
}

pub(super) async fn run(
    runner: &Runner,
    mut scenarios: Vec<Scenario>,
    recipients: Recipients<'_>,
    command: &[OsString],
) -> Result<Verdict> {
    // Each is played at its own time. With the latest first, the clock never passes the end of one that is in the
    // ledger, so no order expires that did not when it was checked.
    scenarios.sort_by_cached_key(|scenario| Reverse(scenario.end()));
    let first = scenarios.first().context("there is no scenario")?;
    let profile = Profile::with(runner.profile(first))?;
    for other in &scenarios {
        if !Profile::with(runner.profile(other))?.reads_as(&profile) {
            return Err(bad_input(format!(
                "{} and {} have different profiles, and --serve puts them in one ledger; serve each by itself",
                first.path.display(),
                other.path.display()
            )));
        }
    }
    let served = Served::start(runner.start(first, first.end(), recipients).await?)?;
    let verdict = play_and_serve(&served, &scenarios, command).await;
    served.stop().await;
    verdict
}

async fn play_and_serve(
    served: &Served,
    scenarios: &[Scenario],
    command: &[OsString],
) -> Result<Verdict> {
    for scenario in scenarios {
        let played = served.run.play(scenario, &scenario.own_order()).await;
        played.with_context(|| scenario.path.display().to_string())?;
    }
    served.run.await_pushes().await?;
    let Some((program, arguments)) = command.split_first() else {
        let Served {
            admin_url,
            admin_token,
            servers,
            ..
        } = served;
        let link = console::sign_in_link(servers.admin_address, &admin_token.as_str().into());
        output::line(format!(
            "Console  {link}\nFeed     curl -H 'Authorization: Bearer {admin_token}' {admin_url}/v1/changes"
        ))?;
        output::note("Ctrl-C stops it, and deletes its database.");
        return std::future::pending().await;
    };
    let mut child = tokio::process::Command::new(program)
        .args(arguments)
        .envs([
            ("RECEIVER_ADMIN_URL", &*served.admin_url),
            ("RECEIVER_APP_TOKEN", &served.app_token),
            ("RECEIVER_ADMIN_TOKEN", &served.admin_token),
            ("RECEIVER_WEBHOOK_URL", &served.webhook_url),
            ("RELAY_WEBHOOK_SECRET", SECRET),
        ])
        .env_remove("RECEIVER_APP_TOKEN_FILE")
        .env_remove("RECEIVER_ADMIN_TOKEN_FILE")
        .env_remove("RELAY_WEBHOOK_SECRET_FILE")
        .kill_on_drop(true)
        .spawn()
        .map_err(|error| bad_input(format!("cannot run {}: {error}", program.display())))?;
    let status = child.wait().await?;
    if !status.success() {
        return Ok(Verdict::Exited(exit_code(status)));
    }
    // The command may have placed orders or sent events, and a handler may fail at those.
    served.run.await_applied().await?;
    served.run.await_handlers().await.map(|()| Verdict::Done)
}

/// As a shell gives it.
fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    let code = status
        .code()
        .or(std::os::unix::process::ExitStatusExt::signal(&status).map(|signal| 128 + signal));
    #[cfg(not(unix))]
    let code = status.code();
    code.and_then(|code| code.try_into().ok()).unwrap_or(1)
}
