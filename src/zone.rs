//! The merchant's own days and months.

use std::fmt;
use std::str::FromStr;

use chrono::{Datelike, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, TimeZone};
use chrono_tz::Tz;

use crate::json::excerpt;
use crate::time::{Moment, Period, Timestamp};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Zone(Tz);

impl Zone {
    /// Where the clocks skip midnight, a day starts when they land.
    pub fn start_of(self, day: NaiveDate) -> Moment {
        self.moment_of(day.and_time(NaiveTime::MIN))
    }

    /// The first time that the zone's clocks show this, or are past it.
    pub fn moment_of(self, shown: NaiveDateTime) -> Moment {
        let start = (0..=24 * 60).find_map(|minutes| {
            let local = shown.checked_add_signed(TimeDelta::minutes(minutes))?;
            self.0.from_local_datetime(&local).earliest()
        });
        Moment(start.map_or(shown.and_utc().timestamp_micros(), |start| {
            start.timestamp_micros()
        }))
    }

    pub fn day_of(self, moment: Moment) -> NaiveDate {
        moment.utc().with_timezone(&self.0).date_naive()
    }

    pub fn format(self, moment: Moment, layout: &str) -> String {
        let local = moment.utc().with_timezone(&self.0);
        local.format(layout).to_string()
    }

    /// A month stands for both ends.
    pub fn period(
        self,
        month: Option<Month>,
        from: Option<Bound>,
        to: Option<Bound>,
    ) -> Result<Period, String> {
        let (from, to) = match month {
            None => (from, to),
            Some(month) if from.or(to).is_none() => {
                (Some(Bound::Day(month.0)), Some(Bound::Day(month.next().0)))
            }
            Some(_) => return Err("month stands for both from and to, so give it alone".to_owned()),
        };
        Period::new(from.map(|from| from.at(self)), to.map(|to| to.at(self)))
    }
}

impl FromStr for Zone {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = chrono_tz::TZ_VARIANTS
            .iter()
            .find(|zone| zone.name().eq_ignore_ascii_case(text));
        named.copied().map(Self).ok_or_else(|| {
            format!(
                "\"{}\" is not the IANA name of a time zone, like Europe/Berlin",
                excerpt(text)
            )
        })
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.name())
    }
}

/// One end of a period, as it is typed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Bound {
    Day(NaiveDate),
    Time(Timestamp),
}

impl Bound {
    pub fn at(self, zone: Zone) -> Timestamp {
        match self {
            Self::Day(day) => Timestamp(zone.start_of(day)),
            Self::Time(time) => time,
        }
    }
}

impl FromStr for Bound {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let time: Timestamp = text.parse()?;
        Ok(Moment::parse(text).map_or(Self::Day(time.0.utc().date_naive()), |_| Self::Time(time)))
    }
}

/// Written as `2026-09`. It holds its first day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Month(NaiveDate);

impl Month {
    pub fn of(day: NaiveDate) -> Self {
        Self(day.with_day(1).unwrap_or(day))
    }

    pub fn first_day(self) -> NaiveDate {
        self.0
    }

    pub fn next(self) -> Self {
        Self(self.0.checked_add_months(Months::new(1)).unwrap_or(self.0))
    }

    pub fn previous(self) -> Self {
        Self(self.0.checked_sub_months(Months::new(1)).unwrap_or(self.0))
    }
}

impl FromStr for Month {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match format!("{text}-01").parse() {
            Ok(Bound::Day(day)) => Ok(Self(day)),
            _ => Err(format!("\"{}\" is not a month like 2026-09", excerpt(text))),
        }
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.format("%Y-%m"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start(zone: &str, day: &str) -> String {
        day.parse::<Bound>()
            .unwrap()
            .at(zone.parse().unwrap())
            .to_string()
    }

    #[test]
    fn a_day_starts_rightly_across_daylight_saving() {
        for (zone, day, expected) in [
            ("Europe/Berlin", "2026-10-25", "2026-10-24T22:00:00.000Z"),
            ("europe/berlin", "2026-10-26", "2026-10-25T23:00:00.000Z"),
            ("Asia/Kathmandu", "2026-09-01", "2026-08-31T18:15:00.000Z"),
            // Midnight is skipped, comes twice, and a whole day is skipped.
            (
                "America/Sao_Paulo",
                "2018-11-04",
                "2018-11-04T03:00:00.000Z",
            ),
            ("America/Havana", "2023-11-05", "2023-11-05T04:00:00.000Z"),
            ("Pacific/Apia", "2011-12-30", "2011-12-30T10:00:00.000Z"),
            (
                "Asia/Tokyo",
                "2026-09-01T00:00:00Z",
                "2026-09-01T00:00:00.000Z",
            ),
        ] {
            assert_eq!(start(zone, day), expected, "{zone}");
        }
    }

    #[test]
    fn what_is_no_month_is_refused() {
        for text in ["2026-13", "2026-9", "26-09", "2026-09-01", "09/2026", ""] {
            assert!(text.parse::<Month>().is_err(), "{text}");
        }
        assert_eq!(
            "2026-12".parse::<Month>().unwrap().next().to_string(),
            "2027-01"
        );
    }
}
