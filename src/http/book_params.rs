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
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub(crate) struct EntryParams {
    #[param(inline)]
    kind: Option<Kind>,
    /// In any letter case, or `none`
    token: Option<String>,
    /// In any letter case, or `none`
    network: Option<String>,
    /// Without it, every type but `unknown_amount`
    #[serde(rename = "type")]
    #[param(inline)]
    entry_type: Option<EntryType>,
    /// Relay's id
    resource: Option<String>,
    /// The entries of one wallet
    wallet_id: Option<String>,
    /// The entries of the resources that have this reference, such as a customer's
    reference: Option<String>,
    /// `true` gives only the entries that belong in a closed period
    late: Option<bool>,
}

pub(crate) fn entries(
    mut params: Params,
    usual: Zone,
) -> Result<(EntryFilter, PageRequest), Problem> {
    let period = PeriodParams::take(&mut params, usual)?;
    let (params, page) = params.paged::<EntryParams>()?;
    let label = |label: String| if label == NONE { String::new() } else { label };
    let filter = EntryFilter {
        period,
        kind: params.kind,
        token: params.token.map(label),
        network: params.network.map(label),
        entry_type: params.entry_type,
        resource: params.resource,
        wallet_id: params.wallet_id,
        reference: params.reference,
        late: params.late,
        last_entry: None,
    };
    Ok((filter, page))
}
