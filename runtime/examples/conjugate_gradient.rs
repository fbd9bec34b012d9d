//! Solves Poisson's equation on a square by conjugate gradients, in strips of rows.
//!
//!     COLLSEL_PROFILE=tuned mpirun -n 2 conjugate_gradient [POINTS_PER_SIDE]
//!
//! The two dot products of each iteration are collsel's; the halo exchange is rsmpi's.

use collsel::algorithms::Collective;
use collsel::op::{Max, Sum};
use collsel::{Communicator, Result};
use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator as _;

const TOLERANCE: f64 = 1e-10;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let side: usize = std::env::args().nth(1).map_or(Ok(128), |text| text.parse())?;
    let universe = mpi::initialize().expect("MPI starts once");
    let world = universe.world();
    let comm = Communicator::new(&world)?;
    if side < comm.size() {
        return Err(format!("{} ranks need at least as many points per side", comm.size()).into());
    }

    let rows = side * comm.rank() / comm.size()..side * (comm.rank() + 1) / comm.size();
    let laplacian = Laplacian { side, world: &world };
    let exact: Vec<f64> =
        (rows.start * side..rows.end * side).map(|at| (at as f64).sin()).collect();

    comm.barrier()?;
    let started = std::time::Instant::now();
    let (solution, iterations) = solve(&comm, &laplacian, laplacian.apply(&exact))?;
    let elapsed = started.elapsed();

    let mut error = exact.iter().zip(&solution).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    comm.reduce(collsel::InPlace, &mut error, Max, 0)?;
    if comm.rank() == 0 {
        let choice = comm.choice(Collective::Allreduce, size_of::<f64>())?;
        println!(
            "converged in {iterations} iterations and {elapsed:.1?}; largest error {error:.1e}"
        );
        println!("dot products used {}, from {}", choice.algorithm, choice.source);
    }
    Ok(())
}

/// The solution for the right-hand side `residual`, and the iterations that it took.
fn solve(
    comm: &Communicator,
    laplacian: &Laplacian,
    mut residual: Vec<f64>,
) -> Result<(Vec<f64>, usize)> {
    let dot = |a: &[f64], b: &[f64]| -> Result<f64> {
        let mut total: f64 = a.iter().zip(b).map(|(a, b)| a * b).sum();
        comm.allreduce_in_place(&mut total, Sum)?;
        Ok(total)
    };
    let (mut solution, mut direction) = (vec![0.0; residual.len()], residual.clone());
    let mut norm = dot(&residual, &residual)?;
    let (target, mut iterations) = (norm * TOLERANCE * TOLERANCE, 0);
    while norm > target {
        let image = laplacian.apply(&direction);
        let step = norm / dot(&direction, &image)?;
        solution.iter_mut().zip(&direction).for_each(|(x, d)| *x += step * d);
        residual.iter_mut().zip(&image).for_each(|(r, i)| *r -= step * i);
        let last_norm = std::mem::replace(&mut norm, dot(&residual, &residual)?);
        direction.iter_mut().zip(&residual).for_each(|(d, r)| *d = r + norm / last_norm * *d);
        iterations += 1;
    }
    Ok((solution, iterations))
}

/// The five-point stencil, with zeros round the square.
struct Laplacian<'a> {
    side: usize,
    world: &'a SimpleCommunicator,
}

impl Laplacian<'_> {
    fn apply(&self, strip: &[f64]) -> Vec<f64> {
        let side = self.side;
        let above = self.trade(&strip[..side], self.world.rank() - 1);
        let below = self.trade(&strip[strip.len() - side..], self.world.rank() + 1);
        let padded = [&above, strip, &below].concat();
        let point = |at: usize| {
            let left = if at.is_multiple_of(side) { 0.0 } else { padded[at - 1] };
            let right = if (at + 1).is_multiple_of(side) { 0.0 } else { padded[at + 1] };
            4.0 * padded[at] - left - right - padded[at - side] - padded[at + side]
        };
        (side..side + strip.len()).map(point).collect()
    }

    /// Swaps an edge row with `neighbour`, if there is such a rank.
    fn trade(&self, edge: &[f64], neighbour: i32) -> Vec<f64> {
        let mut halo = vec![0.0; self.side];
        if (0..self.world.size()).contains(&neighbour) {
            let neighbour = self.world.process_at_rank(neighbour);
            send_receive_into(edge, &neighbour, &mut halo, &neighbour);
        }
        halo
    }
}
