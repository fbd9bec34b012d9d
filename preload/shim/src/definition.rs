//! The definition that a caller would have been bound to without the shim.
//!
//! The loader looks among the global objects, and then among the caller's own dependencies. So one
//! process can have several answers: Python may have opened an MPI library for one module, and a
//! serial program's stubs for another.

use std::ffi::CStr;
use std::ops::Range;

use collsel_system::loader::{self, Address, Object};

use crate::backend::is_mpi_library;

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
    // An object that became global only after the caller was bound does not count.
    let was_bound_earlier = |&local: &Address| {
        global_holder.zip(calling).is_none_or(|(global, calling)| {
            order(local) < global.order && calling.order < global.order
        })
    };
    let found = local.filter(was_bound_earlier).or(global);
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
