//! The bounded cache of planned calls, which a runtime's communicators share.

use std::sync::Arc;

use collsel_algorithms::{Algorithm, Problem, survey};

use super::{Plan, Wires};
use crate::group::Group;

const SETS: usize = 128;
const WAYS: usize = 4;

/// A call as it was made, on one communicator with its forced algorithms. Only a call that passed
/// its checks is ever planned, so one with a known key needs none.
#[derive(Clone, Copy, Default)]
pub struct Key(pub [u64; 5]);

/// A call with its algorithm chosen and its schedule lowered.
pub struct Planned {
    key: Key,
    pub method: Method,
    pub problem: Problem,
    pub algorithm: Algorithm,
}

/// How a planned call is run.
pub enum Method {
    Native,
    Direct(Plan),
    /// The plan exchanges counts inside the node. The call's own plan depends on them.
    Surveyed(Plan),
}

impl Key {
    #[inline]
    fn is(&self, other: &Self) -> bool {
        // Word by word: a wider load of words that were just stored would stall.
        self.0.iter().zip(&other.0).all(|(a, b)| a == b)
    }

    #[inline]
    fn set(&self) -> usize {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let [kind, root, input, output, _] = self.0;
        let mixed = kind.rotate_left(34) ^ root.rotate_left(24) ^ input.wrapping_add(output << 1);
        (mixed.wrapping_mul(GOLDEN) >> (u64::BITS - SETS.ilog2())) as usize
    }
}

impl Planned {
    pub fn new(
        key: Key,
        problem: Problem,
        algorithm: Algorithm,
        group: &Group,
        wires: &Wires,
    ) -> Self {
        let method = if algorithm.is_native() {
            Method::Native
        } else if algorithm.relays() {
            let schedule = survey(&group.layout, group.rank, size_of_val(&*problem.counts()));
            Method::Surveyed(Plan::new(&schedule, group, Default::default(), 1, wires))
        } else {
            Method::Direct(Plan::of(&algorithm, &problem, group, wires))
        };
        Self { key, method, problem, algorithm }
    }

    /// Whether this was planned for `key`, and for the `problem` of a call whose blocks vary.
    #[inline]
    pub fn serves(&self, key: &Key, problem: Option<&Problem>) -> bool {
        self.key.is(key) && problem.is_none_or(|problem| *problem == self.problem)
    }
}

/// A set-associative cache. The newest entry of a set comes first, and the oldest leaves first.
pub struct Cache {
    sets: Box<[[Option<Arc<Planned>>; WAYS]; SETS]>,
}

impl Cache {
    pub fn new() -> Self {
        Self { sets: Box::new([const { [const { None }; WAYS] }; SETS]) }
    }

    /// The entry that [serves](Planned::serves) a call.
    #[inline]
    pub fn find(&self, key: &Key, problem: Option<&Problem>) -> Option<&Arc<Planned>> {
        self.sets[key.set()].iter().flatten().find(|planned| planned.serves(key, problem))
    }

    pub fn insert(&mut self, planned: Planned) -> &Arc<Planned> {
        let set = &mut self.sets[planned.key.set()];
        set.rotate_right(1);
        set[0].insert(Arc::new(planned))
    }
}
