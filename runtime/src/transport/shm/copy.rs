//! Copies: into and out of packets, whose lines were last in another core's cache, and within a rank.

use std::ptr::copy_nonoverlapping;

use crate::cache_lines::{self, AHEAD_BYTES, LINE_BYTES, will_read, will_write};

/// How a packet is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stores {
    /// Into this core's cache, which first has to take each line from the last reader.
    Cached,
    /// Into this core's cache by one instruction, which some CPUs do without fetching the lines.
    /// Its stores are in no order among themselves, but all come before the flag that follows.
    StringMove,
    /// Straight to memory, which is faster where that reader is far away.
    Streaming,
}

/// Copies `bytes` into a packet.
///
/// # Safety
/// As for [`copy_nonoverlapping`], and `packet` is the start of a cache line.
#[inline]
pub unsafe fn write_in(data: *const u8, packet: *mut u8, bytes: usize, stores: Stores) {
    // SAFETY: the same contract.
    unsafe {
        match stores {
            #[cfg(target_arch = "x86_64")]
            Stores::StringMove if !slows_string_move(data, packet) => std::arch::asm!(
                "rep movsb",
                inout("rsi") data => _,
                inout("rdi") packet => _,
                inout("rcx") bytes => _,
                options(nostack, preserves_flags),
            ),
            Stores::Cached | Stores::StringMove => {
                copy::<false>(data, packet, bytes, packet, will_write)
            }
            Stores::Streaming => copy::<true>(data, packet, bytes, data, |_| ()),
        }
    }
}

/// Copies `bytes` out of a packet or a ring.
///
/// # Safety
/// As for [`copy_nonoverlapping`].
#[inline]
pub unsafe fn read_out(packet: *const u8, into: *mut u8, bytes: usize) {
    // SAFETY: the same contract.
    unsafe { copy::<false>(packet, into, bytes, packet, will_read) }
}

/// Copies `bytes` straight to memory, which spares reading the lines that they replace.
///
/// # Safety
/// As for [`copy_nonoverlapping`].
pub unsafe fn stream_out(from: *const u8, into: *mut u8, bytes: usize) {
    let head = (into.addr().wrapping_neg() % LINE_BYTES).min(bytes);
    // SAFETY: the same contract, and what follows the head starts at a cache line.
    unsafe {
        copy_short(from, into, head);
        let from = from.add(head);
        copy::<true>(from, into.add(head), bytes - head, from, will_read);
    }
}

/// On AMD's Zen 3, `rep movsb` is twenty times slower if the target lies a few bytes further into
/// its page than the source. Neighbours from `malloc` often lie so.
#[inline(always)]
fn slows_string_move(from: *const u8, into: *const u8) -> bool {
    (1..32).contains(&(into.addr().wrapping_sub(from.addr()) % 4096))
}

/// Copies `bytes` between a rank's own buffers, by the C library unless its string move is slow.
///
/// # Safety
/// As for [`copy_nonoverlapping`].
#[inline(always)]
pub unsafe fn copy_local(from: *const u8, into: *mut u8, bytes: usize) {
    // SAFETY: the same contract.
    unsafe {
        if bytes >= AHEAD_BYTES && slows_string_move(from, into) {
            copy::<false>(from, into, bytes, from, |_| ());
        } else {
            copy_short(from, into, bytes);
        }
    }
}

/// Copies `bytes`, without a call if they are between a word and a cache line.
///
/// # Safety
/// As for [`copy_nonoverlapping`].
#[inline(always)]
pub unsafe fn copy_short(from: *const u8, into: *mut u8, bytes: usize) {
    // SAFETY: the same contract; both pieces lie within `bytes`.
    unsafe {
        let both_ends = |piece: usize| {
            copy_nonoverlapping(from, into, piece);
            copy_nonoverlapping(from.add(bytes - piece), into.add(bytes - piece), piece);
        };
        match bytes {
            0 => {}
            8..=16 => both_ends(8),
            17..=32 => both_ends(16),
            33..=LINE_BYTES => both_ends(32),
            _ => copy_nonoverlapping(from, into, bytes),
        }
    }
}

