//! The network over a private duplicate of the user's MPI communicator.

use std::ffi::c_int;

use collsel_algorithms::Rank;
use collsel_profiles::Parameters;
use collsel_system::say_last;
use mpi::ffi::{self, MPI_Comm, MPI_Datatype};

use super::one_sided::OneSided;
use super::transfers::Transfers;
use super::{Comms, Message, Network, Ticket};
use crate::op::{Builtin, Scalar};
use crate::pmpi::{COLLSEL_COMM_TYPE_SHARED, checked, finalize, handles, int, library, returned};
use crate::{Counters, Error, Result};

/// The network of a real job.
pub struct PointToPoint {
    comm: MPI_Comm,
    alone: MPI_Comm,
    rank: Rank,
    size: usize,
    node: usize,
    /// The ranks of this node and their number, until set-up has used them.
    node_comm: (MPI_Comm, usize),
    byte: MPI_Datatype,
    transfers: Transfers,
}

// SAFETY: the runtime uses it from another thread only if MPI's thread level allows that.
unsafe impl Send for PointToPoint {}

impl PointToPoint {
    /// Collective: duplicates `comm` and finds its nodes.
    ///
    /// # Safety
    /// `comm` is a live communicator, if MPI is running.
    pub unsafe fn new(comm: MPI_Comm) -> Result<Self> {
        library::check_family()?;
        if !library::is_running() {
            return Err(Error::Mpi("MPI is not running; call `mpi::initialize` first".into()));
        }
        // SAFETY: the handles are live, and each call writes what it is asked for.
        unsafe {
            if returned(|flag| checked!(PMPI_Comm_test_inter(comm, flag))) != 0 {
                return Err(Error::Mpi("collsel does not serve inter-communicators".into()));
            }
            let comm = returned(|new| checked!(PMPI_Comm_dup(comm, new)));
            checked!(PMPI_Comm_set_errhandler(comm, handles().errors_return));
            // A duplicate would call the program back to copy its attributes.
            let alone = returned(|new| checked!(PMPI_Comm_split(handles().comm_self, 0, 0, new)));
            checked!(PMPI_Comm_set_errhandler(alone, handles().errors_return));
            let rank = returned(|rank| checked!(PMPI_Comm_rank(comm, rank)));
            let size = returned(|size| checked!(PMPI_Comm_size(comm, size)));
            let (shared, info) = (COLLSEL_COMM_TYPE_SHARED, handles().info_null);
            let node_comm =
                returned(|new| checked!(PMPI_Comm_split_type(comm, shared, rank, info, new)));
            let mut node = rank;
            checked!(PMPI_Bcast((&raw mut node).cast(), 1, Scalar::I32.handle(), 0, node_comm));
            let node_size = returned(|size| checked!(PMPI_Comm_size(node_comm, size)));
            if node_size < size {
                finalize::arrange_pause();
            }
            Ok(Self {
                comm,
                alone,
                rank: rank as Rank,
                size: size as usize,
                node: node as usize,
                node_comm: (node_comm, node_size as usize),
                byte: Scalar::U8.handle(),
                transfers: Transfers::new(comm),
            })
        }
    }
}

impl Network for PointToPoint {
    fn rank(&self) -> Rank {
        self.rank
    }

    fn node(&self) -> usize {
        self.node
    }

    fn tag_upper_bound(&self) -> usize {
        let (mut bound, mut found) = (std::ptr::null::<c_int>(), 0);
        // SAFETY: the value of this attribute is a pointer to an int that MPI keeps.
        unsafe {
            let (world, key) = (handles().comm_world, ffi::MPI_TAG_UB as c_int);
            checked!(PMPI_Comm_get_attr(world, key, (&raw mut bound).cast(), &mut found));
            assert!(found != 0, "collsel: the MPI library does not give MPI_TAG_UB");
            *bound as usize
        }
    }

