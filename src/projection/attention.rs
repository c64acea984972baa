//! The reasons for attention that evidence raises, each with what causes it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::fact::FactEvidence;
use super::{Amount, Attention, Evidence, FactName, FactState, Kind};

/// What raises a reason: things by name, each with a mark that a newer observation pushes up.
/// A dismissal, or a fetch already made, stands until a cause appears that it does not cover.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Causes(BTreeMap<String, i64>);

impl Causes {
    pub fn covers(&self, newer: &Self) -> bool {
        newer
            .0
            .iter()
            .all(|(name, mark)| self.0.get(name) >= Some(mark))
    }
}

#[derive(Default)]
pub(super) struct Raised(pub BTreeMap<Attention, Causes>);

impl Raised {
    pub fn add(&mut self, reason: Attention, cause: impl Into<String>, mark: i64) {
        self.0
            .entry(reason)
            .or_default()
            .0
            .insert(cause.into(), mark);
    }

    /// Every reason that needs neither a clock nor the record of fetches.
    pub fn by(evidence: &Evidence, kind: Kind) -> Self {
        let mut raised = Self::default();
        raised.check_events(evidence);
        raised.check_facts(evidence, kind);
        if let Some((rank, top)) = evidence.top.get()
            && (is_short(evidence) || is_unexplained(evidence) || pays_out_too_much(evidence, kind))
        {
            raised.add(
                Attention::AmountsDisagree,
                &top.fingerprint,
                rank.version.unwrap_or(0),
            );
        }
        if let Some(closed) = evidence.closed.filter(|_| evidence.has_funds()) {
            let funds = evidence
                .amount(FactName::Funding)
                .map_or("", Amount::as_str);
            raised.add(Attention::ClosedWithFunds, funds, closed);
        }
        raised
    }

    fn check_events(&mut self, evidence: &Evidence) {
        let answered = evidence
            .answered_version
            .max(evidence.top.floating_version());
        if let Some(missing) = evidence.versions.highest_missing()
            && (evidence.versions.is_broken() || evidence.answered_version.is_some())
            && Some(missing) > answered
        {
            self.add(Attention::VersionGap, "", missing);
        }
        if let Some((rank, top)) = evidence.top.get()
            && evidence.conflict
            && !rank.is_answer()
        {
            self.add(
                Attention::VersionConflict,
                &top.fingerprint,
                rank.version.unwrap_or(0),
            );
        }
        if let Some(held_at) = evidence
            .held_at
            .filter(|held_at| Some(*held_at) >= evidence.answered_at)
        {
            self.add(Attention::HeldEvent, "", held_at.0);
        }
    }

    fn check_facts(&mut self, evidence: &Evidence, kind: Kind) {
        let funding = evidence.facts.get(&FactName::Funding);
        let ever_funded =
            funding.is_some_and(|funding| funding.since.contains_key(&FactState::Funded));
        for (name, fact) in &evidence.facts {
            let Some(((rank, stated), state)) = fact.highest().zip(fact.state()) else {
                continue;
            };
            let mut raise = |reason| {
                self.add(
                    reason,
                    format!("{name} {}", stated.fingerprint),
                    rank.version.unwrap_or(0),
                )
            };
            match state {
                FactState::ReviewRequired => raise(Attention::ReviewRequired),
                FactState::Failed => raise(Attention::Failed),
                FactState::Settled if kind.settles_its_funding() && !ever_funded => {
                    raise(Attention::SettledWithoutFunding)
                }
                _ => {}
            }
            if fact.is_reversed() {
                raise(Attention::Reversed);
            }
        }
    }
}

impl Evidence {
    /// The facts that a reason is about, each with its amount. For a reversal, that is what has gone.
    pub fn at_stake(&self, reason: Attention) -> Vec<(FactName, Option<Amount>)> {
        let is_meant = |name: FactName, fact: &FactEvidence| match reason {
            Attention::ReviewRequired => fact.state() == Some(FactState::ReviewRequired),
            Attention::Failed => fact.state() == Some(FactState::Failed),
            Attention::SettledWithoutFunding => fact.state() == Some(FactState::Settled),
            Attention::Reversed => fact.is_reversed(),
            _ => self.facts.keys().next() == Some(&name),
        };
        let meant = self
            .facts
            .iter()
            .filter(|(name, fact)| is_meant(**name, fact));
        meant
            .map(|(&name, fact)| {
                let (now, most) = (
                    self.amount(name),
                    fact.most.as_ref().filter(|_| reason == Attention::Reversed),
                );
                let left = now.filter(|now| {
                    Some(*now) < most && fact.state().is_some_and(FactState::has_money)
                });
                let gone = most.zip(left).map(|(most, left)| most - left);
                (name, gone.or(most.or(now).cloned()))
            })
            .collect()
    }
}

/// Successful or funded, and yet with an amount outstanding.
fn is_short(evidence: &Evidence) -> bool {
    let Some(top) = evidence.top.value() else {
        return false;
    };
    let is_funded = evidence.state(FactName::Funding) == Some(FactState::Funded);
    match evidence.stated(FactName::Funding).filter(|_| is_funded) {
        Some(funded) => top.outstanding.or(funded.outstanding) == Some(true),
        None => top.successful && top.outstanding == Some(true),
    }
}

/// Money that Relay does not call funded, on a payment that was never closed.
fn is_unexplained(evidence: &Evidence) -> bool {
    evidence.state(FactName::Funding) == Some(FactState::Received) && evidence.closed.is_none()
}

fn pays_out_too_much(evidence: &Evidence, kind: Kind) -> bool {
    let moved = |name| {
        evidence
            .amount(name)
            .filter(|_| evidence.state(name).is_some_and(FactState::money_moved))
    };
    let paid_out = FactName::all()
        .filter(|name| name.goes_out())
        .filter_map(moved)
        .map(Amount::value);
    let funded = moved(FactName::Funding).filter(|_| kind.settles_its_funding());
    paid_out
        .reduce(|sum, amount| sum + amount)
        .zip(funded)
        .is_some_and(|(paid_out, funded)| paid_out > funded.value())
}
