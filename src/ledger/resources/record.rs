//! A resource as it is stored: its projection, and the columns that filters and views read.

use std::sync::LazyLock;

use anyhow::Result;

use crate::json;
use crate::ledger::packed::Sample;
use crate::ledger::report::Booking;
use crate::projection::{Amount, FactName, FactState, Key, Label, Projection, Resource};
use crate::store::{Value, column_text, values};
use crate::time::{Moment, Timestamp};

/// Of the rules that projections are made by. Raise it, and set `ledger.outdated` in a migration, to have every
/// resource read again.
pub(in crate::ledger) const FORMAT: i64 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Condition {
    Current,
    /// An earlier format's rules made it.
    Outdated,
    /// Its state cannot be read, so its projection is empty.
    Damaged,
}

#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub seq: i64,
    pub key: Key,
    pub listed: bool,
    pub revision: i64,
    pub last_change: Option<i64>,
    /// The source of its `funding.funded`, once that was signalled. No rebuild clears it.
    pub signal: Option<String>,
    pub projection: Projection,
    /// Only retention sets it, so that whatever writes the resource next has it looked at again.
    pub is_pruned: bool,
    pub(super) condition: Condition,
    /// Whose rules made it.
    pub(super) format: i64,
    pub(super) is_stored: bool,
    /// What [`STEADY`] columns hold, if that is known.
    pub(super) steady: Option<Steady>,
}

/// Indexed columns that seldom change. SQLite rewrites an index whenever its column is set.
pub(super) const STEADY: &str = "listed, observed_at, reference, wallet_id, tx_hash, token";
pub(super) static CHANGING: LazyLock<String> = LazyLock::new(|| {
    let of_facts = FactName::all().map(|name| {
        if name.has_amount() {
            format!("{name}_state, {name}_amount, {name}_since, ")
        } else {
            format!("{name}_state, ")
        }
    });
    format!(
        "format, revision, last_change, signal, version, status, network, {}attention, erased, pruned, state",
        of_facts.collect::<String>()
    )
});
type Steady = (bool, Option<Moment>, [Option<String>; 4]);
const STEADY_LABELS: [Label; 4] = [
    Label::Reference,
    Label::WalletId,
    Label::TxHash,
    Label::Token,
];

pub(super) const STORED: &str =
    "seq, kind, id, listed, revision, last_change, signal, format, erased, state";
pub(super) type Stored = (
    i64,
    String,
    String,
    i64,
    i64,
    Option<i64>,
    Option<String>,
    i64,
    i64,
    Vec<u8>,
);

impl Record {
    /// Not yet listed.
    pub(super) fn new(seq: i64, key: Key, now: Moment) -> Self {
        let projection = Projection::new(key.kind, now);
        Self {
            seq,
            key,
            listed: false,
            revision: 0,
            last_change: None,
            signal: None,
            projection,
            is_pruned: false,
            condition: Condition::Current,
            format: FORMAT,
            is_stored: false,
            steady: None,
        }
    }

    pub(super) fn decode(
        (seq, kind, id, listed, revision, last_change, signal, format, erased, state): Stored,
    ) -> Result<Self> {
        let key = Key {
            kind: kind.parse()?,
            id,
        };
        let stored = serde_json::from_slice::<Projection>(&Sample::State.unpack(state));
        let (mut projection, condition) =
            match stored.ok().filter(|projection| projection.kind == key.kind) {
                Some(projection) if format < FORMAT => (projection, Condition::Outdated),
                Some(projection) => (projection, Condition::Current),
                None => (
                    Projection::new(key.kind, Moment::default()),
                    Condition::Damaged,
                ),
            };
        projection.is_erased = erased != 0;
        let record = Self {
            seq,
            key,
            listed: listed != 0,
            revision,
            last_change,
            signal,
            projection,
            is_pruned: false,
            condition,
            format,
            is_stored: true,
            steady: None,
        };
        Ok(Self {
            steady: (condition == Condition::Current).then(|| record.steady()),
            ..record
        })
    }

    pub fn resource(&self) -> Resource {
        Resource::of(&self.projection, &self.key.id, self.revision)
    }

    pub fn first_observed_at(&self) -> Option<Timestamp> {
        self.projection.evidence.first_observed_at.map(Timestamp)
    }

    /// What it has added to the stored sums.
    pub(in crate::ledger) fn booking(&self) -> Booking {
        Booking::of(&self.projection, self.format)
    }

    pub(super) fn is_damaged(&self) -> bool {
        self.condition == Condition::Damaged
    }

    pub(super) fn steady(&self) -> Steady {
        let evidence = &self.projection.evidence;
        (
            self.listed,
            evidence.first_observed_at,
            STEADY_LABELS.map(|label| evidence.label(label).map(str::to_owned)),
        )
    }

    /// `seq`, `kind` and `id`, then [`STEADY`], then [`CHANGING`].
    pub(super) fn row(&self) -> Result<Vec<Value<'_>>> {
        let mut row = self.columns();
        row.extend(values![
            self.is_pruned,
            Sample::State.pack(&json::to_bytes(&self.projection)?)
        ]);
        Ok(row)
    }

    /// The part of its row that follows from its state.
    pub(super) fn columns(&self) -> Vec<Value<'_>> {
        let Self {
            seq,
            key,
            listed,
            revision,
            signal,
            projection,
            ..
        } = self;
        let evidence = &projection.evidence;
        let text = |label| Value::from(evidence.label(label).map(column_text));
        let mut row = values![
            *seq,
            key.kind.as_str(),
            &key.id,
            *listed,
            evidence.first_observed_at
        ];
        row.extend(STEADY_LABELS.map(text));
        row.extend(values![
            FORMAT,
            *revision,
            self.last_change,
            signal.as_ref(),
            evidence.version()
        ]);
        row.extend([Label::Status, Label::Network].map(text));
        for name in FactName::all() {
            let state = evidence.state(name).map(FactState::as_str);
            if name.has_amount() {
                // A word and not NULL, which PostgreSQL cannot read from an index in the order of `seq`.
                row.extend(values![
                    state.unwrap_or("none"),
                    evidence.amount(name).map(Amount::as_str),
                    evidence.since(name)
                ]);
            } else {
                row.push(state.into());
            }
        }
        let attention = projection
            .attention
            .iter()
            .map(|reason| reason.as_str())
            .collect::<Vec<_>>()
            .join(",");
        let attention = Some(attention).filter(|reasons| !reasons.is_empty());
        row.extend(values![attention, projection.is_erased]);
        row
    }
}
