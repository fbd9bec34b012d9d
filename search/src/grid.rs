//! What is measured: collectives at sizes.

use std::{fmt, str::FromStr};

use collsel_algorithms::{Bytes, Collective};
use serde::{Deserialize, Serialize};

use crate::{ParseError, spelling};

/// Timed calls carry `f64`s.
pub const ELEMENT_BYTES: usize = size_of::<f64>();

/// The largest size that can be measured; a longer message is beyond some native calls.
const MAX_BYTES: usize = 1 << 30;

/// One collective at one size, on `f64`s, with a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cell {
    /// The collective.
    #[serde(with = "spelling")]
    pub collective: Collective,
    /// One rank's block; 0 for a barrier.
    pub bytes: usize,
}

/// A range of sizes, written `MIN:MAX` or as one size. The default is 8 B to 8 MiB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sizes {
    min_bytes: usize,
    max_bytes: usize,
}

impl Sizes {
    /// All that can be measured.
    pub const ALL: Self = Self { min_bytes: ELEMENT_BYTES, max_bytes: MAX_BYTES };

    /// The cells of `collective`: from the least size in steps of 4x, and the greatest size.
    pub fn cells(self, collective: Collective) -> Vec<Cell> {
        self.cells_in_steps(collective, 4)
    }

    /// The same in steps of `factor`.
    pub fn cells_in_steps(self, collective: Collective, factor: usize) -> Vec<Cell> {
        if collective == Collective::Barrier {
            return vec![Cell { collective, bytes: 0 }];
        }
        std::iter::successors(Some(self.min_bytes), |bytes| bytes.checked_mul(factor))
            .take_while(|&bytes| bytes < self.max_bytes)
            .chain([self.max_bytes])
            .map(|bytes| Cell { collective, bytes })
            .collect()
    }

    /// Whether the size of `cell` is one of them.
    pub fn contains(self, cell: Cell) -> bool {
        let sizes = self.min_bytes..=self.max_bytes;
        cell.collective == Collective::Barrier || sizes.contains(&cell.bytes)
    }
}

impl Default for Sizes {
    fn default() -> Self {
        Self { min_bytes: ELEMENT_BYTES, max_bytes: 8 << 20 }
    }
}

impl FromStr for Sizes {
    type Err = ParseError;

    /// Sizes are rounded up to whole elements.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        let size = |text: &str| match text.parse() {
            Ok(Bytes(bytes @ ..=MAX_BYTES)) => Ok(bytes.max(1).next_multiple_of(ELEMENT_BYTES)),
            Ok(size) => Err(format!("{size} is over the limit of {}", Bytes(MAX_BYTES))),
            Err(error) => Err(error.to_string()),
        };
        let (min, max) = text.split_once(':').unwrap_or((text, text));
        let min_bytes = size(min).map_err(ParseError)?;
        let max_bytes = size(max).map_err(ParseError)?;
        if min_bytes > max_bytes {
            return Err(ParseError(format!("the smaller size comes first: {max}:{min}")));
        }
        Ok(Self { min_bytes, max_bytes })
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.bytes {
            0 => write!(f, "{}", self.collective),
            bytes => write!(f, "{} {}", self.collective, Bytes(bytes)),
        }
    }
}

/// A size near the geometric middle of two, unless they are within a factor of four.
pub(crate) fn between(low_bytes: usize, high_bytes: usize) -> Option<usize> {
    let octaves = high_bytes.checked_div(low_bytes)?.ilog2();
    (octaves >= 2).then(|| low_bytes << (octaves / 2))
}

/// The round sizes above one size and up to another: eight to each doubling, in whole elements.
pub(crate) fn round_sizes(above: usize, up_to: usize) -> impl Iterator<Item = usize> {
    let next = |&bytes: &usize| {
        let step = ((1 << bytes.max(1).ilog2()) / 8).max(ELEMENT_BYTES);
        (bytes / step + 1).checked_mul(step)
    };
    std::iter::successors(next(&above), next).take_while(move |&bytes| bytes <= up_to)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(text: &str) -> Vec<usize> {
        let cells = text.parse::<Sizes>().unwrap().cells(Collective::Bcast);
        cells.iter().map(|cell| cell.bytes).collect()
    }

    #[test]
    fn a_grid_has_both_ends_in_whole_elements() {
        assert_eq!(sizes("0:100"), [8, 32, 104]);
        assert_eq!(sizes("1k:16 KiB"), [1024, 4096, 16384]);
        assert_eq!(sizes("4KB"), [4096]);
        assert_eq!(Sizes::default().cells(Collective::Reduce).len(), 11);
        assert_eq!(Sizes::default().cells(Collective::Barrier).len(), 1);
    }

    #[test]
    fn bad_ranges_are_refused() {
        for (text, says) in [("2M:8", "8:2M"), ("8:2G", "limit of 1GiB"), ("8:big", "big")] {
            let error = text.parse::<Sizes>().unwrap_err();
            assert!(error.to_string().contains(says), "{error}");
        }
    }

    #[test]
    fn bisection_ends() {
        assert_eq!(between(2048, 8192), Some(4096));
        assert_eq!(between(8, 2048), Some(128));
        assert_eq!([between(2048, 4096), between(0, 8)], [None; 2]);
    }

    #[test]
    fn round_sizes_are_at_most_an_eighth_apart() {
        assert_eq!(round_sizes(8, 40).collect::<Vec<_>>(), [16, 24, 32, 40]);
        assert_eq!(round_sizes(1800, 2600).collect::<Vec<_>>(), [1920, 2048, 2304, 2560]);
    }
}
