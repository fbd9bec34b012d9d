//! rsmpi's collectives without a root.

use collsel_algorithms::Collective::*;
use mpi::collective::CommunicatorCollectives as Original;
use mpi::request::{Request, Scope};
use mpi::traits::{
    Buffer, BufferMut, Communicator, Operation, PartitionedBuffer, PartitionedBufferMut,
};

use super::{offer, partition, pass_on, source, target};
use crate::abi::AbiCall;

macro_rules! reductions {
    ($($name:ident => $collective:ident,)*) => {$(
        #[doc = concat!("A tuned [`", stringify!($name), "`](Original::", stringify!($name), ").")]
        fn $name<S: Buffer + ?Sized, R: BufferMut + ?Sized, O: Operation>(&self, send: &S, receive: &mut R, op: O) {
            let (from, to) = (source(send), target(receive));
            let call = |_| AbiCall::new($collective, from.whole(), to.result_of(&from)).by(&op);
            if !offer(self.as_raw(), call) {
                Original::$name(self, send, receive, op);
            }
        }
    )*};
}

/// The methods of [rsmpi's trait](Original) of this name, tuned.
pub trait CommunicatorCollectives: Communicator {
    /// A tuned [`barrier`](Original::barrier).
    fn barrier(&self) {
        if !offer(self.as_raw(), |_| AbiCall::new(Barrier, None, None)) {
            Original::barrier(self);
        }
    }

    reductions! {
        all_reduce_into => Allreduce,
        scan_into => Scan,
        exclusive_scan_into => Exscan,
    }

    /// A tuned [`reduce_scatter_block_into`](Original::reduce_scatter_block_into).
    fn reduce_scatter_block_into<S: Buffer + ?Sized, R: BufferMut + ?Sized, O: Operation>(
        &self,
        send: &S,
        receive: &mut R,
        op: O,
    ) {
        let (from, to) = (source(send), target(receive));
        if !offer(self.as_raw(), |_| {
            AbiCall::new(ReduceScatterBlock, from.whole(), to.whole()).by(&op)
        }) {
            Original::reduce_scatter_block_into(self, send, receive, op);
        }
    }

    /// A tuned [`all_gather_into`](Original::all_gather_into).
    fn all_gather_into<S: Buffer + ?Sized, R: BufferMut + ?Sized>(
        &self,
        send: &S,
        receive: &mut R,
    ) {
        let (from, to) = (source(send), target(receive));
        if !offer(self.as_raw(), |ranks| AbiCall::new(Allgather, from.whole(), to.shared(ranks))) {
            Original::all_gather_into(self, send, receive);
        }
    }

    /// A tuned [`all_gather_varcount_into`](Original::all_gather_varcount_into).
    fn all_gather_varcount_into<S: Buffer + ?Sized, R: PartitionedBufferMut + ?Sized>(
        &self,
        send: &S,
        receive: &mut R,
    ) {
        let (from, to) = (source(send), partition(receive.pointer_mut(), receive));
        if !offer(self.as_raw(), |ranks| {
            AbiCall::new(Allgatherv, from.whole(), to.placed(receive, ranks))
        }) {
            Original::all_gather_varcount_into(self, send, receive);
        }
    }

    /// A tuned [`all_to_all_into`](Original::all_to_all_into).
    fn all_to_all_into<S: Buffer + ?Sized, R: BufferMut + ?Sized>(
        &self,
        send: &S,
        receive: &mut R,
    ) {
        let (from, to) = (source(send), target(receive));
        if !offer(self.as_raw(), |ranks| {
            AbiCall::new(Alltoall, from.shared(ranks), to.shared(ranks))
        }) {
            Original::all_to_all_into(self, send, receive);
        }
    }

    /// A tuned [`all_to_all_varcount_into`](Original::all_to_all_varcount_into).
    fn all_to_all_varcount_into<S: PartitionedBuffer + ?Sized, R: PartitionedBufferMut + ?Sized>(
        &self,
        send: &S,
        receive: &mut R,
    ) {
        let (from, to) =
            (partition(send.pointer(), send), partition(receive.pointer_mut(), receive));
        if !offer(self.as_raw(), |ranks| {
            AbiCall::new(Alltoallv, from.placed(send, ranks), to.placed(receive, ranks))
        }) {
            Original::all_to_all_varcount_into(self, send, receive);
        }
    }

    pass_on! { std::convert::identity =>
        immediate_barrier[]() -> Request<'static, ()>;
        immediate_all_gather_into['a, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized, Sc: Scope<'a>]
            (scope: Sc, sendbuf: &'a S, recvbuf: &'a mut R) -> Request<'a, R, Sc>;
        immediate_all_gather_varcount_into['a, S: 'a + Buffer + ?Sized, R: 'a + PartitionedBufferMut + ?Sized, Sc: Scope<'a>]
            (scope: Sc, sendbuf: &'a S, recvbuf: &'a mut R) -> Request<'a, R, Sc>;
        immediate_all_to_all_into['a, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized, Sc: Scope<'a>]
            (scope: Sc, sendbuf: &'a S, recvbuf: &'a mut R) -> Request<'a, R, Sc>;
        immediate_all_to_all_varcount_into['a, S: 'a + PartitionedBuffer + ?Sized, R: 'a + PartitionedBufferMut + ?Sized, Sc: Scope<'a>]
            (scope: Sc, sendbuf: &'a S, recvbuf: &'a mut R) -> Request<'a, R, Sc>;
        immediate_all_reduce_into['a, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized, O: 'a + Operation, Sc: Scope<'a>]
            (scope: Sc, sendbuf: &'a S, recvbuf: &'a mut R, op: O) -> Request<'a, R, Sc>;
        immediate_reduce_scatter_block_into['a, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized, O: 'a + Operation, Sc: Scope<'a>]
            (scope: Sc, sendbuf: &'a S, recvbuf: &'a mut R, op: O) -> Request<'a, R, Sc>;
        immediate_scan_into['a, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized, O: 'a + Operation, Sc: Scope<'a>]
            (scope: Sc, sendbuf: &'a S, recvbuf: &'a mut R, op: O) -> Request<'a, R, Sc>;
        immediate_exclusive_scan_into['a, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized, O: 'a + Operation, Sc: Scope<'a>]
            (scope: Sc, sendbuf: &'a S, recvbuf: &'a mut R, op: O) -> Request<'a, R, Sc>;
    }
}

impl<C: Communicator + ?Sized> CommunicatorCollectives for C {}
