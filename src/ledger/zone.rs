//! The ledger's time zone. It is stored, so that all services and commands interpret dates the same way.

use anyhow::Result;

use super::Ledger;
use super::audit::{Action, Remark};
use super::head::{self, Head};
use super::writer::Writer;
use crate::support::zone::Zone;

#[derive(Debug, thiserror::Error)]
#[error(
    "RECEIVER_TIME_ZONE: the books were closed in {stored}, and {given} would change the figures of closed months. \
     Remove the setting, or change the zone on purpose with `relay-receiver books zone {given}`"
)]
pub(crate) struct OtherZone {
    stored: String,
    given: Zone,
}

fn check(head: &Head, given: Zone) -> Result<()> {
    let stored = match (head.closed_to, head.stored_zone()?) {
        (Some(_), Some(stored)) if stored != given => stored.to_string(),
        // The books may be closed without a stored zone. The closing time must then be a midnight in the given zone.
        (Some(to), None) if given.start_of(given.day_of(to)) != to => "another zone".to_owned(),
        _ => return Ok(()),
    };
    Err(OtherZone { stored, given }.into())
}

impl Ledger {
    /// Returns the stored zone, or UTC if none is stored.
    pub async fn zone(&self) -> Result<Zone> {
        let head = head::read(&mut self.store.read().await?).await?;
        Ok(head.stored_zone()?.unwrap_or_default())
    }

    /// Refuses a zone that would change a closed period.
    pub async fn check_zone(&self, given: Zone) -> Result<()> {
        check(&head::read(&mut self.store.read().await?).await?, given)
    }

    /// Stores a service's zone, unless that would change a closed period.
    pub async fn adopt_zone(&self, given: Zone) -> Result<()> {
        let mut writer = Writer::begin(self).await?;
        check(&writer.head, given)?;
        writer.head.zone = Some(given.to_string());
        writer.commit().await
    }

    /// Stores the zone even if a period is closed. Returns the previous zone.
    pub async fn change_zone(&self, zone: Zone, remark: Remark<'_>) -> Result<Zone> {
        let mut writer = Writer::begin(self).await?;
        let before = writer.head.stored_zone().ok().flatten().unwrap_or_default();
        writer.head.zone = Some(zone.to_string());
        writer.audit(
            remark,
            Action::Zone,
            format!("time zone {before} to {zone}"),
            None,
        )?;
        writer.commit().await?;
        Ok(before)
    }
}
