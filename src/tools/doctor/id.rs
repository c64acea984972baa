//! Proposes the field that holds a resource's id.

use std::cmp::Reverse;

use super::candidate::{Candidate, MAX_CHOICES, likeness};
use super::draft::{Certainty, Draft};
use super::fit::Fit;
use super::study::Study;
use super::words::{Likeness, Vocabulary};

/// Proposes the id, and returns the most likely column. The study's events are grouped by that column even if the
/// choice is undecided, so that the other fields can be judged.
pub(super) fn propose(study: &mut Study, draft: &mut Draft) -> Option<usize> {
    let all = study
        .columns
        .iter()
        .enumerate()
        .filter(|(_, column)| !column.path.as_str().contains('['))
        .map(|(index, column)| Candidate {
            column: index,
            // A hash is a poor id, because one transaction can hold several transfers.
            name: if column.values.are_hashes() || study.uses(column) {
                Likeness::Other
            } else {
                likeness(&Vocabulary::ID, &study.spellings.id.0, column)
            },
            fit: study.fit_as_id(&column.values),
        });
    let mut found: Vec<_> = all
        .filter(|candidate| {
            candidate.fit != Fit::No
                && (candidate.name >= Likeness::Partial
                    || !study.columns[candidate.column].values.are_counts())
        })
        .collect();
    // If some column is constant across a resource's events, the columns that vary identify events, not resources.
    if found.iter().any(|candidate| {
        candidate.is_shown()
            && (candidate.name != Likeness::Other
                || study.columns[candidate.column].values.are_hashes())
    }) {
        found.retain(Candidate::is_shown);
    }
    let is_hash = |candidate: &Candidate| study.columns[candidate.column].values.are_hashes();
    found.sort_by_key(|candidate| (Reverse(candidate.name), is_hash(candidate)));
    let (best, others) = found.split_first()?;
    // An order reference behaves exactly like an id, so only the column's name can distinguish the two.
    let is_decided = match best.name {
        Likeness::Full => others.iter().all(|other| other.name < Likeness::Full),
        Likeness::Partial => others.iter().all(is_hash),
        Likeness::Unknown => others.iter().all(is_hash) && best.is_shown(),
        Likeness::Other => false,
    };
    let (certainty, count) = if is_decided {
        (Certainty::Proposed, 1)
    } else {
        (Certainty::Undecided, MAX_CHOICES)
    };
    draft.propose(
        format!("{}.id", study.kind),
        certainty,
        found
            .iter()
            .take(count)
            .map(|candidate| candidate.choice(study))
            .collect(),
    );
    study.resources = study.grouped_by(&study.columns[best.column].values);
    Some(best.column)
}
