//! How much computation a nonblocking allreduce hides, beside `MPI_Iallreduce`. Prints CSV.
//!
//! Each library computes for as long as its own allreduce takes alone. The overlap is the share of
//! that time that is saved by doing both at once: 1 is perfect, and 0 is none.

use collsel::op::Sum;
use collsel::{Communicator, Options, call};
use collsel_tests::timing::{compute, medians, time_us};
use mpi::collective::SystemOperation;
use mpi::traits::CommunicatorCollectives;

const LIBRARIES: [&str; 2] = ["collsel", "MPI_Iallreduce"];

fn main() -> collsel::Result<()> {
    let universe = mpi::initialize().expect("MPI starts once");
    let world = universe.world();
    let comm = Communicator::with_options(&world, Options::new().nonblocking())?;
    let print = |line: String| (comm.rank() == 0).then(|| println!("{line}"));
    print("nodes,bytes,library,tests,alone_us,with_computation_us,overlap".into());
    for bytes in [32 << 10, 2 << 20] {
        let (mut input, mut output) = (vec![0.0_f64; bytes / 8], vec![0.0_f64; bytes / 8]);
        let mut run = |library: usize, compute_us: f64, tests: usize| {
            input.iter_mut().for_each(|value| *value += 1.0);
            world.barrier();
            let slices = (0..=tests).map(|slice| {
                compute(compute_us / (tests + 1) as f64);
                slice < tests
            });
            let slices = slices.filter(|&then_test| then_test);
            time_us(|| match library {
                0 => comm.scope(|scope| {
                    let request = scope
                        .start(&comm, call::allreduce(&input, &mut output, Sum))
                        .expect("valid");
                    slices.for_each(|_| _ = request.test());
                }),
                _ => mpi::request::scope(|scope| {
                    let request = world.immediate_all_reduce_into(
                        scope,
                        &input,
                        &mut output,
                        SystemOperation::sum(),
                    );
                    let mut unfinished = Some(request);
                    slices.for_each(|_| {
                        unfinished = unfinished.take().and_then(|it| it.test().err())
                    });
                    unfinished.into_iter().for_each(|request| _ = request.wait());
                }),
            })
        };
        let alone = medians(&world, 2, 10, |library| run(library, 0.0, 0));
        for tests in [0, 32] {
            let both = medians(&world, 2, 10, |library| run(library, alone[library], tests));
            for ((library, alone), both) in LIBRARIES.iter().zip(&alone).zip(both) {
                let (nodes, overlap) = (comm.layout().shape().nodes, 2.0 - both / alone);
                print(format!(
                    "{nodes},{bytes},{library},{tests},{alone:.1},{both:.1},{overlap:.2}"
                ));
            }
        }
    }
    Ok(())
}
