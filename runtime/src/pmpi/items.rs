//! The places of some bytes, as MPI's calls take them. The types are made of `MPI_BYTE` alone, so a
//! message matches its receive whichever of them is typed.

use std::ffi::c_int;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use mpi::ffi::{MPI_Aint, MPI_Comm, MPI_Datatype};

use super::requests::COPY_TAGS;
use super::{int, returned, test};
use crate::datatype::{Form, TypeMap};
use crate::op::Scalar;

/// `count` items of a `kind`, from `start` bytes past an address.
pub struct Items {
    pub start: isize,
    pub count: c_int,
    pub kind: Kind,
}

/// A derived type, which is freed with this, or else bytes.
pub struct Kind(Option<MPI_Datatype>);

impl Items {
    /// Those of a map whose bytes an `int` can count.
    #[inline]
    pub fn of(map: &TypeMap) -> Self {
        match map.run_start() {
            Some(start) => Self { start, count: int(map.bytes()), kind: Kind(None) },
            None => Self::derived(map),
        }
    }

    fn derived(map: &TypeMap) -> Self {
        let (start, form) = map.parts();
        let vector = |item: &TypeMap, stride: isize| {
            // Open MPI misreads this one stride.
            if stride == -1 {
                let copy = |index| Self::of(&item.clone().shifted(-(index as isize)));
                return (
                    start,
                    structure(&Vec::from_iter((0..map.bytes() / item.bytes()).map(copy))),
                );
            }
            let (copies, one) = (int(map.bytes() / item.bytes()), Self::of(item));
            let (stride, kind) = (stride as MPI_Aint, one.kind.handle());
            // SAFETY: the item's type is live, and the call writes the new one.
            let new = unsafe {
                returned(|new| {
                    checked!(PMPI_Type_create_hvector(copies, one.count, stride, kind, new))
                })
            };
            (start + one.start, new)
        };
        let (start, new) = match form {
            Form::Run => unreachable!("a run needs no type"),
            Form::Runs { run_bytes, stride } => vector(&TypeMap::run(*run_bytes), *stride),
            Form::Items { item, stride } => vector(item, *stride),
            Form::List(parts) => {
                (start, structure(&Vec::from_iter(parts.iter().map(|(_, part)| Self::of(part)))))
            }
        };
        Self { start, count: 1, kind: Kind(Some(new)) }
    }
}

/// Has the library copy the bytes of one map to the places of another, each from its address. It can
/// reach a GPU's memory. This only polls, so a hook may call it.
///
/// # Safety
/// Both maps are valid and as long, and `alone` is a live communicator of one rank.
pub unsafe fn copy_by_library(sides: [(*mut u8, &TypeMap); 2], alone: MPI_Comm) {
    /// Copies that overlap in time get different tags.
    static COPIES: AtomicU32 = AtomicU32::new(0);
    const PIECE_BYTES: usize = 1 << 30;
    let bytes = sides[0].1.bytes();
    for at in (0..bytes).step_by(PIECE_BYTES) {
        let [(from, sent), (into, got)] = sides.map(|(address, map)| {
            let items = Items::of(&map.stretch(at, PIECE_BYTES.min(bytes - at)));
            (address.wrapping_offset(items.start).cast(), items)
        });
        let tag =
            COPY_TAGS.start + (COPIES.fetch_add(1, Relaxed) % COPY_TAGS.len() as u32) as c_int;
        // SAFETY: the same contract, and both requests end here.
        unsafe {
            let (send, receive) = (sent.kind.committed(), got.kind.committed());
            let requests = [
                returned(|new| checked!(PMPI_Irecv(into, got.count, receive, 0, tag, alone, new))),
                returned(|new| checked!(PMPI_Isend(from, sent.count, send, 0, tag, alone, new))),
            ];
            requests.into_iter().for_each(|mut request| while test(&mut request).is_none() {});
        }
    }
}

fn structure(parts: &[Items]) -> MPI_Datatype {
    let counts = Vec::from_iter(parts.iter().map(|part| part.count));
    let starts = Vec::from_iter(parts.iter().map(|part| part.start as MPI_Aint));
    let kinds = Vec::from_iter(parts.iter().map(|part| part.kind.handle()));
    let (counts, starts, kinds) = (counts.as_ptr(), starts.as_ptr(), kinds.as_ptr());
    // SAFETY: each array has an element for each part, whose type is live.
    unsafe {
        returned(|new| {
            checked!(PMPI_Type_create_struct(int(parts.len()), counts, starts, kinds, new))
        })
    }
}

impl Kind {
    /// Its handle, ready for a transfer.
    #[inline]
    pub fn committed(&self) -> MPI_Datatype {
        // SAFETY: the type is live, and committing does not change its handle.
        self.0.inspect(|&handle| unsafe { checked!(PMPI_Type_commit(&mut { handle })) });
        self.handle()
    }

    #[inline]
    fn handle(&self) -> MPI_Datatype {
        self.0.unwrap_or_else(|| Scalar::U8.handle())
    }
}

impl Drop for Kind {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the type is ours.
        self.0.iter_mut().for_each(|handle| unsafe { checked!(PMPI_Type_free(handle)) });
    }
}
