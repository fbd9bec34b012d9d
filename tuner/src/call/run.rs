//! Making a call through collsel.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use collsel::op::Operation;
use collsel::{Communicator, Element, Input, Output};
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
