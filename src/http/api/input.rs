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

#[derive(Deserialize, ToSchema)]
pub(super) struct Note {
    /// For the audit.
    pub note: Option<String>,
}
