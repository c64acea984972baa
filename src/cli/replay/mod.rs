//! `replay`

mod check;
mod command;
mod junit;
mod serve;

use std::ffi::OsString;
use std::path::PathBuf;
use std::pin::pin;

use anyhow::{Context as _, Result};
use reqwest::Url;
use tracing::level_filters::LevelFilter;

use self::check::{Checked, check};
use super::output::{self, Format, or_dash};
use super::setup::{bad_input, start_log, unless_stopped};
use super::{Context, Verdict};
use crate::fixtures::outcome::Outcome;
use crate::fixtures::runner::{Recipients, Runner};
use crate::fixtures::scenario::{Scenario, TICK};
use crate::jobs::forward::NamedHandler;
use crate::projection::FactName;
use crate::receiver::ReceiverBuilder;
use crate::settings::Settings;
use crate::settings::variables::http_url;
use crate::testing::served::ON_LOOPBACK;

/// `whsec_cmVsYXktcmVjZWl2ZXItcmVwbGF5LWtleQ==`
const REPLAY_FORWARD_KEY: &[u8] = b"relay-receiver-replay-key";

/// Run events or scenarios through the real pipeline, offline
///
/// A file of events prints the resources that it gives. A folder checks every scenario under it.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  relay-receiver replay events.jsonl --json\n  relay-receiver replay fixtures --shuffle 20 --junit report.xml\n  relay-receiver replay fixtures --serve -- npm test"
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
    /// Call the handlers that this program adds, with the made-up events
    #[arg(long)]
    handlers: bool,
    /// Do not even set those handlers up, or name them
    #[arg(long, conflicts_with = "handlers")]
    no_handlers: bool,
    /// If all pass, serve them as one ledger, with its feed, API and console, until the command ends or until Ctrl-C
    #[arg(long)]
    serve: bool,
    /// A test command for --serve, whose exit code is passed on. It gets RECEIVER_ADMIN_URL, RECEIVER_APP_TOKEN,
    /// RECEIVER_ADMIN_TOKEN, RECEIVER_WEBHOOK_URL and RELAY_WEBHOOK_SECRET
    #[arg(last = true, requires = "serve")]
    command: Vec<OsString>,
    #[command(flatten)]
    format: Format,
}

/// The environment may be production's, so only these count, and the listeners only as flags.
fn settings(args: &Args, context: &Context) -> Result<Settings> {
    let mut variables = vec![
        "RELAY_PROFILE",
        "RECEIVER_FORWARD_SECRET",
        "RECEIVER_FORWARD_ONLY",
        "RECEIVER_SETTLE_WITHIN",
        "RECEIVER_MAX_BODY",
    ];
    variables.extend(args.serve.then_some("RECEIVER_APP_TOKEN"));
    let mut source = context.source()?.only(&variables);
    source.add(ON_LOOPBACK.map(|(name, value)| (name.to_owned(), value.to_owned())));
    source.add(context.listen_flags());
    let mut settings = Settings::read(&source)?;
    settings.timing.retry_base = TICK;
    settings.forward_url.clone_from(&args.forward_to);
    if settings.forward_keys.is_empty() {
        settings
            .forward_keys
            .push(REPLAY_FORWARD_KEY.to_vec().into());
    }
    Ok(settings)
}

fn read(args: &Args, settings: &Settings) -> Result<Vec<Scenario>> {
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
    Ok(scenarios)
}

/// A fork's handlers may ship real goods, so they get made-up events only when the user asks for that.
fn handlers(
    args: &Args,
    settings: &Settings,
    configure: impl FnOnce(ReceiverBuilder) -> ReceiverBuilder,
) -> Result<Vec<NamedHandler>> {
    if args.no_handlers {
        return Ok(Vec::new());
    }
    let handlers = ReceiverBuilder::handlers_of(settings, configure)?;
    if args.handlers || handlers.is_empty() {
        return Ok(handlers);
    }
    let names: Vec<&str> = handlers
        .iter()
        .map(|handler| handler.name.as_str())
        .collect();
    output::note(format!(
        "these handlers are left out, and --handlers calls them: {}",
        names.join(", ")
    ));
    Ok(Vec::new())
}

pub(super) async fn run(
    args: Args,
    context: &Context,
    configure: impl FnOnce(ReceiverBuilder) -> ReceiverBuilder,
    stop: impl Future<Output = ()>,
) -> Result<Verdict> {
    let mut stop = pin!(stop);
    let settings = settings(&args, context)?;
    start_log(LevelFilter::ERROR, false);
    let mut scenarios = read(&args, &settings)?;
    let handlers = handlers(&args, &settings, configure)?;
    let recipients = Recipients {
        push: true,
        handlers: &handlers,
    };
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
    // With --serve, the changes that are forwarded are those of the ledger that is served.
    let of_checks = if args.serve {
        Recipients::default()
    } else {
        recipients
    };
    let (mut results, mut names) = (Vec::new(), serve::Names::default());
    for scenario in &scenarios {
        let checking = async {
            let checked = check(&runner, scenario, &args, of_checks).await;
            checked.with_context(|| scenario.path.display().to_string())
        };
        let (outcome, checked) = unless_stopped(&mut stop, checking).await?;
        if args.serve {
            names.add(scenario, &outcome)?;
        }
        if shows_resources {
            if args.format.json {
                output::json(&outcome)
            } else {
                print_resources(&outcome)
            }?;
            checked
                .failure()
                .into_iter()
                .for_each(|failure| output::note(format!("{}{failure}", checked.headline())));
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
    let write_junit = |results: &[Checked]| {
        args.junit.iter().try_for_each(|path| {
            junit::write(path, results).with_context(|| format!("cannot write {}", path.display()))
        })
    };
    write_junit(&results)?;
    match (shows_resources, args.format.json) {
        (true, _) => {}
        (false, true) => output::json(&serde_json::json!({ "items": results }))?,
        (false, false) => output::line(format!(
            "{} passed, {failed} failed",
            results.len() - failed
        ))?,
    }
    if args.serve && failed == 0 {
        let served = serve::run(&runner, scenarios, recipients, &args.command, stop).await;
        if let Err(error) = &served {
            results.push(Checked::failed("--serve", output::describe(error)));
            write_junit(&results)?;
        }
        return served;
    }
    Ok(Verdict::done_if(failed == 0))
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
