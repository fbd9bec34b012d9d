//! The functions and handles of the MPI library that this process runs on.
//!
//! A Rust program is linked with its library. A back end of the preload library must link none, so
//! it looks them up in the one that the program has loaded. All calls go through this one table.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::OnceLock;

use collsel_system::loader::{self, Address, Object};
use mpi::ffi::{self, MPI_Comm, MPI_Datatype, MPI_Errhandler, MPI_Info, MPI_Op, MPI_Request};

static LIBRARY: OnceLock<Library> = OnceLock::new();

/// An MPI library.
pub struct Library {
    /// Its functions, for [`mpi_call`](crate::mpi_call).
    pub functions: Functions,
    /// Its predefined handles.
    pub handles: Handles,
    source: Source,
}

// SAFETY: all of it is the addresses of functions and constants.
unsafe impl Send for Library {}
// SAFETY: as above.
unsafe impl Sync for Library {}

/// Where the library's symbols are.
struct Source {
    object: Object,
    /// Whether every object of the process sees them.
    is_global: bool,
}

/// `struct handles` in predefined.c.
#[repr(C)]
pub struct Handles {
    pub comm_null: MPI_Comm,
    pub comm_self: MPI_Comm,
    pub comm_world: MPI_Comm,
    pub datatype_null: MPI_Datatype,
    pub errors_return: MPI_Errhandler,
    pub info_null: MPI_Info,
    pub op_null: MPI_Op,
    pub request_null: MPI_Request,
    pub status_ignore: *mut ffi::MPI_Status,
    pub(super) scalars: [MPI_Datatype; 12],
    pub(super) operations: [MPI_Op; 10],
    pub(super) types: [Predefined; 37],
    /// `MPI_MINLOC` and `MPI_MAXLOC`.
    pub(super) locations: [MPI_Op; 2],
    pub(super) pairs: [Predefined; 8],
}

/// `struct type` in predefined.c.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Predefined {
    pub handle: MPI_Datatype,
    pub form: u8,
    pub class: u8,
}

type Find = unsafe extern "C" fn(*const c_char, *const c_void) -> Option<Address>;

unsafe extern "C" {
    fn collsel_linked_handles() -> Handles;
    fn collsel_loaded_handles(find: Find, source: *const c_void) -> Handles;

    /// `MPI_THREAD_MULTIPLE`.
    pub safe static COLLSEL_THREAD_MULTIPLE: c_int;
    pub(super) safe static COLLSEL_THREAD_SERIALIZED: c_int;
    pub(super) safe static COLLSEL_WIN_MODEL: c_int;
    pub(super) safe static COLLSEL_WIN_UNIFIED: c_int;
    /// `MPI_PROC_NULL`.
    pub safe static COLLSEL_PROC_NULL: c_int;
    /// `MPI_COMM_TYPE_SHARED`.
    pub safe static COLLSEL_COMM_TYPE_SHARED: c_int;
}

/// A name as a C string.
#[macro_export]
#[doc(hidden)]
macro_rules! c_name {
    ($($part:expr),*) => {
        const {
            match ::std::ffi::CStr::from_bytes_with_nul(concat!($($part,)* "\0").as_bytes()) {
                Ok(name) => name,
                Err(_) => panic!("a name has no zero"),
            }
        }
    };
}

macro_rules! functions {
    (shimmed: $($shimmed:ident)*; others: $($other:ident)*;) => {
        /// The address of each function that collsel calls.
        #[expect(non_snake_case, reason = "they have MPI's names")]
        pub struct Functions {
            $(pub $shimmed: usize,)*
            $(pub $other: usize,)*
        }

        impl Functions {
            #[inline]
            fn linked(source: &Source) -> Self {
                let is_shimmed = loader::find_first(c"collsel_stand_aside").is_some();
                let own = |name| is_shimmed.then(|| source.own(name)).flatten().map(|address| address.addr().get());
                Self {
                    $($shimmed: own(c_name!(stringify!($shimmed))).unwrap_or(ffi::$shimmed as *const () as usize),)*
                    $($other: ffi::$other as *const () as usize,)*
                }
            }

            fn loaded(source: &Source) -> Option<Self> {
                Some(Self {
                    $($shimmed: source.own(c_name!(stringify!($shimmed)))?.addr().get(),)*
                    $($other: source.find(c_name!(stringify!($other)))?.addr().get(),)*
                })
            }
        }
    };
}