/// Copies, and gives `hint` for each line at `hinted` some way ahead of the copy.
#[inline(always)]
unsafe fn copy<const STREAMING: bool>(
    from: *const u8,
    into: *mut u8,
    bytes: usize,
    hinted: *const u8,
    hint: impl Fn(*const u8),
) {
    // SAFETY: the caller vouches for the ranges, and the instruction set is detected.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        if bytes >= AHEAD_BYTES && is_x86_feature_detected!("avx") {
            return copy_avx::<STREAMING>(from, into, bytes, hinted, hint);
        }
        let _ = (hinted, hint);
        copy_short(from, into, bytes);
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
unsafe fn copy_avx<const STREAMING: bool>(
    from: *const u8,
    into: *mut u8,
    bytes: usize,
    hinted: *const u8,
    hint: impl Fn(*const u8),
) {
    use std::arch::x86_64::_mm_sfence;

    let whole = bytes / LINE_BYTES * LINE_BYTES;
    cache_lines::for_each(hinted, AHEAD_BYTES, &hint);
    // SAFETY: every access is within `bytes`, and a streamed destination is aligned. Streaming is
    // in assembly because its intrinsic takes a value, which padding in the data is not.
    unsafe {
        for at in (0..whole).step_by(LINE_BYTES) {
            // A hint past the end would take a line of the next packet from whoever uses it.
            if at + AHEAD_BYTES < bytes {
                hint(hinted.add(at + AHEAD_BYTES));
            }
            if STREAMING {
                std::arch::asm!(
                    "vmovdqu {low}, [{from}]",
                    "vmovdqu {high}, [{from} + 32]",
                    "vmovntdq [{into}], {low}",
                    "vmovntdq [{into} + 32], {high}",
                    from = in(reg) from.add(at),
                    into = in(reg) into.add(at),
                    low = out(ymm_reg) _,
                    high = out(ymm_reg) _,
                    options(nostack, preserves_flags),
                );
            } else {
                copy_nonoverlapping(from.add(at), into.add(at), LINE_BYTES);
            }
        }
        copy_nonoverlapping(from.add(whole), into.add(whole), bytes - whole);
        if STREAMING {
            // Streamed stores are not ordered by the flag that follows them.
            _mm_sfence();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_copies_are_right_wherever_in_its_page_the_target_lies() {
        const BYTES: usize = 3 * 4096 + 37;
        let pattern = |at: usize| (at % 251) as u8;
        let both = |start| [copy_local, stream_out].map(|copy| (start, copy));
        for (start, copy) in (4 * 4096..4 * 4096 + 70).flat_map(both) {
            let mut memory: Vec<u8> = (0..8 * 4096).map(pattern).collect();
            let from = memory.as_mut_ptr();
            // SAFETY: both stretches lie in `memory`, and apart.
            unsafe { copy(from, from.add(start), BYTES) };
            let source = |at| if (start..start + BYTES).contains(&at) { at - start } else { at };
            assert!((0..memory.len()).map(source).map(pattern).eq(memory), "{start}");
        }
    }

    #[test]
    fn a_packet_is_written_alike_by_all_stores_from_anywhere_in_a_page() {
        #[repr(align(4096))]
        struct Pages([u8; 3 * 4096]);
        let from = Pages(std::array::from_fn(|at| (at % 251) as u8));
        for stores in [Stores::Cached, Stores::StringMove, Stores::Streaming] {
            for (start, bytes) in [(0, 0), (0, 4096), (3, 300), (16, 5001), (4080, 5001)] {
                let (data, mut packet) = (&from.0[start..][..bytes], Pages([0; 3 * 4096]));
                // SAFETY: the packet is aligned, and longer than the data.
                unsafe { write_in(data.as_ptr(), packet.0.as_mut_ptr(), bytes, stores) };
                let (written, rest) = packet.0.split_at(bytes);
                assert!(written == data && rest.iter().all(|&byte| byte == 0), "{start} {bytes}");
            }
        }
    }

    #[test]
    fn a_short_copy_writes_its_bytes_and_no_others() {
        let from: Vec<u8> = (1..=100).collect();
        for bytes in 0..=90 {
            let mut into = [0; 100];
            // SAFETY: both arrays hold `bytes` after their first.
            unsafe { copy_short(from[1..].as_ptr(), into[1..].as_mut_ptr(), bytes) };
            let expected = (0..100).map(|at| if (1..=bytes).contains(&at) { from[at] } else { 0 });
            assert!(expected.eq(into), "{bytes}");
        }
    }
}
