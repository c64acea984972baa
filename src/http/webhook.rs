//! `POST /relay/webhooks`. Relay never retries a 4xx, so every failure on our side returns 503.

use std::time::Instant;

use actix_web::http::{Method, StatusCode};
use actix_web::web::{self, Data, Payload};
use actix_web::{HttpRequest, HttpResponse};

use super::Service;
use super::body::BodyError;
use super::problem::{Problem, Reply};
use crate::inbox::{Delivery, Refusal, Stored};
use crate::metrics::DeliveryOutcome;
use crate::relay::signature::{self, Rejection, Signature};

pub(super) const PATH: &str = "/relay/webhooks";

pub(super) fn routes(config: &mut web::ServiceConfig) {
    // Register two resources, because actix would use a regular expression to match one resource with two patterns.
    for path in [PATH, &format!("{PATH}/")] {
        config.service(web::resource(path).post(deliver));
    }
}

/// Receive a delivery from Relay, on the public listener
#[utoipa::path(post, path = "/relay/webhooks", tag = "deliveries", security(()),
    params(("Relay-Signature" = String, Header, description = "`t=<seconds>,v1=<hex>`")),
    request_body(content = std::collections::BTreeMap<String, serde_json::Value>, description = "An event, exactly as Relay signed it"),
    responses(
        (status = 204, description = "Stored and synced, now or earlier"),
        (status = 400, description = "Not verified", body = Problem, content_type = "application/problem+json"),
        (status = 413, description = "Too large", body = Problem, content_type = "application/problem+json"),
        (status = 503, description = "Not stored; send it again", body = Problem, content_type = "application/problem+json")))]
pub(super) async fn deliver(
    service: Data<Service>,
    request: HttpRequest,
    mut payload: Payload,
) -> Reply {
    let began = Instant::now();
    let (outcome, reply) = match take(&service, &request, &mut payload).await {
        Ok(Stored::New) => (
            DeliveryOutcome::Stored,
            Ok(HttpResponse::NoContent().finish()),
        ),
        Ok(Stored::Repeat) => (
            DeliveryOutcome::Repeated,
            Ok(HttpResponse::NoContent().finish()),
        ),
        Err((outcome, problem)) => (outcome, Err(problem)),
    };
    service.metrics.delivery(outcome, began.elapsed());
    reply
}

async fn take(
    service: &Service,
    request: &HttpRequest,
    payload: &mut Payload,
) -> Result<Stored, (DeliveryOutcome, Problem)> {
    if service.stopping.is_cancelled() {
        return Err((DeliveryOutcome::Unavailable, Problem::shutting_down()));
    }
    let signature = header(request, signature::HEADER).unwrap_or_default();
    let claimed_id = header(request, "relay-event-id");
    let declared = header(request, "content-length").and_then(|length| length.parse().ok());
    let limit = service.settings.max_body;
    // A delivery with a missing or malformed signature can never be verified, so reject it without reading its body.
    if let Err(rejection) = Signature::parse(&signature)
        && declared.is_none_or(|length| length <= limit)
    {
        service
            .inbox
            .note_rejection(rejection, claimed_id.as_deref());
        return Err(rejected(rejection));
    }
    let (body, _share) = service
        .bodies
        .read(payload, declared, limit)
        .await
        .map_err(|error| match error {
            BodyError::TooLarge(_) => {
                service.inbox.counts.too_large();
                if let Some(omitted) = service.too_large_log.pass() {
                    tracing::warn!(
                        claimed_event_id = claimed_id.as_deref().map(crate::support::json::excerpt),
                        omitted,
                        "refused a delivery: {error}"
                    );
                }
                (
                    DeliveryOutcome::TooLarge,
                    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, error),
                )
            }
            BodyError::NoRoom | BodyError::Incomplete => {
                (DeliveryOutcome::Unavailable, Problem::unavailable(error))
            }
        })?;
    service
        .inbox
        .receive(Delivery {
            body,
            signature,
            claimed_id,
        })
        .await
        .map_err(|refusal| match refusal {
            Refusal::Rejected(rejection) => rejected(rejection),
            Refusal::Unavailable(cause) => {
                (DeliveryOutcome::Unavailable, Problem::unavailable(cause))
            }
        })
}

/// Answers a request that matches no route. A delivery gets 503, so that Relay retries it while the path is corrected.
pub(super) async fn unrouted(
    service: Data<Service>,
    request: HttpRequest,
    mut payload: Payload,
) -> Problem {
    let signature =
        header(&request, signature::HEADER).filter(|_| request.method() == Method::POST);
    let Some(signature) = signature else {
        return Problem::not_found("there is no such route");
    };
    let declared = header(&request, "content-length").and_then(|length| length.parse().ok());
    if let Ok(signature) = Signature::parse(&signature)
        && let Ok((body, _share)) = service
            .bodies
            .read(&mut payload, declared, service.settings.max_body)
            .await
    {
        service
            .inbox
            .note_misrouted(request.path(), &signature, &body);
    }
    Problem::unavailable(format!("deliveries go to {PATH} on the public listener"))
}

fn rejected(rejection: Rejection) -> (DeliveryOutcome, Problem) {
    let outcome = match rejection {
        Rejection::Malformed(_) => DeliveryOutcome::MalformedSignature,
        Rejection::NoSecretMatches => DeliveryOutcome::NoSecretMatches,
        Rejection::TimestampOutOfTolerance(_) => DeliveryOutcome::TimestampOutOfTolerance,
    };
    (outcome, Problem::bad_request(rejection))
}

/// Returns a header's value, joining repeated headers with commas. Bytes are read as Latin-1, as in Relay's sample
/// code.
fn header(request: &HttpRequest, name: &str) -> Option<String> {
    let lines = request
        .headers()
        .get_all(name)
        .map(|line| encoding_rs::mem::decode_latin1(line.as_bytes()).into_owned());
    lines.reduce(|all, line| all + "," + &line)
}
