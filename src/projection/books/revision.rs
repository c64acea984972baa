//! Puts new lines in their places. A resource's lines are kept in segments, so that a late one costs its own segment
//! and those whose opening balance it changes, and not the whole history.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::line::{Balance, Line};
use super::{Movements, Observed};
use crate::projection::Kind;
use crate::time::Moment;

/// A segment is split when it has twice as many lines.
const LINES: usize = if cfg!(test) { 1 } else { 16 };

/// The lines of a range of versions, in rank order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Segment {
    /// Its first version, unless it is the lowest segment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<i64>,
    /// Where the next begins, unless it is the highest.
    #[serde(skip_serializing_if = "Option::is_none")]
    until: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    opening: Option<Balance>,
    lines: Vec<Line>,
}

impl Segment {
    /// When the last GET began whose answer a late event could lift out of it.
    pub fn floats_until(&self) -> Option<Moment> {
        let floating = self.lines.iter().filter(|line| line.floats);
        floating.map(|line| line.rank.at()).max()
    }

    pub fn holds(&self, version: Option<i64>) -> bool {
        self.from <= version && self.until.is_none_or(|until| version < Some(until))
    }

    /// Gives the balance that it ends with.
    fn run(&self, kind: Kind, moved: &mut Movements) -> Balance {
        let mut balance = self.opening.clone().unwrap_or_default();
        for line in &self.lines {
            balance.advance(kind, line, moved);
        }
        balance
    }

    /// Into parts of about [`LINES`] lines. The lines of one version stay together.
    fn split(mut self, kind: Kind) -> Vec<Self> {
        if self.lines.len() <= 2 * LINES {
            return vec![self];
        }
        let (lines, mut parts) = (std::mem::take(&mut self.lines), Vec::new());
        for some in lines.chunk_by(|one, other| one.rank.version == other.rank.version) {
            if self.lines.len() >= LINES {
                let from = some[0].rank.version;
                let opening = Some(self.run(kind, &mut Movements::new()));
                let next = Self {
                    from,
                    until: self.until,
                    opening,
                    lines: Vec::new(),
                };
                parts.push(Self {
                    until: from,
                    ..std::mem::replace(&mut self, next)
                });
            }
            self.lines.extend_from_slice(some);
        }
        parts.push(self);
        parts
    }
}

/// One resource's segments while lines are added: the highest, and the others that were needed.
pub(crate) struct Revision {
    kind: Kind,
    /// By their `from`, each with the balance that the next was stored with.
    open: BTreeMap<Option<i64>, (Segment, Balance)>,
    before: Movements,
}

pub(crate) struct Revised {
    /// What the open segments moved before, and what they move now.
    pub before: Movements,
    pub after: Movements,
    pub highest: Segment,
    pub lower: Vec<Segment>,
}

impl Revision {
    pub fn new(kind: Kind, highest: Segment) -> Self {
        let mut revision = Self {
            kind,
            open: BTreeMap::new(),
            before: Movements::new(),
        };
        revision.open(highest);
        revision
    }

    /// All of a resource's lines, from nothing.
    pub fn afresh(kind: Kind, observed: &[Observed]) -> Revised {
        let mut revision = Self::new(kind, Segment::default());
        revision.add(observed);
        revision.finish()
    }

    pub fn open(&mut self, segment: Segment) {
        if !self.open.contains_key(&segment.from) {
            let closing = segment.run(self.kind, &mut self.before);
            self.open.insert(segment.from, (segment, closing));
        }
    }

    /// The version of this observation, if the segment that it belongs in has yet to be opened.
    pub fn lacks(&mut self, observed: &Observed) -> Option<Option<i64>> {
        let version = observed.line.rank.version;
        self.segment_of(version).is_none().then_some(version)
    }

    fn segment_of(&mut self, version: Option<i64>) -> Option<&mut Segment> {
        let (_, (segment, _)) = self.open.range_mut(..=version).next_back()?;
        segment.holds(version).then_some(segment)
    }

    /// Their own segments must be open, and those with an answer that they lift.
    pub fn add(&mut self, observed: &[Observed]) {
        let stating = observed
            .iter()
            .map(|observed| &observed.line)
            .filter(|line| !line.amounts.is_empty());
        let mut lines: Vec<Line> = Vec::new();
        for (segment, _) in self.open.values_mut() {
            lines.append(&mut segment.lines);
        }
        lines.extend(stating.cloned());
        for line in lines.iter_mut().filter(|line| line.floats) {
            let known = observed
                .iter()
                .filter_map(Observed::lift)
                .filter(|(_, known_at)| *known_at < line.rank.at());
            line.rank.version = line
                .rank
                .version
                .max(known.map(|(version, _)| version).max());
        }
        lines.sort_by(|one, other| (&one.rank, one.floats).cmp(&(&other.rank, other.floats)));
        for line in lines {
            if let Some(segment) = self.segment_of(line.rank.version) {
                segment.lines.push(line);
            }
        }
    }

    /// Carries changed balances upwards, from the segment that begins at `from`. If one reaches a segment that is not
    /// open, this tells where that begins: open it, and carry on from there.
    pub fn carry(&mut self, from: Option<i64>) -> Option<i64> {
        let start = self
            .open
            .range(..from)
            .next_back()
            .map_or(from, |(below, _)| *below);
        let mut carried: Option<(i64, Balance)> = None;
        for (from, (segment, closing)) in self.open.range_mut(start..) {
            match carried.take() {
                Some((next, balance)) if Some(next) == *from => segment.opening = Some(balance),
                Some((next, _)) => return Some(next),
                None => {}
            }
            let balance = segment.run(self.kind, &mut Movements::new());
            carried = segment
                .until
                .filter(|_| balance != *closing)
                .map(|next| (next, balance));
        }
        None
    }

    pub fn finish(self) -> Revised {
        let (mut after, mut lower) = (Movements::new(), Vec::new());
        for (segment, _) in self.open.into_values() {
            segment.run(self.kind, &mut after);
            lower.extend(segment.split(self.kind));
        }
        Revised {
            before: self.before,
            after,
            highest: lower.pop().unwrap_or_default(),
            lower,
        }
    }
}

impl Revised {
    /// Whether `segments`, lowest first, are these lines in a sound chain, wherever they are split.
    pub fn is_kept_in(&self, kind: Kind, segments: &[Segment]) -> bool {
        let (mut next, mut balance) = (None, Balance::default());
        for segment in segments {
            if segment.from != next || segment.opening.clone().unwrap_or_default() != balance {
                return false;
            }
            (next, balance) = (segment.until, segment.run(kind, &mut Movements::new()));
        }
        let own = self
            .lower
            .iter()
            .chain([&self.highest])
            .flat_map(|segment| &segment.lines);
        own.eq(segments.iter().flat_map(|segment| &segment.lines))
    }
}
