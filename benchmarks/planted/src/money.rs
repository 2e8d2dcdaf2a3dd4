//! Amounts of money, written like `12.50` or `-3.07`.

use std::fmt;
use std::str::FromStr;

/// An exact number of cents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Money(i64);

/// The text is not an amount, or the amount is too large.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParseMoneyError;

impl Money {
    /// Creates an amount; debts are negative.
    pub fn from_cents(cents: i64) -> Self {
        Self(cents)
    }

    /// Returns the amount in cents.
    pub fn cents(self) -> i64 {
        self.0
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (whole, cents) = (self.0 / 100, self.0 % 100);
        let sign = if self.0 < 0 { "-" } else { "" };
        write!(f, "{sign}{}.{:02}", whole.abs(), cents.abs())
    }
}

impl FromStr for Money {
    type Err = ParseMoneyError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (sign, digits) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
        let (whole, cents) = digits.split_once('.').ok_or(ParseMoneyError)?;
        if cents.len() != 2 {
            return Err(ParseMoneyError);
        }
        let total = sign * (number(whole)? * 100 + number(cents)?);
        i64::try_from(total).map(Self).map_err(|_| ParseMoneyError)
    }
}

fn number(digits: &str) -> Result<i128, ParseMoneyError> {
    match digits.parse::<u64>() {
        Ok(value) if !digits.starts_with('+') => Ok(value.into()),
        _ => Err(ParseMoneyError),
    }
}
