//! SimGrid's time-independent traces.

use crate::cost::{Happening, Model};
use crate::transfer::Channel;
use crate::{Layout, Rank, Schedule};

/// SimGrid's number for `MPI_BYTE`.
const BYTE_TYPE: u8 = 6;

/// One trace for each rank's schedule, for `smpirun -replay`.
///
/// A trace holds the messages alone, with lanes as tags and a multicast as one send to each of its
/// ranks. It is sequential, so strands are merged in the order in which they act under `model`:
/// that order cannot deadlock, and strands overlap as they do there. The nearer the model is to the
/// simulated platform, the less one strand's wait holds up another.
pub fn simgrid_traces(model: &Model, layout: &Layout, schedules: &[Schedule]) -> Vec<String> {
    let mut traces: Vec<_> = (0..schedules.len()).map(|rank| format!("{rank} init\n")).collect();
    let runners = schedules.iter().map(|schedule| schedule.strands.len()).sum();
    let mut in_flight: Vec<Vec<(Rank, Channel)>> = vec![Vec::new(); runners];
    model.simulate(layout, schedules, |happening| match happening {
        Happening::Step(at) => {
            let Some(transfer) = at.step.transfer() else { return };
            let (rank, bytes) = (at.rank, transfer.span.bytes);
            for (channel @ (from, to, tag), sends) in at.step.channels(rank) {
                let (action, peer) = if sends { ("isend", to) } else { ("irecv", from) };
                traces[rank] += &format!("{rank} {action} {peer} {tag} {bytes} {BYTE_TYPE}\n");
                in_flight[at.runner].push((rank, channel));
            }
        }
        Happening::RoundEnd { runner } => {
            for (rank, (from, to, tag)) in in_flight[runner].drain(..) {
                traces[rank] += &format!("{rank} wait {from} {to} {tag}\n");
            }
        }
    });
    for (rank, trace) in traces.iter_mut().enumerate() {
        *trace += &format!("{rank} finalize\n");
    }
    traces
}
