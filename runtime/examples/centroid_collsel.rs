//! Finds the centre of mass of a cloud of particles.
//!
//! `centroid_rsmpi` is plain rsmpi, and `centroid_collsel` is its port. Compare them with `diff`.

use collsel::rsmpi::traits::*;
use mpi::collective::SystemOperation;

#[derive(Clone, Copy, Default, Equivalence)]
struct Cloud {
    dimensions: u8,
    radius: f64,
    particles: u32,
}

fn main() {
    let universe = mpi::initialize().unwrap();
    let world = universe.world();
    let _tuned = collsel::rsmpi::tune(&world).unwrap();
    let root = world.process_at_rank(0);

    let mut cloud = Cloud::default();
    if world.rank() == 0 {
        cloud = Cloud { dimensions: 3, radius: 8.0, particles: 1000 };
    }
    root.broadcast_into(&mut cloud);

    let own = (world.rank() as u32..cloud.particles).step_by(world.size() as usize);
    let mut moments = vec![0.0; cloud.dimensions.into()];
    for (axis, moment) in (1..).zip(&mut moments) {
        *moment = own.clone().map(|i| cloud.radius * f64::from(i * axis % 16) / 16.0).sum();
    }
    let centre: Vec<_> =
        total(&world, &moments).iter().map(|it| it / f64::from(cloud.particles)).collect();

    let count = own.count() as u64;
    if world.rank() == 0 {
        let mut most = 0_u64;
        root.reduce_into_root(&count, &mut most, SystemOperation::max());
        let (last, _) = world.process_at_rank(world.size() - 1).receive_vec::<f64>();
        println!("centre {centre:?}, at most {most} particles a rank, agreed: {}", last == centre);
    } else {
        root.reduce_into(&count, SystemOperation::max());
        if world.rank() == world.size() - 1 {
            root.send(&centre);
        }
    }
    world.immediate_barrier().wait();
}

fn total(comm: &impl Communicator, own: &[f64]) -> Vec<f64> {
    let mut total = vec![0.0; own.len()];
    comm.all_reduce_into(own, &mut total, SystemOperation::sum());
    total
}
