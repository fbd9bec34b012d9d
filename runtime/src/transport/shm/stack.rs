//! The lock-free stack that holds a pool's free packets.

use std::sync::atomic::Ordering::{Acquire, Relaxed};

use super::line::Word;

/// A packet's number on its node.
pub type Packet = u32;

/// A stack that any rank may push to and pop from. Zeroed memory is an empty stack.
///
/// The top word holds a packet's number plus one, under a count of changes. The count keeps a
/// slow pop from succeeding after its packet has left and come back.
pub struct Stack<'a, W, L> {
    pub top: &'a W,
    /// Gives the word that says what lies under a packet.
    pub link: L,
}

impl<'a, W: Word, L: Fn(Packet) -> &'a W> Stack<'a, W, L> {
    pub fn push(&self, packet: Packet) {
        loop {
            let top = self.top.load(Relaxed);
            (self.link)(packet).store(u64::from(top as u32), Relaxed);
            if self.top.replace(top, changed(top, packet + 1)) {
                return;
            }
        }
    }

    pub fn pop(&self) -> Option<Packet> {
        loop {
            let top = self.top.load(Acquire);
            let packet = (top as u32).checked_sub(1)?;
            let below = (self.link)(packet).load(Relaxed) as u32;
            if self.top.replace(top, changed(top, below)) {
                return Some(packet);
            }
        }
    }
}

fn changed(top: u64, entry: u32) -> u64 {
    (top >> 32).wrapping_add(1) << 32 | u64::from(entry)
}
