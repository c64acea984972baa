//! The query parameters of the books, whose days are a time zone's.

use std::str::FromStr;

use serde::Deserialize;
use utoipa::IntoParams;

use super::params::Params;
use super::problem::Problem;
use crate::ledger::PageRequest;
use crate::ledger::books::EntryFilter;
use crate::projection::{EntryType, Kind};
use crate::time::{Period, Timestamp};
use crate::zone::{Bound, Zone};

/// Stands for no token, or no network.
pub(super) const NONE: &str = "none";

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct BookPeriodParams {
    /// Such as 2026-09. It stands for both `from` and `to`
    month: Option<String>,
    /// Inclusive: an RFC 3339 time, or a date for the start of that day
    from: Option<String>,
    /// Exclusive
    to: Option<String>,
    /// An IANA name; without it, RECEIVER_TIME_ZONE
    zone: Option<String>,
}

/// An error names the parameter.
pub(super) fn named<T: FromStr<Err = String>>(name: &str, text: &str) -> Result<T, Problem> {
    text.parse()
        .map_err(|error| Problem::bad_request(format!("{name}: {error}")))
}

fn optional<T: FromStr<Err = String>>(
    name: &str,
    text: Option<String>,
) -> Result<Option<T>, Problem> {
    text.map(|text| named(name, &text)).transpose()
}

pub(super) fn day_start(to: &str, zone: Zone) -> Result<Timestamp, Problem> {
    named("to", to).map(|to: Bound| to.at(zone))
}

impl BookPeriodParams {
    pub fn period(self, usual: Zone) -> Result<(Period, Zone), Problem> {
        let zone = optional("zone", self.zone)?.unwrap_or(usual);
        let period = zone.period(
            optional("month", self.month)?,
            optional("from", self.from)?,
            optional("to", self.to)?,
        );
        Ok((period.map_err(Problem::bad_request)?, zone))
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct EntryParams {
    #[param(inline)]
    kind: Option<Kind>,
    /// In any letter case, or `none`
    token: Option<String>,
    /// Likewise
    network: Option<String>,
    /// Without it, every type but `unknown_amount`
    #[serde(rename = "type")]
    #[param(inline)]
    entry_type: Option<EntryType>,
    /// Relay's id
    resource: Option<String>,
}

pub(super) fn entries(
    mut params: Params,
    usual: Zone,
) -> Result<(EntryFilter, PageRequest), Problem> {
    let (period, _) = params
        .take(&["month", "from", "to", "zone"])
        .parse::<BookPeriodParams>()?
        .period(usual)?;
    let (
        EntryParams {
            kind,
            token,
            network,
            entry_type,
            resource,
        },
        page,
    ) = params.paged()?;
    let [token, network] = [token, network]
        .map(|label| label.map(|label| if label == NONE { String::new() } else { label }));
    Ok((
        EntryFilter {
            period,
            kind,
            token,
            network,
            entry_type,
            resource,
            last_entry: None,
        },
        page,
    ))
}
