//! Collectives as values, for [`Communicator::start`], [`Communicator::persistent`] and [`Scope`].
//!
//! Each function takes the arguments of the [`Communicator`] method of the same name. A call that
//! owns its buffers gives them back when it is done.
//!
//! ```
//! use collsel::{InPlace, call, op::Sum, testing};
//!
//! testing::run("2+2", |comm| {
//!     let gradients = vec![1.0_f32; 1000];
//!     let request = comm.start(call::allreduce(InPlace, gradients, Sum)).unwrap();
//!     // ... compute the next layer ...
//!     assert_eq!(request.wait().output, [4.0; 1000]);
//! });
//! ```
//!
//! [`Communicator`]: crate::Communicator
//! [`Communicator::start`]: crate::Communicator::start
//! [`Communicator::persistent`]: crate::Communicator::persistent
//! [`Scope`]: crate::Scope

use std::marker::PhantomData;
use std::ops::Range;

use collsel_algorithms::{Collective, Rank};

use crate::executor::Operands;
use crate::op::{NoOperation, Operation};
use crate::operation::{self, Description, Origin};
use crate::team::Group;
use crate::{Element, InPlace, Input, Output, packed};

/// A collective with its arguments, not yet started.
#[must_use = "a call does nothing until a communicator starts it"]
pub struct Call<T, I, O, R = NoOperation> {
    pub(crate) buffers: Buffers<I, O>,
    op: R,
    collective: Collective,
    root: Rank,
    /// The blocks of the input and of the output, where they vary.
    blocks: [Vec<Range<usize>>; 2],
    element: PhantomData<T>,
}

/// The buffers of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffers<I, O> {
    /// The send buffer.
    pub input: I,
    /// The receive buffer; for bcast, the only one.
    pub output: O,
}

/// See [`Communicator::barrier`](crate::Communicator::barrier).
#[inline]
pub fn barrier() -> Call<u8, InPlace, InPlace> {
    Call::new(Collective::Barrier, InPlace, InPlace, NoOperation)
}

/// See [`Communicator::bcast`](crate::Communicator::bcast).
#[inline]
pub fn bcast<T, O: Output<T>>(data: O, root: Rank) -> Call<T, InPlace, O> {
    Call { root, ..Call::new(Collective::Bcast, InPlace, data, NoOperation) }
}

macro_rules! calls {
    ($($name:ident $(<$op:ident: $R:ident>)? ($($argument:ident: $type:ty),*) =>
        $collective:ident { $($field:ident: $value:expr),* };)*) => {$(
        #[doc = concat!("See [`Communicator::", stringify!($name), "`](crate::Communicator::", stringify!($name), ").")]
        #[inline]
        pub fn $name<T, I: Input<T>, O: Output<T> $(, $R)?>(
            input: I,
            output: O,
            $($op: $R,)?
            $($argument: $type),*
        ) -> Call<T, I, O $(, $R)?> {
            Call { $($field: $value,)* ..Call::new(Collective::$collective, input, output, calls!(@op $($op)?)) }
        }
    )*};
    (@op) => { NoOperation };
    (@op $op:ident) => { $op };
}

calls! {
    reduce<op: R>(root: Rank) => Reduce { root: root };
    allreduce<op: R>() => Allreduce {};
    scan<op: R>() => Scan {};
    exscan<op: R>() => Exscan {};
    reduce_scatter_block<op: R>() => ReduceScatterBlock {};
    reduce_scatter<op: R>(counts: &[usize]) => ReduceScatter { blocks: [packed(counts.iter().copied()), vec![]] };
    allgather() => Allgather {};
    allgatherv(blocks: &[Range<usize>]) => Allgatherv { blocks: [vec![], blocks.into()] };
    alltoall() => Alltoall {};
    alltoallv(send: &[Range<usize>], receive: &[Range<usize>]) => Alltoallv { blocks: [send.into(), receive.into()] };
    gather(root: Rank) => Gather { root: root };
    gatherv(blocks: &[Range<usize>], root: Rank) => Gatherv { root: root, blocks: [vec![], blocks.into()] };
    scatter(root: Rank) => Scatter { root: root };
    scatterv(blocks: &[Range<usize>], root: Rank) => Scatterv { root: root, blocks: [blocks.into(), vec![]] };
}

/// See [`Communicator::alltoallw`](crate::Communicator::alltoallw).
pub fn alltoallw<I: Input<u8>, O: Output<u8>>(
    input: I,
    output: O,
    send: &[Range<usize>],
    receive: &[Range<usize>],
) -> Call<u8, I, O> {
    Call { collective: Collective::Alltoallw, ..alltoallv(input, output, send, receive) }
}

impl<T, I, O, R> Call<T, I, O, R> {
    #[inline]
    fn new(collective: Collective, input: I, output: O, op: R) -> Self {
        Self {
            buffers: Buffers { input, output },
            op,
            collective,
            root: 0,
            blocks: [vec![], vec![]],
            element: PhantomData,
        }
    }
}

impl<T: Element, I: Input<T>, O: Output<T>, R: Operation<T>> Call<T, I, O, R> {
    /// The call without its types. The result is valid while the call is left alone.
    #[inline(always)]
    pub(crate) fn erase(&mut self, group: &Group) -> operation::Call<'_> {
        const { assert!(size_of::<T>() > 0, "elements must have a size") };
        let (input, output) = (self.buffers.input.elements(), self.buffers.output.elements_mut());
        let (length, target) = output.map_or((None, std::ptr::null_mut()), |it| {
            (Some(it.len()), it.as_mut_ptr().cast::<u8>())
        });
        operation::Call {
            description: Description {
                collective: self.collective,
                root: self.root,
                rank: group.rank,
                size: group.members.len(),
                unit_bytes: size_of::<T>(),
                unit: "elements",
                element_bytes: size_of::<T>(),
                input: input.map(<[T]>::len),
                output: length,
                blocks: [&self.blocks[0], &self.blocks[1]],
            },
            operands: Operands::plain(
                input.map_or(target.cast_const(), |input| input.as_ptr().cast()),
                target,
                self.op.reduction(),
            ),
            origin: Origin::Rust,
        }
    }
}
