//! Hints about cache lines that another core has. They change no data, and do nothing on CPUs for
//! which they are not written.

/// The size of a cache line.
pub const LINE_BYTES: usize = 64;

/// How far ahead of its work a loop asks for lines. A core's own prefetcher stops at each page,
/// and keeps too few lines under way to hide the trip to another core.
pub const AHEAD_BYTES: usize = 2048;

/// Starts to fetch the line at `address` for reading.
#[inline(always)]
pub fn will_read(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Starts to take the line at `address` away from other cores, for writing.
#[inline(always)]
pub fn will_write(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and older CPUs take this one for a no-op.
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Gives `hint` for each line of `bytes` at `start`.
#[inline(always)]
pub fn for_each(start: *const u8, bytes: usize, hint: impl Fn(*const u8)) {
    (0..bytes.div_ceil(LINE_BYTES)).for_each(|line| hint(start.wrapping_add(line * LINE_BYTES)));
}
