//! Relay never retries a 400, so a wrong secret or clock would lose events for good. Rejected
//! deliveries are kept here, and let in once they prove to be Relay's.

use anyhow::Result;
use bytes::Bytes;
use sha2::{Digest, Sha256};
use strum::VariantArray;

use super::group_commit::Writer;
use super::{Inbox, events};
use crate::ledger::audit::{Action, Remark};
use crate::ledger::quarantine::{Cause, Rejected, sql};
use crate::ledger::status::gauges::{self, Gauge};
use crate::relay::envelope::Envelope;
use crate::relay::signature::{Rejection, Signature};
use crate::store::{Conn, PageRequest, Store};
use crate::time::{DAY, Moment};

/// Anyone at all can send a delivery that no secret matches.
const MAX_UNVERIFIED_BODY: usize = 64 << 10;

pub(super) fn keepable(
    rejection: Rejection,
    body: Bytes,
    signature: String,
    received_at: Moment,
) -> Option<Rejected> {
    let cause = match rejection {
        Rejection::NoSecretMatches if body.len() <= MAX_UNVERIFIED_BODY => Cause::NoSecretMatches,
        Rejection::TimestampOutOfTolerance(_) => Cause::TimestampOutOfTolerance,
        _ => return None,
    };
    let id = hex::encode(
        &Sha256::new()
            .chain_update(&signature)
            .chain_update("\n")
            .chain_update(&body)
            .finalize()[..16],
    );
    let rejected = Rejected {
        seq: 0,
        id,
        cause,
        received_at,
        signature,
        junk: false,
        body,
    };
    Some(Rejected {
        junk: is_junk(&rejected),
        ..rejected
    })
}

/// Whether it cannot be Relay's: no secret matches, and it has no envelope or a time that no drift explains.
fn is_junk(
    Rejected {
        cause,
        received_at,
        signature,
        body,
        ..
    }: &Rejected,
) -> bool {
    let is_timely =
        |signature: Signature| signature.seconds_from(received_at.unix_seconds()) <= DAY.as_secs();
    let is_event =
        |envelope: Envelope| envelope.id().is_some() && envelope.scalar("type").is_some();
    *cause == Cause::NoSecretMatches
        && !(Signature::parse(signature).is_ok_and(is_timely)
            && Envelope::parse(body).is_ok_and(is_event))
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum AdmitError {
    #[error("no quarantined delivery has this id")]
    Unknown,
    #[error(
        "no secret matches its signature; if it is Relay's, correct RELAY_WEBHOOK_SECRET and restart"
    )]
    Unverified,
    #[error(transparent)]
    Store(#[from] anyhow::Error),
}

pub(super) struct QuarantineWriter(pub Store);

impl Writer for QuarantineWriter {
    /// `None` is too large to keep, and counts as evicted.
    type Item = Option<Rejected>;
    type Receipt = ();
    const GIVES_WAY: bool = true;

    async fn begin(&self) -> Result<Conn> {
        self.0.write().await
    }

    async fn write(&self, mut conn: Conn, all: &[&Option<Rejected>]) -> Result<Vec<()>> {
        let rejected: Vec<&Rejected> = all.iter().copied().flatten().collect();
        // This row's lock also makes instances take turns, so that they agree on what to evict.
        gauges::add(&mut conn, &Gauge::Evictions, all.len() - rejected.len()).await?;
        sql::add(&mut conn, &rejected).await?;
        for &cause in Cause::VARIANTS
            .iter()
            .filter(|cause| rejected.iter().any(|one| one.cause == **cause))
        {
            let evicted = sql::evict(&mut conn, cause).await?;
            gauges::add(&mut conn, &Gauge::Evictions, evicted).await?;
        }
        conn.commit().await?;
        Ok(vec![(); all.len()])
    }
}

