//! Proposes a path for the id, and for each field that never matched.

use std::cmp::Reverse;

use super::draft::{Certainty, Choice, Draft};
use super::fit::Fit;
use super::study::{Column, Study, is_same_member};
use super::words::{self, Likeness, Vocabulary};
use crate::json::excerpt;
use crate::projection::Kind;
use crate::relay::path::Path;
use crate::relay::profile::{Field, Spellings};

const MAX_CHOICES: usize = 3;

#[derive(Clone, Copy)]
struct Candidate {
    column: usize,
    name: Likeness,
    fit: Fit,
}

impl Candidate {
    fn is_shown(&self) -> bool {
        matches!(self.fit, Fit::Shown(_))
    }

    /// What the values show counts for more than any name.
    fn score(&self) -> (bool, Likeness) {
        (self.is_shown(), self.name)
    }

    fn choice(&self, study: &Study) -> Choice {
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

pub(super) fn propose(study: &mut Study, built_in: &Spellings, draft: &mut Draft) {
    let mut taken = Vec::new();
    if study.resources.is_empty() {
        taken.extend(propose_id(study, draft));
    }
    propose_sum(study, draft);
    propose_fallbacks(study, draft);
    let mut open: Vec<Field> = study
        .spellings
        .fields
        .keys()
        .copied()
        .filter(|&field| is_open(study, built_in, field))
        .collect();
    // The surest first, since each takes a column from the others, and may be evidence for them.
    while let Some((field, best)) = open
        .iter()
        .filter_map(|&field| {
            Some((
                field,
                decide(study, field, &candidates(study, field, &taken))?,
            ))
        })
        .min_by_key(|(_, best)| Reverse(best.score()))
    {
        draft.propose(
            key(study, field),
            Certainty::Proposed,
            vec![best.choice(study)],
        );
        study
            .known
            .insert(field, study.columns[best.column].values.clone());
        taken.push(best.column);
        open.retain(|other| *other != field);
    }
    for field in open {
        // Without these, money is not counted or pays no order, so even a field of an unknown name is shown.
        let is_needed = matches!(
            field,
            Field::Amount
                | Field::Confirmations
                | Field::RequiredConfirmations
                | Field::Token
                | Field::Network
        ) || (study.kind, field) == (Kind::Payment, Field::Reference);
        let mut left = candidates(study, field, &taken);
        left.retain(|candidate| is_needed || candidate.score() > (false, Likeness::Unknown));
        if left.is_empty() || !study.spellings.has(field) {
            draft
                .proposals
                .retain(|earlier| earlier.key != key(study, field));
        } else {
            draft.propose(
                key(study, field),
                Certainty::Undecided,
                left.iter()
                    .take(MAX_CHOICES)
                    .map(|candidate| candidate.choice(study))
                    .collect(),
            );
        }
    }
}

fn key(study: &Study, field: Field) -> String {
    format!("{}.fields.{field}", study.kind)
}

/// A merchant who set a label to `""` meant it. Money is looked for all the same.
fn is_open(study: &Study, built_in: &Spellings, field: Field) -> bool {
    let is_wanted = match field {
        Field::Confirmations | Field::RequiredConfirmations => {
            !study.spellings.confirms_by_status()
        }
        _ => field.is_amount() || !built_in.has(field),
    };
    let is_fixed = study.spellings.has(field) && study.spellings.paths(field).is_empty();
    !study.known.contains_key(&field) && !is_fixed && (study.spellings.has(field) || is_wanted)
}

fn likeness(vocabulary: &Vocabulary, written: &[Path], column: &Column) -> Likeness {
    if written
        .iter()
        .any(|path| words::is_mistyped(path, &column.path))
    {
        Likeness::Full
    } else {
        vocabulary.judge(&column.words)
    }
}

/// The best first.
fn candidates(study: &Study, field: Field, taken: &[usize]) -> Vec<Candidate> {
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

/// The candidate that the evidence singles out. A wrong amount or count costs money, so those need more of it.
fn decide(study: &Study, field: Field, candidates: &[Candidate]) -> Option<Candidate> {
    let (best, others) = candidates.split_first()?;
    let is_enough = match field {
        _ if best.is_shown() => true,
        // The items of a list may be parts of a whole, or attempts at it.
        _ if study.columns[best.column].path.is_sum() => false,
        Field::Amount if study.kind != Kind::Payment && others.is_empty() => true,
        Field::Confirmations
        | Field::RequiredConfirmations
        | Field::FundedAt
        | Field::SettledAt
        | Field::WalletId => best.name == Likeness::Full,
        _ if field.is_amount() => best.name == Likeness::Full,
        // A wrong one would pay the wrong order.
        Field::Reference => best.name == Likeness::Full,
        _ => best.name >= Likeness::Partial,
    };
    let is_tied = |other: &Candidate| {
        other.score() == best.score()
            && !(is_label(field)
                && never_together(&study.columns[best.column], &study.columns[other.column]))
    };
    (is_enough && !others.iter().any(is_tied)).then_some(*best)
}

fn is_label(field: Field) -> bool {
    Field::LABELS.iter().any(|(_, label)| *label == field)
}

fn never_together(one: &Column, other: &Column) -> bool {
    one.values
        .texts
        .iter()
        .zip(&other.values.texts)
        .all(|(one, other)| one.is_none() || other.is_none())
}

/// Also groups the study by the likeliest id, decided or not, so that the other fields can be judged.
fn propose_id(study: &mut Study, draft: &mut Draft) -> Option<usize> {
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
    let mut found: Vec<_> = all.filter(|candidate| candidate.fit != Fit::No).collect();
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

/// For an amount that the profile takes from one item of a list, where other items have money too.
fn propose_sum(study: &Study, draft: &mut Draft) {
    for (&field, known) in study.known.iter().filter(|(field, _)| {
        matches!(
            field,
            Field::SettlementAmount | Field::FeeAmount | Field::Amount
        )
    }) {
        let [path] = study.spellings.paths(field) else {
            continue;
        };
        let sum = study
            .columns
            .iter()
            .position(|column| column.path.is_sum() && is_same_member(&column.path, path));
        let Some(column) = sum else { continue };
        let values = &study.columns[column].values;
        let short = (0..study.rows.len())
            .filter(|&row| known.decimal(row).is_some() && known.decimal(row) < values.decimal(row))
            .count();
        let fit = study.fit(field, &study.columns[column]);
        if short > 0 && fit != Fit::No {
            let certainty = if matches!(fit, Fit::Shown(_)) && field != Field::Amount {
                Certainty::Proposed
            } else {
                Certainty::ToConfirm
            };
            let evidence = format!(
                "\"{path}\" is one item of a list, whose items add up to more in {short} bodies"
            );
            draft.propose(
                key(study, field),
                certainty,
                vec![Choice {
                    value: study.columns[column].path.as_str().into(),
                    evidence,
                }],
            );
        }
    }
}

/// For a label that some bodies have elsewhere.
fn propose_fallbacks(study: &Study, draft: &mut Draft) {
    for (&field, known) in study
        .known
        .iter()
        .filter(|(field, _)| is_label(**field) && **field != Field::Status)
    {
        let fills_gaps = |candidate: &&Candidate| {
            let mut rows = study.columns[candidate.column]
                .values
                .texts
                .iter()
                .zip(&known.texts);
            let fills_all = rows
                .clone()
                .filter(|(own, known)| own.is_none() && known.is_none())
                .count()
                * 10
                <= study.rows.len();
            let is_alike = candidate.name == Likeness::Full
                || candidate.is_shown()
                || (candidate.name == Likeness::Partial && fills_all);
            is_alike && rows.all(|(own, known)| own.is_none() || known.is_none())
        };
        if known.texts.contains(&None)
            && let [only] = candidates(study, field, &[])
                .iter()
                .filter(fills_gaps)
                .collect::<Vec<_>>()[..]
        {
            let Choice { value, evidence } = only.choice(study);
            let value = study
                .spellings
                .paths(field)
                .iter()
                .map(|path| path.as_str().into())
                .chain([value])
                .collect::<Vec<toml::Value>>()
                .into();
            let evidence = format!("the last is there only where the others are not: {evidence}");
            draft.propose(
                key(study, field),
                Certainty::Proposed,
                vec![Choice { value, evidence }],
            );
        }
    }
}
