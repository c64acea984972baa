//! `replay --serve`: serves every scenario from one ledger, for a shop's own tests.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::pin::pin;

use anyhow::{Context as _, Result};

use super::command;
use crate::cli::output;
use crate::cli::setup::{bad_input, unless_stopped};
use crate::cli::verdict::Verdict;
use crate::ledger::work::Queue;
use crate::receiver::CONSOLE;
use crate::relay::envelope::Envelope;
use crate::relay::profile::Profile;
use crate::rules::Kind;
use crate::support::json::excerpt;
use crate::support::time::Moment;
use crate::testing::served::Served;
use crate::tools::fixtures::outcome::Outcome;
use crate::tools::fixtures::run::Run;
use crate::tools::fixtures::runner::{Recipients, Runner};
use crate::tools::fixtures::scenario::Scenario;

/// Maps each id and reference to its scenario. Two scenarios that shared one would change each other's result.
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
    stop: impl Future<Output = ()>,
) -> Result<Verdict> {
    scenarios.sort_by_cached_key(Scenario::end);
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
    let verdict = play_and_serve(&served, &scenarios, command, stop).await;
    served.stop().await;
    verdict
}

async fn play_and_serve(
    served: &Served,
    scenarios: &[Scenario],
    command: &[OsString],
    stop: impl Future<Output = ()>,
) -> Result<Verdict> {
    let mut stop = pin!(stop);
    unless_stopped(&mut stop, play_all(&served.run, scenarios)).await?;
    let Some((program, arguments)) = command.split_first() else {
        let Served {
            admin_url,
            admin_token,
            servers,
            ..
        } = served;
        if let Some(console) = CONSOLE {
            let link = (console.sign_in_link)(servers.admin_address, &admin_token.as_str().into());
            output::line(format!("Console  {link}"))?;
        }
        output::line(format!(
            "Feed     curl -H 'Authorization: Bearer {admin_token}' {admin_url}/v1/changes"
        ))?;
        output::note("Ctrl-C stops it, and deletes its database.");
        stop.await;
        return Ok(Verdict::Done);
    };
    let code = command::run(program, arguments, served, &mut stop).await?;
    if code != 0 {
        return Ok(Verdict::Exited(code));
    }
    // The command may have placed orders or sent events, and a handler or the app may still fail on those changes.
    let finishing = async {
        served.run.await_applied().await?;
        served.run.await_handlers().await?;
        served.run.await_pushes().await
    };
    unless_stopped(stop, finishing)
        .await
        .map(|()| Verdict::Done)
}

/// Plays each scenario at its own time, earliest first. The deadlines of earlier scenarios are dropped, so that moving
/// the clock does not change the results that were checked.
async fn play_all(run: &Run, scenarios: &[Scenario]) -> Result<()> {
    for scenario in scenarios {
        for queue in [Queue::EXPIRY, Queue::OVERDUE] {
            run.pipeline
                .ledger
                .work()
                .drop_before(queue, Moment(i64::MAX))
                .await?;
        }
        let played = run.play(scenario, &scenario.own_order()).await;
        played.with_context(|| scenario.path.display().to_string())?;
    }
    run.await_pushes().await
}
