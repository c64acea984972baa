//! A table as a dashboard or a spreadsheet saves it. Every error names the file, and the line where there is one.

pub(crate) mod figures;

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::json::{excerpt, printable};
use crate::projection::Key;
use crate::text_file;

/// A title may stand above the header, and the header is among so many rows.
const HEADER_WITHIN: usize = 100;

/// No text file has it. It is put after the last row, and so ends up in a cell only if a quote is never closed.
const END: &str = "\0";

pub(crate) struct Table {
    pub rows: Vec<Row>,
    /// The lines of the rows that have cells and no id, as a total has.
    pub without_id: Vec<u64>,
    pub separator: u8,
}

pub(crate) struct Row {
    pub line: u64,
    pub id: String,
    /// Its cell in the other column, if one was asked for.
    pub other: String,
}

type Cells = (u64, Vec<String>);

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Cells> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // The reader's own count of lines is behind after an empty one, and after a carriage return.
    let (mut line, mut counted) = (1, 0);
    // Text in memory, with rows of any length, gives no error.
    reader
        .into_records()
        .flatten()
        .filter(|record| !record.iter().eq([END]))
        .map(move |record| {
            let rest = text
                .get(
                    record
                        .position()
                        .map_or(0, |position| position.byte() as usize)..,
                )
                .unwrap_or_default();
            let start = text.len() - rest.trim_start_matches(['\r', '\n']).len();
            let passed = &text[counted..start];
            line += (passed.matches(['\r', '\n']).count() - passed.matches("\r\n").count()) as u64;
            counted = start;
            (
                line,
                record
                    .iter()
                    .map(|cell| cell.trim().trim_matches('"').to_owned())
                    .collect(),
            )
        })
}

fn is_named(cell: &str, name: &str) -> bool {
    let words = |text: &str| {
        text.split_whitespace()
            .map(str::to_lowercase)
            .collect::<Vec<_>>()
    };
    words(cell) == words(name)
}

fn width(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.is_empty()).count()
}

/// The separator, and the first of the widest rows that fit.
fn header(text: &str, fits: impl Fn(&[String]) -> bool) -> Option<(u8, Cells)> {
    let candidates = b",;\t".iter().flat_map(|&separator| {
        rows(text, separator)
            .take(HEADER_WITHIN)
            .map(move |row| (separator, row))
    });
    candidates
        .filter(|(_, (_, cells))| fits(cells))
        .min_by_key(|(_, (line, cells))| (std::cmp::Reverse(width(cells)), *line))
}

impl Table {
    /// Takes the column of ids, and perhaps one more, each by its name in any letter case.
    pub fn read(path: &Path, id_column: &str, other_column: Option<&str>) -> Result<Self> {
        let (text, file) = (format!("{}\n{END}", text_file::read(path)?), path.display());
        let found = header(&text, |cells| {
            cells.iter().any(|cell| is_named(cell, id_column))
        });
        let Some((separator, (header_line, names))) =
            found.or_else(|| header(&text, |cells| width(cells) > 0))
        else {
            bail!("{file}: it is empty");
        };
        let column = |name: &str| {
            let places: Vec<usize> = (0..names.len())
                .filter(|&place| is_named(&names[place], name))
                .collect();
            match places[..] {
                [place] => Ok(place),
                [] => bail!(
                    "{file}: no column is named \"{}\"; line {header_line} has {}",
                    printable(name),
                    names
                        .iter()
                        .take(40)
                        .map(|name| format!("\"{}\"", excerpt(name)))
                        .collect::<Vec<_>>()
                        .join(", ")
                ),
                _ => bail!(
                    "{file}, line {header_line}: several columns are named \"{}\"; rename one",
                    printable(name)
                ),
            }
        };
        let (id_place, other_place) = (column(id_column)?, other_column.map(column).transpose()?);
        let mut table = Self {
            rows: Vec::new(),
            without_id: Vec::new(),
            separator,
        };
        // Files that were joined repeat their header.
        for (line, cells) in rows(&text, separator)
            .filter(|(line, cells)| *line > header_line && width(cells) > 0 && *cells != names)
        {
            let holds_rows = |cell: &String| {
                cell.lines()
                    .skip(1)
                    .any(|rest| rest.split(char::from(separator)).count() >= names.len().max(3))
            };
            ensure!(
                !cells
                    .iter()
                    .any(|cell| cell.contains(END) || holds_rows(cell)),
                "{file}, line {line}: a cell holds the rows after it; a quote is left open"
            );
            ensure!(
                width(cells.get(names.len()..).unwrap_or_default()) == 0,
                "{file}, line {line}: it has more cells than the header; a cell with a \"{}\" in it needs quotes",
                char::from(separator).escape_default()
            );
            let cell = |place: usize| cells.get(place).cloned().unwrap_or_default();
            let (id, other) = (cell(id_place), other_place.map(cell).unwrap_or_default());
            if ["", "total", "totals", "grand total", "subtotal", "sum"]
                .iter()
                .any(|word| is_named(id.trim_end_matches(':'), word))
            {
                table.without_id.push(line);
                continue;
            }
            ensure!(
                Key::is_usable(&id),
                "{file}, line {line}: \"{}\" is no id",
                excerpt(&id)
            );

            table.rows.push(Row { line, id, other });
        }
        Ok(table)
    }

    /// What a person should know of the rows that were passed over.
    pub fn remark(&self, path: &Path) -> Option<String> {
        let (first, count) = (self.without_id.first()?, self.without_id.len());
        Some(format!(
            "{}: rows without an id are skipped: {count}, the first on line {first}",
            path.display()
        ))
    }
}
