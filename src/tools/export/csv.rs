//! CSV in which text from an event stays text.

use std::io::Write;

use anyhow::Result;

use crate::ledger::orders::OrderFilter;
use crate::ledger::report::{Report, ReportRow};
use crate::ledger::resources::{Filter, ResourceRecord};
use crate::ledger::{Ledger, PageRequest};
use crate::rules::{FactName, Kind, Resource};
use crate::support::time::Period;

const LABELS: [&str; 8] = [
    "kind",
    "id",
    "status",
    "token",
    "network",
    "reference",
    "wallet_id",
    "tx_hash",
];

/// Goes first in a file for people. Without it, Excel reads UTF-8 as the computer's old code page. A program may take
/// it for a part of the first column's name, so the commands write it only when asked.
pub(crate) const EXCEL_MARK: &[u8] = "\u{FEFF}".as_bytes();

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rows {
    Resources,
    Facts,
}

/// A spreadsheet runs a cell that starts with one of these, quoted or not.
pub(super) fn inert(text: &str) -> String {
    let is_formula = text
        .trim_start()
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || text.starts_with(['\t', '\r', '\n']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}

pub(super) fn cell(value: Option<impl ToString>) -> String {
    value
        .map(|value| inert(&value.to_string()))
        .unwrap_or_default()
}

/// Every cell is quoted, or a spreadsheet that splits at semicolons would find a formula inside one.
pub(super) fn writer<W: Write>(out: W) -> csv::Writer<W> {
    csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::Always)
        .from_writer(out)
}

fn labels(resource: &Resource) -> Vec<String> {
    let Resource {
        kind,
        id,
        status,
        token,
        network,
        reference,
        wallet_id,
        tx_hash,
        ..
    } = resource;
    let optional =
        [status, token, network, reference, wallet_id, tx_hash].map(|label| cell(label.as_ref()));
    [kind.to_string(), inert(id)]
        .into_iter()
        .chain(optional)
        .collect()
}

/// Streams the resources that have a fact whose `since` is in the period, or those facts.
pub(crate) async fn write(
    ledger: &Ledger,
    rows: Rows,
    kind: Option<Kind>,
    period: Period,
    out: impl Write,
) -> Result<()> {
    let mut out = writer(out);
    let columns: Vec<String> = match rows {
        Rows::Resources => {
            let facts = FactName::all()
                .flat_map(|fact| ["state", "amount", "since"].map(|part| format!("{fact}_{part}")));
            ["version".to_owned()]
                .into_iter()
                .chain(facts)
                .chain(["attention".to_owned()])
                .collect()
        }
        Rows::Facts => [
            "fact",
            "state",
            "amount",
            "since",
            "version",
            "source",
            "attention",
        ]
        .map(str::to_owned)
        .into(),
    };
    out.write_record(LABELS.into_iter().chain(columns.iter().map(String::as_str)))?;
    let is_bounded = period.from.or(period.to).is_some();
    let filter = Filter {
        kind,
        ..Filter::default()
    };
    let mut pager = PageRequest::first(1000).pager();
    while let Some(records) = pager
        .next(|page| ledger.resources().list(&filter, page))
        .await?
    {
        for resource in records.iter().map(ResourceRecord::resource) {
            let mut facts = FactName::all()
                .filter_map(|name| Some((name, resource.fact(name)?)))
                .filter(|(_, fact)| period.contains(fact.since.0));
            if rows == Rows::Facts {
                for (name, fact) in facts {
                    let parts = [
                        name.to_string(),
                        fact.state.to_string(),
                        cell(fact.amount.as_ref()),
                        fact.since.to_string(),
                        cell(fact.version),
                        inert(&fact.source),
                        spaced(&resource.attention),
                    ];
                    out.write_record(labels(&resource).into_iter().chain(parts))?;
                }
            } else if !is_bounded || facts.next().is_some() {
                out.write_record(resource_row(&resource))?;
            }
        }
    }
    Ok(out.flush()?)
}

fn resource_row(resource: &Resource) -> Vec<String> {
    let mut row = labels(resource);
    row.push(cell(resource.version));
    for fact in FactName::all().map(|name| resource.fact(name)) {
        row.extend([
            cell(fact.map(|fact| fact.state)),
            cell(fact.and_then(|fact| fact.amount.as_ref())),
            cell(fact.map(|fact| fact.since)),
        ]);
    }
    row.push(spaced(&resource.attention));
    row
}

fn spaced(items: &[impl ToString]) -> String {
    inert(
        &items
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(" "),
    )
}

/// Streams the orders that were placed in a period.
pub(crate) async fn orders(ledger: &Ledger, period: Period, out: impl Write) -> Result<()> {
    let mut out = writer(out);
    out.write_record([
        "reference",
        "placed_at",
        "amount",
        "token",
        "network",
        "tolerance",
        "expires_at",
        "state",
        "received",
        "payments",
        "attention",
        "outstanding",
        "excess",
        "cancelled_at",
        "resolved",
    ])?;
    let (filter, mut pager) = (
        OrderFilter {
            period,
            ..OrderFilter::default()
        },
        PageRequest::first(1000).pager(),
    );
    while let Some(records) = pager
        .next(|page| ledger.orders().list(&filter, page))
        .await?
    {
        for record in records {
            let order = record.order();
            out.write_record([
                inert(&order.reference),
                order.placed_at.to_string(),
                order.amount.to_string(),
                inert(&order.token),
                cell(order.network),
                order.tolerance.to_string(),
                cell(order.expires_at),
                order.state.to_string(),
                order.received.to_string(),
                spaced(&order.payments),
                spaced(&order.attention),
                order.outstanding.to_string(),
                order.excess.to_string(),
                cell(order.cancelled_at),
                order.resolved.to_string(),
            ])?;
        }
    }
    Ok(out.flush()?)
}

/// Adds the columns `from` and `to` to a table of sums, so that a saved file still says what it covers.
pub(crate) fn with_period(table: &[u8], period: Period) -> Result<Vec<u8>> {
    let mut out = writer(Vec::new());
    let ends =
        [period.from, period.to].map(|end| end.map(|end| end.to_string()).unwrap_or_default());
    for (index, row) in csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(table)
        .into_records()
        .enumerate()
    {
        let added = if index == 0 {
            ["from", "to"]
        } else {
            ends.each_ref().map(String::as_str)
        };
        out.write_record(row?.iter().chain(added))?;
    }
    Ok(out.into_inner()?)
}

pub(crate) fn report(report: &Report) -> Result<Vec<u8>> {
    let mut out = writer(Vec::new());
    out.write_record(ReportRow::COLUMNS)?;
    for row in &report.items {
        out.write_record(row.cells().map(|text| inert(&text)))?;
    }
    Ok(out.into_inner()?)
}
