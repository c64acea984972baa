//! Holds a profile against what Relay has really sent, and drafts a better one. Nothing here does I/O.

mod amounts;
mod answers;
mod candidate;
mod draft;
mod event_types;
mod fields;
mod findings;
mod fit;
mod id;
mod partial;
mod sample;
mod study;
mod tally;
#[cfg(test)]
mod tests;
mod values;
mod words;

use anyhow::Result;

use self::draft::Draft;
pub(crate) use self::draft::{Certainty, Proposal};
pub(crate) use self::findings::{Finding, Level};
pub(crate) use self::sample::Sample;
use self::study::Study;
pub(crate) use self::tally::Tally;
use crate::relay::profile::Profile;

pub(crate) struct Diagnosis {
    pub findings: Vec<Finding>,
    pub proposals: Vec<Proposal>,
    /// As TOML: the overrides that there were, and the proposals.
    pub draft: String,
    /// What the events add up to with the profile as it is.
    pub now: Tally,
    pub drafted: Tally,
    /// With the lines that a person has to confirm, if there are any.
    pub confirmed: Option<Tally>,
}

/// `overrides` is TOML, as `RELAY_PROFILE` has it.
pub(crate) fn examine(overrides: &str, sample: &Sample) -> Result<Diagnosis> {
    let (profile, built_in) = (Profile::with(overrides)?, Profile::with("")?);
    let mut draft = Draft::over(overrides)?;
    // What one round finds lets the next see more: an event's type, an id, an answer's wrapper.
    for _ in 0..3 {
        let before = draft.proposals.clone();
        event_types::propose_by_name(&draft.as_confirmed()?, sample, &mut draft);
        let assumed = draft.as_confirmed()?;
        for mut study in Study::of_each_kind(&assumed, sample) {
            let built_in = built_in.of(study.kind);
            fields::propose(&mut study, built_in, &mut draft);
            values::propose(&study, &mut draft);
            event_types::propose_by_fields(&study, &mut draft);
        }
        answers::propose(&draft.as_confirmed()?, sample, &mut draft);
        if draft.proposals == before {
            break;
        }
    }
    let (text, assumed, now) = (
        draft.to_toml(),
        draft.as_confirmed()?,
        Tally::of(&profile, sample),
    );
    let mut asked = draft.proposals.clone();
    let has_doubts = draft
        .proposals
        .iter()
        .any(|proposal| proposal.certainty == Certainty::ToConfirm);
    let drafted = Tally::of(&Profile::with(&text)?, sample);
    let confirmed = has_doubts.then(|| Tally::of(&assumed, sample));
    // A type's meaning is not worth a question where the fields say it all.
    if confirmed.as_ref().is_some_and(|confirmed| {
        confirmed.money == drafted.money && confirmed.held.total == drafted.held.total
    }) {
        asked.retain(|proposal| {
            proposal.certainty != Certainty::ToConfirm || !proposal.key.contains(".events.")
        });
    }
    Ok(Diagnosis {
        findings: findings::all(
            &profile,
            &built_in,
            &Study::of_each_kind(&assumed, sample),
            &asked,
            &now,
        ),
        drafted,
        confirmed,
        proposals: draft.proposals,
        draft: text,
        now,
    })
}
