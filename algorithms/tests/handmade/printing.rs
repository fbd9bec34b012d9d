//! Schedules as text and as SimGrid traces.

use collsel_algorithms::cost::Model;
use collsel_algorithms::schedule::Step::{Await, Signal, Wait};
use collsel_algorithms::schedule::{Phase, Side, Span};
use collsel_algorithms::{Schedule, simgrid_traces};

use crate::steps::*;

fn traces(schedules: &[Schedule]) -> Vec<String> {
    let layout = format!("{}x1", schedules.len()).parse().unwrap();
    simgrid_traces(&Model::default(), &layout, schedules)
}

#[test]
fn text_shows_loops_as_loops() {
    let segment = moving(output(0..8));
    let backwards = Span { advance: -8, ..output(24..32) };
    let mut schedule = looped(
        4,
        &[
            &[recv_reduce(1, Side::Left, moving(input(0..8)), segment), Wait, Signal(0)],
            &[Await(0), on_lane(1, send(2, backwards)), Wait],
        ],
    );
    let steps = vec![
        strided(input(0..4), scratch(0..4), 3, [8, 4]),
        reduce(input(0..4), scratch(0..4), segment),
        multicast(&[1, 2], scratch(0..12)),
        recv(3, scratch(0..0)),
        Wait,
    ];
    schedule.strands[1].phases.push(Phase { passes: 1, steps });
    let expected = "\
scratch: 4096 bytes
strand 0:
  for i in 0..4:
    receive output[0..8]+8i = (from 1) ∘ input[0..8]+8i
    wait
    signal event 0
strand 1:
  for i in 0..4:
    await event 0
    send output[24..32]-8i to 2 on lane 1
    wait
  copy input[0..4]+8k to scratch[0..4]+4k for k in 0..3
  reduce output[0..8] = input[0..4] ∘ scratch[0..4]
  multicast scratch[0..12] to [1, 2]
  receive nothing from 3
  wait
";
    assert_eq!(schedule.to_string(), expected);
    assert_eq!(idle().to_string(), "nothing to do\n");
}

#[test]
fn a_multicast_is_traced_as_sends() {
    let receiver = || once(&[recv(0, output(0..8)), Wait]);
    let traces = traces(&[once(&[multicast(&[1, 2], output(0..8)), Wait]), receiver(), receiver()]);
    let root = "0 init\n0 isend 1 0 8 6\n0 isend 2 0 8 6\n0 wait 0 1 0\n0 wait 0 2 0\n0 finalize\n";
    assert_eq!(traces[0], root);
    assert_eq!(traces[2], "2 init\n2 irecv 0 0 8 6\n2 wait 0 2 0\n2 finalize\n");
}

#[test]
fn a_strand_that_waits_does_not_hold_up_another() {
    let data = scratch(0..8);
    // One strand after the other, rank 0 would wait for an answer to what it has not yet asked.
    let asker = strands(&[&[recv(1, output(0..8)), Wait], &[on_lane(1, send(1, data)), Wait]]);
    let answerer = once(&[on_lane(1, recv(0, data)), Wait, send(0, data), Wait]);
    assert_eq!(
        traces(&[asker, answerer])[0],
        "0 init\n0 irecv 1 0 8 6\n0 isend 1 1 8 6\n0 wait 0 1 1\n0 wait 1 0 0\n0 finalize\n"
    );
}
