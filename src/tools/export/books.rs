//! The books as CSV. Amounts are ours, so a negative one stays a number.

use anyhow::Result;

use super::csv::{cell, inert, writer};
use crate::ledger::books::{BookEntry, BookRow, PeriodBooks};
use crate::support::zone::Zone;

const ENTRY_COLUMNS: [&str; 14] = [
    "id",
    "at",
    "occurred_at",
    "booked_at",
    "late",
    "type",
    "amount",
    "kind",
    "resource",
    "reference",
    "token",
    "network",
    "source",
    "day",
];

pub(crate) fn figures(books: &PeriodBooks) -> Result<Vec<u8>> {
    let mut out = writer(Vec::new());
    out.write_record(BookRow::COLUMNS)?;
    for row in &books.items {
        out.write_record(row.cells(inert))?;
    }
    Ok(out.into_inner()?)
}

pub(crate) fn entries_header() -> Result<Vec<u8>> {
    let mut out = writer(Vec::new());
    out.write_record(ENTRY_COLUMNS)?;
    Ok(out.into_inner()?)
}

/// `day` is the day of `at` in the zone.
pub(crate) fn entries(entries: &[BookEntry], zone: Zone) -> Result<Vec<u8>> {
    let mut out = writer(Vec::new());
    for entry in entries {
        out.write_record([
            entry.id.to_string(),
            entry.at.to_string(),
            entry.occurred_at.to_string(),
            entry.booked_at.to_string(),
            entry.late.to_string(),
            entry.entry_type.to_string(),
            entry.amount.clone(),
            entry.kind.to_string(),
            inert(&entry.resource),
            cell(entry.reference.as_ref()),
            cell(entry.token.as_ref()),
            cell(entry.network.as_ref()),
            inert(&entry.source),
            zone.day_of(entry.at.0).to_string(),
        ])?;
    }
    Ok(out.into_inner()?)
}
