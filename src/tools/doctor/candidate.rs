//! A column that could be a field, with the evidence for it.

use std::cmp::Reverse;

use super::draft::Choice;
use super::fit::Fit;
use super::study::{Column, Study, is_same_member};
use super::words::{self, Likeness, Vocabulary};
use crate::relay::meanings::Field;
use crate::relay::path::Path;
use crate::support::json::excerpt;

pub(super) const MAX_CHOICES: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub column: usize,
    pub name: Likeness,
    pub fit: Fit,
}

impl Candidate {
    pub fn is_shown(&self) -> bool {
        matches!(self.fit, Fit::Shown(_))
    }

    /// Ranks the candidate. Evidence from its values outweighs any match of its name.
    pub fn score(&self) -> (bool, Likeness) {
        (self.is_shown(), self.name)
    }

    pub fn choice(&self, study: &Study) -> Choice {
        let Column { path, values, .. } = &study.columns[self.column];
        let name = if self.name >= Likeness::Partial {
            "its name fits; "
        } else {
            ""
        };
        let behaviour = match self.fit {
            Fit::Possible(evidence) | Fit::Shown(evidence) => evidence,
            Fit::No => "",
        };
        let example = values
            .present()
            .max_by_key(|text| text.len())
            .unwrap_or_default();
        let evidence = format!(
            "{name}{behaviour}; in {} of {} bodies, such as \"{}\"",
            values.present().count(),
            study.rows.len(),
            excerpt(example)
        );
        Choice {
            value: path.as_str().into(),
            evidence,
        }
    }
}

pub(super) fn likeness(vocabulary: &Vocabulary, written: &[Path], column: &Column) -> Likeness {
    if written
        .iter()
        .any(|path| words::is_mistyped(path, &column.path))
    {
        Likeness::Full
    } else {
        vocabulary.judge(&column.words)
    }
}

/// Returns the unused columns that could be `field`, best first.
pub(super) fn candidates(study: &Study, field: Field, taken: &[usize]) -> Vec<Candidate> {
    let vocabulary = Vocabulary::of(study.kind, field);
    let is_free = |column: &Column| {
        !study.uses(column)
            && !taken
                .iter()
                .any(|&taken| is_same_member(&study.columns[taken].path, &column.path))
    };
    let free = study
        .columns
        .iter()
        .enumerate()
        .filter(|(_, column)| is_free(column));
    let named = free
        .map(|(index, column)| {
            (
                index,
                column,
                likeness(&vocabulary, study.spellings.paths(field), column),
            )
        })
        .filter(|(.., name)| *name != Likeness::Other);
    let mut found: Vec<_> = named
        .map(|(column, values, name)| Candidate {
            column,
            name,
            fit: study.fit(field, values),
        })
        .filter(|candidate| candidate.fit != Fit::No)
        .collect();
    found.sort_by_key(|candidate| Reverse(candidate.score()));
    found
}

pub(super) fn is_label(field: Field) -> bool {
    Field::LABELS.iter().any(|(_, label)| *label == field)
}
