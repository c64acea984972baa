//! When to fetch, and what an answer settles.

use super::*;

fn answer(projection: &mut Projection, at: Moment, observation: Observation) -> AnswerVerdict {
    let known = projection.evidence.version();
    let verdict = projection.answer(
        &Answer {
            version: None,
            began_at: at,
            moved_at: Default::default(),
            observation,
        },
        known,
        at,
        &TIMING,
    );
    projection.review(at, &TIMING);
    verdict
}

#[test]
fn sweeps_come_at_growing_intervals_and_then_end() {
    let mut projection = after(
        Kind::Payment,
        [event(1, START, funding(FactState::Unpaid, 0))],
    );
    let (mut minutes, mut last) = (Vec::new(), START);
    while let Some((at, FetchCause::Sweep)) = projection.due(&TIMING).routine {
        minutes.push(at.since(last).as_secs() / 60);
        answer(&mut projection, at, funding(FactState::Unpaid, 0));
        last = at;
    }
    assert_eq!(
        (&minutes[..4], minutes.last()),
        (&[5, 10, 20, 40][..], Some(&1440))
    );
    assert!((29 * DAY..=30 * DAY).contains(&last.since(START)));
}

#[test]
fn retries_back_off_and_end_with_the_sweep() {
    let mut projection = Projection::new(Kind::Payment, START);
    projection.request_fetch(START, false);
    let (mut waits, mut last) = (Vec::new(), START);
    while let Some((at, _)) = projection
        .due(&TIMING)
        .urgent
        .or(projection.due(&TIMING).routine)
    {
        waits.push(at.since(last));
        projection.fail_fetch(at, &TIMING, 0);
        last = at;
    }
    assert_eq!(
        (&waits[..4], waits.last()),
        (&[0, 5, 10, 20].map(Duration::from_secs)[..], Some(&HOUR))
    );
    assert!((29 * DAY..=30 * DAY).contains(&last.since(START)));
}

#[test]
fn an_event_gives_failing_fetches_their_whole_time_again() {
    let mut projection = Projection::new(Kind::Payment, START);
    projection.fail_fetch(START, &TIMING, 0);
    projection.apply(
        &event(1, START, funding(FactState::Partial, 5)),
        START + 29 * DAY,
    );
    projection.fail_fetch(START + 31 * DAY, &TIMING, 0);
    assert_eq!(
        projection.due(&TIMING).routine,
        Some((START + 31 * DAY + 10 * SECOND, FetchCause::Retry))
    );
}

#[test]
fn an_answer_that_lowers_the_amount_counts_only_when_repeated_after_the_delay() {
    let mut projection = after(
        Kind::Payment,
        [event(1, START, funding(FactState::Partial, 5))],
    );
    let mut says = |seconds: u32, amount| {
        answer(
            &mut projection,
            START + SECOND * seconds,
            funding(FactState::Partial, amount),
        )
    };
    let verdicts = [says(1, 3), says(100, 2), says(110, 2), says(160, 2)];
    assert_eq!(
        verdicts,
        [
            AnswerVerdict::Suspect,
            AnswerVerdict::Suspect,
            AnswerVerdict::Suspect,
            AnswerVerdict::Merged
        ]
    );
}

#[test]
fn one_answer_neither_makes_a_refund_nor_undoes_it() {
    let refunded = Observation {
        facts: [(
            FactName::Funding,
            Statement {
                state: FactState::Refunded,
                amount: None,
            },
        )]
        .into(),
        ..observation(&[])
    };
    for (was, said) in [
        (funding(FactState::Partial, 5), refunded.clone()),
        (refunded, funding(FactState::Funded, 5)),
    ] {
        let mut projection = after(Kind::Payment, [event(1, START, was)]);
        assert_eq!(
            answer(&mut projection, START + SECOND, said),
            AnswerVerdict::Suspect
        );
    }
}

#[test]
fn a_doubt_raised_during_a_get_is_not_settled_by_it() {
    let mut projection = after(
        Kind::Payment,
        [1, 3].map(|version| event(version, START, funding(FactState::Partial, 1))),
    );
    let (began_at, meanwhile) = (START + HOUR, START + HOUR + SECOND);
    projection.apply(
        &event(5, meanwhile, funding(FactState::Partial, 2)),
        meanwhile,
    );
    projection.review(meanwhile, &TIMING);
    projection.answer(
        &Answer {
            version: None,
            began_at,
            moved_at: Default::default(),
            observation: funding(FactState::Partial, 1),
        },
        Some(3),
        meanwhile + SECOND,
        &TIMING,
    );
    assert_eq!(
        projection.due(&TIMING).urgent,
        Some((
            meanwhile + TIMING.fetch_delay,
            FetchCause::Doubt(Attention::VersionGap)
        ))
    );
}

#[test]
fn a_retry_waits_no_longer_for_a_clock_that_was_put_back() {
    let mut projection = Projection::new(Kind::Payment, START + HOUR);
    projection.request_fetch(START + HOUR, false);
    projection.fail_fetch(START + HOUR, &TIMING, 0);
    assert_eq!(projection.cause_to_fetch(START + HOUR, &TIMING), None);
    assert_eq!(
        projection.cause_to_fetch(START, &TIMING),
        Some(FetchCause::Retry)
    );
    projection.review(START, &TIMING);
    assert_eq!(
        projection.due(&TIMING).urgent,
        Some((START + TIMING.retry_base, FetchCause::Retry))
    );
}
