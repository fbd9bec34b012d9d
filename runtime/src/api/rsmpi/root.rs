//! rsmpi's collectives with a root.

use std::process::Command;

use collsel_algorithms::Collective::*;
use mpi::collective::Root as Original;
use mpi::request::{Request, Scope};
use mpi::topology::{InterCommunicator, Process};
use mpi::traits::{AsRaw, Buffer, BufferMut, Operation, PartitionedBuffer, PartitionedBufferMut};
use mpi::{MpiError, Rank};

use super::{methods, offer, partition, source, start, target};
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

    methods! { Sealed::process, Root::root_rank =>
        broadcast_into[R: BufferMut + ?Sized](receive: &mut R),
        immediate_broadcast_into['a, R: 'a + BufferMut + ?Sized, Sc: Scope<'a>]
            (&'a mut R) -> receive: R { to = target(receive) }
            |_| AbiCall::new(Bcast, None, to.whole());

        reduce_into[S: Buffer + ?Sized, O: Operation](send: &S, op: O),
        immediate_reduce_into['a, Sc: Scope<'a>, S: 'a + Buffer + ?Sized, O: 'a + Operation]
            (&'a S, O) -> send: S { from = source(send) }
            |_| AbiCall::new(Reduce, from.whole(), None).by(&op);

        reduce_into_root[S: Buffer + ?Sized, R: BufferMut + ?Sized, O: Operation](send: &S, receive: &mut R, op: O),
        immediate_reduce_into_root['a, Sc: Scope<'a>, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized, O: 'a + Operation]
            (&'a S, &'a mut R, O) -> receive: R { from = source(send), to = target(receive) }
            |_| AbiCall::new(Reduce, from.whole(), to.result_of(&from)).by(&op);

        gather_into[S: Buffer + ?Sized](send: &S),
        immediate_gather_into['a, S: 'a + Buffer + ?Sized, Sc: Scope<'a>]
            (&'a S) -> send: S { from = source(send) }
            |_| AbiCall::new(Gather, from.whole(), None);

        gather_into_root[S: Buffer + ?Sized, R: BufferMut + ?Sized](send: &S, receive: &mut R),
        immediate_gather_into_root['a, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized, Sc: Scope<'a>]
            (&'a S, &'a mut R) -> receive: R { from = source(send), to = target(receive) }
            |ranks| AbiCall::new(Gather, from.whole(), to.shared(ranks));

        gather_varcount_into[S: Buffer + ?Sized](send: &S),
        immediate_gather_varcount_into['a, Sc: Scope<'a>, S: 'a + Buffer + ?Sized]
            (&'a S) -> send: S { from = source(send) }
            |_| AbiCall::new(Gatherv, from.whole(), None);

        gather_varcount_into_root[S: Buffer + ?Sized, R: PartitionedBufferMut + ?Sized](send: &S, receive: &mut R),
        immediate_gather_varcount_into_root['a, Sc: Scope<'a>, S: 'a + Buffer + ?Sized, R: 'a + PartitionedBufferMut + ?Sized]
            (&'a S, &'a mut R) -> receive: R { from = source(send), to = partition(receive.pointer_mut(), receive) }
            |ranks| AbiCall::new(Gatherv, from.whole(), to.placed(receive, ranks));

        scatter_into[R: BufferMut + ?Sized](receive: &mut R),
        immediate_scatter_into['a, Sc: Scope<'a>, R: 'a + BufferMut + ?Sized]
            (&'a mut R) -> receive: R { to = target(receive) }
            |_| AbiCall::new(Scatter, None, to.whole());

        scatter_into_root[S: Buffer + ?Sized, R: BufferMut + ?Sized](send: &S, receive: &mut R),
        immediate_scatter_into_root['a, Sc: Scope<'a>, S: 'a + Buffer + ?Sized, R: 'a + BufferMut + ?Sized]
            (&'a S, &'a mut R) -> receive: R { from = source(send), to = target(receive) }
            |ranks| AbiCall::new(Scatter, from.shared(ranks), to.whole());

        scatter_varcount_into[R: BufferMut + ?Sized](receive: &mut R),
        immediate_scatter_varcount_into['a, Sc: Scope<'a>, R: 'a + BufferMut + ?Sized]
            (&'a mut R) -> receive: R { to = target(receive) }
            |_| AbiCall::new(Scatterv, None, to.whole());

        scatter_varcount_into_root[S: PartitionedBuffer + ?Sized, R: BufferMut + ?Sized](send: &S, receive: &mut R),
        immediate_scatter_varcount_into_root['a, Sc: Scope<'a>, S: 'a + PartitionedBuffer + ?Sized, R: 'a + BufferMut + ?Sized]
            (&'a S, &'a mut R) -> receive: R { from = partition(send.pointer(), send), to = target(receive) }
            |ranks| AbiCall::new(Scatterv, from.placed(send, ranks), to.whole());
    }

    /// The MPI library's own call.
    fn spawn(&self, command: &Command, maxprocs: Rank) -> Result<InterCommunicator, MpiError> {
        Original::spawn(self.process(), command, maxprocs)
    }

    /// The MPI library's own call.
    fn spawn_multiple(
        &self,
        commands: &[Command],
        maxprocs: &[Rank],
    ) -> Result<InterCommunicator, MpiError> {
        Original::spawn_multiple(self.process(), commands, maxprocs)
    }
}
