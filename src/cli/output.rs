//! Results go to standard output, and progress to standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anyhow::Result;
use comfy_table::{Table, presets};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::support::json::printable;

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

/// Prints a line. A closed pipe, as with `| head`, is ignored, so it neither stops the work nor changes the exit code.
pub(super) fn line(text: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub(super) fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

pub(super) fn json(value: &impl Serialize) -> Result<()> {
    line(serde_json::to_string_pretty(value)?)
}

/// Prints a table. Pass an empty `header` for a list of names and values.
pub(super) fn table<Row: IntoIterator<Item = impl Display>>(
    header: &[&str],
    rows: impl IntoIterator<Item = Row>,
) -> Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    if !header.is_empty() {
        table.set_header(header.iter().map(|name| name.to_uppercase()));
    }
    table.add_rows(rows.into_iter().map(|row| {
        row.into_iter()
            .map(|cell| printable(&cell.to_string()))
            .collect::<Vec<_>>()
    }));
    table
        .column_iter_mut()
        .for_each(|column| _ = column.set_padding((0, 2)));
    line(table.trim_fmt())
}

pub(super) fn or_dash(value: Option<impl Display>) -> String {
    value.map_or("-".to_owned(), |value| value.to_string())
}

/// Returns a progress bar, which is hidden unless standard error is a terminal.
pub(super) fn progress(what: &'static str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:10} {wide_bar} {human_pos}/{human_len} {eta}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(total as u64)
        .with_style(style)
        .with_message(what)
        .with_finish(indicatif::ProgressFinish::AndClear)
}

pub(super) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let from_csv = error.downcast_ref::<csv::Error>().and_then(|error| {
        if let csv::ErrorKind::Io(error) = error.kind() {
            Some(error)
        } else {
            None
        }
    });
    from_csv
        .or(error.downcast_ref())
        .is_some_and(|error: &io::Error| error.kind() == ErrorKind::BrokenPipe)
}

/// Joins an error's chain of causes, leaving out any cause that an earlier message already quotes.
pub(super) fn describe(error: &anyhow::Error) -> String {
    let causes = error.chain().map(ToString::to_string);
    causes
        .reduce(|text, cause| {
            if text.contains(&cause) {
                text
            } else {
                format!("{text}: {cause}")
            }
        })
        .unwrap_or_default()
}
