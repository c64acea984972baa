//! Decides whether a GET response counts. Relay's API may respond from a replica that lags behind its webhooks.

use std::time::Duration;

use super::{FactName, FactState, Kind, Observation, Projection, Source, project};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ResponseVerdict {
    Counts,
    /// The response would take money back or undo a refund, so a second response has to confirm it.
    Unconfirmed,
    /// The response's version is below the highest version seen.
    Stale,
}

/// The confirmation that a response needs if it has no version and would take money back.
#[derive(Clone, Copy)]
pub(crate) enum Confirmation {
    /// A GET that began at least this much earlier must have returned the same facts.
    After(Duration),
    /// Another ledger has accepted the response, so it counts whatever it says.
    NotNeeded,
}

/// Checks a response against the earlier observations, and adds it to them unless it is stale.
pub(crate) fn add_response(
    kind: Kind,
    observations: &mut Vec<Observation>,
    observation: Observation,
    confirmation: Confirmation,
) -> ResponseVerdict {
    let (Some(response), Confirmation::After(delay)) = (observation.response(), confirmation)
    else {
        observations.push(observation);
        return ResponseVerdict::Counts;
    };
    let (version, began_at) = (response.version, response.began_at);
    let before = project(kind, observations);
    if version.is_some() && version < before.version {
        return ResponseVerdict::Stale;
    }
    let previous = observations.iter().rfind(|one| one.response().is_some());
    let is_confirmed = previous
        .is_some_and(|previous| previous.content.facts == observation.content.facts)
        && before
            .unconfirmed_since
            .is_some_and(|since| began_at >= since + delay);
    observations.push(observation);
    let counts = version.is_some()
        || is_confirmed
        || !takes_money_back(&before, &project(kind, observations));
    if let Some(Source::Response(added)) = observations.last_mut().map(|added| &mut added.source) {
        added.is_unconfirmed = !counts;
    }
    if counts {
        ResponseVerdict::Counts
    } else {
        ResponseVerdict::Unconfirmed
    }
}

fn takes_money_back(before: &Projection, after: &Projection) -> bool {
    let is_undone = before.facts.iter().any(|(name, fact)| {
        let was_final = fact.state.money_moved() || fact.state == FactState::Refunded;
        was_final && after.state(*name) != Some(fact.state)
    });
    let is_lower = match [before, after].map(|projection| projection.amount(FactName::Funding)) {
        [Some(was), Some(now)] => now < was,
        [Some(was), None] => before.has_funds() && was.is_positive(),
        [None, _] => false,
    };
    is_undone || is_lower
}
