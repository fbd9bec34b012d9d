//! The shared objects of this process, and their symbols.

use std::ffi::{CStr, CString, OsStr, c_int, c_void};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

/// Where a symbol is defined.
pub type Address = NonNull<c_void>;

/// The program, or a library that it has loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    /// Its place in the order of loading.
    pub order: usize,
    /// The addresses that it takes.
    pub span: Range<usize>,
    /// As the loader was given it; empty for the program.
    name: CString,
}

/// Keeps an object loaded, and looks up symbols in it and then in what it depends on.
pub struct Handle(NonNull<c_void>);

// SAFETY: the loader's functions may be called from any thread.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Object {
    /// All of them, in the order of loading.
    pub fn all() -> Vec<Self> {
        let mut all = Vec::new();
        visit(&mut |info| {
            // SAFETY: the loader's record has a name, and as many headers as it says.
            let (name, headers) = unsafe {
                let headers = std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
                (CStr::from_ptr(info.dlpi_name).into(), headers)
            };
            let loaded = headers.iter().filter(|header| header.p_type == libc::PT_LOAD);
            let start = loaded.clone().map(|it| it.p_vaddr).min().unwrap_or(0);
            let end = loaded.map(|it| it.p_vaddr + it.p_memsz).max().unwrap_or(0);
            let [start, end] = [start, end].map(|it| info.dlpi_addr.wrapping_add(it) as usize);
            all.push(Self { order: all.len(), span: start..end, name });
            true
        });
        all
    }

    /// The one that holds `address`.
    pub fn at(address: usize) -> Option<Self> {
        Self::all().into_iter().find(|object| object.span.contains(&address))
    }

    /// Its file, which is relative if it was loaded so.
    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(self.name.to_bytes()))
    }

    /// Whether it is known to have been loaded before the program started. The loader lists itself
    /// among those that were, after all that the program names directly.
    pub fn came_with_the_program(&self) -> bool {
        // SAFETY: the call has no conditions.
        let loader = unsafe { libc::getauxval(libc::AT_BASE) };
        Self::at(loader as usize).is_some_and(|loader| self.order < loader.order)
    }

    /// A handle for it, which changes neither who sees its symbols nor how they are bound.
    pub fn open(&self) -> Option<Handle> {
        // SAFETY: the name is a C string, and nothing new is loaded.
        let handle =
            unsafe { libc::dlopen(self.name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
        quietly(handle).map(Handle)
    }

    /// Its own definition of `symbol`, and not that of a library which it depends on.
    pub fn definition(&self, symbol: &CStr) -> Option<Address> {
        self.open()?.find(symbol).filter(|address| self.span.contains(&address.addr().get()))
    }
}

impl Handle {
    /// Loads a library whose symbols no other object will see. An error is the loader's message.
    ///
    /// # Safety
    /// Its initialisers are sound.
    pub unsafe fn load(path: &Path) -> Result<Self, String> {
        let name = CString::new(path.as_os_str().as_bytes()).map_err(|error| error.to_string())?;
        // SAFETY: the same contract. After a failure, `dlerror` gives a C string.
        unsafe {
            let handle =
                NonNull::new(libc::dlopen(name.as_ptr(), libc::RTLD_NOW | libc::RTLD_LOCAL));
            handle.map(Self).ok_or_else(|| CStr::from_ptr(libc::dlerror()).to_string_lossy().into())
        }
    }

    /// The first definition of `symbol` in the object or in what it depends on.
    pub fn find(&self, symbol: &CStr) -> Option<Address> {
        find_in(self.0.as_ptr(), symbol)
    }

    /// The absolute folder in which the object was found, wherever the process has moved since.
    pub fn folder(&self) -> Option<PathBuf> {
        let mut text = vec![0_u8; libc::PATH_MAX as usize + 1];
        // SAFETY: the handle is open, and the buffer holds any path that could be opened.
        unsafe { libc::dlinfo(self.0.as_ptr(), libc::RTLD_DI_ORIGIN, text.as_mut_ptr().cast()) };
        let folder = CStr::from_bytes_until_nul(&text).ok().filter(|it| !it.is_empty())?;
        Some(OsStr::from_bytes(folder.to_bytes()).into())
    }

    /// Keeps the object loaded for good.
    pub fn keep(self) {
        std::mem::forget(self);
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and is not used again.
        unsafe { libc::dlclose(self.0.as_ptr()) };
    }
}

/// The first definition of `symbol` that the object with this code can see.
pub fn find_first(symbol: &CStr) -> Option<Address> {
    find_in(libc::RTLD_DEFAULT, symbol)
}

/// The first definition of `symbol` after the object with this code. It does not look into libraries
/// that were opened with `RTLD_LOCAL`.
pub fn find_next(symbol: &CStr) -> Option<Address> {
    find_in(libc::RTLD_NEXT, symbol)
}

/// A number that grows whenever an object is loaded.
pub fn loads() -> u64 {
    let mut loads = 0;
    visit(&mut |info| {
        loads = info.dlpi_adds;
        false
    });
    loads
}

fn find_in(handle: *mut c_void, symbol: &CStr) -> Option<Address> {
    // SAFETY: the handle is open or a constant of the loader's, and the name is a C string.
    quietly(unsafe { libc::dlsym(handle, symbol.as_ptr()) })
}

/// Takes the message of a failure, which the program would otherwise take for its own.
fn quietly(result: *mut c_void) -> Option<NonNull<c_void>> {
    if result.is_null() {
        // SAFETY: the call has no conditions.
        unsafe { libc::dlerror() };
    }
    NonNull::new(result)
}

type Visitor<'a> = &'a mut dyn FnMut(&libc::dl_phdr_info) -> bool;

/// Shows `visitor` the loader's record of each object, for as long as it returns true.
fn visit(mut visitor: Visitor<'_>) {
    unsafe extern "C" fn show(info: *mut libc::dl_phdr_info, _: usize, to: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid record, and `to` is the variable below.
        unsafe { (!(*to.cast::<Visitor<'_>>())(&*info)).into() }
    }
    // SAFETY: `show` has the signature that the loader expects.
    unsafe { libc::dl_iterate_phdr(Some(show), (&raw mut visitor).cast()) };
}
