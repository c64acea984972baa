//! The ledger's time zone. It is stored, so that every service and command means the same by a date.

use anyhow::{Result, anyhow};

use super::Ledger;
use super::audit::{Action, Remark};
use super::head::{self, Head};
use super::unit::{Mode, UnitOfWork};
use crate::zone::Zone;

#[derive(Debug, thiserror::Error)]
#[error(
    "RECEIVER_TIME_ZONE: the books were closed in {stored}, and {given} would change the figures of closed months. \
     Remove the setting, or change the zone on purpose with `relay-receiver books zone {given}`"
)]
pub(crate) struct OtherZone {
    stored: String,
    given: Zone,
}

impl Head {
    pub fn stored_zone(&self) -> Result<Option<Zone>> {
        let stored = self.zone.as_deref().map(str::parse).transpose();
        stored.map_err(|error| anyhow!("the ledger's time zone: {error}"))
    }

    fn check_zone(&self, given: Zone) -> Result<()> {
        let stored = match (self.closed_to, self.stored_zone()?) {
            (Some(_), Some(stored)) if stored != given => stored.to_string(),
            // A close in format 2 stored no zone. It fell on a midnight of the zone that was used.
            (Some(to), None) if given.start_of(given.day_of(to)) != to => "another zone".to_owned(),
            _ => return Ok(()),
        };
        Err(OtherZone { stored, given }.into())
    }
}

impl Ledger {
    /// The stored zone, or UTC.
    pub async fn zone(&self) -> Result<Zone> {
        let head = head::read(&mut self.store.read().await?).await?;
        Ok(head.stored_zone()?.unwrap_or_default())
    }

    /// Refuses a zone that would change a closed period.
    pub async fn check_zone(&self, given: Zone) -> Result<()> {
        head::read(&mut self.store.read().await?)
            .await?
            .check_zone(given)
    }

    /// Stores a service's zone, unless that would change a closed period.
    pub async fn adopt_zone(&self, given: Zone) -> Result<()> {
        let mut unit = UnitOfWork::begin(self, Mode::Locked).await?;
        unit.head.check_zone(given)?;
        unit.head.zone = Some(given.to_string());
        unit.commit().await.map(drop)
    }

    /// Stores the zone even if a period is closed. Returns the zone before.
    pub async fn change_zone(&self, zone: Zone, remark: Remark<'_>) -> Result<Zone> {
        let mut unit = UnitOfWork::begin(self, Mode::Locked).await?;
        let before = unit.head.stored_zone().ok().flatten().unwrap_or_default();
        unit.head.zone = Some(zone.to_string());
        unit.audit(
            remark,
            Action::Zone,
            format!("time zone {before} to {zone}"),
            None,
        )?;
        unit.commit().await?;
        Ok(before)
    }
}
