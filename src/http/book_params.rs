//! The filters of a list of entries.

use serde::Deserialize;
use utoipa::IntoParams;

use super::params::Params;
use super::period_params::PeriodParams;
use super::problem::Problem;
use crate::ledger::PageRequest;
use crate::ledger::books::EntryFilter;
use crate::rules::{EntryType, Kind};
use crate::support::zone::Zone;

/// Stands for no token, or no network.
pub(crate) const NONE: &str = "none";

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(crate) struct EntryParams {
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

pub(crate) fn entries(
    mut params: Params,
    usual: Zone,
) -> Result<(EntryFilter, PageRequest), Problem> {
    let period = PeriodParams::take(&mut params, usual)?;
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
