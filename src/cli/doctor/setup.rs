//! Checks the settings, the database and the clock.

use std::time::Duration;

use anyhow::Result;
use secrecy::ExposeSecret;

use crate::http::Certificate;
use crate::ledger::profiles::ProfileStanding;
use crate::ledger::{DatabaseUrl, Ledger, Server, USE_ANOTHER_ROLE};
use crate::settings::Settings;
use crate::support::time::Moment;
use crate::support::zone::Zone;
use crate::tools::doctor::{Finding, Level};

const MAX_SKEW: Duration = Duration::from_secs(3);

pub(super) fn check_settings(settings: &Settings) -> Vec<Finding> {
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
        .holders
        .iter()
        .any(|holder| holder.token.expose_secret().len() < 24)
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

pub(super) async fn check_ledger(ledger: &Ledger, settings: &Settings) -> Result<Vec<Finding>> {
    let status = ledger.status(&[], settings.api.is_some()).await?;
    let standing = ledger.profiles().standing(&settings.profile).await?;
    let (
        Server {
            time: theirs,
            syncs: synced,
            is_read_only,
            hides_other_tables,
        },
        ours,
    ) = (ledger.server().await?, Moment::now());
    let skew = theirs.since(ours).max(ours.since(theirs));
    let (wrong_secret, wrong_time) = (
        status.quarantine.no_secret_matches,
        status.quarantine.timestamp_out_of_tolerance,
    );
    let zone = settings.zone.unwrap_or(ledger.zone().await?);
    let checks = [
        (Level::Ok, true, "time zone", format!("{zone}, by the IANA data {}", Zone::data_version())),
        (Level::Problem, hides_other_tables, "database", USE_ANOTHER_ROLE.to_owned()),
        (Level::Note, is_readable_by_all(&settings.database), "database", "every user of this machine can read its file; run chmod 600 on it, and on its -wal and -shm files".to_owned()),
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
            "no correctly signed delivery is quarantined for its timestamp".to_owned(),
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

fn is_readable_by_all(database: &DatabaseUrl) -> bool {
    match database {
        #[cfg(unix)]
        DatabaseUrl::Sqlite(path) => std::fs::metadata(path)
            .is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o004 != 0),
        _ => false,
    }
}
