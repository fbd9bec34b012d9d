//! What one rank of a job of 1,000 nodes of 128 ranks keeps, and how long that takes to build. No
//! job runs: the bytes are counted by the allocator. It prints CSV.

use std::alloc::{GlobalAlloc, Layout as Allocation, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use collsel::abi::Members;
use collsel::algorithms::{Layout, Level};
use collsel::testing::lone_rank;

const NODES: usize = 1000;
const RANKS_PER_NODE: usize = 128;
const RANKS: usize = NODES * RANKS_PER_NODE;

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);
static PEAK_BYTES: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, allocation: Allocation) -> *mut u8 {
        let bytes = allocation.size();
        PEAK_BYTES.fetch_max(LIVE_BYTES.fetch_add(bytes, Relaxed) + bytes, Relaxed);
        // SAFETY: the same contract.
        unsafe { System.alloc(allocation) }
    }

    unsafe fn dealloc(&self, start: *mut u8, allocation: Allocation) {
        LIVE_BYTES.fetch_sub(allocation.size(), Relaxed);
        // SAFETY: the same contract.
        unsafe { System.dealloc(start, allocation) }
    }
}

/// A rank's node, and its core there.
type Placement = fn(usize) -> [usize; 2];

fn main() {
    println!("placement,communicator,members,kept_bytes,peak_bytes,time_us");
    let placements: [(&str, Placement); 2] = [
        ("by_slot", |rank| [rank / RANKS_PER_NODE, rank % RANKS_PER_NODE]),
        ("by_node", |rank| [rank % NODES, rank / NODES]),
    ];
    for (name, place) in placements {
        let world = measured([name, "world"], RANKS, || lone_rank(&layout(place)));
        let scattered = Vec::from_iter((0..RANKS).filter(|rank| rank.count_ones() % 2 == 0));
        for (what, members) in [
            ("duplicate", Members::all(RANKS)),
            ("first_half", Members::all(RANKS / 2)),
            ("even_ranks", Members::Strided { start: 0, stride: 2, len: RANKS / 2 }),
            ("column", Members::Strided { start: 0, stride: 320, len: RANKS / 320 }),
        ] {
            measured([name, what], members.len(), || world.narrowed(members));
        }
        measured([name, "irregular"], scattered.len(), || world.narrowed(Members::of(&scattered)));
    }
}

/// Two packages to a node, with four NUMA nodes and eight L3 caches each.
fn layout(place: Placement) -> Layout {
    let labels =
        |label: fn([usize; 2]) -> usize| (0..RANKS).map(|rank| label(place(rank)) as u64).collect();
    Layout::new(&[
        (Level::Group, labels(|_| 0)),
        (Level::Node, labels(|[node, _]| node)),
        (Level::Package, labels(|[_, core]| core / 64)),
        (Level::Numa, labels(|[_, core]| core / 16)),
        (Level::L3, labels(|[_, core]| core / 8)),
    ])
}

fn measured<T>([placement, what]: [&str; 2], members: usize, build: impl FnOnce() -> T) -> T {
    let before = LIVE_BYTES.load(Relaxed);
    PEAK_BYTES.store(before, Relaxed);
    let started = Instant::now();
    let built = build();
    let time_us = started.elapsed().as_secs_f64() * 1e6;
    let [kept, peak] = [&LIVE_BYTES, &PEAK_BYTES].map(|bytes| bytes.load(Relaxed) - before);
    println!("{placement},{what},{members},{kept},{peak},{time_us:.1}");
    built
}
