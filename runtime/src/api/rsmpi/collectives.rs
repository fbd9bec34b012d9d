//! rsmpi's collectives without a root.

use collsel_algorithms::Collective::*;
use mpi::collective::CommunicatorCollectives as Original;
use mpi::request::{Request, Scope, StaticScope};
use mpi::traits::{
    Buffer, BufferMut, Communicator, Operation, PartitionedBuffer, PartitionedBufferMut,
};

use super::{methods, offer, partition, source, start, target};
use crate::abi::AbiCall;

/// The methods of [rsmpi's trait](Original) of this name, tuned.
pub trait CommunicatorCollectives: Communicator {
    /// A tuned [`barrier`](Original::barrier).
    fn barrier(&self) {
        if !offer(self.as_raw(), |_| AbiCall::new(Barrier, None, None)) {
            Original::barrier(self);
        }
    }

    /// A tuned [`immediate_barrier`](Original::immediate_barrier).
    fn immediate_barrier(&self) -> Request<'static, ()> {
        // SAFETY: the call has no buffers.
        unsafe {
            match start(self.as_raw(), |_| AbiCall::new(Barrier, None, None)) {
                Some(request) => Request::from_raw(request, &(), StaticScope),
                None => Original::immediate_barrier(self),
            }
        }
    }

    methods! { std::convert::identity, no_root =>
        all_reduce_into[S: Buffer + ?Sized, R: BufferMut + ?Sized, O: Operation](send: &S, receive: &mut R, op: O),
        immediate_all_reduce_into['a, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized, O: 'a + Operation, Sc: Scope<'a>]
            (&'a S, &'a mut R, O) -> receive: R { from = source(send), to = target(receive) }
            |_| AbiCall::new(Allreduce, from.whole(), to.result_of(&from)).by(&op);

        scan_into[S: Buffer + ?Sized, R: BufferMut + ?Sized, O: Operation](send: &S, receive: &mut R, op: O),
        immediate_scan_into['a, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized, O: 'a + Operation, Sc: Scope<'a>]
            (&'a S, &'a mut R, O) -> receive: R { from = source(send), to = target(receive) }
            |_| AbiCall::new(Scan, from.whole(), to.result_of(&from)).by(&op);

        exclusive_scan_into[S: Buffer + ?Sized, R: BufferMut + ?Sized, O: Operation](send: &S, receive: &mut R, op: O),
        immediate_exclusive_scan_into['a, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized, O: 'a + Operation, Sc: Scope<'a>]
            (&'a S, &'a mut R, O) -> receive: R { from = source(send), to = target(receive) }
            |_| AbiCall::new(Exscan, from.whole(), to.result_of(&from)).by(&op);

        reduce_scatter_block_into[S: Buffer + ?Sized, R: BufferMut + ?Sized, O: Operation](send: &S, receive: &mut R, op: O),
        immediate_reduce_scatter_block_into['a, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized, O: 'a + Operation, Sc: Scope<'a>]
            (&'a S, &'a mut R, O) -> receive: R { from = source(send), to = target(receive) }
            |_| AbiCall::new(ReduceScatterBlock, from.whole(), to.whole()).by(&op);

        all_gather_into[S: Buffer + ?Sized, R: BufferMut + ?Sized](send: &S, receive: &mut R),
        immediate_all_gather_into['a, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized, Sc: Scope<'a>]
            (&'a S, &'a mut R) -> receive: R { from = source(send), to = target(receive) }
            |ranks| AbiCall::new(Allgather, from.whole(), to.shared(ranks));

        all_gather_varcount_into[S: Buffer + ?Sized, R: PartitionedBufferMut + ?Sized](send: &S, receive: &mut R),
        immediate_all_gather_varcount_into['a, S: 'a + Buffer + ?Sized, R: 'a + PartitionedBufferMut + ?Sized, Sc: Scope<'a>]
            (&'a S, &'a mut R) -> receive: R { from = source(send), to = partition(receive.pointer_mut(), receive) }
            |ranks| AbiCall::new(Allgatherv, from.whole(), to.placed(receive, ranks));

        all_to_all_into[S: Buffer + ?Sized, R: BufferMut + ?Sized](send: &S, receive: &mut R),
        immediate_all_to_all_into['a, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized, Sc: Scope<'a>]
            (&'a S, &'a mut R) -> receive: R { from = source(send), to = target(receive) }
            |ranks| AbiCall::new(Alltoall, from.shared(ranks), to.shared(ranks));

        all_to_all_varcount_into[S: PartitionedBuffer + ?Sized, R: PartitionedBufferMut + ?Sized](send: &S, receive: &mut R),
        immediate_all_to_all_varcount_into['a, S: 'a + PartitionedBuffer + ?Sized, R: 'a + PartitionedBufferMut + ?Sized, Sc: Scope<'a>]
            (&'a S, &'a mut R) -> receive: R { from = partition(send.pointer(), send), to = partition(receive.pointer_mut(), receive) }
            |ranks| AbiCall::new(Alltoallv, from.placed(send, ranks), to.placed(receive, ranks));
    }
}

impl<C: Communicator + ?Sized> CommunicatorCollectives for C {}

fn no_root<C: ?Sized>(_: &C) -> mpi::Rank {
    0
}
