//! Tunes a program that was written for rsmpi, by one import and one line.
//!
//! ```no_run
//! use collsel::rsmpi::traits::*; // was: use mpi::traits::*;
//! use mpi::collective::SystemOperation;
//!
//! # fn main() -> collsel::Result<()> {
//! let universe = mpi::initialize().unwrap();
//! let world = universe.world();
//! let _tuned = collsel::rsmpi::tune(&world)?; // the one new line
//!
//! let mut total = 0;
//! world.all_reduce_into(&world.rank(), &mut total, SystemOperation::sum());
//! # Ok(())
//! # }
//! ```
//!
//! All types stay rsmpi's, so point-to-point calls and functions that take a communicator work as
//! before. Calls on communicators that were not passed to [`tune`] go to the MPI library, and so do
//! the `immediate_*` calls under Intel MPI and MPICH before 4.3. rsmpi's signatures return no error, so
//! buffers whose lengths do not fit together cause a panic.

mod collectives;
mod root;

use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::{Mutex, MutexGuard};

use collsel_system::locked;
use mpi::ffi::{MPI_Comm, MPI_Datatype, MPI_Request};
use mpi::traits::{AsDatatype, Buffer, BufferMut, Collection, Operation, Partitioned};

use crate::abi::{AbiCall, Blocks, Data, Memory, Reason, has_progress_hook};
use crate::pmpi::{bind_linked, library};
use crate::{Communicator, Options, Result};

/// rsmpi's traits, with collsel's in place of `CommunicatorCollectives` and `Root`.
pub mod traits {
    pub use mpi::traits::*;

    pub use super::collectives::CommunicatorCollectives;
    pub use super::root::Root;
}

thread_local! {
    static TUNED: RefCell<Vec<(MPI_Comm, Rc<Communicator>)>> = const { RefCell::new(Vec::new()) };
}

/// The handles that any thread has tuned. A call from another thread must not go to the library,
/// since other ranks would make it through collsel.
static TAKEN: Mutex<Vec<Handle>> = Mutex::new(Vec::new());

#[derive(PartialEq)]
struct Handle(MPI_Comm);

// SAFETY: the handle is only compared.
unsafe impl Send for Handle {}

/// Keeps a communicator tuned, and gives access to collsel's own methods for it.
#[must_use = "dropping it ends the tuning"]
pub struct Tuned<'a> {
    handle: MPI_Comm,
    comm: Rc<Communicator>,
    borrow: PhantomData<&'a ()>,
}

/// Collective: sends this thread's collectives on `comm` through collsel, for as long as
/// the result lives.
pub fn tune(comm: &impl mpi::traits::Communicator) -> Result<Tuned<'_>> {
    tune_with(comm, Options::new())
}

/// Collective: like [`tune`], with `options`.
pub fn tune_with(comm: &impl mpi::traits::Communicator, options: Options) -> Result<Tuned<'_>> {
    bind_linked();
    // The library moves the `immediate_*` calls, from whichever thread it is called.
    let has_threads = library::is_running() && library::allows_threads();
    let options = match () {
        () if !has_progress_hook() => options,
        () if has_threads => options.threads(),
        () => options.nonblocking(),
    };
    let (handle, comm) = (comm.as_raw(), Rc::new(Communicator::with_options(comm, options)?));
    TUNED.with_borrow_mut(|tuned| tuned.insert(0, (handle, comm.clone())));
    taken().push(Handle(handle));
    Ok(Tuned { handle, comm, borrow: PhantomData })
}

impl std::ops::Deref for Tuned<'_> {
    type Target = Communicator;

    fn deref(&self) -> &Communicator {
        &self.comm
    }
}

impl Drop for Tuned<'_> {
    fn drop(&mut self) {
        TUNED.with_borrow_mut(|tuned| tuned.retain(|(_, comm)| !Rc::ptr_eq(comm, &self.comm)));
        let mut taken = taken();
        let index = taken.iter().position(|it| it.0 == self.handle).expect("its own handle");
        taken.swap_remove(index);
    }
}

