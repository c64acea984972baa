//! Signs and posts events, with the retry rules of Relay's guide.

use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use reqwest::header::HeaderValue;
use reqwest::{Client, Response, StatusCode, Url};
use secrecy::SecretString;
use tokio::sync::Semaphore;
use tokio::time::{sleep, sleep_until};

use super::world::{Sending, World};
use crate::relay::signature;
use crate::support::outbound;
use crate::support::time::{Moment, backoff};

const ATTEMPTS: u32 = 10;
const FIRST_RETRY: Duration = Duration::from_secs(30);
const CONNECTIONS: usize = 32;

pub(crate) struct Courier {
    http: Client,
    url: Url,
    secrets: Vec<SecretString>,
    connections: Semaphore,
    /// How many times faster than Relay the courier retries.
    pub speed: u32,
    /// The point in the run, in percent, at which the rotation from the first secret to the second begins.
    pub rotate_at: Option<u8>,
}

pub(crate) enum Delivered {
    Acknowledged {
        attempts: u32,
    },
    /// Holds a description of the last HTTP status or connection error.
    GivenUp(String),
}

#[derive(Debug, Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DeliveryCounts {
    pub acknowledged: usize,
    pub retries: u32,
    pub lost: usize,
    pub given_up: usize,
    pub last_refusal: Option<String>,
}

impl DeliveryCounts {
    pub(super) fn add(&mut self, result: Delivered) {
        match result {
            Delivered::Acknowledged { attempts } => {
                (self.acknowledged, self.retries) =
                    (self.acknowledged + 1, self.retries + attempts - 1)
            }
            Delivered::GivenUp(why) => {
                (self.given_up, self.last_refusal) = (self.given_up + 1, Some(why))
            }
        }
    }
}

impl std::fmt::Display for DeliveryCounts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} deliveries acknowledged after {} retries, {} events never sent",
            self.acknowledged, self.retries, self.lost
        )?;
        self.last_refusal
            .iter()
            .try_for_each(|why| write!(f, ", {} deliveries given up ({why})", self.given_up))
    }
}

impl Courier {
    pub fn new(url: Url, secrets: &[SecretString], network: &outbound::Network) -> Result<Self> {
        let connections = Semaphore::new(CONNECTIONS);
        Ok(Self {
            http: network.client(&url)?,
            url,
            secrets: secrets.to_vec(),
            connections,
            speed: 1,
            rotate_at: None,
        })
    }

    /// Makes one delivery attempt, signed with every secret.
    pub async fn post(&self, event_id: Option<&str>, body: &Bytes) -> reqwest::Result<Response> {
        self.post_signed(event_id, body, &self.secrets).await
    }

    async fn post_signed(
        &self,
        event_id: Option<&str>,
        body: &Bytes,
        secrets: &[SecretString],
    ) -> reqwest::Result<Response> {
        let _connection = self.connections.acquire().await;
        let mut request = self
            .http
            .post(self.url.clone())
            .header("content-type", "application/json");
        if let Some(id) = event_id.and_then(|id| HeaderValue::from_str(id).ok()) {
            request = request.header("relay-event-id", id);
        }
        request
            .header(
                signature::HEADER,
                signature::sign(body, secrets, Moment::now().unix_seconds()),
            )
            .body(body.clone())
            .send()
            .await
    }

    pub(super) async fn deliver(
        &self,
        world: &World,
        Sending { subject, event, at }: Sending<'_>,
    ) -> Delivered {
        sleep_until(world.began + at).await;
        let mut refusal = String::new();
        for attempts in 1..=ATTEMPTS {
            let mut wait = backoff(FIRST_RETRY, attempts, fastrand::u8(..));
            match self
                .post_signed(Some(&event.id), &event.body, self.secrets_now(world))
                .await
            {
                Ok(response) if response.status().is_success() => {
                    subject.heard_of.store(true, Ordering::Relaxed);
                    return Delivered::Acknowledged { attempts };
                }
                Ok(response) => {
                    refusal = outbound::describe_status(response.status());
                    match response.status() {
                        StatusCode::TOO_MANY_REQUESTS => {
                            wait = outbound::retry_after(&response).unwrap_or(wait)
                        }
                        status
                            if status == StatusCode::REQUEST_TIMEOUT
                                || status.is_server_error() => {}
                        _ => break,
                    }
                }
                Err(error) => refusal = outbound::describe(error),
            }
            if attempts < ATTEMPTS {
                sleep(wait / self.speed).await;
            }
        }
        Delivered::GivenUp(refusal)
    }

    /// Returns the secrets to sign with. A rotation uses the old one, then both for a fifth of the run, then the new
    /// one.
    fn secrets_now(&self, world: &World) -> &[SecretString] {
        let Some(rotate_at) = self.rotate_at.filter(|_| self.secrets.len() > 1) else {
            return &self.secrets;
        };
        let reached = |percent: u8| world.began.elapsed() >= world.length * percent.into() / 100;
        &self.secrets[usize::from(reached(rotate_at + 20))..=usize::from(reached(rotate_at))]
    }
}
