//! A table of what each token was worth on each day, in the merchant's currency.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use bigdecimal::{BigDecimal, RoundingMode, Signed};
use chrono::NaiveDate;

use super::days::days;
use super::figures::{self, DecimalMark};
use super::{Row, Table};
use crate::support::json::excerpt;

/// A rate stays valid for this many days after its date, which covers weekends and holidays.
const MAX_AGE_IN_DAYS: i64 = 7;

#[derive(Debug, thiserror::Error)]
#[error("{file} has no rate for {token} on {day}, or in the {MAX_AGE_IN_DAYS} days before")]
pub(crate) struct MissingRate {
    file: String,
    token: String,
    day: NaiveDate,
}

pub(crate) struct Rates {
    pub currency: String,
    file: String,
    /// The rates by day, keyed by lower-case token.
    by_token: HashMap<String, BTreeMap<NaiveDate, BigDecimal>>,
}

impl Rates {
    pub fn read(path: &Path, currency: String, mark: Option<DecimalMark>) -> Result<Self> {
        let table = Table::read(path, "date")?;
        let file = &table.file;
        let mut rows = table
            .rows(
                [Some(table.column("token")?), Some(table.column("rate")?)],
                &[],
            )?
            .rows;
        // An empty cell is a day without a rate, and not a rate of zero.
        rows.retain(
            |Row {
                 cells: [_, rate], ..
             }| !rate.is_empty(),
        );
        let in_file = |problem| anyhow!("{file}, {problem}");
        let days = days(&Vec::from_iter(
            rows.iter().map(|row| (row.line, row.id.as_str())),
        ))
        .map_err(in_file)?;
        let cells = Vec::from_iter(rows.iter().map(|row| (row.line, row.cells[1].as_str())));
        let rates = figures::amounts(&cells, table.separator, mark).map_err(in_file)?;

        let mut by_token = HashMap::<_, BTreeMap<_, _>>::new();
        for (
            (
                Row {
                    line,
                    cells: [token, _],
                    ..
                },
                day,
            ),
            rate,
        ) in rows.iter().zip(days).zip(rates)
        {
            ensure!(
                !rate.is_negative(),
                "{file}, line {line}: the rate is below zero"
            );
            let earlier = by_token
                .entry(token.to_ascii_lowercase())
                .or_default()
                .insert(day, rate.clone());
            ensure!(
                earlier.is_none_or(|earlier| earlier == rate),
                "{file}, line {line}: an earlier line gives \"{}\" another rate on {day}",
                excerpt(token)
            );
        }
        Ok(Self {
            currency,
            file: table.file,
            by_token,
        })
    }

    /// Returns the latest valid rate on or before `day`. An entry without a token uses the rate of the token `none`.
    pub fn of(&self, token: Option<&str>, day: NaiveDate) -> Result<&BigDecimal, MissingRate> {
        let token = token.unwrap_or("none");
        let latest = self
            .by_token
            .get(&token.to_ascii_lowercase())
            .and_then(|rates| rates.range(..=day).next_back());
        let fresh = latest.filter(|(since, _)| (day - **since).num_days() <= MAX_AGE_IN_DAYS);
        fresh.map(|(_, rate)| rate).ok_or_else(|| MissingRate {
            file: self.file.clone(),
            token: excerpt(token),
            day,
        })
    }

    pub fn value(amount: &BigDecimal, rate: &BigDecimal) -> BigDecimal {
        (amount * rate).with_scale_round(2, RoundingMode::HalfEven)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_value_is_rounded_half_to_even(cents in -100_000..100_000_i64, tenths in 0..50_i64) {
            let (whole, rest) = ((cents * tenths).div_euclid(10), (cents * tenths).rem_euclid(10));
            let rounded = whole + i64::from(rest > 5 || (rest == 5 && whole % 2 != 0));
            let value = Rates::value(&BigDecimal::new(cents.into(), 2), &BigDecimal::new(tenths.into(), 1));
            prop_assert_eq!(value, BigDecimal::new(rounded.into(), 2));
        }
    }
}
