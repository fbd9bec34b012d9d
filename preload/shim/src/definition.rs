//! The definition that a caller would have been bound to without the shim.
//!
//! The loader looks among the global objects, and then among the caller's own dependencies. So one
//! process can have several answers: Python may have opened an MPI library for one module, and a
//! serial program's stubs for another.

use std::ffi::CStr;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use collsel_system::loader::{self, Address, Object};

use crate::backend::is_mpi_library;

/// How many objects there were when MPI was last seen not to be global. Open MPI becomes so as it
/// starts, by way of its components.
static LOADED_WHILE_LOCAL: AtomicUsize = AtomicUsize::new(0);

/// The definition of `name` for a call from the address `caller`, and the addresses of all callers
/// that have the same. Both stay loaded, so the answer stays true.
pub fn find(name: &CStr, caller: usize) -> (Option<Address>, Range<usize>) {
    let (objects, global) = (Object::all(), loader::find_next(name));
    let holder = |address| objects.iter().find(|object| object.span.contains(&address));
    let order = |address: Address| holder(address.addr().get()).map_or(0, |object| object.order);
    let global_holder = global.and_then(|address| holder(address.addr().get()));
    if global_holder.is_some_and(Object::came_with_the_program) {
        return (global, 0..usize::MAX);
    }

    // A definition that comes before the shim is a profiler's, which is passing this call on.
    let shim = holder(find as *const () as usize).map_or(0, |object| object.order);
    let (calling, scope) = (holder(caller), holder(caller).and_then(Object::open));
    let local = scope.as_ref().and_then(|it| it.find(name)).filter(|&it| order(it) > shim);
    // A library that became global only after the caller was bound does not count.
    if global.is_none() && local.is_some() {
        LOADED_WHILE_LOCAL.store(objects.len(), Relaxed);
    }
    let global_from =
        global_holder.map_or(usize::MAX, |it| it.order.max(LOADED_WHILE_LOCAL.load(Relaxed)));
    let is_earlier =
        |&local: &Address| order(local).max(calling.map_or(0, |it| it.order)) < global_from;
    let found = local.filter(is_earlier).or(global);
    let found = found.or_else(|| anywhere(name, &objects[shim + 1..]));
    let defining = found.and_then(|address| holder(address.addr().get())?.open());
    scope.into_iter().chain(defining).for_each(loader::Handle::keep);
    (found, calling.map_or(caller..caller + 1, |object| object.span.clone()))
}

/// For a caller that cannot be told or has no definition, as after a tail call: an MPI library's,
/// or else the first.
fn anywhere(name: &CStr, objects: &[Object]) -> Option<Address> {
    let defined = objects.iter().filter_map(|object| Some((object, object.definition(name)?)));
    defined.min_by_key(|(object, _)| !is_mpi_library(object)).map(|(_, address)| address)
}
