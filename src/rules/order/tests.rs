//! The verdict. Amounts are whole numbers here, so that the properties can do their own sums.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::rules::tests::{START, event, funding, state_of};
use crate::rules::{FactState, Kind, Label, Observation, Source, Statement};
use crate::support::time::{DAY, Moment};

const PAID: &str = "order.paid";
const EXPIRY: &str = "1970-01-01T00:16:45Z"; // Five seconds after `START`.

fn terms(body: serde_json::Value) -> Result<Terms, String> {
    serde_json::from_str::<TermsBody>(&body.to_string())
        .map_err(|error| error.to_string())?
        .terms()
}

fn order(amount: u32, tolerance: u32) -> TrackedOrder {
    let body =
        json!({ "amount": amount, "token": "USDC", "tolerance": tolerance, "expiresAt": EXPIRY });
    TrackedOrder::new(terms(body).unwrap(), START, START)
}

/// The transitions of a review, without `order.received`, which comes with nearly every one.
fn review(order: &mut TrackedOrder, payments: &[Payment]) -> String {
    let mut transitions = order.review(payments);
    transitions.retain(|name| name != "order.received");
    transitions.join(" ")
}

fn paying(id: &str, amount: u32) -> Payment {
    Payment {
        id: id.to_owned(),
        reference: None,
        token: Some("usdc".to_owned()),
        network: None,
        funding: Some((FactState::Funded, amount.to_string().parse().ok())),
        movements: vec![(START, amount.into())],
        is_in_doubt: false,
        is_erased: false,
    }
}

fn late(mut payment: Payment) -> Payment {
    payment.movements[0].0 = Moment(START.0 + 5_000_001);
    payment
}

/// Events of three payments, each with a version of its own.
fn events() -> impl Strategy<Value = Vec<(usize, Observation)>> {
    use FactState::*;
    let one = (
        0..3_usize,
        select(vec![Partial, Funded, Funded, Received, Refunded]),
        0..40_u8,
        0..8_i64,
        select(vec!["USDC", "USDC", "usdc", "DAI"]),
    );
    prop::collection::vec(one, 0..7).prop_map(|all| {
        let made =
            all.into_iter()
                .zip(1..)
                .map(|((payment, state, amount, second, token), version)| {
                    let mut observation = funding(state, amount);
                    observation.labels.insert(Label::Token, token.to_owned());
                    (
                        payment,
                        event(version, Moment(START.0 + second * 1_000_000), observation),
                    )
                });
        made.collect()
    })
}

/// The order is placed after so many of the events. Gives it, its payments, and all its transitions.
fn live(
    mut tracked: TrackedOrder,
    events: &[(usize, Observation)],
    placed_after: usize,
) -> (TrackedOrder, Vec<Payment>, Vec<String>) {
    let (mut observed, mut transitions) = (BTreeMap::<usize, Vec<Observation>>::new(), Vec::new());
    let payments = |observed: &BTreeMap<usize, Vec<Observation>>| -> Vec<Payment> {
        observed
            .iter()
            .map(|(id, observations)| {
                Payment::of(
                    &id.to_string(),
                    &state_of(Kind::Payment, observations),
                    false,
                )
            })
            .collect()
    };
    for (index, (payment, event)) in events.iter().enumerate() {
        if index >= placed_after {
            transitions.extend(tracked.review(&payments(&observed)));
        }
        observed.entry(*payment).or_default().push(event.clone());
    }
    transitions.extend(tracked.review(&payments(&observed)));
    (tracked, payments(&observed), transitions)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_order_of_arrival_gives_the_same_verdict(
        (events, shuffled) in events().prop_flat_map(|events| (Just(events.clone()), Just([events.clone(), events].concat()).prop_shuffle())),
        amount in 4..50_u32, tolerance in 0..4_u32, placed_after in 0..14_usize,
    ) {
        let (at_once, payments, _) = live(order(amount, tolerance), &events, usize::MAX);
        let (by_steps, _, transitions) = live(order(amount, tolerance), &shuffled, placed_after);
        let (wanted, found) = (at_once.verdict.unwrap(), by_steps.verdict.clone().unwrap());
        prop_assert_eq!(by_steps.state_without_its_past(&payments), wanted.state);
        prop_assert_eq!(&Verdict { state: wanted.state, ..found.clone() }, &wanted);
        let signals = transitions.iter().filter(|name| *name == PAID).count();
        prop_assert_eq!(signals, usize::from(matches!(found.state, OrderState::Paid | OrderState::Reversed)));
        prop_assert!(found.state == wanted.state || (signals == 1 && wanted.state != OrderState::Paid));
    }

    #[test]
    fn only_enough_sound_money_signals(mut events in events(), amount in 4..50_u32, tolerance in 0..4_u32) {
        // Each event is a second after the one before, so the first five are on time.
        for (_, observation) in &mut events {
            if let Source::Event(event) = &mut observation.source {
                event.occurred_at = Moment(START.0 + event.version * 1_000_000);
            }
        }
        let (tracked, payments, transitions) = live(order(amount, tolerance), &events, usize::MAX);
        let is_sound = |payment: &&Payment| payment.is_funded() && !payment.is_in_doubt && payment.token.as_deref() != Some("DAI");
        let held_at_expiry = |payment: &Payment| {
            let (_, last) = events.iter().take(5).rfind(|(id, _)| id.to_string() == payment.id)?;
            let stated = last.content.facts.values().next().filter(|stated| stated.state != FactState::Refunded)?;
            // A payment that was emptied after the expiry and then filled again holds only late money.
            let later = events.iter().skip(5).filter(|(id, _)| id.to_string() == payment.id);
            let amounts = later.flat_map(|(_, one)| one.content.facts.values()).chain([stated]);
            let money = |stated: &Statement| stated.amount.as_ref().filter(|_| stated.state != FactState::Refunded)?.as_str().parse::<u32>().ok();
            amounts.map(money).min()?
        };
        let sum: u32 = payments.iter().filter(is_sound).filter_map(held_at_expiry).sum();
        prop_assert_eq!(transitions[0] == PAID, sum + tolerance >= amount);
        prop_assert!(tracked.clone().review(&payments).is_empty(), "a review of the same changes nothing");
    }
}

