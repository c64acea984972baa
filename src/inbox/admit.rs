//! Admits quarantined deliveries as events, once their signature proves that Relay sent them.

use anyhow::Result;

use super::quarantine::is_junk;
use super::{Inbox, events};
use crate::ledger::audit::{Action, Remark};
use crate::ledger::quarantine::{Cause, Rejected, sql};
use crate::relay::signature::{Rejection, Signature};
use crate::store::PageRequest;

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

impl Inbox {
    /// Verifies each quarantined delivery again with the current secrets, and admits those that now pass. The timestamp
    /// is compared with the time when the delivery arrived.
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

    /// Admits a delivery that was rejected only for its timestamp. Returns the event's id.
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

    /// Admits every delivery that was rejected only for its timestamp. Returns the number admitted.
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
            // Skip deliveries that arrived after this call began, because the person who asked has not seen them.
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
            // Another instance may be admitting the same delivery. Only the instance that removes the row stores it.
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
