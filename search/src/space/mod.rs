//! What a search races: collsel's algorithms, or the MPI library's.

mod exclusion;
mod own;
mod prices;

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use collsel_algorithms::{Algorithm, Collective, Name, Transport};

pub use exclusion::Exclusions;
pub use own::OwnSpace;
pub use prices::Prices;

use crate::{Cell, Habit, TimedCandidate};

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
pub trait SearchSpace: Send {
    /// The one to beat.
    fn baseline(&self, collective: Collective) -> Candidate {
        Candidate::native(collective)
    }

    /// The one to beat if the baseline gives a wrong result.
    fn stand_in(&self, collective: Collective) -> Candidate {
        self.baseline(collective)
    }

    /// What runs in a cell if no rule is written, where that is known.
    fn incumbent(&self, _cell: Cell) -> Option<Candidate> {
        None
    }

    /// The habits that visits take in turn; at least one.
    fn habits(&self) -> &[Habit];

    /// Quickly prices the candidates of a cell that no survey has covered.
    fn prepare(&mut self, _cell: Cell) {}

    /// What is worth racing in a cell.
    fn candidates(&self, cell: Cell) -> Vec<Candidate>;

    /// Whether a candidate from another size would run in this cell as its name says.
    fn runs(&self, _candidate: &Candidate, _cell: Cell) -> bool {
        true
    }

    /// A number that candidates share if they make the ranks do the same in this cell.
    fn fingerprint(&self, candidate: &Candidate, _cell: Cell) -> u64 {
        hash(candidate)
    }

    /// The log of a candidate's time over the best one's, by the cost model.
    fn modelled_loss(&self, _candidate: &Candidate, _cell: Cell) -> Option<f64> {
        None
    }

    /// The log of its modelled time on the other layouts that a rule would serve.
    fn price_elsewhere(&self, _candidate: &Candidate, _cell: Cell) -> f64 {
        0.0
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

    /// The same without its transport settings, if it has any.
    pub(crate) fn plain(&self) -> Option<Self> {
        let own = self.own().filter(|own| own.transport() != Transport::default())?;
        Some(own.with_transport(Transport::default()).into())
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
