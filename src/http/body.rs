//! Reads a request body with limits on its size, the time it takes, and the memory that all bodies share.

use std::time::Duration;

use actix_web::web::Payload;
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

/// The time allowed for the headers to arrive. The body then gets the same time again.
pub(super) const DEADLINE: Duration = Duration::from_secs(5);
/// Bodies up to this size do not use the shared memory budget, so large bodies cannot crowd out ordinary ones.
pub(super) const ALWAYS_FITS: usize = 16 << 10;
const SHARED_BYTES: usize = 40 << 20;

#[derive(Debug, thiserror::Error)]
pub(super) enum BodyError {
    #[error("the body is larger than {0} bytes, which is RECEIVER_MAX_BODY")]
    TooLarge(usize),
    #[error("too many large bodies are arriving at once")]
    NoRoom,
    #[error("the complete body did not arrive within {} s", DEADLINE.as_secs())]
    Incomplete,
}

pub(super) struct BodyBudget(Semaphore);

impl Default for BodyBudget {
    fn default() -> Self {
        Self(Semaphore::new(SHARED_BYTES))
    }
}

impl BodyBudget {
    /// Returns the raw body, which is never decompressed, and the permit that holds its share of the memory budget.
    pub async fn read(
        &self,
        payload: &mut Payload,
        declared: Option<usize>,
        limit: usize,
    ) -> Result<(Bytes, SemaphorePermit<'_>), BodyError> {
        if declared.is_some_and(|length| length > limit) {
            return Err(BodyError::TooLarge(limit));
        }
        let reading = async {
            let (mut body, mut share) = (Vec::new(), self.take(0)?);
            while let Some(chunk) = payload.next().await {
                let chunk = chunk.map_err(|_| BodyError::Incomplete)?;
                let needed = body.len() + chunk.len();
                if needed > limit {
                    return Err(BodyError::TooLarge(limit));
                }
                // The budget is charged for each allocation, which happens only after the bytes have arrived.
                if needed > body.capacity() {
                    let capacity = needed
                        .next_power_of_two()
                        .min(declared.unwrap_or(limit))
                        .max(needed);
                    share.merge(
                        self.take(capacity.saturating_sub(ALWAYS_FITS + share.num_permits()))?,
                    );
                    body.reserve_exact(capacity - body.len());
                }
                body.extend_from_slice(&chunk);
            }
            Ok((body.into(), share))
        };
        timeout(DEADLINE, reading)
            .await
            .unwrap_or(Err(BodyError::Incomplete))
    }

    fn take(&self, bytes: usize) -> Result<SemaphorePermit<'_>, BodyError> {
        u32::try_from(bytes)
            .ok()
            .and_then(|bytes| self.0.try_acquire_many(bytes).ok())
            .ok_or(BodyError::NoRoom)
    }
}
