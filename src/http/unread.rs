//! Limits the cost of a large or chunked request body when the response is sent before the body is fully read.
//!
//! actix reads and discards the rest of the body, so that the sender can see the response. This uses a buffer of up to
//! 256 KiB. If we still hold the body when the response is sent, actix stops after one second. If we have dropped a
//! chunked body, actix reads for as long as the sender keeps sending.

use std::cell::RefCell;
use std::io;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};
use std::time::Duration;

use actix_web::body::{BodySize, BodyStream, BoxBody, MessageBody};
use actix_web::dev::{Payload, ServiceRequest, ServiceResponse};
use actix_web::middleware::Next;
use actix_web::{Error, HttpMessage};
use bytes::Bytes;
use futures_util::stream::{self, Fuse, StreamExt};
use tokio::sync::Semaphore;

use super::body::ALWAYS_FITS;

/// Limits how many connections may be discarding a body at once. When no permit is free, the connection is reset
/// without a response, and Relay retries.
static LINGERING: Semaphore = Semaphore::const_new(64);
const LINGERS_FOR: Duration = Duration::from_millis(1500);

pub(super) async fn hold_body(
    mut request: ServiceRequest,
    next: Next<BoxBody>,
) -> Result<ServiceResponse, Error> {
    let length = request
        .headers()
        .get("content-length")
        .and_then(|length| length.to_str().ok()?.parse().ok());
    if !request.headers().contains_key("transfer-encoding")
        && length.is_none_or(|length: usize| length <= ALWAYS_FITS)
    {
        return next.call(request).await;
    }
    let held = Rc::new(RefCell::new(request.take_payload().fuse()));
    let lent = held.clone();
    let payload =
        stream::poll_fn(move |context| lent.borrow_mut().poll_next_unpin(context)).boxed_local();
    request.set_payload(Payload::Stream { payload });
    let response = next.call(request).await?;
    if held.borrow().is_done() {
        return Ok(response);
    }
    let Ok(permit) = LINGERING.try_acquire() else {
        let reset = stream::iter([Err::<Bytes, _>(io::Error::from(
            io::ErrorKind::ConnectionReset,
        ))]);
        return Ok(response.map_body(|_, _| BodyStream::new(reset).boxed()));
    };
    tokio::spawn(async move {
        tokio::time::sleep(LINGERS_FOR).await;
        drop(permit);
    });
    Ok(response.map_body(|_, answer| {
        Holding {
            answer,
            _held: held,
        }
        .boxed()
    }))
}

struct Holding {
    answer: BoxBody,
    _held: Rc<RefCell<Fuse<Payload>>>,
}

impl MessageBody for Holding {
    type Error = <BoxBody as MessageBody>::Error;

    fn size(&self) -> BodySize {
        self.answer.size()
    }

    fn poll_next(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Bytes, Self::Error>>> {
        Pin::new(&mut self.answer).poll_next(context)
    }
}
