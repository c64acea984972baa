//! The query parameters that choose a period.

use std::str::FromStr;

use serde::Deserialize;
use utoipa::IntoParams;

use super::params::Params;
use super::problem::Problem;
use crate::support::time::Period;
use crate::support::zone::Zone;

pub(crate) const NAMES: [&str; 4] = ["month", "from", "to", "zone"];

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(crate) struct PeriodParams {
    /// A month, such as 2026-09. It sets both `from` and `to`
    month: Option<String>,
    /// The start of the period, inclusive: an RFC 3339 time, or a date, which means the start of that day
    from: Option<String>,
    /// The end of the period, exclusive, in the same format as `from`
    to: Option<String>,
    /// The IANA name of the time zone that dates are in. Defaults to the ledger's zone
    zone: Option<String>,
}

impl PeriodParams {
    /// Takes the period out of a request's parameters, and leaves the others.
    pub fn take(params: &mut Params, ledger_zone: Zone) -> Result<Period, Problem> {
        params.take(&NAMES).parse::<Self>()?.period(ledger_zone)
    }

    pub fn period(self, ledger_zone: Zone) -> Result<Period, Problem> {
        let zone = optional("zone", self.zone)?.unwrap_or(ledger_zone);
        let period = zone.period(
            optional("month", self.month)?,
            optional("from", self.from)?,
            optional("to", self.to)?,
        );
        period.map_err(Problem::bad_request)
    }
}

/// Parses a parameter's value. An error names the parameter.
pub(crate) fn named<T: FromStr<Err = String>>(name: &str, text: &str) -> Result<T, Problem> {
    text.parse()
        .map_err(|error| Problem::bad_request(format!("{name}: {error}")))
}

fn optional<T: FromStr<Err = String>>(
    name: &str,
    text: Option<String>,
) -> Result<Option<T>, Problem> {
    text.map(|text| named(name, &text)).transpose()
}
