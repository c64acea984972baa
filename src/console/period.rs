//! Periods as people type them, and as a download names them.

use actix_web::HttpRequest;
use chrono::NaiveDateTime;

use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::support::json::excerpt;
use crate::support::time::{Moment, Period, Timestamp};
use crate::support::zone::{Bound, Zone};

/// A form's parameters, whose `from` and `to` are in the console's zone unless they have an offset.
pub(super) fn params(request: &HttpRequest, zone: Zone) -> Result<Params, Problem> {
    Params::of_form(request).convert(&["from", "to"], |text| match text.parse::<Bound>() {
        Ok(_) => Ok(text.to_owned()),
        Err(_) => clock_time(text, zone).map(|time| time.0.utc().to_rfc3339()),
    })
}

/// A time that a form may leave empty, and that must have passed.
pub(super) fn past_time(text: &str, zone: Zone) -> Result<Option<Moment>, Problem> {
    if text.is_empty() {
        return Ok(None);
    }
    let time = clock_time(text, zone).map_err(Problem::bad_request)?;
    if time.0 > Moment::now() {
        return Err(Problem::bad_request(format!("{time} is in the future")));
    }
    Ok(Some(time.0))
}

fn clock_time(text: &str, zone: Zone) -> Result<Timestamp, String> {
    let layouts = ["%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S"];
    let shown = layouts
        .iter()
        .find_map(|layout| NaiveDateTime::parse_from_str(&text.replacen('T', " ", 1), layout).ok());
    // Or 26-09-20 would be a day of the year 26.
    let shown = shown.filter(|_| text.find('-') == Some(4));
    shown
        .map(|shown| Timestamp(zone.moment_of(shown)))
        .ok_or_else(|| {
            format!(
                "\"{}\" is neither a date like 2026-09-20 nor a time like 2026-09-20 14:30",
                excerpt(text)
            )
        })
}

/// Such as `report-from-2026-09-01-before-2026-10-01`.
pub(super) fn file_name(what: &str, period: Period, zone: Zone) -> String {
    let end = |word: &str, time: Option<Timestamp>| {
        let time = zone.format(time?.0, "%Y-%m-%dT%H.%M.%S");
        Some(format!("-{word}-{}", time.trim_end_matches("T00.00.00")))
    };
    let ends: String = [end("from", period.from), end("before", period.to)]
        .into_iter()
        .flatten()
        .collect();
    format!(
        "{what}{}",
        if ends.is_empty() {
            "-of-all-time"
        } else {
            &ends
        }
    )
}
