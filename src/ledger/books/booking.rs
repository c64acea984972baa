//! Writes a resource's entries, in the unit of work that changes it.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::row::plain;
use super::sql::{self, Booked};
use crate::ledger::resources::Record;
use crate::ledger::sums::{Account, ByTime, QUARTER};
use crate::ledger::unit::UnitOfWork;
use crate::projection::books::{
    Movements, Observed, Revised, Revision, Segment, Turnover, corrections,
};
use crate::projection::{Label, Projection};
use crate::store::{Conn, Value, column_text, values};
use crate::time::{DAY, Moment};

/// What has been merged into a resource, and is not yet in the books.
#[derive(Default)]
pub(in crate::ledger) struct Unbooked {
    pub observed: Vec<Observed>,
    /// Given if `observed` is all that it has, read again. What these entries lack of that is added.
    pub booked: Option<Booked>,
}

/// The rows that a unit of work adds to the books.
#[derive(Default)]
pub(in crate::ledger) struct BookRows {
    entries: Vec<Vec<Value<'static>>>,
    cleared: Vec<i64>,
    segments: Vec<(i64, Segment)>,
}

impl UnitOfWork<'_> {
    /// `was` is its account before this unit.
    pub async fn book(
        &mut self,
        record: &mut Record,
        was: &Account,
        Unbooked { observed, booked }: Unbooked,
        rows: &mut BookRows,
    ) -> Result<()> {
        if observed.is_empty() && booked.is_none() {
            return Ok(());
        }
        let account = Account::of(&record.projection);
        let (booked, revised) = if let Some(booked) = booked {
            rows.cleared.push(record.seq);
            (booked, Revision::afresh(record.key.kind, &observed))
        } else {
            let has_moved = was.folded() != account.folded();
            let mut revised = revise(&mut self.conn, record, &observed, has_moved).await?;
            (
                [(was.clone(), std::mem::take(&mut revised.before))].into(),
                revised,
            )
        };
        record.projection.book = revised.highest;
        rows.segments.extend(
            revised
                .lower
                .into_iter()
                .map(|segment| (record.seq, segment)),
        );
        for (account, movements) in owed(booked, account, revised.after) {
            self.post(record, &account, movements, rows);
        }
        Ok(())
    }

    fn post(
        &mut self,
        record: &Record,
        account: &Account,
        movements: Movements,
        rows: &mut BookRows,
    ) {
        let reference = record
            .projection
            .evidence
            .label(Label::Reference)
            .map(|text| column_text(text).into_owned());
        for (movement, amount) in movements {
            let at = movement.date(self.head.closed_to);
            self.head.entries += 1;
            self.head.late_entries += i64::from(at != movement.occurred_at);
            rows.entries.push(values![
                self.head.entries,
                at,
                movement.occurred_at,
                self.now,
                movement.entry_type.as_str(),
                plain(&amount),
                record.seq,
                account.kind.as_str(),
                account.token.clone(),
                account.network.clone(),
                reference.clone(),
                movement.source,
            ]);
            add_to(
                &mut self.turnover,
                at,
                account,
                &Turnover::of(movement.entry_type, amount),
            );
        }
    }

    pub fn save_books(&mut self, rows: BookRows) -> Result<()> {
        self.writes.rows(sql::INSERT_ENTRIES, rows.entries)?;
        sql::save_segments(&mut self.writes, &rows.cleared, &rows.segments)
    }
}

pub(in crate::ledger) fn add_to(
    sums: &mut ByTime<Turnover>,
    at: Moment,
    account: &Account,
    amount: &Turnover,
) {
    for length in [DAY, QUARTER] {
        *sums
            .entry((length, at.floor(length), account.clone()))
            .or_default() += amount.clone();
    }
}

/// Reads only the segments that the new lines bear on, or all of them if the resource has moved to another account.
async fn revise(
    conn: &mut Conn,
    record: &mut Record,
    observed: &[Observed],
    has_moved: bool,
) -> Result<Revised> {
    let (seq, projection) = (record.seq, &mut record.projection);
    let has_lower = projection.book.from.is_some();
    let mut revision = Revision::new(projection.kind, std::mem::take(&mut projection.book));
    if has_lower && has_moved {
        sql::all_segments(conn, seq)
            .await?
            .into_iter()
            .for_each(|segment| revision.open(segment));
    }
    for one in observed.iter().filter(|_| has_lower) {
        if let Some(version) = revision.lacks(one) {
            revision.open(sql::segment_of(conn, seq, version).await?);
        }
        if let Some(lift) = one
            .lift()
            .filter(|(_, known_at)| projection.evidence.answered_at > Some(*known_at))
        {
            sql::lifted_segments(conn, seq, lift)
                .await?
                .into_iter()
                .for_each(|segment| revision.open(segment));
        }
    }
    revision.add(observed);
    let mut from = None;
    while has_lower && let Some(next) = revision.carry(from) {
        from = Some(next);
        let segment = sql::segment_of(conn, seq, from).await?;
        ensure!(segment.from == from, sql::DAMAGED);
        revision.open(segment);
    }
    Ok(revision.finish())
}

/// The entries that turn what is booked into what is due. What is booked in another account is taken back there.
fn owed(booked: Booked, account: Account, due: Movements) -> Vec<(Account, Movements)> {
    let mut owed = BTreeMap::from([(account.folded(), (account, due))]);
    for (account, movements) in booked {
        let (_, due) = owed
            .entry(account.folded())
            .or_insert((account, Movements::new()));
        *due = corrections(movements, std::mem::take(due));
    }
    owed.into_values()
        .map(|(account, due)| (account, corrections(Movements::new(), due)))
        .collect()
}

/// How a resource's books differ from what its bodies give now: `projection`, from `observed`.
pub(in crate::ledger) async fn difference(
    conn: &mut Conn,
    record: &Record,
    projection: &Projection,
    observed: &[Observed],
    booked: &Booked,
) -> Result<Option<String>> {
    let due = Revision::afresh(projection.kind, observed);
    let mut segments = if record.projection.book.from.is_some() {
        sql::all_segments(conn, record.seq).await?
    } else {
        Vec::new()
    };
    segments.push(record.projection.book.clone());
    let is_sound = due.is_kept_in(projection.kind, &segments);
    let owed = owed(booked.clone(), Account::of(projection), due.after);
    Ok(
        match owed.iter().map(|(_, movements)| movements.len()).sum() {
            0_usize => (!is_sound).then(|| "books: lines to write again".to_owned()),
            count => Some(format!("books: entries to add: {count}")),
        },
    )
}
