//! Relay never retries a 400, so a wrong secret or clock would lose events for good. Rejected
//! deliveries are kept here, and let in once they prove to be Relay's.

use std::sync::Arc;

use anyhow::Result;
use bytes::Bytes;
use sha2::{Digest, Sha256};
use strum::VariantArray;

use super::group_commit::Writer;
use super::{Inbox, events};
use crate::ledger::{ActionError, Ledger};
use crate::relay::envelope::Envelope;
use crate::relay::signature::{Rejection, Signature};
use crate::store::notes::{self, Note};
use crate::store::quarantine::{self, Cause, Rejected};
use crate::store::{Conn, PageRequest};
use crate::time::{DAY, Moment};

/// Anyone at all can send a delivery that no secret matches.
const MAX_UNVERIFIED_BODY: usize = 64 << 10;

pub(super) fn keepable(rejection: Rejection, body: Bytes, signature: String, received_at: Moment) -> Option<Rejected> {
    let cause = match rejection {
        Rejection::NoSecretMatches if body.len() <= MAX_UNVERIFIED_BODY => Cause::NoSecretMatches,
        Rejection::TimestampOutOfTolerance(_) => Cause::TimestampOutOfTolerance,
        _ => return None,
    };
    let id =
        hex::encode(&Sha256::new().chain_update(&signature).chain_update("\n").chain_update(&body).finalize()[..16]);
    let rejected = Rejected { id, cause, received_at, signature, junk: false, body };
    Some(Rejected { junk: is_junk(&rejected), ..rejected })
}

/// Whether it cannot be Relay's: no secret matches, and it has no envelope or a time that no drift explains.
fn is_junk(Rejected { cause, received_at, signature, body, .. }: &Rejected) -> bool {
    let is_timely = |signature: Signature| signature.seconds_from(received_at.unix_seconds()) <= DAY.as_secs();
    let is_event = |envelope: Envelope| envelope.id().is_some() && envelope.scalar("type").is_some();
    *cause == Cause::NoSecretMatches
        && !(Signature::parse(signature).is_ok_and(is_timely) && Envelope::parse(body).is_ok_and(is_event))
}

pub(super) struct QuarantineWriter(pub Arc<Ledger>);

impl Writer for QuarantineWriter {
    type Item = Rejected;
    type Receipt = ();
    const GIVES_WAY: bool = true;

    async fn begin(&self) -> Result<Conn> {
        self.0.store.write().await
    }

    async fn write(&self, mut conn: Conn, rejected: &[&Rejected]) -> Result<Vec<()>> {
        // This row's lock also makes instances take turns, so that they agree on what to evict.
        notes::add(&mut conn, &Note::Evictions, 0).await?;
        quarantine::add(&mut conn, rejected).await?;
        for &cause in Cause::VARIANTS.iter().filter(|cause| rejected.iter().any(|one| one.cause == **cause)) {
            let evicted = quarantine::evict(&mut conn, cause).await?;
            notes::add(&mut conn, &Note::Evictions, evicted).await?;
        }
        conn.commit().await?;
        Ok(vec![(); rejected.len()])
    }
}

impl Inbox {
    /// Judges each quarantined delivery by today's secrets, as of the time that it arrived.
    pub async fn rejudge_quarantine(&self) -> Result<()> {
        let mut next = Some(PageRequest::first(200));
        while let Some(request) = next {
            let page = quarantine::scan(&mut self.ledger.store.read().await?, request).await?;
            next = request.following(&page);
            let (mut verified, mut revised) = (Vec::new(), Vec::new());
            for rejected in page.items {
                let signature = Signature::parse(&rejected.signature);
                match signature.and_then(|signature| {
                    signature.verify(&rejected.body, &self.secrets, rejected.received_at.unix_seconds())
                }) {
                    Ok(_) => verified.push(rejected),
                    Err(Rejection::TimestampOutOfTolerance(_)) if rejected.cause == Cause::NoSecretMatches => {
                        revised.push(Rejected { cause: Cause::TimestampOutOfTolerance, junk: false, ..rejected })
                    }
                    Err(_) if is_junk(&rejected) != rejected.junk => {
                        revised.push(Rejected { junk: !rejected.junk, ..rejected })
                    }
                    Err(_) => {}
                }
            }
            if !revised.is_empty() {
                let mut conn = self.ledger.store.write().await?;
                for rejected in &revised {
                    quarantine::revise(&mut conn, rejected).await?;
                }
                conn.commit().await?;
            }
            self.let_in(verified).await?;
        }
        Ok(())
    }

    /// Lets in a delivery whose signature was right and whose time was not. Gives its event's id.
    pub async fn admit(&self, id: &str) -> Result<String, ActionError> {
        let gone = || ActionError::NotFound("no quarantined delivery has this id".to_owned());
        let rejected = quarantine::find(&mut self.ledger.store.read().await?, id).await?.ok_or_else(gone)?;
        if rejected.cause != Cause::TimestampOutOfTolerance {
            return Err(ActionError::Conflict(
                "no secret matches its signature; if it is Relay's, correct RELAY_WEBHOOK_SECRET and restart"
                    .to_owned(),
            ));
        }
        self.let_in(vec![rejected]).await?.pop().ok_or_else(gone)
    }

    async fn let_in(&self, rejected: Vec<Rejected>) -> Result<Vec<String>> {
        if rejected.is_empty() {
            return Ok(Vec::new());
        }
        let mut conn = self.ledger.store.write().await?;
        let mut admitted = Vec::new();
        for Rejected { id, signature, body, .. } in rejected {
            // Another instance may be doing the same.
            if quarantine::remove(&mut conn, &id).await? {
                admitted.push(events::new_event(body, signature, self.ledger.clock.now()));
            }
        }
        events::store(&mut conn, &admitted.iter().collect::<Vec<_>>()).await?;
        conn.commit().await?;
        self.ledger.bells.events_stored.notify_one();
        admitted.iter().for_each(|event| tracing::info!(event_id = event.id, "admitted from the quarantine"));
        Ok(admitted.into_iter().map(|event| event.id).collect())
    }
}
