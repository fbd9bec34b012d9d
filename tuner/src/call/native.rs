//! Making a call directly in the MPI library.

use std::ffi::c_int;
use std::ops::Range;

use collsel::abi;
use collsel::mpi::{ffi, topology::SimpleCommunicator, traits::AsRaw};
use collsel_algorithms::Collective::{self, Alltoallw};

use super::Arguments;

/// A call on `f64`s that is not in place, as MPI takes it.
pub(crate) struct NativeCall {
    collective: Collective,
    /// The elements in this rank's own block.
    count: c_int,
    root: c_int,
    send: BlockArrays,
    receive: BlockArrays,
    types: Vec<ffi::MPI_Datatype>,
}

struct BlockArrays {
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
        let blocks = |ranges: &[Range<usize>]| BlockArrays {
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

    /// Makes the call, or else `starts` it and waits; a reduction is a sum.
    ///
    /// # Safety
    /// The buffers have the lengths of the arguments that this was made from, for `world`'s ranks.
    #[inline]
    pub unsafe fn run(
        &self,
        world: &SimpleCommunicator,
        input: &[f64],
        output: &mut [f64],
        starts: bool,
    ) {
        let Self { collective, count, root, send, receive, types } = self;
        let [send, receive] = [send, receive].map(|it| [&*it.counts, &*it.displacements]);
        // SAFETY: the caller vouches for the buffers, a list has an item for each rank wherever MPI
        // reads it, and the handles are live.
        unsafe {
            let (collective, count, root, datatype, op) =
                (*collective, *count, *root, ffi::RSMPI_DOUBLE, ffi::RSMPI_SUM);
            let call = abi::NativeCall {
                collective,
                count,
                datatype,
                op,
                root,
                send,
                receive,
                datatypes: types,
            };
            let mut request = starts.then_some(ffi::RSMPI_REQUEST_NULL);
            call.make(
                input.as_ptr().cast(),
                output.as_mut_ptr().cast(),
                world.as_raw(),
                request.as_mut(),
            );
            if let Some(request) = &mut request {
                ffi::MPI_Wait(request, ffi::RSMPI_STATUS_IGNORE);
            }
        }
    }
}
