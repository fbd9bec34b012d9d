//! Keeps an operation and a datatype alive while a call uses them. A program may free both first.

use std::sync::Mutex;

use mpi::ffi::{MPI_Datatype, MPI_Op};

use super::returned;
use collsel_system::locked;

/// MPI has no cheap way to refer to an operation, so its freeing is put off instead.
static OPERATIONS: Mutex<Vec<Held>> = Mutex::new(Vec::new());

struct Held {
    op: MPI_Op,
    holds: usize,
    is_freed: bool,
}

// SAFETY: the handle is only compared, and passed to MPI from threads that its level allows.
unsafe impl Send for Held {}

/// While this lives, both handles keep their meanings.
pub struct Hold {
    op: MPI_Op,
    /// A type of ours, which has the program's as its part.
    wrapper: MPI_Datatype,
}

impl Hold {
    /// # Safety
    /// Both handles are live.
    pub(super) unsafe fn new(op: MPI_Op, datatype: MPI_Datatype) -> Self {
        let mut all = locked(&OPERATIONS);
        match all.iter_mut().find(|held| held.op == op) {
            Some(held) => held.holds += 1,
            None => all.push(Held { op, holds: 1, is_freed: false }),
        }
        drop(all);
        // SAFETY: the same contract, and the call writes the new type.
        let wrapper = unsafe { returned(|new| checked!(PMPI_Type_contiguous(1, datatype, new))) };
        Self { op, wrapper }
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut all = locked(&OPERATIONS);
        let index = all.iter().position(|held| held.op == self.op).expect("its own operation");
        all[index].holds -= 1;
        let is_due = all[index].holds == 0 && all.swap_remove(index).is_freed;
        drop(all);
        // SAFETY: the wrapper is ours, and so is an operation whose freeing was put off.
        unsafe {
            checked!(PMPI_Type_free(&mut self.wrapper));
            if is_due {
                checked!(PMPI_Op_free(&mut self.op));
            }
        }
    }
}

/// Whether a call holds `op`. If so, the last of those frees it in the program's stead.
pub fn postpones_free(op: MPI_Op) -> bool {
    let is_users = super::operation_name(op).is_none();
    let mut all = locked(&OPERATIONS);
    let held = all.iter_mut().find(|held| is_users && held.op == op);
    held.map(|held| held.is_freed = true).is_some()
}
