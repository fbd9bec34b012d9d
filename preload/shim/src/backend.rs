//! Finds and loads the back end for an MPI library.
//!
//! A back end links no MPI, so any can be loaded and asked. It exports `collsel_bind`, which says
//! whether it will serve a library, and `collsel_MPI_X` for each function that it takes over.

use std::ffi::{CStr, CString};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use collsel_system::launcher::is_first_rank;
use collsel_system::loader::{Address, Handle, Object};
use collsel_system::locked;
use collsel_system::{is_switched_on, say};

const FILE: &str = "libcollsel_backend.so";

static STANDS_ASIDE: AtomicBool = AtomicBool::new(false);

/// Leaves this process to its MPI library, if it has made no call yet. The `collsel` command
/// calls it, since it times that library.
#[unsafe(no_mangle)]
pub extern "C" fn collsel_stand_aside() {
    STANDS_ASIDE.store(true, Relaxed);
}

/// Whether `object` is an MPI library, and not a profiler, a binding or a set of stubs.
pub fn is_mpi_library(object: &Object) -> bool {
    object.definition(c"PMPI_Get_library_version").is_some()
}

/// The back end's function for `name`, if `definition` is that of an MPI library which has one.
pub fn in_place_of(definition: Address, name: &CStr) -> Option<Address> {
    /// Each library's first address, and its back end.
    static KNOWN: Mutex<Vec<(usize, Option<&Handle>)>> = Mutex::new(Vec::new());
    let known = || locked(&KNOWN);

    let library = Object::at(definition.addr().get()).filter(is_mpi_library)?;
    let earlier = known().iter().find(|(start, _)| *start == library.span.start).copied();
    let (_, backend) = earlier.unwrap_or_else(|| {
        crate::unused::note_use();
        let backend = if STANDS_ASIDE.load(Relaxed) { None } else { load(&library) };
        let entry = (library.span.start, backend.map(|it| &*Box::leak(Box::new(it))));
        known().push(entry);
        entry
    });
    let name = name.to_bytes();
    backend?
        .find(&CString::new([b"collsel_", name.strip_prefix(b"P").unwrap_or(name)].concat()).ok()?)
}

/// The first back end that will serve `library`. With none, the job gets one warning.
fn load(library: &Object) -> Option<Handle> {
    let (folders, mut failures) = (folders(), String::new());
    for file in folders.iter().flat_map(|folder| files_in(folder)) {
        // SAFETY: the file is part of this installation.
        match unsafe { Handle::load(&file) } {
            Ok(backend) if binds(&backend, library) => return Some(backend),
            Ok(_) => {}
            Err(why) => failures = format!(" ({why})"),
        }
    }
    if is_first_rank() && !is_switched_on("COLLSEL_DISABLE") {
        say(format_args!(
            "warning: no back end for {} in {}{failures}, so all calls go to the MPI library; \
             `make build` or `make install` makes {FILE} for the library of MPICC",
            library.path().display(),
            folders.last().unwrap_or(&PathBuf::new()).display()
        ));
    }
    None
}

fn binds(backend: &Handle, library: &Object) -> bool {
    type Bind = extern "C" fn(address_in_library: usize) -> bool;
    // SAFETY: that is the function's type in every back end.
    let bind = |found| unsafe { std::mem::transmute::<Address, Bind>(found) }(library.span.start);
    backend.find(c"collsel_bind").is_some_and(bind)
}

/// The folder by which the shim was named and, if that holds a link, the folder of the file.
fn folders() -> Vec<PathBuf> {
    let named = Object::at(folders as *const () as usize)
        .and_then(|shim| Some(shim.open()?.folder()?.join(shim.path().file_name()?)));
    let real = named.as_ref().and_then(|file| file.canonicalize().ok());
    let mut folders =
        Vec::from_iter(named.iter().chain(&real).filter_map(|file| file.parent().map(Into::into)));
    folders.dedup();
    folders
}

/// The back end of a build that lies in `folder`, and those that `make install` has put under it.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let builds = folder.join("collsel").read_dir().into_iter().flatten().flatten();
    let mut files = Vec::from_iter(builds.map(|build| build.path().join("lib").join(FILE)));
    files.sort();
    files.insert(0, folder.join(FILE));
    files.retain(|file| file.exists());
    files
}
