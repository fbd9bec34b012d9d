//! Copies between a typed buffer and a stretch of its packed bytes.

use std::ptr::copy_nonoverlapping;

use super::{Form, TypeMap};

impl TypeMap {
    /// Copies the `bytes` that follow the first `skip` from the buffer at `address` to `packed`.
    ///
    /// # Safety
    /// The buffer has this map's places, those bytes are among its own, and `packed` holds them.
    #[inline]
    pub unsafe fn pack(&self, address: *const u8, skip: usize, packed: *mut u8, bytes: usize) {
        // SAFETY: the same contract; packing only reads the buffer.
        unsafe { self.copy::<true>(address.cast_mut(), skip, packed, bytes) }
    }

    /// The reverse of [`Self::pack`].
    ///
    /// # Safety
    /// As for that.
    #[inline]
    pub unsafe fn unpack(&self, address: *mut u8, skip: usize, packed: *const u8, bytes: usize) {
        // SAFETY: the same contract; unpacking only reads the packed bytes.
        unsafe { self.copy::<false>(address, skip, packed.cast_mut(), bytes) }
    }

    unsafe fn copy<const PACKS: bool>(
        &self,
        address: *mut u8,
        skip: usize,
        packed: *mut u8,
        bytes: usize,
    ) {
        if bytes == 0 {
            return;
        }
        let start = address.wrapping_offset(self.start);
        let nth = |index: usize, stride: isize| start.wrapping_offset(index as isize * stride);
        // SAFETY: each part of the stretch is copied at its own place, which the caller vouches for.
        unsafe {
            match self.form {
                Form::Run => one::<PACKS>(start.add(skip), packed, bytes),
                Form::Runs { run_bytes, stride } => {
                    let (first, within) = (skip / run_bytes, skip % run_bytes);
                    let head = if within == 0 { 0 } else { bytes.min(run_bytes - within) };
                    if head > 0 {
                        one::<PACKS>(nth(first, stride).add(within), packed, head);
                    }
                    let (next, whole) = (first + usize::from(head > 0), (bytes - head) / run_bytes);
                    let runs = (nth(next, stride), stride, packed.add(head), whole);
                    // A known length makes each copy an instruction or two.
                    match run_bytes {
                        4 => many::<PACKS>(runs, 4),
                        8 => many::<PACKS>(runs, 8),
                        12 => many::<PACKS>(runs, 12),
                        16 => many::<PACKS>(runs, 16),
                        32 => many::<PACKS>(runs, 32),
                        _ => many::<PACKS>(runs, run_bytes),
                    }
                    let done = head + whole * run_bytes;
                    if done < bytes {
                        one::<PACKS>(nth(next + whole, stride), packed.add(done), bytes - done);
                    }
                }
                Form::Items { ref item, stride } => {
                    let (mut index, mut skip, mut done) = (skip / item.bytes, skip % item.bytes, 0);
                    while done < bytes {
                        let part = (item.bytes - skip).min(bytes - done);
                        item.copy::<PACKS>(nth(index, stride), skip, packed.add(done), part);
                        (index, skip, done) = (index + 1, 0, done + part);
                    }
                }
                Form::List(ref parts) => {
                    let first =
                        if skip == 0 { 0 } else { parts.partition_point(|(end, _)| *end <= skip) };
                    let mut done = 0;
                    for (end, map) in &parts[first..] {
                        let rest = end - (skip + done);
                        let (within, part) = (map.bytes - rest, rest.min(bytes - done));
                        match map.form {
                            Form::Run => one::<PACKS>(
                                start.wrapping_offset(map.start).add(within),
                                packed.add(done),
                                part,
                            ),
                            _ => map.copy::<PACKS>(start, within, packed.add(done), part),
                        }
                        done += part;
                        if done == bytes {
                            break;
                        }
                    }
                }
            }
        }
    }
}

#[inline(always)]
unsafe fn many<const PACKS: bool>(
    (first, stride, packed, count): (*mut u8, isize, *mut u8, usize),
    run_bytes: usize,
) {
    for index in 0..count {
        // SAFETY: the caller vouches for each run.
        unsafe {
            one::<PACKS>(
                first.wrapping_offset(index as isize * stride),
                packed.add(index * run_bytes),
                run_bytes,
            )
        };
    }
}

#[inline(always)]
unsafe fn one<const PACKS: bool>(place: *mut u8, packed: *mut u8, bytes: usize) {
    let (from, into) = if PACKS { (place, packed) } else { (packed, place) };
    // SAFETY: the caller vouches for both.
    unsafe {
        match bytes {
            4 => copy_nonoverlapping(from, into, 4),
            8 => copy_nonoverlapping(from, into, 8),
            _ => copy_nonoverlapping(from, into, bytes),
        }
    }
}
