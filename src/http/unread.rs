//! Closes a connection whose chunked body was answered before its end.
//!
//! actix closes one whose body is still held when the answer goes out. A chunked body that has been
//! dropped, it reads and discards for as long as the sender likes.

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use actix_web::body::{BodySize, BoxBody, MessageBody};
use actix_web::dev::{Payload, ServiceRequest, ServiceResponse};
use actix_web::middleware::Next;
use actix_web::{Error, HttpMessage};
use bytes::Bytes;
use futures_util::{StreamExt, stream};

pub(super) async fn hold_body(mut request: ServiceRequest, next: Next<BoxBody>) -> Result<ServiceResponse, Error> {
    if !request.headers().contains_key("transfer-encoding") {
        return next.call(request).await;
    }
    let held = Rc::new(RefCell::new(request.take_payload()));
    let lent = held.clone();
    let payload = stream::poll_fn(move |context| lent.borrow_mut().poll_next_unpin(context)).boxed_local();
    request.set_payload(Payload::Stream { payload });
    Ok(next.call(request).await?.map_body(|_, answer| Holding { answer, _held: held }.boxed()))
}

struct Holding {
    answer: BoxBody,
    _held: Rc<RefCell<Payload>>,
}

impl MessageBody for Holding {
    type Error = <BoxBody as MessageBody>::Error;

    fn size(&self) -> BodySize {
        self.answer.size()
    }

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<Bytes, Self::Error>>> {
        Pin::new(&mut self.answer).poll_next(context)
    }
}
