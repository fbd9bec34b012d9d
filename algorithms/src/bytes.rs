//! Sizes as people write them.

use std::{fmt, str::FromStr};

/// A size in bytes. Every unit is a power of 1024, however it is spelled.
///
/// ```
/// use collsel_algorithms::Bytes;
/// assert_eq!("4 KB".parse(), Ok(Bytes(4096)));
/// assert_eq!(Bytes(1536 * 1024).to_string(), "1536KiB");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bytes(pub usize);

/// Text that is not a size.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("bad size {text:?}: {reason}")]
pub struct SizeError {
    text: String,
    reason: &'static str,
}

const UNITS: [(&str, u32); 4] = [("T", 40), ("G", 30), ("M", 20), ("K", 10)];

impl FromStr for Bytes {
    type Err = SizeError;

    fn from_str(text: &str) -> Result<Self, SizeError> {
        let refuse = |reason| SizeError { text: text.to_owned(), reason };
        let malformed = || refuse("write a number of bytes such as 4096, 4k or 1.5MiB");
        let too_large = || refuse("it is too large; use a smaller one");

        let upper = text.trim().to_ascii_uppercase();
        let unit = upper.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let number = &upper[..upper.len() - unit.len()];
        let shift = shift_of(unit.trim_start()).ok_or_else(malformed)?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if fraction.contains('.') || whole.len() + fraction.len() == 0 {
            return Err(malformed());
        }

        let digits: u128 = format!("{whole}{fraction}").parse().map_err(|_| too_large())?;
        let scaled = digits.checked_mul(1 << shift).ok_or_else(too_large)?;
        match 10u128.checked_pow(fraction.len() as u32) {
            Some(divisor) if scaled.is_multiple_of(divisor) => {
                usize::try_from(scaled / divisor).map(Self).map_err(|_| too_large())
            }
            _ => Err(refuse("it is not a whole number of bytes; use a smaller unit")),
        }
    }
}

fn shift_of(unit: &str) -> Option<u32> {
    if matches!(unit, "" | "B") {
        return Some(0);
    }
    let spells = |letter| matches!(unit.strip_prefix(letter), Some("" | "B" | "I" | "IB"));
    UNITS.iter().find(|&&(letter, _)| spells(letter)).map(|&(_, shift)| shift)
}

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match UNITS.iter().find(|&&(_, shift)| self.0 != 0 && self.0.trailing_zeros() >= shift) {
            Some((letter, shift)) => f.pad(&format!("{}{letter}iB", self.0 >> shift)),
            None => f.pad(&self.0.to_string()),
        }
    }
}
