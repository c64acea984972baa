//! The merge.

mod fetching;

use std::collections::BTreeSet;
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::value::to_raw_value;
use strum::VariantArray;

use super::*;
use crate::time::{DAY, HOUR, Moment};

const SECOND: Duration = Duration::from_secs(1);
pub(super) const TIMING: Timing = Timing {
    fetch_delay: Duration::from_secs(60),
    sweep_after: Duration::from_secs(300),
    sweep_for: DAY.saturating_mul(30),
    settle_within: DAY,
    retry_base: Duration::from_secs(5),
};
pub(super) const START: Moment = Moment(1_000_000_000);

pub(super) fn observation(facts: &[(FactName, FactState, u8)]) -> Observation {
    let statement = |&(name, state, amount): &(_, _, u8)| {
        (
            name,
            Statement {
                state,
                amount: amount.to_string().parse().ok(),
            },
        )
    };
    let fingerprint = format!("{facts:?}");
    let (labels, data) = (Labels::default(), to_raw_value(&fingerprint).unwrap());
    Observation {
        labels,
        data,
        fingerprint,
        facts: facts.iter().map(statement).collect(),
        successful: false,
        closed: false,
        outstanding: None,
    }
}

pub(super) fn funding(state: FactState, amount: u8) -> Observation {
    observation(&[(FactName::Funding, state, amount)])
}

pub(super) fn event(version: i64, at: Moment, observation: Observation) -> Event {
    Event {
        id: format!("e{version}"),
        version,
        occurred_at: at,
        received_at: at,
        observation,
    }
}

fn after(kind: Kind, events: impl IntoIterator<Item = Event>) -> Projection {
    let mut projection = Projection::new(kind, START);
    for event in events {
        projection.apply(&event, START);
        projection.review(START, &TIMING);
        // As between two batches.
        projection = serde_json::from_slice(&serde_json::to_vec(&projection).unwrap()).unwrap();
    }
    projection
}

fn arrivals_of(kind: Kind) -> impl Strategy<Value = Vec<Arrival>> {
    let facts = prop::collection::vec(
        (
            select(kind.facts().collect::<Vec<_>>()),
            select(FactState::VARIANTS),
            0..4_u8,
        ),
        0..3,
    );
    let labels = prop::collection::btree_map(select(Label::VARIANTS), "[ab]", 0..4);
    let said = (facts, labels, any::<[bool; 2]>(), any::<Option<bool>>()).prop_map(
        |(facts, labels, [successful, closed], outstanding)| Observation {
            labels,
            successful,
            closed,
            outstanding,
            ..observation(&facts)
        },
    );
    let one = (
        0..7_i64,
        0..6_i64,
        said,
        select(
            &[
                Sort::Event,
                Sort::Event,
                Sort::Answer,
                Sort::AnswerWithoutVersion,
            ][..],
        ),
    );
    prop::collection::vec(one, 1..9).prop_map(|all| {
        let made = all
            .into_iter()
            .zip(0..)
            .map(|((version, at, observation, sort), number)| match sort {
                Sort::Event => Arrival::Event(Event {
                    id: format!("e{number}"),
                    ..event(version, Moment(100 * at), observation)
                }),
                // No two GETs begin at one moment.
                _ => Arrival::Answer(Answer {
                    version: (sort == Sort::Answer).then_some(version),
                    began_at: Moment(100 * at + 1 + number),
                    moved_at: Default::default(),
                    observation,
                }),
            });
        made.collect()
    })
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sort {
    Event,
    Answer,
    AnswerWithoutVersion,
}

#[derive(Clone, Debug)]
pub(super) enum Arrival {
    Event(Event),
    /// One that counts: neither stale nor suspect.
    Answer(Answer),
}

/// The highest version that Relay knew of at a moment.
pub(super) fn known_before(arrivals: &[Arrival], moment: Moment) -> Option<i64> {
    let known = |arrival: &Arrival| match arrival {
        Arrival::Event(event) if event.known_at() < moment => Some(event.version),
        _ => None,
    };
    arrivals.iter().filter_map(known).max()
}

pub(super) fn merged(kind: Kind, arrivals: &[Arrival]) -> Resource {
    let mut projection = Projection::new(kind, START);
    for (index, arrival) in arrivals.iter().enumerate() {
        match arrival {
            Arrival::Event(event) => projection.apply(event, START),
            Arrival::Answer(answer) => projection
                .evidence
                .accept_answer(answer, known_before(&arrivals[..index], answer.began_at)),
        }
        projection.review(START, &TIMING);
        projection = serde_json::from_slice(&serde_json::to_vec(&projection).unwrap()).unwrap();
    }
    Resource::of(&projection, "id", 0)
}

/// An observation with its version, time and source.
type Ranked<'a> = (Option<i64>, Moment, &'a str, &'a Observation);

/// Highest first, worked out from all of them at once, as the merge never does.
pub(super) fn ranked(arrivals: &[Arrival]) -> Vec<Ranked<'_>> {
    let mut all: Vec<Ranked> = arrivals
        .iter()
        .map(|arrival| match arrival {
            Arrival::Event(event) => (
                Some(event.version),
                event.occurred_at,
                &*event.id,
                &event.observation,
            ),
            Arrival::Answer(Answer {
                version,
                began_at,
                observation,
                ..
            }) => (
                version.or(known_before(arrivals, *began_at)),
                *began_at,
                "fetch",
                observation,
            ),
        })
        .collect();
    all.sort_by_key(|&(version, at, source, _)| {
        std::cmp::Reverse((version, source == "fetch", at, source))
    });
    all
}

