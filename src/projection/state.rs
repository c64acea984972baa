//! Everything that is kept for one resource, and all that can happen to it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::attention::{Causes, Raised};
use super::books::Segment;
use super::schedule::{Due, Schedule};
use super::{
    Answer, AnswerVerdict, Attention, Event, Evidence, FetchCause, Kind, Removal, Summary, Timing,
};
use crate::time::Moment;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Projection {
    pub kind: Kind,
    pub evidence: Evidence,
    /// As of the last review, less what was dismissed.
    pub attention: Vec<Attention>,
    schedule: Schedule,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    dismissed: BTreeMap<Attention, Causes>,
    /// The lines of its highest observations. For most resources that is all of them.
    #[serde(default)]
    pub book: Segment,
    /// What comes later is merged without its data and reference too, or the next sweep would bring them back.
    #[serde(skip)]
    pub is_erased: bool,
}

impl Projection {
    pub fn new(kind: Kind, now: Moment) -> Self {
        let mut schedule = Schedule::default();
        schedule.hear(now);
        Self {
            kind,
            evidence: Evidence::default(),
            attention: Vec::new(),
            schedule,
            dismissed: BTreeMap::new(),
            book: Segment::default(),
            is_erased: false,
        }
    }

    pub fn apply(&mut self, event: &Event, now: Moment) {
        let is_newest = Some(event.version) > self.evidence.version();
        self.evidence.merge_event(event);
        self.stay_erased();
        self.schedule.hear(now);
        let outranked = self
            .evidence
            .top
            .value()
            .is_some_and(|top| top.fingerprint != event.observation.fingerprint);
        if is_newest && outranked {
            self.schedule.contradict(now);
        }
    }

    pub fn erase(&mut self) {
        self.is_erased = true;
        self.stay_erased();
    }

    fn stay_erased(&mut self) {
        if self.is_erased {
            self.evidence.remove_data(Removal::Erasure);
        }
    }

    /// Whether it is over, needs no attention, and has been silent since `horizon`.
    pub fn may_be_pruned(&self, horizon: Moment) -> bool {
        (self.evidence.is_finished(self.kind) || self.evidence.is_closed_without_funds())
            && self.attention.is_empty()
            && self.schedule.heard_at < horizon
            && self.evidence.answered_at < Some(horizon)
    }

    pub fn hold(&mut self, received_at: Moment, now: Moment) {
        self.evidence.note_held(received_at);
        self.schedule.hear(now);
    }

    /// One of a list goes behind single requests and doubts.
    pub fn request_fetch(&mut self, now: Moment, in_list: bool) {
        self.schedule.request(now, in_list);
    }

    pub fn answer(
        &mut self,
        answer: &Answer,
        known_version: Option<i64>,
        now: Moment,
        timing: &Timing,
    ) -> AnswerVerdict {
        let before = Summary::of_evidence(&self.evidence);
        let verdict = self
            .evidence
            .merge_answer(answer, known_version, timing.fetch_delay);
        self.stay_erased();
        if verdict != AnswerVerdict::Stale {
            let raised = Raised::by(&self.evidence, self.kind);
            self.schedule.review(&raised, &self.evidence, true, now);
            // An answer that changes no fact is no new cause, whatever its version or its timestamps.
            if Summary::of_evidence(&self.evidence).has_the_facts_of(&before) {
                let still_dismissed: Vec<_> = raised
                    .0
                    .into_iter()
                    .filter(|(reason, _)| self.dismissed.contains_key(reason))
                    .collect();
                self.dismissed.extend(still_dismissed);
            }
            self.schedule.answer(answer.began_at, now, timing);
        }
        verdict
    }

    /// Takes what a rebuild has made of the same bodies. `mended` is when the GET began whose
    /// answer could not be read before and now can.
    pub fn replace_evidence(
        &mut self,
        evidence: Evidence,
        mended: Option<Moment>,
        now: Moment,
        timing: &Timing,
    ) {
        self.evidence = evidence;
        self.stay_erased();
        if let Some(began_at) = mended {
            self.schedule.answer(began_at, now, timing);
        }
    }

    pub fn fail_fetch(&mut self, now: Moment, timing: &Timing, jitter: u8) {
        self.schedule.fail(now, timing, jitter);
    }

    /// Until it is heard of again.
    pub fn give_up_fetching(&mut self) {
        self.schedule.give_up();
    }

    /// Puts off whatever is due, since the profile has no GET for it.
    pub fn suspend_fetching(&mut self) {
        self.schedule.lacks_get = true;
    }

    /// True if it was suspended.
    pub fn resume_fetching(&mut self) -> bool {
        std::mem::take(&mut self.schedule.lacks_get)
    }

    /// Hides a reason until something new causes it. False if it is not showing.
    pub fn dismiss(&mut self, reason: Attention, now: Moment, timing: &Timing) -> bool {
        let causes = self
            .raised(now, timing)
            .0
            .remove(&reason)
            .filter(|_| self.attention.contains(&reason));
        let Some(causes) = causes else { return false };
        if reason == Attention::FetchFailing {
            self.schedule.give_up();
        }
        self.dismissed.insert(reason, causes);
        true
    }

    /// Works out `attention`, and which doubts wait for a fetch.
    pub fn review(&mut self, now: Moment, timing: &Timing) {
        self.schedule.rewind(now);
        let raised = self.raised(now, timing);
        self.schedule.review(&raised, &self.evidence, false, now);
        self.dismissed.retain(|reason, dismissed| {
            raised
                .0
                .get(reason)
                .is_some_and(|causes| dismissed.covers(causes))
        });
        self.attention = raised
            .0
            .into_keys()
            .filter(|reason| !self.dismissed.contains_key(reason))
            .collect();
    }

    fn raised(&self, now: Moment, timing: &Timing) -> Raised {
        let mut raised = Raised::by(&self.evidence, self.kind);
        if self
            .evidence
            .awaiting_settlement(self.kind)
            .is_some_and(|since| since + timing.settle_within < now)
        {
            raised.add(Attention::SettlementOverdue, "", 0);
        }
        if self.schedule.is_failing() {
            raised.add(Attention::FetchFailing, "", 0);
        }
        raised
    }

    /// Whether it cannot pay an order. A dismissal only hides a reason from the queue, so dismissed reasons count too.
    pub fn is_in_doubt(&self) -> bool {
        let mut reasons = self.attention.iter().chain(self.dismissed.keys());
        reasons.any(|reason| reason.holds_back_an_order())
    }

    /// Whether an order may have had to wait for it, now or earlier.
    pub fn was_ever_in_doubt(&self) -> bool {
        self.evidence.held_at.is_some() || self.is_in_doubt()
    }

    pub fn due(&self, timing: &Timing) -> Due {
        self.schedule.due(&self.evidence, self.kind, timing)
    }

    /// Why to fetch it, if that is due. Whatever was scheduled while the clock was ahead counts as due.
    pub fn cause_to_fetch(&self, now: Moment, timing: &Timing) -> Option<FetchCause> {
        let due = self.due(timing);
        due.cause_at(now).or_else(|| {
            due.cause_at(Moment(i64::MAX))
                .filter(|_| self.schedule.clone().rewind(now))
        })
    }

    /// Since when it has awaited settlement, if the clock has yet to make that overdue.
    pub fn overdue_watch(&self) -> Option<Moment> {
        let reason = Attention::SettlementOverdue;
        let noticed = self.attention.contains(&reason) || self.dismissed.contains_key(&reason);
        self.evidence
            .awaiting_settlement(self.kind)
            .filter(|_| !noticed)
    }
}