#[test]
fn each_state_and_reason_begins_exactly_at_its_bound() {
    let wrong = Payment {
        token: None,
        ..paying("b", 1)
    };
    let doubted = Payment {
        is_in_doubt: true,
        ..paying("a", 100)
    };
    for (payments, expected) in [
        (vec![], "order.open"),
        (vec![paying("a", 97)], "order.underpaid"),
        (vec![paying("a", 98)], "order.paid"),
        (vec![paying("a", 50), paying("b", 52)], "order.paid"),
        (
            vec![paying("a", 97), paying("b", 6)],
            "order.paid order.attention.overpaid",
        ),
        (
            vec![paying("a", 98), paying("b", 1)],
            "order.paid order.attention.paid_twice",
        ),
        (vec![paying("a", 100), paying("b", 0)], "order.paid"),
        (
            vec![paying("a", 50), late(paying("b", 1))],
            "order.review order.attention.paid_late",
        ),
        (
            vec![paying("a", 50), wrong],
            "order.review order.attention.wrong_token",
        ),
        (vec![doubted], "order.review"),
    ] {
        assert_eq!(
            review(&mut order(100, 2), &payments),
            expected,
            "{payments:?}"
        );
    }
}

#[test]
fn a_token_or_network_that_only_looks_alike_pays_nothing() {
    const WRONG: &str = "order.review order.attention.wrong_token";
    let asked = json!({ "amount": "100", "token": "USDC", "network": "base" });
    for (token, network, expected) in [
        ("usdc", "BASE", PAID),
        ("USDT", "base", WRONG),
        ("USDC.e", "base", WRONG),
        ("USD", "base", WRONG),
        ("USDC", "tron", WRONG),
        ("USDC", "base-sepolia", WRONG),
    ] {
        let payment = Payment {
            token: Some(token.to_owned()),
            network: Some(network.to_owned()),
            ..paying("a", 100)
        };
        let mut order = TrackedOrder::new(terms(asked.clone()).unwrap(), START, START);
        assert_eq!(
            review(&mut order, &[payment]),
            expected,
            "{token} on {network}"
        );
    }
}

#[test]
fn a_paid_order_stays_so_while_it_is_covered() {
    let (mut tracked, doubted) = (order(100, 0), |amount| Payment {
        is_in_doubt: true,
        ..paying("a", amount)
    });
    let seen = [
        paying("a", 100),
        doubted(100),
        doubted(99),
        doubted(100),
        paying("a", 100),
    ]
    .map(|payment| review(&mut tracked, &[payment]));
    assert_eq!(
        seen,
        ["order.paid", "", "order.reversed", "", "order.restored"]
    );
}