/// A kind, its events and answers, and the same shuffled with repeats.
pub(super) fn streams() -> impl Strategy<Value = (Kind, Vec<Arrival>, Vec<Arrival>)> {
    select(Kind::VARIANTS)
        .prop_flat_map(|kind| (Just(kind), arrivals_of(kind), 0..9_usize))
        .prop_flat_map(|(kind, arrivals, repeats)| {
            let repeated: Vec<Arrival> = arrivals
                .iter()
                .chain(arrivals.iter().take(repeats))
                .cloned()
                .collect();
            (Just(kind), Just(arrivals), Just(repeated).prop_shuffle())
        })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_order_and_any_repeats_give_the_same_resource((kind, arrivals, shuffled) in streams()) {
        let [one, other] = [arrivals, shuffled].map(|arrivals| serde_json::to_string(&merged(kind, &arrivals)).unwrap());
        prop_assert_eq!(one, other);
    }

    #[test]
    fn each_fact_is_that_of_the_highest_observation_that_states_it((kind, arrivals, shuffled) in streams()) {
        let (resource, ranked) = (merged(kind, &shuffled), ranked(&arrivals));
        for name in &kind.facts().collect::<Vec<_>>() {
            let stating = || ranked.iter().filter_map(|one| Some((one, one.3.facts.get(name)?)));
            let expected = stating().next().map(|((version, _, source, _), said)| {
                let mut others = stating().map(|(_, said)| said.state).filter(|state| *state != FactState::Received);
                let state = others.next().filter(|state| *state == FactState::Funded).unwrap_or(said.state);
                let since = stating().filter(|(_, other)| other.state == state).map(|(one, _)| one.1).min().unwrap();
                Fact { state, amount: said.amount.clone(), version: *version, source: source.to_string(), since: crate::Timestamp(since) }
            });
            prop_assert_eq!(resource.fact(*name), expected.as_ref());
        }
    }

    #[test]
    fn each_label_is_that_of_the_highest_observation_that_has_it((kind, arrivals, shuffled) in streams()) {
        let Resource { status, token, network, reference, wallet_id, tx_hash, .. } = merged(kind, &shuffled);
        for (label, found) in Label::VARIANTS.iter().zip([status, token, network, reference, wallet_id, tx_hash]) {
            prop_assert_eq!(found.as_ref(), ranked(&arrivals).iter().find_map(|one| one.3.labels.get(label)));
        }
    }

    #[test]
    fn money_that_was_stated_and_is_gone_shows_as_reversed((kind, arrivals, shuffled) in streams()) {
        use FactState::{Funded, Partial, Received, Settled};
        let resource = merged(kind, &shuffled);
        let money = |state, amount: &Option<Amount>| amount.clone().filter(|_| matches!(state, Partial | Received | Funded | Settled)).unwrap_or("0".parse().unwrap());
        let is_gone = ranked(&arrivals).iter().flat_map(|one| &one.3.facts).any(|(name, said)| {
            let now = resource.fact(*name).unwrap();
            (matches!(said.state, Funded | Settled) && said.state != now.state) || money(said.state, &said.amount) > money(now.state, &now.amount)
        });
        prop_assert_eq!(resource.attention.contains(&Attention::Reversed), is_gone);
    }

    #[test]
    fn a_gap_is_exact_however_many_were_open(versions in Just((0..160_i64).collect::<Vec<_>>()).prop_shuffle()) {
        let (mut projection, mut seen) = (Projection::new(Kind::Payment, START), BTreeSet::new());
        let said = observation(&[]);
        for version in versions {
            projection.apply(&event(version, START, said.clone()), START);
            seen.insert(version);
            if projection.evidence.needs_recount() {
                projection.evidence.recount(seen.iter().copied());
            }
            projection.review(START, &TIMING);
            let span = seen.last().unwrap() - seen.first().unwrap() + 1;
            prop_assert_eq!(projection.attention.contains(&Attention::VersionGap), span != seen.len() as i64);
        }
    }
}

#[test]
fn the_state_does_not_grow_with_the_events() {
    let size = |count: i64| {
        let every_other = (0..count)
            .map(|number| event(100_000 + 2 * number, START, funding(FactState::Partial, 1)));
        serde_json::to_vec(&after(Kind::Payment, every_other))
            .unwrap()
            .len()
    };
    assert_eq!(size(50), size(5000));
}
