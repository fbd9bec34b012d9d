//! Making a call directly in the MPI library.

use std::ffi::c_int;
use std::ops::Range;

use collsel::mpi::{ffi, topology::SimpleCommunicator, traits::AsRaw};
use collsel_algorithms::Collective::{self, *};

use super::Arguments;

/// A call on `f64`s that is not in place, as MPI takes it.
pub(crate) struct NativeCall {
    collective: Collective,
    /// The elements in this rank's own block.
    count: c_int,
    root: c_int,
    send: Blocks,
    receive: Blocks,
    types: Vec<ffi::MPI_Datatype>,
}

struct Blocks {
    counts: Vec<c_int>,
    displacements: Vec<c_int>,
}

impl NativeCall {
    /// # Panics
    /// If a count or a displacement does not fit an `int`.
    pub fn new(arguments: &Arguments) -> Self {
        let call = arguments.call;
        let int = |number| c_int::try_from(number).expect("cells beyond an int are skipped");
        let unit = if call.collective == Alltoallw { size_of::<f64>() } else { 1 };
        let blocks = |ranges: &[Range<usize>]| Blocks {
            counts: ranges.iter().map(|range| int(range.len() / unit)).collect(),
            displacements: ranges.iter().map(|range| int(range.start)).collect(),
        };
        Self {
            collective: call.collective,
            count: int(call.count_of(call.rank)),
            root: int(call.root),
            send: blocks(&arguments.send),
            receive: blocks(&arguments.receive),
            // SAFETY: the handle is a constant of the library.
            types: vec![unsafe { ffi::RSMPI_DOUBLE }; call.ranks],
        }
    }

    /// Makes the call; a reduction is a sum.
    ///
    /// # Safety
    /// The buffers have the lengths of the arguments that this was made from, for `world`'s ranks.
    #[inline]
    pub unsafe fn run(&self, world: &SimpleCommunicator, input: &[f64], output: &mut [f64]) {
        let (from, to) = (input.as_ptr().cast(), output.as_mut_ptr().cast());
        let (n, root, world, types) = (self.count, self.root, world.as_raw(), self.types.as_ptr());
        let (sent, sent_at) = (self.send.counts.as_ptr(), self.send.displacements.as_ptr());
        let (got, got_at) = (self.receive.counts.as_ptr(), self.receive.displacements.as_ptr());
        // SAFETY: the caller vouches for the buffers, a list has an item for each rank wherever MPI
        // reads it, and the handles are live. The communicator has MPI's default error handler, so
        // a call that fails does not return.
        unsafe {
            let (t, sum) = (ffi::RSMPI_DOUBLE, ffi::RSMPI_SUM);
            match self.collective {
                Barrier => ffi::MPI_Barrier(world),
                Bcast => ffi::MPI_Bcast(to, n, t, root, world),
                Reduce => ffi::MPI_Reduce(from, to, n, t, sum, root, world),
                Allreduce => ffi::MPI_Allreduce(from, to, n, t, sum, world),
                Allgather => ffi::MPI_Allgather(from, n, t, to, n, t, world),
                Allgatherv => ffi::MPI_Allgatherv(from, n, t, to, got, got_at, t, world),
                Alltoall => ffi::MPI_Alltoall(from, n, t, to, n, t, world),
                Alltoallv => ffi::MPI_Alltoallv(from, sent, sent_at, t, to, got, got_at, t, world),
                Alltoallw => {
                    ffi::MPI_Alltoallw(from, sent, sent_at, types, to, got, got_at, types, world)
                }
                Gather => ffi::MPI_Gather(from, n, t, to, n, t, root, world),
                Gatherv => ffi::MPI_Gatherv(from, n, t, to, got, got_at, t, root, world),
                Scatter => ffi::MPI_Scatter(from, n, t, to, n, t, root, world),
                Scatterv => ffi::MPI_Scatterv(from, sent, sent_at, t, to, n, t, root, world),
                ReduceScatter => ffi::MPI_Reduce_scatter(from, to, sent, t, sum, world),
                ReduceScatterBlock => ffi::MPI_Reduce_scatter_block(from, to, n, t, sum, world),
                Scan => ffi::MPI_Scan(from, to, n, t, sum, world),
                Exscan => ffi::MPI_Exscan(from, to, n, t, sum, world),
            };
        }
    }
}
