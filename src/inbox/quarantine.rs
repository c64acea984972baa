//! Stores rejected deliveries. Relay never retries a 400, so a wrong secret or clock would otherwise lose events.

use anyhow::Result;
use bytes::Bytes;
use sha2::{Digest, Sha256};
use strum::VariantArray;

use super::group_commit::Writer;
use crate::ledger::events;
use crate::ledger::gauges::{self, Gauge};
use crate::ledger::quarantine::{Cause, Rejected, sql};
use crate::relay::envelope::Envelope;
use crate::relay::signature::{Rejection, Signature};
use crate::store::{Conn, Store};
use crate::support::time::{DAY, Moment};

/// The largest body that is kept when no secret matches. The limit is low because anyone can send such a delivery.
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

/// Whether a delivery cannot be from Relay: no secret matches, and either its body is not an event or its timestamp is
/// more than a day off, which clock drift does not explain.
pub(super) fn is_junk(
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

pub(super) struct QuarantineWriter(pub Store);

impl Writer for QuarantineWriter {
    /// `None` stands for a delivery that is too large to keep. It is counted as evicted.
    type Item = Option<Rejected>;
    type Receipt = ();
    const GIVES_WAY: bool = true;

    async fn begin(&self) -> Result<Conn> {
        self.0.write().await
    }

    async fn write(&self, mut conn: Conn, all: &[&Option<Rejected>]) -> Result<Vec<()>> {
        let keepable: Vec<&Rejected> = all.iter().copied().flatten().collect();
        // Updating this row also locks it, so instances take turns and agree on what to evict.
        gauges::add(&mut conn, &Gauge::Evictions, all.len() - keepable.len()).await?;
        // Drop a repeat of an erased or pruned body. It has nothing new, and must not bring the buyer's data back.
        let bodies = keepable
            .iter()
            .filter(|one| !one.junk)
            .filter_map(|one| Some((Envelope::id_of(&one.body)?, &*one.body)));
        let removed = events::sql::removed_among(&mut conn, bodies).await?;
        let rejected: Vec<&Rejected> = keepable
            .into_iter()
            .filter(|one| !removed.contains(&&*one.body))
            .collect();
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
