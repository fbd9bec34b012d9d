//! Proves that all ranks' schedules together do what MPI says, without MPI and without data.
//!
//! The checker runs the schedules once, on symbols, with no send buffered. That one run speaks for
//! every interleaving: it also shows that any two steps of a rank that touch the same bytes or the
//! same channel are ordered by a strand or by events, so all orders match the same messages and
//! compute the same values. [`FaultKind`] lists what it rules out.
//!
//! It allows three things that the executor must therefore honour: an empty span may have any
//! offset, the blocks of a strided copy are copied first to last, and a signal may go unawaited.
//!
//! ```
//! use collsel_algorithms::{Algorithm, Case, Collective, Layout, checker};
//!
//! let algorithm = Algorithm::fallback(Collective::Allreduce);
//! let layout: Layout = "3+2".parse()?;
//! let case = Case { element_bytes: 8, ..Case::even(Collective::Allreduce, 800) };
//! checker::prove(&algorithm, &layout, &case)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod barrier;
mod fault;
mod form;
mod meaning;
mod memory;
mod races;
mod ranges;
mod stall;
#[doc(hidden)]
pub mod sweep;
mod terms;

pub use fault::{Fault, FaultKind};

use crate::case::plan;
use crate::walk::Walk;
use crate::{Algorithm, Case, Collective, Layout, Operation, Problem, Schedule, Situation};
use barrier::Arrivals;
use fault::Place;
use meaning::Duty;
use memory::Memory;
use races::Races;

/// What an algorithm promises about its reductions, beyond taking each contribution once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Claims {
    /// Operands stand in rank order, as non-commutative operations need.
    pub rank_order: bool,
    /// Each element comes from one tree, operand order included, which in an allreduce is the same
    /// on every rank, as inexact operations need.
    pub same_tree: bool,
    /// The tree is the canonical one: adjacent ranks in pairs, level by level, an odd last one
    /// carried up.
    pub canonical: bool,
}

impl Claims {
    /// What follows from the situations that an algorithm accepts on a layout. `None` if it
    /// accepts none, or is `native`.
    fn of(algorithm: &Algorithm, layout: &Layout) -> Option<Self> {
        let mut claims = None;
        for choice in 0..8 {
            let [commutative, exact, reproducible] = [1, 2, 4].map(|bit| choice & bit != 0);
            let operation = Operation { commutative, exact };
            let situation = Situation { layout, operation, reproducible, native: false };
            if algorithm.fits(&situation).is_ok() {
                let claims: &mut Self = claims.get_or_insert_default();
                claims.rank_order |= !commutative;
                claims.same_tree |= !exact;
                claims.canonical |= !exact && reproducible;
            }
        }
        claims
    }
}

/// Proves one case of an algorithm, with all that it claims on this layout.
///
/// # Errors
/// The first fault found.
///
/// # Panics
/// If the algorithm is `native`, or fits no call on the layout.
pub fn prove(algorithm: &Algorithm, layout: &Layout, case: &Case) -> Result<(), Fault> {
    let claims = Claims::of(algorithm, layout).expect("the algorithm should fit the layout");
    let problems = case.problems_for(algorithm, layout);
    check(&problems, &plan(algorithm, layout, &problems), claims)
}

/// Proves that `schedules` solve `problems`. Both are by rank.
///
/// # Errors
/// The first fault found.
///
/// # Panics
/// If there is not one schedule for each problem, or the problems are not those of one call.
pub fn check(problems: &[Problem], schedules: &[Schedule], claims: Claims) -> Result<(), Fault> {
    assert_eq!(problems.len(), schedules.len(), "each rank needs a problem and a schedule");
    let duties: Vec<_> = (0..problems.len()).map(|rank| Duty::of(problems, rank)).collect();
    let collective = problems.first().map(|problem| problem.collective);
    let claims =
        if collective.is_some_and(Collective::reduces) { claims } else { Claims::default() };
    let memory = run(&duties, schedules, collective == Some(Collective::Barrier))?;
    memory.check_results(claims)?;
    if claims.same_tree && collective == Some(Collective::Allreduce) {
        memory.check_agreement()?;
    }
    Ok(())
}

/// Runs the schedules to their ends, and returns what the buffers then hold.
fn run<'a>(duties: &'a [Duty], schedules: &[Schedule], barrier: bool) -> Result<Memory<'a>, Fault> {
    form::check(duties, schedules)?;
    let mut walk = Walk::new(schedules);
    let mut races: Vec<_> = schedules.iter().map(Races::new).collect();
    let mut memory = Memory::new(duties);
    let mut arrivals = barrier.then(|| Arrivals::new(&walk, schedules.len()));
    while let Some(runner) = walk.wake() {
        while let Some(at) = walk.step(runner) {
            races[at.rank].step(&at)?;
            memory.step(&at)?;
            if let Some((send, receives)) = walk.message() {
                memory.deliver(send, receives)?;
            }
            if let Some(arrivals) = &mut arrivals {
                arrivals.step(&at, walk.message());
            }
        }
    }
    stall::check(&walk, schedules)?;
    arrivals.map_or(Ok(()), |arrivals| arrivals.check(&walk))?;
    Ok(memory)
}
