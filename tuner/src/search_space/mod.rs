//! What a search races: collsel's algorithms, or the MPI library's.

mod exclusion;
mod own;

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use collsel_algorithms::{Algorithm, Collective, Name};

pub use exclusion::Exclusions;
pub(crate) use own::OwnSpace;

use crate::{Cell, TimedCandidate};

/// The guessed log loss of a candidate that nothing is known about.
pub(crate) const UNKNOWN_LOSS: f64 = 0.7;

/// A candidate that is expected to lose by more than this log ratio is not tried.
pub(crate) const HOPELESS_LOSS: f64 = 0.6;

/// Something that a rule can name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Candidate {
    /// An entry of collsel's catalog, which includes `native`.
    Own(Algorithm),
    /// A name from outside the catalog: one of the MPI library's algorithms, or one that another
    /// benchmark timed.
    Vendor(Collective, Name),
}

/// The candidates on some ranks, and what is known of them before they are timed.
pub(crate) trait SearchSpace {
    /// The one to beat.
    fn baseline(&self, collective: Collective) -> Candidate;

    /// The one to beat if the baseline gives a wrong result.
    fn stand_in(&self, collective: Collective) -> Candidate {
        self.baseline(collective)
    }

    /// What is worth racing in a cell, each with its guessed log loss against the best of them.
    /// Guessing may go on for as long as `has_time` allows.
    fn candidates(&self, cell: Cell, has_time: &dyn Fn() -> bool) -> Vec<(Candidate, f64)>;

    /// Whether a candidate from another size would run in this cell as its name says.
    fn runs(&self, candidate: &Candidate, cell: Cell) -> bool;

    /// A number that candidates share if they make the ranks do the same in this cell.
    fn fingerprint(&self, candidate: &Candidate, _cell: Cell) -> u64 {
        hash(candidate)
    }

    /// The log loss that a candidate is charged in a cell, for a fault that times do not show.
    fn handicap(&self, _candidate: &Candidate, _cell: Cell) -> f64 {
        0.0
    }

    /// The plainer candidate that this one queues behind, and by what log loss.
    fn queues_behind(&self, _candidate: &Candidate) -> Option<(Candidate, f64)> {
        None
    }

    /// Whether one rule must serve all sizes.
    fn has_one_rule(&self, _collective: Collective) -> bool {
        false
    }
}

impl Candidate {
    /// The MPI library's call, with the algorithm that the library chooses.
    pub fn native(collective: Collective) -> Self {
        Self::Own(Algorithm::native(collective))
    }

    /// The catalog's entry of this name, if there is one.
    pub fn named(collective: Collective, name: &Name) -> Self {
        let foreign = |_| Self::Vendor(collective, name.clone());
        Algorithm::resolve(collective, name).map_or_else(foreign, Self::Own)
    }

    /// The collective that it serves.
    pub fn collective(&self) -> Collective {
        match self {
            Self::Own(algorithm) => algorithm.collective(),
            Self::Vendor(collective, _) => *collective,
        }
    }

    /// Its spelling in a rule.
    pub fn name(&self) -> Name {
        match self {
            Self::Own(algorithm) => algorithm.name(),
            Self::Vendor(_, name) => name.clone(),
        }
    }

    /// Whether it is `native`.
    pub fn is_native(&self) -> bool {
        self.own().is_some_and(Algorithm::is_native)
    }

    /// Its entry in collsel's catalog, if it has one.
    pub fn own(&self) -> Option<&Algorithm> {
        match self {
            Self::Own(algorithm) => Some(algorithm),
            Self::Vendor(..) => None,
        }
    }
}

impl From<Algorithm> for Candidate {
    fn from(algorithm: Algorithm) -> Self {
        Self::Own(algorithm)
    }
}

impl From<&Candidate> for TimedCandidate {
    fn from(candidate: &Candidate) -> Self {
        match candidate {
            Candidate::Own(algorithm) if algorithm.is_native() => Self::Native,
            Candidate::Own(algorithm) => Self::Forced(algorithm.clone()),
            Candidate::Vendor(_, name) => Self::Vendor(name.clone()),
        }
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(f)
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
