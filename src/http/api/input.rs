//! The JSON bodies that routes take.

use actix_web::web::Payload;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use crate::http::Service;
use crate::http::body::BodyError;

use crate::http::problem::Problem;
use crate::ledger::audit::Remark;
use crate::support::json::printable;
use crate::support::time::{CLOCK_TOLERANCE, Moment, Timestamp};

const MAX_BODY: usize = 128 << 10;

/// No body is an empty object.
pub(super) async fn read<T: DeserializeOwned>(
    service: &Service,
    mut payload: Payload,
) -> Result<T, Problem> {
    let (body, _) = service
        .bodies
        .read(&mut payload, None, MAX_BODY)
        .await
        .map_err(|error| match error {
            BodyError::TooLarge(limit) => {
                Problem::bad_request(format!("the body is larger than {limit} bytes"))
            }
            BodyError::Incomplete => Problem::bad_request(error),
            BodyError::NoRoom => Problem::unavailable(error),
        })?;
    let (text, _) =
        encoding_rs::UTF_8.decode_with_bom_removal(if body.is_empty() { b"{}" } else { &body });
    serde_json::from_str(&text).map_err(|error| {
        Problem::bad_request(format!(
            "the body is not the JSON that this route takes: {}",
            printable(&error.to_string())
        ))
    })
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Decision {
    /// For the history.
    note: Option<String>,
    /// With it, 409 if there has been a change since.
    revision: Option<i64>,
}

impl Decision {
    pub fn remark<'a>(&'a self, by: Remark<'a>) -> Result<Remark<'a>, Problem> {
        by.with(self.note.as_deref().unwrap_or_default(), self.revision)
            .map_err(Problem::bad_request)
    }
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Dismissal {
    /// One of its `attention`.
    pub reason: String,
    #[serde(flatten)]
    pub decision: Decision,
}

/// Refuses a time that is ahead of our clock by more than two machines' clocks may differ.
pub(super) fn not_in_the_future(
    service: &Service,
    name: &str,
    time: Option<Timestamp>,
) -> Result<Option<Moment>, Problem> {
    let now = service.ledger.clock.now();
    match time {
        Some(time) if time.0 > now + CLOCK_TOLERANCE => Err(Problem::bad_request(format!(
            "{name} must not be in the future, and is {time}"
        ))),
        _ => Ok(time.map(|time| time.0.min(now))),
    }
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Note {
    /// For the audit.
    note: Option<String>,
}

impl Note {
    pub fn remark<'a>(&'a self, by: Remark<'a>) -> Result<Remark<'a>, Problem> {
        by.with(self.note.as_deref().unwrap_or_default(), None)
            .map_err(Problem::bad_request)
    }
}