fn taken() -> MutexGuard<'static, Vec<Handle>> {
    locked(&TAKEN)
}

/// Runs the call that `describe` gives for the size of `comm`, and says whether collsel took it.
#[inline]
fn offer(comm: MPI_Comm, describe: impl FnOnce(i32) -> AbiCall) -> bool {
    let Some(tuned) = find(comm) else { return false };
    let (call, mut is_taken) = (describe(tuned.size() as i32), true);
    let decline = |reason| {
        refuse_if_invalid(&call, reason);
        is_taken = false;
    };
    // SAFETY: rsmpi's buffer traits promise that the addresses hold the counts, and the callers
    // describe no more than those.
    let outcome = unsafe { tuned.run_abi(|| call, decline) };
    outcome.map(|()| is_taken).unwrap_or_else(|error| panic!("collsel: {error}"))
}

/// Starts that call, if collsel takes it.
///
/// # Safety
/// Its buffers and its operation stay as they are until the request ends.
unsafe fn start(comm: MPI_Comm, describe: impl FnOnce(i32) -> AbiCall) -> Option<MPI_Request> {
    let tuned = find(comm)?;
    let call = describe(tuned.size() as i32);
    // SAFETY: as in `offer`, and the same contract.
    let started =
        unsafe { tuned.start_abi(&call, Memory::Host, |it| refuse_if_invalid(&call, it)) };
    started.unwrap_or_else(|error| panic!("collsel: {error}"))
}

#[inline]
fn find(comm: MPI_Comm) -> Option<Rc<Communicator>> {
    let tuned = TUNED.with_borrow(|all| Some(all.iter().find(|it| it.0 == comm)?.1.clone()));
    let is_elsewhere = tuned.is_none() && taken().contains(&Handle(comm));
    assert!(!is_elsewhere, "collsel: a tuned communicator must stay on the thread that tuned it");
    tuned
}

fn refuse_if_invalid(call: &AbiCall, reason: Reason) {
    assert!(
        reason != Reason::Invalid,
        "collsel: {}: a count is negative, or MPI refuses a datatype or the operation",
        call.collective
    );
}

/// An rsmpi buffer, with its datatype kept alive.
struct Borrowed<D> {
    address: *mut std::ffi::c_void,
    count: i32,
    datatype: D,
}

fn source<B: Buffer + ?Sized>(buffer: &B) -> Borrowed<<B as AsDatatype>::Out> {
    Borrowed {
        address: buffer.pointer().cast_mut(),
        count: buffer.count(),
        datatype: buffer.as_datatype(),
    }
}

fn target<B: BufferMut + ?Sized>(buffer: &mut B) -> Borrowed<<B as AsDatatype>::Out> {
    Borrowed {
        count: Collection::count(buffer),
        datatype: buffer.as_datatype(),
        address: buffer.pointer_mut(),
    }
}

impl<D: mpi::traits::Datatype> Borrowed<D> {
    fn with(&self, blocks: impl FnOnce(MPI_Datatype) -> Blocks) -> Option<Data> {
        Some(Data { address: self.address, blocks: blocks(self.datatype.as_raw()) })
    }

    fn whole(&self) -> Option<Data> {
        self.with(|datatype| Blocks::One(self.count.into(), datatype))
    }

    /// As a block for each of `ranks`. Like rsmpi, this leaves out what is left over.
    fn shared(&self, ranks: i32) -> Option<Data> {
        self.with(|datatype| Blocks::Each((self.count / ranks).into(), datatype))
    }

    /// As the result of reducing `input`. Like rsmpi, this allows it to be longer.
    fn result_of(&self, input: &Borrowed<impl mpi::traits::Datatype>) -> Option<Data> {
        // The library would write past a short buffer.
        let (room, count) = (self.count, input.count);
        assert!(
            room >= count,
            "collsel: the receive buffer has {room} items, but the send buffer has {count}"
        );
        self.with(|datatype| Blocks::One(count.into(), datatype))
    }

