//! Proposes the field that names a resource.

use std::cmp::Reverse;

use super::candidate::{Candidate, MAX_CHOICES, likeness};
use super::draft::{Certainty, Draft};
use super::fit::Fit;
use super::study::Study;
use super::words::{Likeness, Vocabulary};

/// Also groups the study by the likeliest id, decided or not, so that the other fields can be judged.
pub(super) fn propose(study: &mut Study, draft: &mut Draft) -> Option<usize> {
    let all = study
        .columns
        .iter()
        .enumerate()
        .filter(|(_, column)| !column.path.as_str().contains('['))
        .map(|(index, column)| Candidate {
            column: index,
            // One transaction can hold several transfers.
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
    // What differs within a resource is the event's, and not the resource's.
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
    // An order's reference behaves just as an id does, so beside one only the name can tell.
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
