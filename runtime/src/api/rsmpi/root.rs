//! rsmpi's collectives with a root.

use std::process::Command;

use collsel_algorithms::Collective::*;
use mpi::collective::Root as Original;
use mpi::request::{Request, Scope};
use mpi::topology::{InterCommunicator, Process};
use mpi::traits::{AsRaw, Buffer, BufferMut, Operation, PartitionedBuffer, PartitionedBufferMut};
use mpi::{MpiError, Rank};

use super::{offer, partition, pass_on, source, target};
use crate::abi::AbiCall;

/// Keeps rsmpi's methods out of reach of code that is generic over [`Root`], where they would
/// clash with these.
pub trait Sealed {
    type Process: Original + AsRaw<Raw = mpi::ffi::MPI_Comm>;

    fn process(&self) -> &Self::Process;
}

impl Sealed for Process<'_> {
    type Process = Self;

    fn process(&self) -> &Self {
        self
    }
}

impl Root for Process<'_> {}

/// The methods of [rsmpi's trait](Original) of this name, tuned.
pub trait Root: Sealed {
    /// The rank of the root.
    fn root_rank(&self) -> Rank {
        Original::root_rank(self.process())
    }

    /// A tuned [`broadcast_into`](Original::broadcast_into).
    fn broadcast_into<B: BufferMut + ?Sized>(&self, buffer: &mut B) {
        let data = target(buffer);
        if !rooted(self, |_| AbiCall::new(Bcast, None, data.whole())) {
            Original::broadcast_into(self.process(), buffer);
        }
    }

    /// A tuned [`reduce_into`](Original::reduce_into).
    fn reduce_into<S: Buffer + ?Sized, O: Operation>(&self, send: &S, op: O) {
        let from = source(send);
        if !rooted(self, |_| AbiCall::new(Reduce, from.whole(), None).by(&op)) {
            Original::reduce_into(self.process(), send, op);
        }
    }

    /// A tuned [`reduce_into_root`](Original::reduce_into_root).
    fn reduce_into_root<S: Buffer + ?Sized, R: BufferMut + ?Sized, O: Operation>(
        &self,
        send: &S,
        receive: &mut R,
        op: O,
    ) {
        let (from, to) = (source(send), target(receive));
        if !rooted(self, |_| AbiCall::new(Reduce, from.whole(), to.result_of(&from)).by(&op)) {
            Original::reduce_into_root(self.process(), send, receive, op);
        }
    }

    /// A tuned [`gather_into`](Original::gather_into).
    fn gather_into<S: Buffer + ?Sized>(&self, send: &S) {
        let from = source(send);
        if !rooted(self, |_| AbiCall::new(Gather, from.whole(), None)) {
            Original::gather_into(self.process(), send);
        }
    }

    /// A tuned [`gather_into_root`](Original::gather_into_root).
    fn gather_into_root<S: Buffer + ?Sized, R: BufferMut + ?Sized>(
        &self,
        send: &S,
        receive: &mut R,
    ) {
        let (from, to) = (source(send), target(receive));
        if !rooted(self, |ranks| AbiCall::new(Gather, from.whole(), to.shared(ranks))) {
            Original::gather_into_root(self.process(), send, receive);
        }
    }

    /// A tuned [`gather_varcount_into`](Original::gather_varcount_into).
    fn gather_varcount_into<S: Buffer + ?Sized>(&self, send: &S) {
        let from = source(send);
        if !rooted(self, |_| AbiCall::new(Gatherv, from.whole(), None)) {
            Original::gather_varcount_into(self.process(), send);
        }
    }

    /// A tuned [`gather_varcount_into_root`](Original::gather_varcount_into_root).
    fn gather_varcount_into_root<S: Buffer + ?Sized, R: PartitionedBufferMut + ?Sized>(
        &self,
        send: &S,
        receive: &mut R,
    ) {
        let (from, to) = (source(send), partition(receive.pointer_mut(), receive));
        if !rooted(self, |ranks| AbiCall::new(Gatherv, from.whole(), to.placed(receive, ranks))) {
            Original::gather_varcount_into_root(self.process(), send, receive);
        }
    }

    /// A tuned [`scatter_into`](Original::scatter_into).
    fn scatter_into<R: BufferMut + ?Sized>(&self, receive: &mut R) {
        let to = target(receive);
        if !rooted(self, |_| AbiCall::new(Scatter, None, to.whole())) {
            Original::scatter_into(self.process(), receive);
        }
    }

