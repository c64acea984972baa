//! `doctor`

use std::time::Duration;

use anyhow::Result;
use secrecy::ExposeSecret;
use serde_json::json;

use super::output::{self, Format};
use super::setup::open_ledger;
use super::{Context, Verdict};
use crate::http::Certificate;
use crate::ledger::profiles::{Finding, Level, ProfileStanding};
use crate::ledger::resources::Filter;
use crate::ledger::{Ledger, OpenError, PageRequest, Server};
use crate::projection::{Key, Kind};
use crate::relay::client::{FetchError, RelayClient};
use crate::relay::profile::Profile;
use crate::settings::Settings;
use crate::time::Moment;

const MAX_SKEW: Duration = Duration::from_secs(3);

/// Check the settings, the database, the clock, the key, and the profile against the stored events
///
/// Exit code 1 if something needs mending. To check the key, it makes one GET.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  RELAY_PROFILE=relay.toml relay-receiver doctor")]
pub(super) struct Args {
    #[command(flatten)]
    format: Format,
}

pub(super) async fn run(args: Args, context: &Context) -> Result<Verdict> {
    let settings = context.settings()?;
    let profile = Profile::with(&settings.profile)?;
    let mut findings = check_settings(&settings);
    let mut known = None;
    match open_ledger(&settings).await {
        Ok(ledger) => {
            findings.extend(check_ledger(&ledger, &settings).await?);
            findings.extend(ledger.profiles().survey(&profile).await?.diagnose(&profile));
            let newest = ledger
                .resources()
                .list(&Filter::default(), PageRequest::newest(100))
                .await?
                .items;
            known = newest
                .into_iter()
                .map(|record| record.key)
                .find(|key| !profile.of(key.kind).get.is_empty());
        }
        Err(error) if matches!(error.downcast_ref(), Some(OpenError::Missing)) => {
            findings.push(Finding::new(
                Level::Note,
                "database",
                format!(
                    "{} has no ledger yet; `serve` creates it",
                    settings.database
                ),
            ));
        }
        Err(error) => findings.push(Finding::new(
            Level::Problem,
            "database",
            output::describe(&error),
        )),
    }
    findings.push(check_key(&settings, &profile, known).await?);
    if args.format.json {
        output::json(&json!({ "items": findings }))?;
    } else {
        output::table(
            &[],
            findings.iter().map(|finding| {
                [
                    finding.level.to_string(),
                    finding.topic.clone(),
                    finding.message.clone(),
                ]
            }),
        )?;
    }
    Ok(Verdict::done_if(
        findings
            .iter()
            .all(|finding| finding.level != Level::Problem),
    ))
}

fn check_settings(settings: &Settings) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut add = |level, message: String| findings.push(Finding::new(level, "settings", message));
    match settings.require_webhook_secrets() {
        Ok(secrets) => add(Level::Ok, format!("signing secrets: {}", secrets.len())),
        Err(error) => add(Level::Problem, error.to_string()),
    }
    for (_, position) in settings
        .webhook_secrets
        .iter()
        .zip(1..)
        .filter(|(secret, _)| !secret.expose_secret().starts_with("whsec_"))
    {
        add(
            Level::Note,
            format!(
                "secret {position} does not start with whsec_; Relay's do, and the prefix is part of the key"
            ),
        );
    }
    if settings
        .app_tokens
        .iter()
        .chain(&settings.admin_tokens)
        .any(|token| token.expose_secret().len() < 24)
    {
        add(
            Level::Note,
            "a token is short enough to guess; make one with: openssl rand -hex 32".to_owned(),
        );
    }
    settings
        .warnings()
        .into_iter()
        .for_each(|warning| add(Level::Note, warning));
    if let Some(Err(error)) = settings.tls.as_ref().map(Certificate::load) {
        add(Level::Problem, error.to_string());
    }
    findings
}

