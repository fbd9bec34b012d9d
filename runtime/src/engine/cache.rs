//! The bounded cache of planned calls, which a runtime's communicators share.

use std::sync::Arc;

use collsel_algorithms::{Algorithm, Operation, Problem, survey};

use super::{Arguments, Plan, Wires};
use crate::group::Group;

const SETS: usize = 128;
const WAYS: usize = 4;

/// A call with its algorithm chosen and its schedule lowered.
pub struct Planned {
    /// Names a communicator with its forced algorithms.
    edition: u64,
    problem: Problem,
    traits: Operation,
    known_to_mpi: bool,
    is_foreign: bool,
    pub method: Method,
    pub algorithm: Algorithm,
}

/// How a planned call is run.
pub enum Method {
    Native,
    Direct(Plan),
    /// The plan exchanges counts inside the node. The call's own plan depends on them.
    Surveyed(Plan),
}

impl Planned {
    pub fn new(
        edition: u64,
        arguments: &Arguments,
        algorithm: Algorithm,
        group: &Group,
        wires: &Wires,
    ) -> Self {
        let problem = arguments.problem.clone();
        let method = if algorithm.is_native() {
            Method::Native
        } else if algorithm.relays() {
            let schedule = survey(&group.layout, group.rank, size_of_val(&*problem.counts()));
            Method::Surveyed(Plan::new(&schedule, group, Default::default(), 1, wires))
        } else {
            Method::Direct(Plan::of(&algorithm, &problem, group, wires))
        };
        let (traits, known_to_mpi) =
            (arguments.reduction.traits, arguments.reduction.native.is_some());
        Self {
            edition,
            problem,
            traits,
            known_to_mpi,
            is_foreign: arguments.is_foreign,
            method,
            algorithm,
        }
    }

    /// Whether this was planned for a call like that of `arguments`.
    #[inline]
    pub fn serves(&self, edition: u64, arguments: &Arguments) -> bool {
        self.edition == edition
            && self.problem == arguments.problem
            && self.traits == arguments.reduction.traits
            && self.known_to_mpi == arguments.reduction.native.is_some()
            && self.is_foreign == arguments.is_foreign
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

    /// The entry for `arguments`, which `plan` makes if it is missing.
    #[inline]
    pub fn get<E>(
        &mut self,
        edition: u64,
        arguments: &Arguments,
        plan: impl FnOnce() -> Result<Planned, E>,
    ) -> Result<&Arc<Planned>, E> {
        let set = &mut self.sets[set_of(edition, &arguments.problem)];
        let serves = |entry: &Option<Arc<Planned>>| {
            entry.as_ref().is_some_and(|it| it.serves(edition, arguments))
        };
        match set.iter().position(serves) {
            Some(way) => Ok(set[way].as_ref().expect("an entry that serves")),
            None => insert(set, plan),
        }
    }
}

#[cold]
fn insert<E>(
    set: &mut [Option<Arc<Planned>>],
    plan: impl FnOnce() -> Result<Planned, E>,
) -> Result<&Arc<Planned>, E> {
    let planned = Arc::new(plan()?);
    set.rotate_right(1);
    Ok(set[0].insert(planned))
}

#[inline]
fn set_of(edition: u64, problem: &Problem) -> usize {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let call = edition << 40 ^ (problem.root as u64) << 28 ^ (problem.collective as u64) << 56;
    ((call ^ problem.bytes() as u64).wrapping_mul(GOLDEN) >> (u64::BITS - SETS.ilog2())) as usize
}
