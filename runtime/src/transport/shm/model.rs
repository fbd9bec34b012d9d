//! Model checks of the rings and pools under weak memory ordering, which x86 would hide.

use std::sync::atomic::Ordering::{self, AcqRel, Relaxed};

use loom::cell::UnsafeCell;
use loom::sync::atomic::AtomicU64;

use super::line::Word;
use super::ring::{Reader, Ring, Writer};
use super::stack::Stack;

/// A line whose payload reports any access that its word does not order.
#[derive(Default)]
struct Line {
    word: AtomicU64,
    payload: UnsafeCell<u64>,
}

// SAFETY: loom runs one thread at a time, and checks every access to the payload.
unsafe impl Sync for Line {}

impl Line {
    fn leak(count: usize) -> &'static [Self] {
        (0..count).map(|_| Self::default()).collect::<Vec<_>>().leak()
    }

    fn swap_payload(&self, value: u64) -> u64 {
        // SAFETY: as above.
        self.payload.with_mut(|payload| unsafe { payload.replace(value) })
    }
}

impl Word for Line {
    fn load(&self, order: Ordering) -> u64 {
        self.word.load(order)
    }

    fn store(&self, value: u64, order: Ordering) {
        self.word.store(value, order);
    }

    fn replace(&self, old: u64, new: u64) -> bool {
        self.word.compare_exchange(old, new, AcqRel, Relaxed).is_ok()
    }
}

fn check(model: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(2);
    builder.check(model);
}

fn until<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    loop {
        match attempt() {
            Some(value) => return value,
            None => loom::thread::yield_now(),
        }
    }
}

#[test]
fn a_ring_delivers_in_order_across_laps() {
    // The first message's second line looks like a header of the second lap, when the reader
    // polls that line. The third message runs into the spare line.
    const LENGTHS: [u32; 4] = [2, 1, 2, 1];
    const LIKE_A_HEADER: u64 = 99 << 2 | 2;
    check(|| {
        let (lines, receipt) = (Line::leak(6), &Line::leak(1)[0]);
        let ring = move || Ring { capacity: 4, lines, receipt };
        let sender = loom::thread::spawn(move || {
            let mut writer = Writer::new(ring());
            for (number, length) in (0..).zip(LENGTHS) {
                let index = until(|| writer.reserve(length));
                lines[index].swap_payload(number);
                if length == 2 {
                    lines[index + 1].store(LIKE_A_HEADER, Relaxed);
                }
                writer.publish(number, length);
            }
        });
        let mut reader = Reader::new(ring());
        for (number, length) in (0..).zip(LENGTHS) {
            let (header, index) = until(|| reader.peek());
            assert_eq!((header, lines[index].swap_payload(0)), (number, number));
            reader.release(length, false);
        }
        sender.join().unwrap();
    });
}

#[test]
fn a_pool_gives_each_packet_to_one_rank_at_a_time() {
    check(|| {
        let (top, packets) = (&Line::leak(1)[0], Line::leak(2));
        let pool = move || Stack { top, link: move |packet| &packets[packet as usize] };
        (0..2).for_each(|packet| pool().push(packet));
        let write = move |packet: &u32| _ = packets[*packet as usize].swap_payload(1);
        // Takes both and returns the first, which brings the old top back under a slow thief.
        let owner = loom::thread::spawn(move || {
            let (first, second) = (pool().pop().inspect(write), pool().pop().inspect(write));
            first.into_iter().for_each(|packet| pool().push(packet));
            second
        });
        let stolen = pool().pop().inspect(write);
        let held = [stolen, owner.join().unwrap()].into_iter().flatten();
        let mut all: Vec<_> = held.chain(std::iter::from_fn(|| pool().pop())).collect();
        all.sort_unstable();
        assert_eq!(all, [0, 1]);
    });
}
