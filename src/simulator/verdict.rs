//! Compares a receiver's ledger with the simulator's truth, through the receiver's public API.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use reqwest::{Client, Method, StatusCode, Url};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::world::{Subject, World};
use crate::outbound;
use crate::relay::client::url_segment;

/// What a resource shows only if its life gives cause, once the receiver has asked.
const JUDGED: [&str; 7] = [
    "version_gap",
    "version_conflict",
    "held_event",
    "settled_without_funding",
    "amounts_disagree",
    "reversed",
    "closed_with_funds",
];

pub(crate) struct ReceiverApi {
    http: Client,
    url: Url,
    token: SecretString,
}

impl ReceiverApi {
    pub fn new(url: Url, token: SecretString, network: &outbound::Network) -> Result<Self> {
        Ok(Self {
            http: network.client(&url)?,
            url,
            token,
        })
    }

    /// `null` for a 404.
    async fn call(&self, method: Method, path: &str) -> Result<Value> {
        let url = format!("{}/v1/{path}", self.url.as_str().trim_end_matches('/'));
        let failed = |error| anyhow!("the receiver's API: {}", outbound::describe(error));
        let response = self
            .http
            .request(method, url)
            .bearer_auth(self.token.expose_secret())
            .send()
            .await
            .map_err(failed)?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(Value::Null);
        }
        ensure!(
            response.status().is_success(),
            "the receiver's API answered {}",
            response.status()
        );
        Ok(serde_json::from_slice(
            &response.bytes().await.map_err(failed)?,
        )?)
    }

    pub async fn about(&self, subject: &Subject, method: Method, below: &str) -> Result<Value> {
        self.call(
            method,
            &format!(
                "{}/{}{below}",
                subject.kind.collection(),
                url_segment(&subject.id)
            ),
        )
        .await
    }

    pub async fn feed_head(&self) -> Result<String> {
        let page = self.call(Method::GET, "changes?after=now").await?;
        page["next"]
            .as_str()
            .map(str::to_owned)
            .ok_or_else(|| anyhow!("there is no receiver's API there; give its admin listener"))
    }

    pub async fn is_fetching(&self) -> Result<bool> {
        Ok(self.call(Method::GET, "status").await?["fetches"]["enabled"] == true)
    }

    /// Waits up to `patience` for the two to agree, and gives what still differs. `cursor` is the
    /// feed's head from before the world began.
    pub async fn differences(
        &self,
        world: &World,
        cursor: String,
        patience: Duration,
    ) -> Result<Vec<String>> {
        tokio::time::sleep_until(world.began + world.length).await;
        // A merchant knows which payments it created, and asks for those of which it has heard nothing.
        for subject in world
            .subjects
            .iter()
            .filter(|subject| !subject.heard_of.load(Ordering::Relaxed))
        {
            self.about(subject, Method::POST, "/reconcile").await?;
        }
        let deadline = Instant::now() + patience;
        let mut unsettled: Vec<&Subject> = world.subjects.iter().collect();
        let mut differences = Vec::new();
        // Those that agreed early are looked at again in the end, in case they have changed since.
        let mut is_whole = true;
        loop {
            differences.clear();
            let mut differing = Vec::new();
            for subject in unsettled {
                if let Some(difference) =
                    difference(subject, &self.about(subject, Method::GET, "").await?)
                {
                    differences.push(format!("{} {}: {difference}", subject.kind, subject.id));
                    differing.push(subject);
                }
            }
            if (differing.is_empty() && is_whole)
                || (!differing.is_empty() && Instant::now() > deadline)
            {
                break;
            }
            is_whole = differing.is_empty();
            unsettled = if is_whole {
                world.subjects.iter().collect()
            } else {
                differing
            };
            sleep(Duration::from_millis(100)).await;
        }
        differences.extend(self.feed_differences(world, cursor).await?);
        differences.extend(self.letter_case_differences(world).await?);
        Ok(differences)
    }

    /// Letter case must split no sum, and hide no hash.
    async fn letter_case_differences(&self, world: &World) -> Result<Vec<String>> {
        let (mut differences, mut accounts) = (Vec::new(), HashSet::new());
        for row in self.call(Method::GET, "report").await?["items"]
            .as_array()
            .into_iter()
            .flatten()
        {
            let account =
                format!("{} {} {}", row["kind"], row["token"], row["network"]).to_lowercase();
            differences.extend(
                accounts
                    .replace(account)
                    .map(|twice| format!("the report has two rows for {twice}")),
            );
        }
        for subject in &world.subjects {
            let Some((_, hash)) = subject.labels.iter().find(|(name, _)| *name == "txHash") else {
                continue;
            };
            let list = format!(
                "{}?txHash={}",
                subject.kind.collection(),
                hash.to_lowercase()
            );
            if self.call(Method::GET, &list).await?["items"][0]["id"] != subject.id {
                differences.push(format!(
                    "{} {}: its hash in lower case does not find it",
                    subject.kind, subject.id
                ));
            }
        }
        Ok(differences)
    }

    /// Each order must have been signalled once, and no money that came in taken back on the way.
    async fn feed_differences(&self, world: &World, mut cursor: String) -> Result<Vec<String>> {
        let mut signalled = HashMap::<String, Vec<String>>::new();
        loop {
            let page = self
                .call(
                    Method::GET,
                    &format!("changes?limit=1000&after={}", url_segment(&cursor)),
                )
                .await?;
            let Some(changes) = page["items"]
                .as_array()
                .filter(|changes| !changes.is_empty())
            else {
                break;
            };
            for change in changes {
                let transitions = change["transitions"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(Value::as_str);
                let signals = transitions
                    .filter(|name| ["funding.funded", "funding.restored"].contains(name));
                signalled
                    .entry(
                        change["resource"]["id"]
                            .as_str()
                            .unwrap_or_default()
                            .to_owned(),
                    )
                    .or_default()
                    .extend(signals.map(str::to_owned));
            }
            page["next"]
                .as_str()
                .unwrap_or_default()
                .clone_into(&mut cursor);
        }
        let wrong = world.subjects.iter().filter_map(|subject| {
            let signals = signalled.remove(&subject.id).unwrap_or_default();
            let is_funded = subject
                .truth
                .facts
                .get("funding")
                .is_some_and(|(state, _)| *state == "funded");
            let is_due = is_funded || (subject.truth.was_funded && !signals.is_empty());
            let due: &[&str] = if is_due { &["funding.funded"] } else { &[] };
            (signals != due).then(|| {
                format!(
                    "{} {}: the feed has {signals:?}, and should have {due:?}",
                    subject.kind, subject.id
                )
            })
        });
        Ok(wrong.collect())
    }
}