    /// A tuned [`scatter_into_root`](Original::scatter_into_root).
    fn scatter_into_root<S: Buffer + ?Sized, R: BufferMut + ?Sized>(
        &self,
        send: &S,
        receive: &mut R,
    ) {
        let (from, to) = (source(send), target(receive));
        if !rooted(self, |ranks| AbiCall::new(Scatter, from.shared(ranks), to.whole())) {
            Original::scatter_into_root(self.process(), send, receive);
        }
    }

    /// A tuned [`scatter_varcount_into`](Original::scatter_varcount_into).
    fn scatter_varcount_into<R: BufferMut + ?Sized>(&self, receive: &mut R) {
        let to = target(receive);
        if !rooted(self, |_| AbiCall::new(Scatterv, None, to.whole())) {
            Original::scatter_varcount_into(self.process(), receive);
        }
    }

    /// A tuned [`scatter_varcount_into_root`](Original::scatter_varcount_into_root).
    fn scatter_varcount_into_root<S: PartitionedBuffer + ?Sized, R: BufferMut + ?Sized>(
        &self,
        send: &S,
        receive: &mut R,
    ) {
        let (from, to) = (partition(send.pointer(), send), target(receive));
        if !rooted(self, |ranks| AbiCall::new(Scatterv, from.placed(send, ranks), to.whole())) {
            Original::scatter_varcount_into_root(self.process(), send, receive);
        }
    }

    pass_on! { Sealed::process =>
        immediate_broadcast_into['a, Buf: 'a + BufferMut + ?Sized, Sc: Scope<'a>]
            (scope: Sc, buf: &'a mut Buf) -> Request<'a, Buf, Sc>;
        immediate_gather_into['a, S: 'a + Buffer + ?Sized, Sc: Scope<'a>]
            (scope: Sc, sendbuf: &'a S) -> Request<'a, S, Sc>;
        immediate_gather_into_root['a, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized, Sc: Scope<'a>]
            (scope: Sc, sendbuf: &'a S, recvbuf: &'a mut R) -> Request<'a, R, Sc>;
        immediate_gather_varcount_into['a, Sc: Scope<'a>, S: 'a + Buffer + ?Sized]
            (scope: Sc, sendbuf: &'a S) -> Request<'a, S, Sc>;
        immediate_gather_varcount_into_root['a, Sc: Scope<'a>, S: 'a + Buffer + ?Sized, R: 'a + PartitionedBufferMut + ?Sized]
            (scope: Sc, sendbuf: &'a S, recvbuf: &'a mut R) -> Request<'a, R, Sc>;
        immediate_scatter_into['a, Sc: Scope<'a>, R: 'a + BufferMut + ?Sized]
            (scope: Sc, recvbuf: &'a mut R) -> Request<'a, R, Sc>;
        immediate_scatter_into_root['a, Sc: Scope<'a>, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized]
            (scope: Sc, sendbuf: &'a S, recvbuf: &'a mut R) -> Request<'a, R, Sc>;
        immediate_scatter_varcount_into['a, Sc: Scope<'a>, R: 'a + BufferMut + ?Sized]
            (scope: Sc, recvbuf: &'a mut R) -> Request<'a, R, Sc>;
        immediate_scatter_varcount_into_root['a, Sc: Scope<'a>, S: 'a + PartitionedBuffer + ?Sized, R: 'a + BufferMut + ?Sized]
            (scope: Sc, sendbuf: &'a S, recvbuf: &'a mut R) -> Request<'a, R, Sc>;
        immediate_reduce_into['a, Sc: Scope<'a>, S: 'a + Buffer + ?Sized, O: 'a + Operation]
            (scope: Sc, sendbuf: &'a S, op: O) -> Request<'a, S, Sc>;
        immediate_reduce_into_root['a, Sc: Scope<'a>, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized, O: 'a + Operation]
            (scope: Sc, sendbuf: &'a S, recvbuf: &'a mut R, op: O) -> Request<'a, R, Sc>;
        spawn[](command: &Command, maxprocs: Rank) -> Result<InterCommunicator, MpiError>;
        spawn_multiple[](commands: &[Command], maxprocs: &[Rank]) -> Result<InterCommunicator, MpiError>;
    }
}

fn rooted(root: &(impl Root + ?Sized), describe: impl FnOnce(i32) -> AbiCall) -> bool {
    offer(root.process().as_raw(), |ranks| AbiCall { root: root.root_rank(), ..describe(ranks) })
}
