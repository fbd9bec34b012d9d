//! Small calls from Rust, made in a function whose instructions `scripts/count-instructions` counts.
//! `programs/counted_calls.c` makes the same calls from C.

use std::time::Duration;

use collsel::Communicator;
use collsel::op::Sum;

/// Rank 0 waits this long before each call, so that its peer's message is there.
const HEAD_START: Duration = Duration::from_millis(3);

type Call = fn(&Communicator, &mut [f64; 2]) -> collsel::Result<()>;

fn main() {
    let repeats = std::env::args().nth(1).and_then(|text| text.parse().ok());
    let repeats: usize = repeats.expect("usage: counted-calls REPEATS");
    let universe = mpi::initialize().expect("MPI starts once");
    let comm = Communicator::new(&universe.world()).expect("a profile that loads");
    let calls: [Call; 4] = [
        |comm, [input, output]| comm.allreduce(input, output, Sum),
        |comm, _| comm.barrier(),
        |comm, [data, _]| comm.bcast(data, 0),
        |comm, [data, _]| comm.bcast(data, 1),
    ];
    for call in calls {
        for _ in 0..repeats {
            if comm.rank() == 0 {
                std::thread::sleep(HEAD_START);
            }
            counted(&comm, &mut [1.0, 0.0], std::hint::black_box(call));
        }
    }
}

#[inline(never)]
#[unsafe(no_mangle)]
fn counted(comm: &Communicator, data: &mut [f64; 2], call: Call) {
    call(comm, data).unwrap();
}
