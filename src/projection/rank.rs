//! Which observation wins.

use serde::{Deserialize, Serialize};

use super::{Answer, Event, Fact};
use crate::time::Moment;

/// Compared field by field: an answer ranks just above the events of its version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Rank {
    pub version: Option<i64>,
    pub source: Source,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Source {
    /// When it occurred, and its id.
    Event(Moment, String),
    /// When its GET began.
    Answer(Moment),
}

impl Rank {
    pub fn of_event(event: &Event) -> Self {
        Self {
            version: Some(event.version),
            source: Source::Event(event.occurred_at, event.id.clone()),
        }
    }

    /// `known_version` is the highest among the events that Relay knew of when the GET began.
    pub fn of_answer(answer: &Answer, known_version: Option<i64>) -> Self {
        Self {
            version: answer.version.or(known_version),
            source: Source::Answer(answer.began_at),
        }
    }

    pub fn at(&self) -> Moment {
        match self.source {
            Source::Event(at, _) | Source::Answer(at) => at,
        }
    }

    /// An event's id, or `fetch`.
    pub fn source(&self) -> &str {
        match &self.source {
            Source::Event(_, id) => id,
            Source::Answer(_) => Fact::FROM_FETCH,
        }
    }

    pub fn is_answer(&self) -> bool {
        matches!(self.source, Source::Answer(_))
    }
}

/// The highest of the values offered.
///
/// An answer without a version floats: each event that Relay knew of when the GET began lifts it.
/// A later one is lifted by all that lifts an earlier one, so only the latest needs keeping.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Highest<T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    fixed: Option<(Rank, T)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    floating: Option<(Rank, T)>,
}

impl<T> Default for Highest<T> {
    fn default() -> Self {
        Self {
            fixed: None,
            floating: None,
        }
    }
}

impl<T> Highest<T> {
    pub fn offer(&mut self, rank: &Rank, floats: bool, value: impl FnOnce() -> T) {
        let slot = if floats {
            &mut self.floating
        } else {
            &mut self.fixed
        };
        if slot.as_ref().is_none_or(|(held, _)| rank >= held) {
            *slot = Some((rank.clone(), value()));
        }
    }

    /// What an offer of this sort has to outrank.
    pub fn rival(&self, floats: bool) -> Option<&(Rank, T)> {
        if floats {
            self.floating.as_ref()
        } else {
            self.fixed.as_ref()
        }
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.fixed
            .iter_mut()
            .chain(&mut self.floating)
            .map(|(_, value)| value)
    }

    pub fn is_empty(&self) -> bool {
        self.get().is_none()
    }

    pub fn lift(&mut self, version: i64, known_at: Moment) {
        if let Some((rank, _)) = &mut self.floating
            && known_at < rank.at()
        {
            rank.version = rank.version.max(Some(version));
        }
    }

    pub fn get(&self) -> Option<&(Rank, T)> {
        self.fixed
            .iter()
            .chain(&self.floating)
            .max_by_key(|(rank, _)| rank)
    }

    pub fn value(&self) -> Option<&T> {
        self.get().map(|(_, value)| value)
    }

    /// The version that the latest answer without one ranks at.
    pub fn floating_version(&self) -> Option<i64> {
        self.floating.as_ref()?.0.version
    }
}
