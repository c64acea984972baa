//! Exact decimals.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use bigdecimal::{BigDecimal, ToPrimitive};
use serde::{Deserialize, Serialize};

const MAX_DIGITS: usize = 100;

/// An exact decimal of up to 100 digits. It prints with the digits that Relay sent, and compares
/// by value: `1.50` equals `1.5`.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(try_from = "String")]
pub struct Amount(String);

impl Amount {
    /// The digits, with a point and a sign where they have one, and never an exponent.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn value(&self) -> BigDecimal {
        self.0.parse().unwrap_or_default()
    }

    /// Reads a sum of ours, which may have more digits than any one amount.
    pub(crate) fn of_sum(text: &str) -> Self {
        Self(text.to_owned())
    }

    pub(crate) fn is_zero(&self) -> bool {
        !self.0.contains(|c| matches!(c, '1'..='9'))
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.0.starts_with('-') && !self.is_zero()
    }

    pub(crate) fn is_positive(&self) -> bool {
        !self.0.starts_with('-') && !self.is_zero()
    }

    /// As a version or a count: a whole number from 0 to 2^63-1.
    pub(crate) fn whole(&self) -> Option<i64> {
        let by_value = || Some(self.value()).filter(BigDecimal::is_integer)?.to_i64();
        self.0
            .parse()
            .ok()
            .or_else(by_value)
            .filter(|number| *number >= 0)
    }
}

/// The count of digits in `-12.5` and its like.
fn plain_digits(text: &str) -> Option<usize> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let run = |part: &str| {
        (!part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit())).then_some(part.len())
    };
    unsigned
        .splitn(2, '.')
        .map(run)
        .sum::<Option<usize>>()
        .filter(|digits| *digits <= MAX_DIGITS)
}

fn written_plainly(text: &str) -> Option<String> {
    let plain = match text.split_once(['e', 'E']) {
        None => text.to_owned(),
        Some((mantissa, exponent)) => {
            plain_digits(mantissa)?;
            exponent.parse::<i8>().ok()?; // Bounded first: 1e999999999 would fill the memory.
            BigDecimal::from_str(text).ok()?.to_plain_string()
        }
    };
    plain_digits(&plain).map(|_| plain)
}

impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        written_plainly(text)
            .map(Self)
            .ok_or_else(|| format!("not a decimal of up to {MAX_DIGITS} digits"))
    }
}

impl TryFrom<String> for Amount {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Ord for Amount {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.0 == other.0 {
            Ordering::Equal
        } else {
            self.value().cmp(&other.value())
        }
    }
}

impl PartialOrd for Amount {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Amount {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Amount {}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<String> {
        text.parse::<Amount>().ok().map(|amount| amount.0)
    }

    #[test]
    fn digits_are_kept_and_exponents_written_out() {
        let longest = format!("{}.{}", "9".repeat(82), "1".repeat(18));
        for (sent, kept) in [
            ("126.750000", "126.750000"),
            ("1.5e-7", "0.00000015"),
            ("2E+3", "2000"),
            (&longest, &longest),
        ] {
            assert_eq!(read(sent).as_deref(), Some(kept));
        }
    }

    #[test]
    fn what_is_no_decimal_is_refused() {
        for text in [
            "",
            "lots",
            "1,5",
            "1_0",
            " 1",
            "1.",
            ".5",
            "1.2.3",
            "NaN",
            "0x10",
            "١",
            "1e100",
            "1e999999999",
            &"1".repeat(101),
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn whole_numbers_end_at_the_largest_i64() {
        let whole = |text: &str| text.parse::<Amount>().unwrap().whole();
        assert_eq!(
            ["3", "3.0", "9223372036854775807"].map(whole),
            [Some(3), Some(3), Some(i64::MAX)]
        );
        assert_eq!(["3.5", "-1", "9223372036854775808"].map(whole), [None; 3]);
    }
}
