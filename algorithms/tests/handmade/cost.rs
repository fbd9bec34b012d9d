//! The cost model against closed forms. Its numbers here are whole, so times are exact.

use collsel_algorithms::cost::{Link, Model};
use collsel_algorithms::schedule::Side;
use collsel_algorithms::schedule::Step::{Await, Signal, Wait};
use collsel_algorithms::{Algorithm, Case, Collective, Schedule};

use crate::steps::*;

const NEAR: Link = Link { latency_us: 7.0, overhead_us: 0.0, us_per_byte: 2.0 };
const FAR: Link = Link { latency_us: 1000.0, overhead_us: 0.0, us_per_byte: 5.0 };
const MODEL: Model =
    Model { inside_node: NEAR, between_nodes: FAR, copy_us_per_byte: 1.0, reduce_us_per_byte: 3.0 };

/// The time of one message of 100 bytes on each kind of link.
const NEAR_US: f64 = 7.0 + 200.0;
const FAR_US: f64 = 1000.0 + 500.0;

fn time_us(layout: &str, schedules: &[Schedule]) -> f64 {
    MODEL.schedules_us(&layout.parse().unwrap(), schedules)
}

fn sender(to: usize) -> Schedule {
    once(&[send(to, input(0..100)), Wait])
}

fn receiver(from: usize) -> Schedule {
    once(&[recv(from, output(0..100)), Wait])
}

#[test]
fn one_message() {
    let pair = [sender(1), receiver(0)];
    assert_eq!(time_us("1x2", &pair), NEAR_US);
    assert_eq!(time_us("2x1", &pair), FAR_US);
    let model = Model { between_nodes: Link { overhead_us: 11.0, ..FAR }, ..MODEL };
    assert_eq!(model.schedules_us(&"2x1".parse().unwrap(), &pair), 11.0 + FAR_US + 11.0);
}

#[test]
fn a_late_receiver_does_not_pay_the_latency_again() {
    let late = once(&[copy(input(0..2000), scratch(0..2000)), recv(0, output(0..100)), Wait]);
    assert_eq!(time_us("2x1", &[sender(1), late]), 2000.0 + 500.0);
}

#[test]
fn links_are_full_duplex_and_cores_are_not() {
    let exchange = |peer| once(&[send(peer, input(0..100)), recv(peer, output(0..100)), Wait]);
    assert_eq!(time_us("2x1", &[exchange(1), exchange(0)]), FAR_US);
    assert_eq!(time_us("1x2", &[exchange(1), exchange(0)]), NEAR_US + 200.0);
}

#[test]
fn a_nodes_ranks_share_its_link() {
    let pairs = [sender(2), sender(3), receiver(0), receiver(1)];
    assert_eq!(time_us("4x1", &pairs), FAR_US);
    assert_eq!(time_us("2+1+1", &pairs), FAR_US + 500.0);
    assert_eq!(time_us("1+1+2", &pairs), FAR_US + 500.0);
}

#[test]
fn a_multicast_is_written_once_inside_a_node() {
    let data = input(0..100);
    let with_root = |root| [root, receiver(0), receiver(0), receiver(0)];
    let together = with_root(once(&[multicast(&[1, 2, 3], data), Wait]));
    let apart = with_root(once(&[send(1, data), send(2, data), send(3, data), Wait]));
    assert_eq!(time_us("1x4", &together), NEAR_US);
    assert_eq!(time_us("1x4", &apart), NEAR_US + 2.0 * 200.0);
    assert_eq!(time_us("4x1", &together), FAR_US + 2.0 * 500.0);
}

#[test]
fn local_work_takes_the_core_whatever_the_strand() {
    let packing = [strided(input(0..10), scratch(0..10), 4, [20, 10])];
    let adding = [reduce(input(0..100), output(0..100), output(0..100))];
    assert_eq!(time_us("1x1", &[strands(&[&packing, &adding])]), 40.0 + 300.0);
    let reducer = once(&[recv_reduce(0, Side::Left, input(0..100), output(0..100)), Wait]);
    assert_eq!(time_us("2x1", &[sender(1), reducer]), FAR_US + 300.0);
}

#[test]
fn a_pipeline_fills_and_then_yields_a_segment_at_a_time() {
    let model = Model { between_nodes: Link { latency_us: 0.0, ..FAR }, ..MODEL };
    let (segments, segment) = (10, moving(output(0..100)));
    let relay = |rank: usize| {
        looped(
            segments,
            &[
                &[recv(rank - 1, segment), Wait, Signal(0)],
                &[Await(0), send(rank + 1, segment), Wait],
            ],
        )
    };
    let [first, last] =
        [send(1, segment), recv(2, segment)].map(|step| looped(segments, &[&[step, Wait]]));
    let time_us = model.schedules_us(&"4x1".parse().unwrap(), &[first, relay(1), relay(2), last]);
    assert_eq!(time_us, (10.0 + 2.0) * 500.0);
}

#[test]
fn a_deadlock_takes_for_ever() {
    assert_eq!(time_us("2x1", &[receiver(1), receiver(0)]), f64::INFINITY);
}

#[test]
fn logarithmic_algorithms_of_the_catalog() {
    let estimate_us = |model: Model, collective, name, layout: &str| {
        let algorithm = Algorithm::parse(collective, name).unwrap();
        model.case_us(&algorithm, &layout.parse().unwrap(), &Case::even(collective, 100))
    };
    assert_eq!(estimate_us(MODEL, Collective::Barrier, "dissemination", "13x1"), 4.0 * 1000.0);
    assert_eq!(estimate_us(MODEL, Collective::Bcast, "binomial", "16x1"), 4.0 * FAR_US);
}
