//! Making a call through collsel.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use collsel::op::{Operation, Sum};
use collsel::{Communicator, Element, Input, Output, call};
use collsel_algorithms::Collective::*;

use super::Arguments;

/// A buffer that may be in place, so that one instance of each collective serves both ways.
struct Buffer<B>(Option<B>);

impl Arguments {
    /// Makes the call, on buffers that have its lengths.
    #[inline]
    pub fn run<T: Pod + Element>(
        &self,
        comm: &Communicator,
        input: &[T],
        output: &mut [T],
        op: impl Operation<T>,
    ) -> collsel::Result<()> {
        let (root, send, receive) = (self.call.root, &self.send[..], &self.receive[..]);
        let (input, output) =
            (Buffer(self.input.map(|_| input)), Buffer(self.output.map(|_| output)));
        match self.call.collective {
            Barrier => comm.barrier(),
            Bcast => comm.bcast(output, root),
            Reduce => comm.reduce(input, output, op, root),
            Allreduce => comm.allreduce(input, output, op),
            Allgather => comm.allgather(input, output),
            Allgatherv => comm.allgatherv(input, output, receive),
            Alltoall => comm.alltoall(input, output),
            Alltoallv => comm.alltoallv(input, output, send, receive),
            Alltoallw => {
                let input = Buffer(input.0.map(cast_slice::<T, u8>));
                comm.alltoallw(input, Buffer(output.0.map(cast_slice_mut::<T, u8>)), send, receive)
            }
            Gather => comm.gather(input, output, root),
            Gatherv => comm.gatherv(input, output, receive, root),
            Scatter => comm.scatter(input, output, root),
            Scatterv => comm.scatterv(input, output, send, root),
            ReduceScatter => comm.reduce_scatter(input, output, op, &self.counts),
            ReduceScatterBlock => comm.reduce_scatter_block(input, output, op),
            Scan => comm.scan(input, output, op),
            Exscan => comm.exscan(input, output, op),
        }
    }

    /// Starts the same call, with a sum, and waits for it.
    pub fn start_and_wait(
        &self,
        comm: &Communicator,
        input: &[f64],
        output: &mut [f64],
    ) -> collsel::Result<()> {
        let (root, send, receive) = (self.call.root, &self.send[..], &self.receive[..]);
        let (input, output) =
            (Buffer(self.input.map(|_| input)), Buffer(self.output.map(|_| output)));
        macro_rules! wait_for {
            ($call:expr) => {
                comm.scope(|scope| scope.start(comm, $call).map(|request| _ = request.wait()))
            };
        }
        match self.call.collective {
            Barrier => wait_for!(call::barrier()),
            Bcast => wait_for!(call::bcast(output, root)),
            Reduce => wait_for!(call::reduce(input, output, Sum, root)),
            Allreduce => wait_for!(call::allreduce(input, output, Sum)),
            Allgather => wait_for!(call::allgather(input, output)),
            Allgatherv => wait_for!(call::allgatherv(input, output, receive)),
            Alltoall => wait_for!(call::alltoall(input, output)),
            Alltoallv => wait_for!(call::alltoallv(input, output, send, receive)),
            Alltoallw => {
                let (input, output) = (
                    Buffer(input.0.map(cast_slice::<f64, u8>)),
                    Buffer(output.0.map(cast_slice_mut::<f64, u8>)),
                );
                wait_for!(call::alltoallw(input, output, send, receive))
            }
            Gather => wait_for!(call::gather(input, output, root)),
            Gatherv => wait_for!(call::gatherv(input, output, receive, root)),
            Scatter => wait_for!(call::scatter(input, output, root)),
            Scatterv => wait_for!(call::scatterv(input, output, send, root)),
            ReduceScatter => wait_for!(call::reduce_scatter(input, output, Sum, &self.counts)),
            ReduceScatterBlock => wait_for!(call::reduce_scatter_block(input, output, Sum)),
            Scan => wait_for!(call::scan(input, output, Sum)),
            Exscan => wait_for!(call::exscan(input, output, Sum)),
        }
    }
}

impl<T: Sync> Input<T> for Buffer<&[T]> {
    #[inline]
    fn elements(&self) -> Option<&[T]> {
        self.0
    }
}

impl<T: Send> Output<T> for Buffer<&mut [T]> {
    #[inline]
    fn elements_mut(&mut self) -> Option<&mut [T]> {
        self.0.as_deref_mut()
    }
}