    /// As the blocks of `partition`, among `ranks`.
    fn placed(&self, partition: &(impl Partitioned + ?Sized), ranks: i32) -> Option<Data> {
        let (counts, displacements) = (partition.counts(), partition.displs());
        assert!(
            counts.len().min(displacements.len()) >= ranks as usize,
            "collsel: a partition needs a block for each rank"
        );
        // rsmpi has checked where the blocks end, by a sum that may wrap.
        let is_inside =
            |(&start, &count): (&i32, &i32)| start >= 0 && start.checked_add(count).is_some();
        assert!(
            displacements.iter().zip(counts).all(is_inside),
            "collsel: a block lies outside its buffer"
        );
        self.with(|datatype| {
            Blocks::Placed(counts.as_ptr().into(), displacements.as_ptr().into(), datatype)
        })
    }
}

/// A partition that starts at `address`.
fn partition<P: AsDatatype + ?Sized>(
    address: *const std::ffi::c_void,
    buffer: &P,
) -> Borrowed<P::Out> {
    Borrowed { address: address.cast_mut(), count: 0, datatype: buffer.as_datatype() }
}

impl AbiCall {
    fn by(self, op: &impl Operation) -> Self {
        if let (Some(Blocks::One(_, from)), Some(Blocks::One(_, to))) =
            (self.input.map(|it| it.blocks), self.output.map(|it| it.blocks))
        {
            assert!(from == to, "collsel: {}: the buffers' types differ", self.collective);
        }
        Self { op: Some(op.as_raw()), ..self }
    }
}

/// Defines each blocking method of the rsmpi trait `Original` and its `immediate_` twin, whose request
/// holds `$data`. `$call` describes both, by the `$buffer`s and the number of `$ranks`.
macro_rules! methods {
    ($receiver:path, $root:path => $(
        $name:ident[$($generics:tt)*]($($argument:ident: $type:ty),*),
        $immediate:ident[$($lasting:tt)*]($($lent:ty),*) -> $data:ident: $held:ty
        { $($buffer:ident = $borrow:expr),* } |$ranks:pat_param| $call:expr;
    )*) => {$(
        #[doc = concat!("A tuned [`", stringify!($name), "`](Original::", stringify!($name), ").")]
        fn $name<$($generics)*>(&self, $($argument: $type),*) {
            $(let $buffer = $borrow;)*
            if !offer($receiver(self).as_raw(), |$ranks| AbiCall { root: $root(self), ..$call }) {
                Original::$name($receiver(self), $($argument),*);
            }
        }

        #[doc = concat!("A tuned [`", stringify!($immediate), "`](Original::", stringify!($immediate), ").")]
        fn $immediate<$($lasting)*>(&self, scope: Sc, $($argument: $lent),*) -> Request<'a, $held, Sc> {
            $(let $buffer = $borrow;)*
            // SAFETY: the arguments outlive the scope, which ends only after the request has.
            unsafe {
                match start($receiver(self).as_raw(), |$ranks| AbiCall { root: $root(self), ..$call }) {
                    Some(request) => Request::from_raw(request, $data, scope),
                    None => Original::$immediate($receiver(self), scope, $($argument),*),
                }
            }
        }
    )*};
}

use methods;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "the receive buffer has 2 items, but the send buffer has 3")]
    fn a_short_result_is_refused_whoever_would_reduce() {
        target(&mut [0, 0][..]).result_of(&source(&[1, 2, 3][..]));
    }

    #[test]
    #[should_panic(expected = "a block lies outside its buffer")]
    fn a_block_whose_end_wraps_round_is_refused() {
        /// What rsmpi's `Partition::new` lets pass in a release build.
        struct Wrapping;
        impl Partitioned for Wrapping {
            fn counts(&self) -> &[i32] {
                &[i32::MAX]
            }

            fn displs(&self) -> &[i32] {
                &[1]
            }
        }
        source(&[0][..]).placed(&Wrapping, 1);
    }
}
