//! The verdict. Amounts are whole numbers here, so that the properties can do their own sums.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::*;
use crate::rules::tests::{START, event, funding, state_of};
use crate::rules::{FactState, Kind, Label, Observation};
use crate::support::time::Moment;

const PAID: &str = "order.paid";
const EXPIRY: &str = "1970-01-01T00:16:45Z"; // Five seconds after `START`.

fn terms(body: serde_json::Value) -> Result<Terms, String> {
    serde_json::from_str::<TermsBody>(&body.to_string())
        .map_err(|error| error.to_string())?
        .terms()
}

fn order(amount: u32, tolerance: u32) -> TrackedOrder {
    TrackedOrder::new(terms(json!({ "amount": amount, "token": "USDC", "tolerance": tolerance, "expiresAt": EXPIRY })).unwrap())
}

fn paying(id: &str, amount: u32) -> Payment {
    Payment {
        id: id.to_owned(),
        reference: None,
        token: Some("usdc".to_owned()),
        network: None,
        funding: Some((FactState::Funded, amount.to_string().parse().ok(), START)),
        is_in_doubt: false,
        is_erased: false,
    }
}

fn late(mut payment: Payment) -> Payment {
    payment.funding.as_mut().unwrap().2 = Moment(START.0 + 5_000_001);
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
    fn only_enough_sound_money_signals(events in events(), amount in 4..50_u32, tolerance in 0..4_u32) {
        let (tracked, payments, transitions) = live(order(amount, tolerance), &events, usize::MAX);
        let sound = payments.iter().filter(|payment| !payment.is_in_doubt && payment.token.as_deref() != Some("DAI"));
        let sum: u32 = sound.filter_map(|payment| match &payment.funding {
            Some((FactState::Funded, Some(paid), since)) if since.0 <= START.0 + 5_000_000 => paid.as_str().parse::<u32>().ok(),
            _ => None,
        }).sum();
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
            order(100, 2).review(&payments).join(" "),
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
        let transitions = TrackedOrder::new(terms(asked.clone()).unwrap()).review(&[payment]);
        assert_eq!(transitions.join(" "), expected, "{token} on {network}");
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
    .map(|payment| tracked.review(&[payment]).join(" "));
    assert_eq!(
        seen,
        ["order.paid", "", "order.reversed", "", "order.restored"]
    );
}

#[test]
fn an_acceptance_holds_until_money_goes_and_a_dismissal_until_more_comes() {
    let (mut tracked, came) = (order(100, 0), [late(paying("a", 60))]);
    tracked.review(&came);
    tracked.accept(&came);
    assert!(tracked.dismiss(OrderAttention::PaidLate, &came));
    assert_eq!(
        (tracked.review(&came), tracked.attention()),
        (vec![PAID.to_owned()], &[][..])
    );
    assert!(!tracked.dismiss(OrderAttention::PaidLate, &came));
    assert_eq!(
        tracked.review(&[late(paying("a", 61))]),
        ["order.attention.paid_late"]
    );
    assert_eq!(
        tracked.review(&[late(paying("a", 59)), paying("b", 30)]),
        ["order.reversed"]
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
