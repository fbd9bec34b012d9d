//! The values of a row. Measurements, traces and incidents begin with the same five columns.

use collsel_algorithms::{Bytes, Collective, Name, Shape};

use super::table::Table;
use crate::{Cell, Result};

const COLLECTIVE: usize = 0;
const NODES: usize = 1;
const RANKS_PER_NODE: usize = 2;
const BYTES: usize = 3;
pub(super) const ALGORITHM: usize = 4;

/// MPI counts ranks in a C `int`.
const MAX_RANKS: usize = i32::MAX as usize;

impl Table<'_> {
    pub fn shape(&self) -> Result<Shape> {
        let count = |column| {
            self.value(column, "a whole number from 1", |text| whole(text).filter(|&it| it > 0))
        };
        let shape = Shape { nodes: count(NODES)?, ranks_per_node: count(RANKS_PER_NODE)? };
        if shape.nodes.saturating_mul(shape.ranks_per_node) > MAX_RANKS {
            return Err(self.fault(format!("layout {shape} is over MPI's {MAX_RANKS} ranks")));
        }
        Ok(shape)
    }

    pub fn cell(&self) -> Result<Cell> {
        self.cell_of(|name| name)
    }

    /// The same, with what `strip` leaves of the collective's name.
    pub fn cell_of(&self, strip: impl Fn(&str) -> &str) -> Result<Cell> {
        let collective =
            strip(self.text(COLLECTIVE)?).parse().map_err(|error| self.fault(error))?;
        if collective == Collective::Barrier {
            return Ok(Cell { collective, bytes: 0 });
        }
        let size = |text: &str| match text.ends_with(char::is_alphabetic) {
            true => text.parse().ok().map(|Bytes(bytes)| bytes),
            false => whole(text),
        };
        Ok(Cell { collective, bytes: self.value(BYTES, "a size such as 4096 or 4KiB", size)? })
    }

    pub fn algorithm(&self) -> Result<Name> {
        self.text(ALGORITHM)?.parse().map_err(|error| self.fault(error))
    }

    pub fn count(&self, column: usize) -> Result<usize> {
        self.value(column, "a whole number", whole)
    }

    /// A time that is not negative, and is finite even as an `f32`.
    pub fn time(&self, column: usize) -> Result<f64> {
        self.value(column, "a finite number from 0, such as 12.5", |text| {
            self.decimal(text).filter(|time| (0.0..=f32::MAX.into()).contains(time)).map(f64::abs)
        })
    }

    /// What `read` makes of a column, unless it is empty or missing.
    pub fn optional<T>(
        &self,
        column: usize,
        read: fn(&Self, usize) -> Result<T>,
    ) -> Result<Option<T>> {
        (!self.text(column)?.is_empty()).then(|| read(self, column)).transpose()
    }
}

/// Data frames write 4 as `4.0`. `4.000` is refused, for it may mean four thousand.
fn whole(text: &str) -> Option<usize> {
    let digits = [".0", ".00", ",0", ",00"].into_iter().find_map(|zeros| text.strip_suffix(zeros));
    digits.unwrap_or(text).parse().ok()
}
