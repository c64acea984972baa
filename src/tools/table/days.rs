//! Dates as people write them: `2026-09-04`, `04.09.2026`, `9/4/26`, `4 Sep 2026`.

use chrono::{Datelike, NaiveDate};

use crate::support::json::excerpt;

/// In each pair, `%y` must come before `%Y`, because `%Y` would read `26` as the year 26.
const UNAMBIGUOUS: [&str; 11] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%y",
    "%d.%m.%Y",
    "%d-%B-%y",
    "%d-%B-%Y",
    "%d %B %Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%Y%m%d",
];
const DAY_FIRST: [&str; 3] = ["%d/%m/%y", "%d/%m/%Y", "%d-%m-%Y"];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%y", "%m/%d/%Y", "%m-%d-%Y"];

/// Parses a date, ignoring any time after it.
fn day(cell: &str, layouts: [&str; 3]) -> Option<NaiveDate> {
    UNAMBIGUOUS.into_iter().chain(layouts).find_map(|layout| {
        let (day, rest) = NaiveDate::parse_and_remainder(cell, layout).ok()?;
        let is_whole = rest.is_empty() || (rest.starts_with([' ', 'T', ',']) && rest.contains(':'));
        (is_whole && day.year() >= 1970).then_some(day)
    })
}

/// Parses a column of dates, given with their line numbers. An ambiguous date such as `4/9/2026` is accepted only if
/// another cell shows which part is the day.
pub(super) fn days(cells: &[(u64, &str)]) -> Result<Vec<NaiveDate>, String> {
    let read = |layouts| {
        cells
            .iter()
            .map(|row| day(row.1, layouts).ok_or(*row))
            .collect::<Result<Vec<_>, _>>()
    };
    match (read(DAY_FIRST), read(MONTH_FIRST)) {
        (Ok(days), Ok(others)) => match days
            .iter()
            .zip(&others)
            .zip(cells)
            .find(|((day, other), _)| day != other)
        {
            Some(((day, other), (line, cell))) => Err(format!(
                "line {line}: \"{cell}\" may be {day} or {other}; write the dates like {day}"
            )),
            None => Ok(days),
        },
        (Ok(days), Err(_)) | (Err(_), Ok(days)) => Ok(days),
        (Err(one), Err(other)) => {
            let (line, cell) = one.max(other);
            Err(format!(
                "line {line}: \"{}\" is not a date, or its format differs from the other rows; write it like 2026-09-20",
                excerpt(cell)
            ))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(cells: &[&str]) -> Result<String, String> {
        days(&(1..).zip(cells.iter().copied()).collect::<Vec<_>>()).map(|days| days[0].to_string())
    }

    #[test]
    fn a_date_is_read_in_any_usual_spelling() {
        for cell in [
            "2026-09-04",
            "2026/9/4",
            "04.09.2026",
            "4.9.26",
            "4 Sep 2026",
            "04-Sep-26",
            "September 4, 2026",
            "20260904",
            "2026-09-04 00:00:00 UTC",
            "2026-09-04T00:00:00Z",
        ] {
            assert_eq!(first(&[cell]).as_deref(), Ok("2026-09-04"), "{cell}");
        }
        assert_eq!(
            first(&["9/4/2026", "9/13/2026"]).as_deref(),
            Ok("2026-09-04")
        );
        assert_eq!(
            first(&["04/09/26", "13/09/26"]).as_deref(),
            Ok("2026-09-04")
        );
    }

    #[test]
    fn what_is_ambiguous_or_no_date_is_refused() {
        assert!(
            first(&["4/9/2026"])
                .unwrap_err()
                .contains("2026-09-04 or 2026-04-09")
        );
        for cells in [
            &["13/9/2026", "9/13/2026"][..],
            &["26-09-04"],
            &["46269"],
            &["2026-02-30"],
            &["2026-09-041"],
        ] {
            assert!(first(cells).is_err(), "{cells:?}");
        }
    }
}
