//! The flags that choose a period.

use anyhow::Result;

use super::setup::bad_input;
use crate::ledger::Ledger;
use crate::settings::Settings;
use crate::support::time::Period;
use crate::support::zone::{Bound, Month, Zone};

#[derive(Clone, Copy, clap::Args)]
pub(super) struct PeriodArgs {
    /// Such as 2026-09; it stands for both --from and --to
    #[arg(long, global = true)]
    month: Option<Month>,
    /// From the start of this day, or from this time
    #[arg(long, global = true)]
    pub from: Option<Bound>,
    /// Up to this day or time, which is not included
    #[arg(long, global = true)]
    to: Option<Bound>,
    /// The IANA name of the zone that dates are in; without it, the ledger's zone
    #[arg(long, global = true)]
    zone: Option<Zone>,
}

impl PeriodArgs {
    /// The period, and the zone that its dates were read in.
    pub async fn period(self, ledger: &Ledger, settings: &Settings) -> Result<(Period, Zone)> {
        let zone = match self.zone.or(settings.zone) {
            Some(zone) => zone,
            None => ledger.zone().await?,
        };
        let period = zone.period(self.month, self.from, self.to);
        Ok((period.map_err(bad_input)?, zone))
    }
}