    fn gather(&mut self, bytes: Vec<u8>) -> Vec<Vec<u8>> {
        let (own, int32) = (int(bytes.len()), Scalar::I32.handle());
        let mut counts = vec![0; if self.rank == 0 { self.size } else { 0 }];
        let into = counts.as_mut_ptr().cast();
        // SAFETY: the root has room for one int from each rank.
        unsafe {
            checked!(PMPI_Gather((&raw const own).cast(), 1, int32, into, 1, int32, 0, self.comm))
        };
        let mut total = 0;
        let mut place = |&count: &c_int| {
            total += count as usize;
            int(total) - count
        };
        let starts: Vec<c_int> = counts.iter().map(&mut place).collect();
        // A spare byte gives even an empty buffer a real address, which is not MPI_IN_PLACE.
        let (bytes, mut all) = ([bytes, vec![0]].concat(), vec![0_u8; total + 1]);
        let (from, into) = (bytes.as_ptr().cast(), all.as_mut_ptr().cast());
        let (lengths, places, byte) = (counts.as_ptr(), starts.as_ptr(), self.byte);
        // SAFETY: the root's buffer holds the blocks that `counts` and `starts` describe.
        unsafe {
            checked!(PMPI_Gatherv(from, own, byte, into, lengths, places, byte, 0, self.comm))
        };
        let block =
            |(start, count): (c_int, c_int)| all[start as usize..][..count as usize].to_vec();
        starts.into_iter().zip(counts).map(block).collect()
    }

    fn share_on_node(&mut self, bytes: Vec<u8>) -> Vec<Vec<u8>> {
        let (comm, ranks) = &mut self.node_comm;
        let (mut all, count) = (vec![0_u8; *ranks * bytes.len()], int(bytes.len()));
        let (from, into) = (bytes.as_ptr().cast(), all.as_mut_ptr().cast());
        // SAFETY: there is room for each rank's bytes, and the communicator is not used again.
        unsafe {
            checked!(PMPI_Allgather(from, count, self.byte, into, count, self.byte, *comm));
            checked!(PMPI_Comm_free(comm));
        }
        all.chunks(bytes.len()).map(Vec::from).collect()
    }

    fn broadcast(&mut self, mut bytes: Vec<u8>) -> Vec<u8> {
        let mut count = int(bytes.len());
        // SAFETY: each buffer has the length that is given for it.
        unsafe {
            checked!(PMPI_Bcast((&raw mut count).cast(), 1, Scalar::I32.handle(), 0, self.comm));
            bytes.resize(count as usize, 0);
            checked!(PMPI_Bcast(bytes.as_mut_ptr().cast(), count, self.byte, 0, self.comm));
        }
        bytes
    }

    fn least(&mut self, value: i64) -> i64 {
        let (from, kind, op) =
            ((&raw const value).cast(), Scalar::I64.handle(), Builtin::Min.handle());
        // SAFETY: both buffers are one i64.
        unsafe {
            returned(|into: *mut i64| {
                checked!(PMPI_Allreduce(from, into.cast(), 1, kind, op, self.comm))
            })
        }
    }

    fn open_one_sided(&mut self, parameters: &Parameters) -> Result<(), String> {
        // SAFETY: the communicator is live, and set-up leaves nothing in flight.
        self.transfers.one_sided =
            Some(unsafe { OneSided::new(self.comm, (self.rank, self.size), parameters)? });
        Ok(())
    }

    unsafe fn start(&mut self, message: Message) -> Ticket {
        // SAFETY: the same contract.
        unsafe { self.transfers.start(message) }
    }

    fn count(&self, counters: &mut Counters) {
        self.transfers.one_sided.iter().for_each(|it| it.count(counters));
    }

    fn comms(&self) -> Option<Comms> {
        Some(Comms { all: self.comm, alone: self.alone })
    }

    fn test(&mut self, ticket: Ticket) -> bool {
        self.transfers.test(ticket)
    }

    fn progress(&mut self) {
        // A probe that finds a message may return without driving the library, so this one is for
        // a message that is never sent: one from this rank to itself.
        let (own, comm) = (int(self.rank), self.comm);
        // SAFETY: the communicator is live.
        unsafe { checked!(PMPI_Iprobe(own, 0, comm, &mut 0, handles().status_ignore)) };
    }

    fn needs_polling(&self) -> bool {
        self.transfers.need_polling()
    }

    fn abort(&mut self) {
        say_last(format_args!("rank {} has failed, which ends the job", self.rank));
        if library::is_running() {
            // SAFETY: MPI is running. The call does not return if it succeeds.
            unsafe { crate::mpi_call!(PMPI_Abort(handles().comm_world, 1)) };
        }
        std::process::abort();
    }

    fn is_open(&self) -> bool {
        library::is_running()
    }

    fn close(&mut self) {
        self.transfers.one_sided.take().into_iter().for_each(OneSided::close);
        // SAFETY: both are ours, and are not used again.
        [self.comm, self.alone]
            .iter_mut()
            .for_each(|comm| unsafe { checked!(PMPI_Comm_free(comm)) });
    }
}
