//! When to ask Relay about a resource.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::attention::{Causes, Raised};
use super::{Attention, Evidence, Kind};
use crate::time::{CLOCK_TOLERANCE, DAY, Moment, backoff};

/// From this many failures on, a resource needs attention and its retries queue with the sweeps.
const FAILING_FROM: u32 = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    pub fetch_delay: Duration,
    pub sweep_after: Duration,
    pub sweep_for: Duration,
    pub settle_within: Duration,
    pub retry_base: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum FetchCause {
    Request,
    #[strum(to_string = "{0}")]
    Doubt(Attention),
    /// An event arrived that the last answer outranks and contradicts.
    Contradiction,
    /// The last answer may have come from a lagging replica.
    Confirmation,
    Retry,
    Sweep,
    /// One last look at a closed payment, for money that came late.
    LateMoney,
}

/// The next fetch of each priority.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Due {
    pub urgent: Option<(Moment, FetchCause)>,
    pub listed: Option<(Moment, FetchCause)>,
    pub routine: Option<(Moment, FetchCause)>,
}

impl Due {
    pub fn cause_at(self, now: Moment) -> Option<FetchCause> {
        [self.urgent, self.listed, self.routine]
            .into_iter()
            .flatten()
            .find(|(at, _)| *at <= now)
            .map(|(_, cause)| cause)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Schedule {
    /// The last event or request.
    pub heard_at: Moment,
    #[serde(skip_serializing_if = "Option::is_none")]
    requested_at: Option<Moment>,
    /// When it was asked for as one of a list.
    #[serde(skip_serializing_if = "Option::is_none")]
    listed_at: Option<Moment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    contradicted_at: Option<Moment>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    doubts: BTreeMap<Attention, Doubt>,
    /// Since `heard_at`: when the last answer came, and how many have.
    #[serde(skip_serializing_if = "Option::is_none")]
    answers: Option<(Moment, u32)>,
    /// Since when it has been closed without funds, and whether the last look was taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    closed: Option<(Moment, bool)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failing: Option<Failing>,
    /// Given up on, until it is heard of again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    resting: bool,
    /// It came due while the profile had no GET for its kind.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lacks_get: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Doubt {
    causes: Causes,
    /// When it was first and last raised. `None` once Relay has been asked.
    unasked: Option<(Moment, Moment)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Failing {
    count: u32,
    since: Moment,
    #[serde(default)]
    failed_at: Moment,
    retry_at: Moment,
}

impl Schedule {
    pub fn hear(&mut self, now: Moment) {
        if let Some(failing) = &mut self.failing {
            failing.since = now;
        }
        (self.heard_at, self.answers, self.resting, self.lacks_get) = (now, None, false, false);
    }

    pub fn request(&mut self, now: Moment, in_list: bool) {
        self.hear(now);
        if in_list {
            self.listed_at = Some(now);
            return;
        }
        self.requested_at = Some(now);
        if let Some(failing) = &mut self.failing {
            failing.retry_at = now;
        }
    }

    pub fn contradict(&mut self, now: Moment) {
        self.contradicted_at = Some(now);
    }

    /// Makes as if all that was noted while the clock was ahead had happened now. True if anything was.
    pub fn rewind(&mut self, now: Moment) -> bool {
        let mut times = vec![&mut self.heard_at];
        times.extend(
            [
                &mut self.requested_at,
                &mut self.listed_at,
                &mut self.contradicted_at,
            ]
            .into_iter()
            .flatten(),
        );
        times.extend(
            self.doubts
                .values_mut()
                .filter_map(|doubt| doubt.unasked.as_mut())
                .flat_map(|(first, last)| [first, last]),
        );
        times.extend(self.answers.as_mut().map(|(at, _)| at));
        times.extend(self.closed.as_mut().map(|(since, _)| since));
        if let Some(Failing {
            since,
            failed_at,
            retry_at,
            ..
        }) = &mut self.failing
        {
            if *failed_at > now + CLOCK_TOLERANCE {
                *retry_at = now + retry_at.since(*failed_at);
            }
            times.extend([since, failed_at]);
        }
        times.retain(|at| **at > now + CLOCK_TOLERANCE);
        times.iter_mut().for_each(|at| **at = now);
        !times.is_empty()
    }

    /// Brings the doubts up to date. One that an answer has just raised is no cause to ask again.
    pub fn review(&mut self, raised: &Raised, evidence: &Evidence, by_answer: bool, now: Moment) {
        self.doubts
            .retain(|reason, _| raised.0.contains_key(reason));
        for (reason, causes) in raised.0.iter().filter(|(reason, _)| reason.is_doubt()) {
            let doubt = self.doubts.entry(*reason).or_insert(Doubt {
                causes: Causes::default(),
                unasked: None,
            });
            if !by_answer && !doubt.causes.covers(causes) {
                doubt.unasked = Some((doubt.unasked.map_or(now, |(first, _)| first), now));
            }
            doubt.causes = causes.clone();
        }
        let closed = evidence.is_closed_without_funds();
        self.closed = closed.then(|| self.closed.unwrap_or((now, false)));
    }

    /// An answer settles what was raised before its GET began, and nothing later.
    pub fn answer(&mut self, began_at: Moment, now: Moment, timing: &Timing) {
        self.failing = None;
        self.answers = Some((
            now,
            self.answers.map_or(1, |(_, count)| count.saturating_add(1)),
        ));
        self.requested_at.take_if(|at| *at <= began_at);
        self.listed_at.take_if(|at| *at <= began_at);
        self.contradicted_at.take_if(|at| *at <= began_at);
        for doubt in self.doubts.values_mut() {
            doubt.unasked = doubt
                .unasked
                .filter(|(_, last)| *last > began_at)
                .map(|(_, last)| (last, last));
        }
        if let Some((since, looked)) = &mut self.closed {
            *looked |= began_at >= *since + timing.settle_within;
        }
    }

    pub fn fail(&mut self, now: Moment, timing: &Timing, jitter: u8) {
        let (count, since) = self.failing.map_or((1, now), |failing| {
            (failing.count.saturating_add(1), failing.since)
        });
        let retry_at = now + backoff(timing.retry_base, count, jitter);
        self.failing = Some(Failing {
            count,
            since,
            failed_at: now,
            retry_at,
        });
        self.listed_at = None;
        if retry_at > since + timing.sweep_for {
            self.rest();
        }
    }

    pub fn is_failing(&self) -> bool {
        self.failing
            .is_some_and(|failing| failing.count >= FAILING_FROM)
    }

    pub fn give_up(&mut self) {
        self.failing = None;
        self.rest();
    }

    fn rest(&mut self) {
        (
            self.requested_at,
            self.listed_at,
            self.contradicted_at,
            self.resting,
        ) = (None, None, None, true);
        self.doubts
            .values_mut()
            .for_each(|doubt| doubt.unasked = None);
    }

    pub fn due(&self, evidence: &Evidence, kind: Kind, timing: &Timing) -> Due {
        if self.resting || self.lacks_get {
            return Due::default();
        }
        let urgent = self.urgent(evidence, timing);
        let (urgent, routine) = match self.failing {
            None => (urgent, self.routine(evidence, kind, timing)),
            Some(Failing {
                retry_at, count, ..
            }) => {
                let retry = Some((retry_at, FetchCause::Retry));
                if self.requested_at == Some(retry_at) {
                    (urgent, None)
                } else if urgent.is_some() && count < FAILING_FROM {
                    (retry, None)
                } else {
                    (None, retry)
                }
            }
        };
        Due {
            urgent,
            listed: self.listed_at.map(|at| (at, FetchCause::Request)),
            routine,
        }
    }

    fn urgent(&self, evidence: &Evidence, timing: &Timing) -> Option<(Moment, FetchCause)> {
        let doubts = self
            .doubts
            .iter()
            .filter_map(|(reason, doubt)| Some((doubt.unasked?.0, FetchCause::Doubt(*reason))));
        let suspect = evidence
            .suspect
            .as_ref()
            .map(|(at, _)| *at)
            .filter(|at| *at < self.heard_at + timing.sweep_for);
        let delayed = doubts
            .chain(
                self.contradicted_at
                    .map(|at| (at, FetchCause::Contradiction)),
            )
            .chain(suspect.map(|at| (at, FetchCause::Confirmation)))
            .map(|(at, cause)| (at + timing.fetch_delay, cause));
        delayed
            .chain(self.requested_at.map(|at| (at, FetchCause::Request)))
            .min()
    }

    fn routine(
        &self,
        evidence: &Evidence,
        kind: Kind,
        timing: &Timing,
    ) -> Option<(Moment, FetchCause)> {
        if let Some((since, looked)) = self.closed {
            return (!looked).then(|| (since + timing.settle_within, FetchCause::LateMoney));
        }
        let (last, count) = self.answers.unwrap_or((self.heard_at, 0));
        let interval = timing
            .sweep_after
            .saturating_mul(1 << count.min(31))
            .min(DAY.max(timing.sweep_after));
        let at = last + interval;
        (!evidence.is_finished(kind) && at <= self.heard_at + timing.sweep_for)
            .then_some((at, FetchCause::Sweep))
    }
}
