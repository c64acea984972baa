//! A client for the API of the receiver under test.

use anyhow::{Result, anyhow, bail};
use reqwest::{Client, Method, StatusCode, Url};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use super::subject::Subject;
use crate::relay::get_path::url_segment;
use crate::support::json::printable;
use crate::support::outbound;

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

    /// Sends a request and returns the response's JSON, or `null` for a 404.
    pub async fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Value> {
        let url = format!("{}/v1/{path}", self.url.as_str().trim_end_matches('/'));
        let failed = |error| anyhow!("the receiver's API: {}", outbound::describe(error));
        let request = self
            .http
            .request(method, url)
            .bearer_auth(self.token.expose_secret());
        let response = request
            .body(body.map(Value::to_string).unwrap_or_default())
            .send()
            .await
            .map_err(failed)?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(Value::Null);
        }
        let status = response.status();
        let reply: Result<Value, _> =
            serde_json::from_slice(&response.bytes().await.map_err(failed)?);
        if !status.is_success() {
            let detail = printable(
                reply.unwrap_or_default()["detail"]
                    .as_str()
                    .unwrap_or_default(),
            );
            bail!("the receiver's API answered {status} for {path}: {detail}");
        }
        Ok(reply?)
    }

    pub async fn get(&self, path: &str) -> Result<Value> {
        self.call(Method::GET, path, None).await
    }

    /// Calls `take` for each item on every page of a list or of the feed. `path` must already have a query string.
    pub async fn each(
        &self,
        path: &str,
        mut after: Option<String>,
        mut take: impl FnMut(&Value),
    ) -> Result<()> {
        loop {
            let place = after
                .map(|after| format!("&after={}", url_segment(&after)))
                .unwrap_or_default();
            let page = self.get(&format!("{path}&limit=1000{place}")).await?;
            let items = page["items"].as_array().map_or(&[][..], Vec::as_slice);
            items.iter().for_each(&mut take);
            after = page["next"].as_str().map(str::to_owned);
            if items.is_empty() || after.is_none() {
                return Ok(());
            }
        }
    }

    pub async fn about(&self, subject: &Subject, method: Method, below: &str) -> Result<Value> {
        self.call(
            method,
            &format!(
                "{}/{}{below}",
                subject.kind.collection(),
                url_segment(&subject.id)
            ),
            None,
        )
        .await
    }

    pub async fn feed_head(&self) -> Result<String> {
        let page = self.get("changes?after=now").await?;
        page["next"]
            .as_str()
            .map(str::to_owned)
            .ok_or_else(|| anyhow!("there is no receiver's API there; give its admin listener"))
    }

    pub async fn is_fetching(&self) -> Result<bool> {
        Ok(self.get("status").await?["fetches"]["enabled"] == true)
    }
}