#[test]
fn an_acceptance_holds_until_money_goes_and_a_dismissal_until_more_comes() {
    let (mut tracked, came) = (order(100, 0), [late(paying("a", 60))]);
    tracked.review(&came);
    tracked.accept(&came, false).unwrap();
    assert_eq!(
        (tracked.review(&came), tracked.attention()),
        (vec![PAID.to_owned()], &[][..])
    );
    assert!(tracked.dismiss(OrderAttention::PaidLate, &came).is_err());
    assert_eq!(
        review(&mut tracked, &[late(paying("a", 61))]),
        "order.attention.paid_late"
    );
    assert_eq!(
        review(&mut tracked, &[late(paying("a", 59)), paying("b", 30)]),
        "order.reversed"
    );
}

#[test]
fn money_that_was_there_in_time_pays_even_if_relay_calls_it_funded_later() {
    let after_expiry = Moment(START.0 + 9_000_000);
    let verdict = |first| {
        let mut events = [
            event(1, START, funding(FactState::Received, first)),
            event(2, after_expiry, funding(FactState::Funded, 25)),
        ];
        events[0]
            .content
            .labels
            .insert(Label::Token, "USDC".to_owned());
        let payment = Payment::of("a", &state_of(Kind::Payment, &events), false);
        review(&mut order(25, 0), &[payment])
    };
    assert_eq!(
        [25, 10].map(verdict),
        [PAID, "order.review order.attention.paid_late"]
    );
}

#[test]
fn money_is_early_from_a_day_before_the_order_unless_it_is_listed() {
    let came_at = |micros: i64| Payment {
        movements: vec![(Moment((START - DAY).0 + micros), 100.into())],
        ..paying("a", 100)
    };
    assert_eq!(review(&mut order(100, 0), &[came_at(0)]), PAID);
    let mut order = order(100, 0);
    assert_eq!(
        review(&mut order, &[came_at(-1)]),
        "order.review order.attention.paid_early"
    );
    order.attach("a").unwrap();
    assert_eq!(review(&mut order, &[came_at(-1)]), PAID);
}

#[test]
fn a_resolved_order_ships_only_on_new_money() {
    let (mut order, doubted) = (
        order(100, 0),
        [Payment {
            is_in_doubt: true,
            ..paying("a", 100)
        }],
    );
    order.review(&doubted);
    order.resolve(&doubted);
    assert_eq!(review(&mut order, &[paying("a", 100)]), "");
    assert_eq!(
        review(&mut order, &[paying("a", 100), paying("b", 100)]),
        "order.paid order.attention.paid_twice"
    );
    assert_eq!(order.resolved, None);
}

#[test]
fn the_amount_at_issue_is_what_a_person_has_to_decide_on() {
    let at_issue = |reason, payments: &[Payment]| -> Vec<String> {
        let mut order = order(100, 0);
        order.review(payments);
        let amounts = order.amounts_at_issue(reason, payments);
        amounts
            .iter()
            .map(|(payment, amount)| format!("{} {amount}", payment.id))
            .collect()
    };
    assert_eq!(
        at_issue(OrderAttention::Overpaid, &[paying("a", 130)]),
        ["a 30"]
    );
    assert_eq!(
        at_issue(
            OrderAttention::PaidTwice,
            &[late(paying("a", 100)), paying("b", 100)]
        ),
        ["a 100"]
    );
    assert_eq!(
        at_issue(
            OrderAttention::PaidLate,
            &[paying("a", 60), late(paying("b", 40))]
        ),
        ["b 40"]
    );
}

#[test]
fn a_bad_field_is_named() {
    for (name, value) in [
        ("amount", json!("0")),
        ("amount", json!("12,50")),
        ("amount", json!(null)),
        ("token", json!(" ")),
        ("token", json!(7)),
        ("network", json!("a\0")),
        ("tolerance", json!("25.0")),
        ("tolerance", json!(-1)),
        ("expiresAt", json!("2026-09-20")),
        ("expiresAt", json!("2026-09-20T12:00:00")),
        ("payments", json!("PMI-1")),
        ("payments", json!([""])),
        (
            "payments",
            (0..=MAX_PAYMENTS).map(|id| id.to_string()).collect(),
        ),
        ("ammount", json!("1")),
    ] {
        let mut body = json!({ "amount": "25", "token": "USDC" });
        body[name] = value;
        assert!(
            terms(body.clone()).is_err_and(|message| message.contains(name)),
            "{body}"
        );
    }
    let body: TermsBody =
        serde_json::from_str(r#"{"amount": 0.100000000000000001, "token": "x"}"#).unwrap();
    assert_eq!(
        body.terms().unwrap().amount.as_str(),
        "0.100000000000000001"
    );
}
