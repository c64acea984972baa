//! What a customer is credited for a deposit.

use super::*;

fn policy(minimum: u8) -> CreditPolicy {
    serde_json::from_str(&format!(
        r#"{{"tokens": [{{"token": "USDC", "minimum": {minimum}}}]}}"#
    ))
    .unwrap()
}

fn deposit(version: i64, state: FactState, amount: u8, token: &str) -> Observation {
    let mut content = funding(state, amount);
    content.labels = Labels::from([
        (Label::Token, token.to_owned()),
        (Label::WalletId, "CW-1".to_owned()),
    ]);
    event(version, START, content)
}

/// A deposit as the ledger keeps it, and the balance of an app that follows only the two credit transitions.
struct Credited {
    state: ResourceState,
    observations: Vec<Observation>,
    balance: Amount,
}

impl Credited {
    fn new() -> Self {
        Self {
            state: ResourceState::new(Kind::CustomerDeposit, START),
            observations: Vec::new(),
            balance: 0.into(),
        }
    }

    fn apply(&mut self, events: &[Observation], policy: Option<&CreditPolicy>) {
        let summary = |state: &ResourceState| {
            Summary::new(&state.projection, &state.attention, state.credited())
        };
        let before = summary(&self.state);
        self.observations.extend_from_slice(events);
        self.state.update(&self.observations, START, &TIMING);
        self.state.update_credit(policy, START, &TIMING);
        if summary(&self.state)
            .transitions(&before, false)
            .iter()
            .any(|name| name.starts_with("credit."))
        {
            self.balance = self.state.credited().unwrap();
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_balance_is_right_in_any_order_and_with_any_repeats(
        (life, arrivals) in prop::collection::vec((select(vec![FactState::Funded, FactState::Funded, FactState::ReviewRequired, FactState::Refunded]), 0..20_u8), 1..6)
            .prop_flat_map(|life| (Just(life.clone()), Just((0..2 * life.len()).collect::<Vec<_>>()).prop_shuffle())),
        token in select(vec!["USDC", "usdc", "SCAM"]),
        minimum in 0..12_u8,
    ) {
        let mut credited = Credited::new();
        for index in arrivals.iter().map(|index| index % life.len()) {
            credited.apply(&[deposit(index as i64, life[index].0, life[index].1, token)], Some(&policy(minimum)));
        }
        let is_accepted = token != "SCAM" && life.iter().any(|&(state, amount)| state == FactState::Funded && amount >= minimum.max(1));
        let (last_state, last_amount) = *life.last().unwrap();
        let is_funded = last_state == FactState::Funded;
        prop_assert_eq!(credited.balance, Amount::from(i64::from(if is_accepted && is_funded { last_amount } else { 0 })));
        prop_assert_eq!(credited.state.attention.contains(&Attention::NotAccepted), is_funded && !is_accepted);
    }
}

#[test]
fn a_deposit_from_before_the_policy_is_never_credited_by_it() {
    let mut credited = Credited::new();
    credited.apply(&[deposit(1, FactState::Funded, 10, "USDC")], None);
    credited.apply(
        &[deposit(2, FactState::Funded, 15, "USDC")],
        Some(&policy(1)),
    );
    assert_eq!(
        (credited.state.credited(), credited.state.attention.len()),
        (None, 0)
    );
}

#[test]
fn a_new_policy_accepts_what_waits_and_undoes_no_decision() {
    let outcome = |first: u8, is_declined: bool, second: u8| {
        let mut credited = Credited::new();
        credited.apply(
            &[deposit(1, FactState::Funded, 10, "USDC")],
            Some(&policy(first)),
        );
        assert!(
            !is_declined
                || credited
                    .state
                    .dismiss(Attention::NotAccepted, START, &TIMING)
        );
        credited.apply(&[], Some(&policy(second)));
        credited.balance.to_string()
    };
    assert_eq!(
        [
            outcome(50, false, 10),
            outcome(50, true, 10),
            outcome(10, false, 50)
        ],
        ["10", "0", "10"]
    );
}