// The shim defines the first ones too, and collsel's own calls must not come back to it.
functions! {
    shimmed: PMPI_Allgather PMPI_Allgatherv PMPI_Allreduce PMPI_Alltoall PMPI_Alltoallv PMPI_Alltoallw
        PMPI_Barrier PMPI_Bcast PMPI_Comm_disconnect PMPI_Comm_dup PMPI_Comm_free PMPI_Comm_split
        PMPI_Comm_split_type PMPI_Exscan PMPI_Finalize PMPI_Gather PMPI_Gatherv PMPI_Iallgather PMPI_Iallgatherv
        PMPI_Iallreduce PMPI_Ialltoall PMPI_Ialltoallv PMPI_Ialltoallw PMPI_Ibarrier PMPI_Ibcast
        PMPI_Iexscan PMPI_Igather PMPI_Igatherv PMPI_Init PMPI_Init_thread PMPI_Ireduce
        PMPI_Ireduce_scatter PMPI_Ireduce_scatter_block PMPI_Iscan PMPI_Iscatter PMPI_Iscatterv
        PMPI_Op_free PMPI_Reduce PMPI_Reduce_scatter PMPI_Reduce_scatter_block PMPI_Request_free
        PMPI_Scan PMPI_Scatter PMPI_Scatterv PMPI_Start PMPI_Startall;
    others: PMPI_Abort PMPI_Comm_call_errhandler PMPI_Comm_compare PMPI_Comm_create_keyval
        PMPI_Comm_delete_attr PMPI_Comm_get_attr PMPI_Comm_get_errhandler PMPI_Comm_get_name
        PMPI_Comm_get_parent
        PMPI_Comm_group PMPI_Comm_rank PMPI_Comm_set_attr PMPI_Comm_set_errhandler PMPI_Comm_set_name
        PMPI_Comm_size PMPI_Comm_test_inter PMPI_Errhandler_free PMPI_Error_string
        PMPI_Finalized PMPI_Get_count PMPI_Get_library_version
        PMPI_Group_free PMPI_Group_translate_ranks PMPI_Initialized PMPI_Iprobe
        PMPI_Irecv PMPI_Isend PMPI_Op_commutative PMPI_Pack PMPI_Query_thread PMPI_Recv_init
        PMPI_Reduce_local PMPI_Test PMPI_Type_commit PMPI_Type_contiguous PMPI_Type_create_hvector
        PMPI_Type_create_keyval PMPI_Type_create_struct PMPI_Type_free PMPI_Type_get_attr
        PMPI_Type_get_contents PMPI_Type_get_envelope PMPI_Type_get_extent_x PMPI_Type_get_name
        PMPI_Type_get_true_extent_x PMPI_Type_set_attr PMPI_Type_size_x
        PMPI_Get PMPI_Put PMPI_Rget PMPI_Rput PMPI_Sendrecv PMPI_Testsome PMPI_Win_attach
        PMPI_Win_create_dynamic PMPI_Win_detach PMPI_Win_flush PMPI_Win_free PMPI_Win_get_attr
        PMPI_Win_get_name PMPI_Win_lock_all PMPI_Win_set_errhandler PMPI_Win_sync PMPI_Win_unlock_all;
}

/// Calls a function of [`Functions`], with the type that rsmpi's bindings give it.
#[macro_export]
#[doc(hidden)]
macro_rules! mpi_call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::abi::typed_like(
            || {
                let linked: unsafe extern "C" fn($($crate::mpi_call!(@ $argument)),*) -> _ =
                    $crate::mpi::ffi::$function;
                linked
            },
            $crate::abi::library().functions.$function,
        )($($argument),*)
    };
    (@ $argument:expr) => { _ };
}

/// The function at `address`. The closure is never called, so it links nothing.
///
/// # Safety
/// The function has the type that the closure gives.
#[inline(always)]
pub unsafe fn typed_like<F>(_: impl FnOnce() -> F, address: usize) -> F {
    // SAFETY: the same contract.
    unsafe { std::mem::transmute_copy(&address) }
}

/// The library, once it is bound.
#[inline]
pub fn library() -> &'static Library {
    LIBRARY.get().expect("an MPI library is bound before its first call")
}

/// Its predefined handles.
#[inline]
pub fn handles() -> &'static Handles {
    &library().handles
}

/// Binds the library that this program is linked with. No back end may reach this.
#[inline]
pub fn bind_linked() {
    LIBRARY.get_or_init(|| {
        let address = ffi::PMPI_Get_library_version as *const () as usize;
        let source = Source::new(Object::at(address).expect("a function lies in an object"));
        // SAFETY: the function only reads constants.
        let handles = unsafe { collsel_linked_handles() };
        Library { functions: Functions::linked(&source), handles, source }
    });
}

/// Binds a library of the ABI that this was built for, unless it lacks a function or another one
/// is bound; says whether it is bound now.
pub(super) fn bind_loaded(object: Object) -> bool {
    unsafe extern "C" fn find(name: *const c_char, source: *const c_void) -> Option<Address> {
        // SAFETY: predefined.c passes a C string, and the source that it was given.
        unsafe { (*source.cast::<Source>()).find(CStr::from_ptr(name)) }
    }

    let (start, source) = (object.span.start, Source::new(object));
    Functions::loaded(&source).is_some_and(|functions| {
        // SAFETY: `find` takes this source.
        let handles = unsafe { collsel_loaded_handles(find, (&raw const source).cast()) };
        LIBRARY.get_or_init(|| Library { functions, handles, source }).source.object.span.start
            == start
    })
}

impl Library {
    /// A function or variable that not every library has.
    pub fn find(&self, name: &CStr) -> Option<Address> {
        self.source.find(name)
    }

    /// A function of the library, or of one that it depends on.
    pub(super) fn find_beneath(&self, name: &CStr) -> Option<Address> {
        self.source.object.open()?.find(name)
    }

    /// The library's own definition of a function that the shim defines too.
    pub fn own(&self, name: &CStr) -> Option<Address> {
        self.source.own(name)
    }
}

impl Source {
    fn new(object: Object) -> Self {
        let first = loader::find_first(c"PMPI_Get_library_version");
        Self { is_global: first.is_some_and(|it| object.span.contains(&it.addr().get())), object }
    }

    /// As the library itself was bound: a program keeps its own copy of a variable that it uses.
    fn find(&self, name: &CStr) -> Option<Address> {
        self.is_global.then(|| loader::find_first(name)).flatten().or_else(|| self.own(name))
    }

    fn own(&self, name: &CStr) -> Option<Address> {
        self.object.definition(name)
    }
}
