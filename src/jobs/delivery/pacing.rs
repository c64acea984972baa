//! Decides how many changes to read from each lane of the outbox (new, refused or unanswered), based on the app's
//! recent responses. While the app is down, it gets only probes: single calls that test whether it is back. This module
//! does no I/O.

use std::time::Duration;

use tokio::time::Instant;

use crate::ledger::outbox::{Lane, Wanted};
use crate::support::time::Moment;

/// The app counts as down after this many unanswered calls in a row. A refusal counts as answered.
const DOWN_AFTER: usize = 16;
/// The longest pause between probes, so an app that has recovered is noticed within this time.
const MAX_PROBE_PAUSE: Duration = Duration::from_secs(2);
const MAX_READ_AHEAD: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Answer {
    Taken,
    Refused,
    None,
    NotCalled,
}

#[derive(Clone, Copy)]
struct LaneState {
    under_way: usize,
    /// The number of calls that the app has answered since the lane was last read.
    answered: usize,
    next_probe: Instant,
}

pub(super) struct Pacing {
    concurrency: usize,
    probe_pause: Duration,
    lanes: [LaneState; 3],
    unanswered_in_a_row: usize,
    pub down_since: Option<Moment>,
    /// Whether the app has recovered. If so, unanswered changes are sent now, regardless of their backoff.
    is_back: bool,
}

impl Pacing {
    pub fn new(concurrency: usize, retry_base: Duration) -> Self {
        let lane = LaneState {
            under_way: 0,
            answered: 0,
            next_probe: Instant::now(),
        };
        Self {
            concurrency,
            probe_pause: retry_base.min(MAX_PROBE_PAUSE),
            lanes: [lane; 3],
            unanswered_in_a_row: 0,
            down_since: None,
            is_back: false,
        }
    }

    /// Returns what to read from a lane now, if anything.
    pub fn wanted(&mut self, lane: Lane, now: Moment) -> Option<Wanted> {
        let state = &mut self.lanes[lane as usize];
        // The faster the app responds, the more changes are prefetched, so that it never waits for the database.
        let read_ahead = MAX_READ_AHEAD.min(2 * std::mem::take(&mut state.answered));
        let room = (2 * self.concurrency + read_ahead).saturating_sub(state.under_way);
        let is_down = self.down_since.is_some();
        let is_probe = (is_down || lane == Lane::Unanswered && !self.is_back)
            && Instant::now() >= state.next_probe;
        if is_probe {
            state.next_probe = Instant::now() + self.probe_pause;
        }
        let ignores_backoff = lane == Lane::Unanswered && (is_probe || self.is_back);
        let wanted = Wanted {
            lane,
            due_by: if ignores_backoff {
                Moment(i64::MAX)
            } else {
                now
            },
            limit: if is_probe { room.min(1) } else { room },
            // Probe with the newest change, which is the most likely to differ from the changes that went unanswered.
            newest_first: is_probe && lane == Lane::New,
        };
        Some(wanted).filter(|wanted| wanted.limit > 0 && (is_probe || !is_down))
    }

    pub fn note_start(&mut self, lane: Lane) {
        self.lanes[lane as usize].under_way += 1;
    }

    pub fn note_end(&mut self, lane: Lane, answer: Answer, now: Moment) {
        self.lanes[lane as usize].under_way -= 1;
        match answer {
            Answer::NotCalled => {}
            Answer::None => {
                self.is_back = false;
                self.unanswered_in_a_row += 1;
                if self.unanswered_in_a_row >= DOWN_AFTER {
                    self.down_since.get_or_insert(now);
                }
            }
            Answer::Taken | Answer::Refused => {
                self.lanes[lane as usize].answered += 1;
                self.unanswered_in_a_row = 0;
                let was_down = self.down_since.take().is_some();
                self.is_back |= was_down || lane == Lane::Unanswered;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Moment = Moment(1000);

    fn after(answers: impl IntoIterator<Item = (Lane, Answer)>) -> Pacing {
        let mut pacing = Pacing::new(4, Duration::from_secs(3600));
        for (lane, answer) in answers {
            pacing.note_start(lane);
            pacing.note_end(lane, answer, NOW);
        }
        pacing
    }

    fn limit(pacing: &mut Pacing, lane: Lane) -> usize {
        pacing.wanted(lane, NOW).map_or(0, |wanted| wanted.limit)
    }

    #[test]
    fn refusals_never_hold_up_new_changes() {
        let mut pacing = after([(Lane::New, Answer::Refused); 100]);
        assert_eq!([(); 2].map(|()| limit(&mut pacing, Lane::New)), [208, 8]);
    }

    #[test]
    fn an_app_that_does_not_answer_gets_one_probe_and_then_a_pause() {
        let mut pacing = after([(Lane::New, Answer::None); DOWN_AFTER]);
        assert_eq!([(); 2].map(|()| limit(&mut pacing, Lane::New)), [1, 0]);
    }

    #[test]
    fn an_answer_to_a_probe_ends_the_backoff_of_all_that_got_none() {
        let due_by = |mut pacing: Pacing| {
            [(); 2].map(|()| pacing.wanted(Lane::Unanswered, NOW).unwrap().due_by > NOW)
        };
        assert_eq!(due_by(after([(Lane::New, Answer::None)])), [true, false]);
        assert_eq!(
            due_by(after([
                (Lane::New, Answer::None),
                (Lane::Unanswered, Answer::Taken)
            ])),
            [true, true]
        );
    }
}