fn difference(subject: &Subject, resource: &Value) -> Option<String> {
    if resource.is_null() {
        return Some("the receiver does not know it".to_owned());
    }
    for name in ["funding", "settlement", "fee", "transfer"] {
        let (state, amount) = subject.truth.facts.get(name).cloned().unzip();
        let fact = &resource["facts"][name];
        let words = |state: Option<&str>, amount: Option<&str>| {
            state
                .or(Some("none"))
                .into_iter()
                .chain(amount)
                .collect::<Vec<_>>()
                .join(" ")
        };
        let (truth, found) = (
            words(state, amount.flatten().as_deref()),
            words(fact["state"].as_str(), fact["amount"].as_str()),
        );
        if truth != found {
            return Some(format!("{name} is {truth}, and the receiver has {found}"));
        }
    }
    if let Some((name, truth)) = subject
        .labels
        .iter()
        .find(|(name, truth)| resource[name] != *truth)
    {
        return Some(format!(
            "its {name} is {truth:?}, and the receiver has {}",
            resource[name]
        ));
    }
    let reasons = resource["attention"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let (truth, found) = (
        &subject.truth.attention,
        reasons
            .filter(|reason| JUDGED.contains(reason))
            .collect::<Vec<_>>(),
    );
    (found != *truth)
        .then(|| format!("its life gives cause for {truth:?}, and the receiver shows {found:?}"))
}
