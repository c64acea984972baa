//! The flags that choose a period.

use anyhow::Result;

use super::setup::bad_input;
use crate::ledger::Ledger;
use crate::settings::Settings;
use crate::support::time::Period;
use crate::support::zone::{Bound, Month, Zone};

#[derive(Clone, Copy, clap::Args)]
pub(super) struct PeriodArgs {
    /// A month, such as 2026-09, instead of --from and --to
    #[arg(long, global = true)]
    month: Option<Month>,
    /// The start of the period, as a date or a time (included)
    #[arg(long, global = true)]
    pub from: Option<Bound>,
    /// The end of the period, as a date or a time (not included)
    #[arg(long, global = true)]
    to: Option<Bound>,
    /// The time zone of the dates, as an IANA name such as Europe/Berlin [default: the ledger's time zone]
    #[arg(long, global = true)]
    zone: Option<Zone>,
}

impl PeriodArgs {
    /// Returns the period, and the time zone in which its dates were interpreted.
    pub async fn period(self, ledger: &Ledger, settings: &Settings) -> Result<(Period, Zone)> {
        let zone = match self.zone.or(settings.zone) {
            Some(zone) => zone,
            None => ledger.zone().await?,
        };
        let period = zone.period(self.month, self.from, self.to);
        Ok((period.map_err(bad_input)?, zone))
    }
}
