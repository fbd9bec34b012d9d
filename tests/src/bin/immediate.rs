//! rsmpi's `immediate_*` calls on a tuned communicator, for the tests to launch.

use collsel::rsmpi::traits::*;
use mpi::collective::SystemOperation;
use mpi::datatype::{Partition, PartitionMut};
use mpi::request::{WaitGuard, scope};
use mpi::topology::SimpleCommunicator;

fn main() {
    let level =
        std::env::args().nth(1).map_or(mpi::Threading::Single, |_| mpi::Threading::Multiple);
    let (universe, _) = mpi::initialize_with_threading(level).expect("MPI starts once");
    let world = universe.world();
    let _tuned = collsel::rsmpi::tune(&world).expect("set-up");
    moves_while_a_rank_receives(&world);
    all_at_once(&world);
    rooted(&world);
}

fn moves_while_a_rank_receives(world: &SimpleCommunicator) {
    let (ones, mut sums) = (vec![1; 1 << 18], vec![0; 1 << 18]);
    scope(|scope| {
        let sum = world.immediate_all_reduce_into(
            scope,
            &ones[..],
            &mut sums[..],
            SystemOperation::sum(),
        );
        if world.rank() == 0 {
            world.process_at_rank(1).receive::<u8>();
        }
        sum.wait();
    });
    if world.rank() == 1 {
        world.process_at_rank(0).send(&0_u8);
    }
    assert!(sums.iter().all(|&sum| sum == world.size()));
}

fn all_at_once(world: &SimpleCommunicator) {
    let (me, ranks, sum) = (world.rank(), world.size(), SystemOperation::sum);
    let each = |value: &dyn Fn(i32) -> i32| Vec::from_iter((0..ranks).map(value));
    let (own, ones, reversed) =
        (each(&|to| 10 * me + to), each(&|_| 1), each(&|it| ranks - 1 - it));
    let [mut gathered, mut gathered_back, mut swapped, mut swapped_back] =
        [(); 4].map(|()| ones.clone());
    let [mut scan, mut before, mut share] = [0; 3];
    let sent = Partition::new(&own[..], &ones[..], each(&|it| it));
    let mut places = [&mut gathered_back, &mut swapped_back]
        .map(|buffer| PartitionMut::new(&mut buffer[..], &ones[..], &reversed[..]));
    let [gather_places, swap_places] = &mut places;
    scope(|scope| {
        let _guards = (
            WaitGuard::from(world.immediate_barrier()),
            WaitGuard::from(world.immediate_all_gather_into(scope, &me, &mut gathered[..])),
            WaitGuard::from(world.immediate_all_gather_varcount_into(scope, &me, gather_places)),
            WaitGuard::from(world.immediate_all_to_all_into(scope, &own[..], &mut swapped[..])),
            WaitGuard::from(world.immediate_all_to_all_varcount_into(scope, &sent, swap_places)),
            WaitGuard::from(world.immediate_scan_into(scope, &1, &mut scan, sum())),
            WaitGuard::from(world.immediate_exclusive_scan_into(scope, &1, &mut before, sum())),
            WaitGuard::from(world.immediate_reduce_scatter_block_into(
                scope,
                &own[..],
                &mut share,
                sum(),
            )),
        );
    });
    assert_eq!([&gathered, &gathered_back], [&each(&|it| it), &reversed]);
    assert_eq!(
        [swapped, swapped_back],
        [each(&|it| 10 * it + me), each(&|it| 10 * (ranks - 1 - it) + me)]
    );
    assert!(scan == me + 1 && (me == 0 || before == me) && share == ranks * (5 * (ranks - 1) + me));
}

fn rooted(world: &SimpleCommunicator) {
    let (me, ranks, root) = (world.rank(), world.size(), world.process_at_rank(1));
    let (ones, places) = (vec![1; ranks as usize], Vec::from_iter((0..ranks).rev()));
    let (mut all, mut all_back) = (ones.clone(), ones.clone());
    let [mut word, mut total, mut part, mut part_back] = [me; 4];
    let source = Partition::new(&places[..], &ones[..], &places[..]);
    let mut target = PartitionMut::new(&mut all_back[..], &ones[..], &places[..]);
    scope(|scope| {
        root.immediate_broadcast_into(scope, &mut word).wait();
        if me == 1 {
            root.immediate_reduce_into_root(scope, &1, &mut total, SystemOperation::sum()).wait();
            root.immediate_gather_into_root(scope, &me, &mut all[..]).wait();
            root.immediate_gather_varcount_into_root(scope, &me, &mut target).wait();
            root.immediate_scatter_into_root(scope, &places[..], &mut part).wait();
            root.immediate_scatter_varcount_into_root(scope, &source, &mut part_back).wait();
        } else {
            root.immediate_reduce_into(scope, &1, SystemOperation::sum()).wait();
            root.immediate_gather_into(scope, &me).wait();
            root.immediate_gather_varcount_into(scope, &me).wait();
            root.immediate_scatter_into(scope, &mut part).wait();
            root.immediate_scatter_varcount_into(scope, &mut part_back).wait();
        }
    });
    assert_eq!([word, part, part_back], [1, ranks - 1 - me, me]);
    assert!(me != 1 || total == ranks && all.into_iter().eq(0..ranks) && all_back == places);
}
