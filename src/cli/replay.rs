//! `replay`

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use reqwest::Url;
use serde::Serialize;
use serde_json::value::to_raw_value;
use tracing::level_filters::LevelFilter;

use super::export::write_json;
use super::output::{self, Format, or_dash};
use super::setup::{bad_input, start_log};
use super::{Context, Verdict};
use crate::fixtures::expectation::{Expectation, Mismatch};
use crate::fixtures::outcome::Outcome;
use crate::fixtures::runner::Runner;
use crate::fixtures::scenario::{EXPECTED, Scenario};
use crate::fixtures::shuffle::shuffles;
use crate::projection::FactName;
use crate::settings::variables::http_url;

/// `whsec_cmVsYXktcmVjZWl2ZXItcmVwbGF5LWtleQ==`
const REPLAY_FORWARD_KEY: &[u8] = b"relay-receiver-replay-key";

/// Run events or scenarios through the real pipeline, offline
///
/// A file of events prints the resources that it gives. A folder checks every scenario under it.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  relay-receiver replay events.jsonl --json\n  relay-receiver replay fixtures --shuffle 20 --junit report.xml"
)]
pub(super) struct Args {
    /// Events files, and folders of scenarios
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Also check N other orders of arrival, with repeats; every one, if there are no more than N
    #[arg(long, value_name = "N", default_value_t = 0)]
    shuffle: usize,
    /// The seed of those orders
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Write each scenario's expected.json from what it gives now
    #[arg(long)]
    update: bool,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Push the changes to an app, signed with RECEIVER_FORWARD_SECRET or else with whsec_cmVsYXktcmVjZWl2ZXItcmVwbGF5LWtleQ==
    #[arg(long, value_name = "URL", value_parser = http_url)]
    forward_to: Option<Url>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Checked {
    scenario: String,
    passed: bool,
    /// The shuffled order that failed, as events' places in the file, from 1.
    order: Option<Vec<usize>>,
    seed: u64,
    mismatches: Vec<Mismatch>,
    #[serde(skip)]
    took: Duration,
}

pub(super) async fn run(args: Args, context: &Context) -> Result<Verdict> {
    let mut settings = context.settings_of(&[
        "RELAY_PROFILE",
        "RECEIVER_FORWARD_SECRET",
        "RECEIVER_FORWARD_ONLY",
        "RECEIVER_SETTLE_WITHIN",
        "RECEIVER_MAX_BODY",
    ])?;
    start_log(LevelFilter::ERROR, false);
    settings.forward_url.clone_from(&args.forward_to);
    if settings.forward_keys.is_empty() {
        settings
            .forward_keys
            .push(REPLAY_FORWARD_KEY.to_vec().into());
    }
    let mut scenarios = Vec::new();
    for path in &args.paths {
        if args.update && !path.is_dir() {
            return Err(bad_input(format!(
                "{}: --update needs a scenario's folder",
                path.display()
            )));
        }
        scenarios.extend(Scenario::find(path, !args.update).map_err(bad_input)?);
    }
    if let Some(scenario) = scenarios.iter().find(|scenario| {
        scenario
            .events
            .iter()
            .any(|body| body.len() > settings.max_body)
    }) {
        return Err(bad_input(format!(
            "{}: an event is larger than RECEIVER_MAX_BODY, {} bytes",
            scenario.path.display(),
            settings.max_body
        )));
    }
    let runner = Runner::new(settings).await?;
    let shows_resources =
        scenarios.iter().all(|scenario| scenario.expected.is_none()) && !args.update;
    if shows_resources {
        // Several files are one stream, as they would be to the service.
        let events = scenarios
            .iter()
            .flat_map(|scenario| scenario.events.clone())
            .collect();
        scenarios = vec![Scenario {
            path: args.paths.first().cloned().unwrap_or_default(),
            events,
            ..Scenario::default()
        }];
    }
    let mut results = Vec::new();
    for scenario in &scenarios {
        let (outcome, checked) = check(&runner, scenario, &args)
            .await
            .with_context(|| scenario.path.display().to_string())?;
        if shows_resources {
            if args.format.json {
                output::json(&outcome)
            } else {
                print_resources(&outcome)
            }?;
            checked.failure().into_iter().for_each(|failure| {
                output::note(format!("another order gives another result{failure}"))
            });
        } else if !args.format.json {
            let word = if !checked.passed {
                "FAILED"
            } else if args.update {
                "wrote "
            } else {
                "ok    "
            };
            output::line(format!(
                "{word} {}{}",
                checked.scenario,
                checked.failure().unwrap_or_default()
            ))?;
        }
        results.push(checked);
    }
    let failed = results.iter().filter(|checked| !checked.passed).count();
    if let Some(path) = &args.junit {
        write_junit(path, &results).with_context(|| format!("cannot write {}", path.display()))?;
    }
    match (shows_resources, args.format.json) {
        (true, _) => {}
        (false, true) => output::json(&serde_json::json!({ "items": results }))?,
        (false, false) => output::line(format!(
            "{} passed, {failed} failed",
            results.len() - failed
        ))?,
    }
    Ok(Verdict::done_if(failed == 0))
}

/// Where nothing is expected, other orders must give what the file's own order gave.
async fn check(runner: &Runner, scenario: &Scenario, args: &Args) -> Result<(Outcome, Checked)> {
    let began = Instant::now();
    let outcome = runner
        .run(
            scenario,
            &(0..scenario.events.len()).collect::<Vec<_>>(),
            true,
        )
        .await?;
    if args.update {
        write_json(
            &scenario.path.join(EXPECTED),
            &Expectation::of_result(to_raw_value(&outcome)?).for_any_order()?,
        )?;
    }
    let (mut mismatches, mut failed_order) = (Vec::new(), None);
    if scenario.expected.is_some() || args.shuffle > 0 {
        let result = to_raw_value(&outcome)?;
        let own = Expectation::of_result(result.clone());
        let expected = scenario.expected.as_ref().unwrap_or(&own);
        mismatches = expected.check(&result, false)?;
        for order in shuffles(&scenario.events, args.shuffle, args.seed) {
            if !mismatches.is_empty() {
                break;
            }
            let mut shuffled = runner.run(scenario, &order, false).await?;
            shuffled.overlook_pasts(&outcome);
            mismatches = expected.check(&to_raw_value(&shuffled)?, true)?;
            failed_order =
                (!mismatches.is_empty()).then(|| order.iter().map(|index| index + 1).collect());
        }
    }
    let scenario = scenario.path.display().to_string();
    Ok((
        outcome,
        Checked {
            scenario,
            passed: mismatches.is_empty(),
            order: failed_order,
            seed: args.seed,
            mismatches,
            took: began.elapsed(),
        },
    ))
}

impl Checked {
    fn failure(&self) -> Option<String> {
        let mut text = self
            .mismatches
            .iter()
            .fold(String::new(), |text, mismatch| {
                format!("{text}\n  {mismatch}")
            });
        if let Some(order) = &self.order {
            let _ = write!(
                text,
                "\n  with --seed {}, and the events in the order {order:?}",
                self.seed
            );
        }
        (!self.passed).then_some(text)
    }
}

fn print_resources(outcome: &Outcome) -> Result<()> {
    let rows = outcome
        .resources
        .values()
        .flat_map(|resources| resources.values())
        .map(|resource| {
            let fact = |name| {
                or_dash(
                    resource
                        .fact(name)
                        .map(|fact| format!("{} {}", fact.state, or_dash(fact.amount.as_ref()))),
                )
            };
            let attention = resource
                .attention
                .iter()
                .map(|reason| reason.as_str())
                .collect::<Vec<_>>()
                .join(", ");
            [
                resource.kind.to_string(),
                resource.id.clone(),
                or_dash(resource.version),
                fact(FactName::Funding),
                fact(FactName::Settlement),
                attention,
            ]
        });
    output::table(
        &[
            "kind",
            "id",
            "version",
            "funding",
            "settlement",
            "attention",
        ],
        rows,
    )?;
    if !outcome.held.is_empty() {
        output::line("")?;
        output::table(
            &["held event", "reason", "detail"],
            outcome
                .held
                .iter()
                .map(|(id, reason)| [id, reason, &outcome.details[id]]),
        )?;
    }
    Ok(())
}

/// XML has no way to write these two. quick-junit drops only the control characters.
fn xml_text(text: &str) -> String {
    text.replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}

fn write_junit(path: &Path, results: &[Checked]) -> Result<()> {
    let mut suite = TestSuite::new("replay");
    for checked in results {
        let mut status = if checked.passed {
            TestCaseStatus::success()
        } else {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        };
        if let Some(failure) = checked.failure().as_deref().map(xml_text) {
            status
                .set_message(failure.trim().lines().next().unwrap_or_default())
                .set_description(failure.trim());
        }
        let mut case = TestCase::new(xml_text(&checked.scenario), status);
        case.set_classname("replay").set_time(checked.took);
        suite.add_test_case(case);
    }
    let mut report = Report::new("relay-receiver");
    report.add_test_suite(suite);
    path.parent().map(std::fs::create_dir_all).transpose()?;
    Ok(std::fs::write(path, report.to_string()?)?)
}