impl Inbox {
    /// Judges each quarantined delivery by today's secrets, as of the time that it arrived.
    pub async fn rejudge_quarantine(&self) -> Result<()> {
        let mut pager = PageRequest::first(200).pager();
        while let Some(page) = pager
            .next(|page| self.ledger.quarantine().with_bodies(None, page))
            .await?
        {
            let (mut verified, mut revised) = (Vec::new(), Vec::new());
            for rejected in page {
                let signature = Signature::parse(&rejected.signature);
                match signature.and_then(|signature| {
                    signature.verify(
                        &rejected.body,
                        &self.secrets,
                        rejected.received_at.unix_seconds(),
                    )
                }) {
                    Ok(_) => verified.push(rejected),
                    Err(Rejection::TimestampOutOfTolerance(_))
                        if rejected.cause == Cause::NoSecretMatches =>
                    {
                        revised.push(Rejected {
                            cause: Cause::TimestampOutOfTolerance,
                            junk: false,
                            ..rejected
                        })
                    }
                    Err(_) if is_junk(&rejected) != rejected.junk => revised.push(Rejected {
                        junk: !rejected.junk,
                        ..rejected
                    }),
                    Err(_) => {}
                }
            }
            if !revised.is_empty() {
                let mut conn = self.store.write().await?;
                for rejected in &revised {
                    sql::revise(&mut conn, rejected).await?;
                }
                conn.commit().await?;
            }
            self.let_in(verified, Remark::default(), "").await?;
        }
        Ok(())
    }

    /// Lets in a delivery whose signature was right and whose time was not. Gives its event's id.
    pub async fn admit(&self, id: &str, remark: Remark<'_>) -> Result<String, AdmitError> {
        let rejected = self
            .ledger
            .quarantine()
            .find(id)
            .await?
            .ok_or(AdmitError::Unknown)?;
        if rejected.cause != Cause::TimestampOutOfTolerance {
            return Err(AdmitError::Unverified);
        }
        self.let_in(vec![rejected], remark, &format!("delivery {id}"))
            .await?
            .pop()
            .ok_or(AdmitError::Unknown)
    }

    /// Lets in all that may be, and tells how many.
    pub async fn admit_all(&self, remark: Remark<'_>) -> Result<usize> {
        self.ledger
            .audit()
            .record(
                remark,
                Action::Admit,
                "all deliveries that had the wrong time",
            )
            .await?;
        let (mut pager, mut admitted) = (PageRequest::first(200).pager(), 0);
        let last = sql::newer(&mut self.store.read().await?, 0).await?.1;
        while let Some(mut page) = pager
            .next(|page| {
                self.ledger
                    .quarantine()
                    .with_bodies(Some(Cause::TimestampOutOfTolerance), page)
            })
            .await?
        {
            // What arrives meanwhile was not seen by whoever asked.
            page.retain(|rejected| rejected.seq <= last);
            admitted += self.let_in(page, Remark::default(), "").await?.len();
        }
        Ok(admitted)
    }

    async fn let_in(
        &self,
        rejected: Vec<Rejected>,
        remark: Remark<'_>,
        subject: &str,
    ) -> Result<Vec<String>> {
        if rejected.is_empty() {
            return Ok(Vec::new());
        }
        let mut conn = self.store.write().await?;
        let mut admitted = Vec::new();
        for Rejected {
            id,
            signature,
            body,
            ..
        } in rejected
        {
            // Another instance may be doing the same.
            if sql::remove(&mut conn, &id).await? {
                admitted.push(events::new_event(body, signature, self.ledger.clock.now()));
            }
        }
        if !admitted.is_empty() {
            remark.record(&mut conn, Action::Admit, subject).await?;
        }
        events::store(&mut conn, &admitted.iter().collect::<Vec<_>>()).await?;
        conn.commit().await?;
        self.ledger.wakeups.events_stored.notify_one();
        admitted
            .iter()
            .for_each(|event| tracing::info!(event_id = event.id, "admitted from the quarantine"));
        Ok(admitted.into_iter().map(|event| event.id).collect())
    }
}