async fn check_ledger(ledger: &Ledger, settings: &Settings) -> Result<Vec<Finding>> {
    let status = ledger.status(&[], settings.api.is_some(), 0).await?;
    let standing = ledger.profiles().standing(&settings.profile).await?;
    let (
        Server {
            time: theirs,
            syncs: synced,
            is_read_only,
        },
        ours,
    ) = (ledger.server().await?, Moment::now());
    let skew = theirs.since(ours).max(ours.since(theirs));
    let (wrong_secret, wrong_time) = (
        status.quarantine.no_secret_matches,
        status.quarantine.timestamp_out_of_tolerance,
    );
    let checks = [
        (
            Level::Ok,
            synced,
            "database",
            format!(
                "{} holds {} events, and syncs each commit",
                settings.database, status.events.total
            ),
        ),
        (
            Level::Problem,
            !synced,
            "database",
            "fsync is off on the server, so a power cut can lose acknowledged events".to_owned(),
        ),
        (
            Level::Problem,
            status.events.failing > 0,
            "database",
            format!(
                "{} events cannot be applied; the service's log says why",
                status.events.failing
            ),
        ),
        (
            Level::Ok,
            skew <= MAX_SKEW && wrong_time == 0,
            "clock",
            "no rightly signed delivery is in the quarantine for its time".to_owned(),
        ),
        (
            Level::Problem,
            is_read_only,
            "database",
            "it is read-only, so no delivery can be stored".to_owned(),
        ),
        (
            Level::Problem,
            skew > MAX_SKEW,
            "clock",
            format!("it is {} s from the database server's", skew.as_secs()),
        ),
        (
            Level::Problem,
            wrong_time > 0,
            "clock",
            format!(
                "{wrong_time} deliveries had the right signature and the wrong time; set the clock, then admit them"
            ),
        ),
        (
            Level::Note,
            wrong_secret > 0,
            "secret",
            format!(
                "deliveries that matched no secret: {wrong_secret}; if they are Relay's, correct RELAY_WEBHOOK_SECRET and restart"
            ),
        ),
        (
            Level::Note,
            status.quarantine.evicted > 0,
            "quarantine",
            format!(
                "{} rejected deliveries were evicted; if any was Relay's, replay it from its dashboard or reconcile",
                status.quarantine.evicted
            ),
        ),
        (
            if standing == ProfileStanding::InForce {
                Level::Ok
            } else {
                Level::Note
            },
            true,
            "profile",
            standing.to_string(),
        ),
    ];
    Ok(checks
        .into_iter()
        .filter(|(_, applies, ..)| *applies)
        .map(|(level, _, topic, message)| Finding::new(level, topic, message))
        .collect())
}

/// With no resource to ask about, a made-up id still shows whether the key is refused.
async fn check_key(settings: &Settings, profile: &Profile, known: Option<Key>) -> Result<Finding> {
    let finding = |level, message: String| Ok(Finding::new(level, "key", message));
    let Some(access) = settings.api.clone() else {
        return finding(
            Level::Note,
            "RELAY_API_URL and RELAY_ACCESS_KEY are not set, so lost events go unnoticed"
                .to_owned(),
        );
    };
    let key = known.clone().unwrap_or(Key {
        kind: Kind::Payment,
        id: "relay-receiver-doctor".to_owned(),
    });
    match RelayClient::new(access)?
        .get(profile, &key)
        .await
        .map(|body| profile.read_answer(&key, &body, Moment::now()))
    {
        Ok(Ok(_)) => finding(Level::Ok, format!("Relay answered for {key}")),
        Ok(Err(detail)) => finding(
            Level::Problem,
            format!(
                "Relay took the key, and its answer for {key} is unreadable: {detail}; see api.answer_wrapper"
            ),
        ),
        Err(error @ FetchError::BadKey(_)) => finding(
            Level::Problem,
            format!("{error}, and api.key_header and api.key_prefix in the profile"),
        ),
        Err(error @ FetchError::NotFound) if known.is_some() => finding(
            Level::Problem,
            format!("{error} for {key}; check {}.get in the profile", key.kind),
        ),
        Err(FetchError::NotFound) => finding(
            Level::Note,
            "Relay did not refuse the key; there is no resource yet to ask about".to_owned(),
        ),
        Err(error @ FetchError::RateLimited(_)) => finding(Level::Note, error.to_string()),
        Err(error) => finding(Level::Problem, format!("a GET for {key} failed: {error}")),
    }
}
