//! A seeded soak: random collectives, algorithms, sizes, buffers, communicators, settings and delays.

use std::time::Duration;

use collsel::algorithms::{Algorithm, Collective, CopyMode, Protocol, Transport, catalog};
use collsel::{Communicator, Options};
use fastrand::Rng;

use crate::exercise::{Exercise, Started};

const MOST_COMMUNICATORS: usize = 5;
const MOST_IN_FLIGHT: usize = 20;

const SETTINGS: [(&str, &[&str]); 25] = [
    ("swap_packets", &["true", "false"]),
    ("far_ns", &["0", "70", "1000000"]),
    ("streaming_bytes", &["0", "4k", "unlimited"]),
    ("string_move_bytes", &["0", "2k", "unlimited"]),
    ("shared_memory", &["true", "true", "true", "true", "false"]),
    ("inline_bytes", &["0", "56", "1k", "4k"]),
    ("packet_bytes", &["1000", "4k", "32k"]),
    ("fragment_bytes", &["2k", "unlimited"]),
    ("pool_packets", &["1", "3", "48"]),
    ("reserve_packets", &["1", "8", "40"]),
    ("window_packets", &["1", "8", "100"]),
    ("return_to_owner_bytes", &["0", "8k", "unlimited"]),
    ("unmatched_bytes", &["0", "4k", "256k"]),
    ("single_copy", &["packets", "get", "put", "split"]),
    ("single_copy_bytes", &["0", "16k", "unlimited"]),
    ("single_copy_transfers", &["1", "8"]),
    ("max_message_bytes", &["10000", "1G"]),
    ("yield_us", &["200", "2000"]),
    ("teardown_barrier", &["true", "false"]),
    ("direct_read_bytes", &["1", "2k", "16k"]),
    ("network_protocol", &["send", "get", "put"]),
    ("one_sided_bytes", &["1", "1", "2k"]),
    ("one_sided_transfers", &["1", "8"]),
    ("one_sided_windows", &["1", "4", "4"]),
    ("progress_thread", &["true", "false"]),
];

/// The settings of the job with this seed.
pub fn options(seed: u64) -> Options {
    let mut random = Rng::with_seed(seed);
    let set = |options: Options, (name, values): (&str, &[&str])| {
        options.parameter(name, values[random.usize(..values.len())])
    };
    SETTINGS
        .into_iter()
        .fold(Options::new().nonblocking().one_sided().ignore_environment().quiet(), set)
}

/// Collective: makes `calls` calls, and checks the result of each on every rank.
pub fn run(world: &Communicator, seed: u64, calls: usize) {
    // All ranks draw alike from `shared`. `own` decides what may differ: delays, and when to wait.
    let (mut shared, mut own) =
        (Rng::with_seed(seed), Rng::with_seed(seed ^ (world.rank() as u64 + 1) << 40));
    let mut derived: Vec<Communicator> = Vec::new();
    let mut in_flight: Vec<(Exercise, Started, String)> = Vec::new();
    let finish = |(exercise, started, context): (Exercise, Started, String)| {
        exercise.check(&started(), &context)
    };
    for _ in 0..calls {
        if shared.u8(..25) == 0 {
            let new = derive(
                derived.get(shared.usize(..=derived.len())).unwrap_or(world),
                &mut shared,
                &mut own,
            );
            derived.insert(0, new);
            derived.truncate(MOST_COMMUNICATORS);
        }
        let comm = derived.get(shared.usize(..=derived.len())).unwrap_or(world);
        let collective = Collective::ALL[shared.usize(..Collective::ALL.len())];
        let exercise = Exercise::new(collective, shared.u64(..), comm);
        let algorithm = pick(collective, comm, &exercise, shared.fork());
        let context = format!(
            "job {seed}, {comm:?}, {}",
            algorithm.as_ref().map_or("the profile's choice".into(), Algorithm::to_string)
        );
        if shared.u8(..8) == 0 {
            exercise.share(comm);
        }
        comm.force(collective, algorithm);
        if own.u8(..50) == 0 {
            std::thread::sleep(Duration::from_micros(own.u64(..3000)));
        }
        if shared.bool() {
            exercise.check(&exercise.run(comm).expect(&context), &context);
        } else {
            let started = exercise.start(comm).expect(&context);
            in_flight.push((exercise, started, context));
        }
        comm.force(collective, None);
        while in_flight.len() > MOST_IN_FLIGHT || (!in_flight.is_empty() && own.u8(..8) == 0) {
            finish(in_flight.swap_remove(own.usize(..in_flight.len())));
        }
    }
    in_flight.into_iter().for_each(finish);
}

fn derive(parent: &Communicator, shared: &mut Rng, own: &mut Rng) -> Communicator {
    match shared.u8(..3) {
        0 => parent.dup(),
        1 => parent.idup().and_then(|request| request.wait()),
        _ => parent.split(Some(own.usize(..4) / 3), own.i64(..)).map(|part| part.expect("a color")),
    }
    .expect("a free context")
}

/// Any variant that fits, with any transport; or now and then no algorithm.
fn pick(
    collective: Collective,
    comm: &Communicator,
    exercise: &Exercise,
    mut random: Rng,
) -> Option<Algorithm> {
    let situation = exercise.situation(comm);
    // The variants' segments are a few bytes long, so long messages get the tuner's candidates.
    let mut variants = match exercise.bytes() {
        ..=512 => catalog::variants(collective, comm.layout()),
        bytes => catalog::candidates(collective, comm.layout(), bytes),
    };
    variants.retain(|algorithm| algorithm.fits(&situation).is_ok());
    let copy = CopyMode::ALL.get(random.usize(..2 * CopyMode::ALL.len())).copied();
    let protocol = Protocol::ALL.get(random.usize(..2 * Protocol::ALL.len())).copied();
    let transport = Transport { copy, fragment_bytes: random.bool().then_some(1024), protocol };
    let algorithm = random.choice(variants).filter(|_| random.u8(..8) > 0)?;
    Some(algorithm.with_transport(transport))
}
