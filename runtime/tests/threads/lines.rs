//! The shared cache lines that a rank touches in a call follow from its schedule, not from the
//! number of ranks on the node.

use std::collections::BTreeSet;
use std::time::Duration;

use collsel::algorithms::Collective::{self, Allreduce, Barrier, Bcast, Gather, Scatter};
use collsel::algorithms::schedule::Step;
use collsel::algorithms::{Algorithm, Problem, Rank};
use collsel::op::Sum;
use collsel::{Communicator, call, testing};

use crate::{force, options, pattern};

const RANKS: [&str; 3] = ["4", "16", "128"];
/// Every wait is a long one from its start, and so does all that a long wait does.
const IMPATIENT: &str = "spin_us=0 yield_us=0 packet_bytes=2k";
const PACKET_BYTES: usize = 2048;
const WINDOW_PACKETS: usize = 2;

/// A header, the receipt, and either the next header or the flag that says that the peer has left.
const LINES_PER_MESSAGE: usize = 3;
/// Besides: the packet's link, and those of a window of packets that come back.
const LINES_PER_PACKET: usize = LINES_PER_MESSAGE + 1 + WINDOW_PACKETS;
/// This rank's pool, four holders' receipts, one packet of theirs, and a victim's pool.
const LINES_PER_SEARCH: usize = 7;

/// A collective and its algorithm, on blocks of so many `u64`, with root 0.
#[derive(Clone, Copy, Debug)]
struct Case(Collective, &'static str, usize);

#[test]
fn a_call_touches_only_the_lines_of_the_messages_that_its_schedule_names() {
    let cases = [
        Case(Barrier, "dissemination", 0),
        Case(Allreduce, "recursive_doubling", 1),
        Case(Allreduce, "recursive_doubling", 256),
        Case(Bcast, "binomial", 1),
        Case(Bcast, "binomial", 256),
        Case(Bcast, "shared_tree", 1),
        Case(Gather, "linear", 1),
    ];
    for ranks in RANKS {
        let options = options(&format!("{IMPATIENT} window_packets={WINDOW_PACKETS}"));
        testing::run_with(ranks, options, |comm| {
            for case in cases {
                (0..2).for_each(|_| case.run(comm, false));
                case.check(comm, false);
                dawdle_at_root(comm);
                case.check(comm, false);
                case.check(comm, true);
            }
        });
    }
}

#[test]
fn a_rank_that_waits_for_a_packet_does_not_go_through_the_pools() {
    for ranks in RANKS {
        let options = options(&format!("{IMPATIENT} pool_packets=1 reserve_packets=1"));
        let failed_steals = testing::run_with(ranks, options, |comm| {
            dawdle_at_root(comm);
            Case(Gather, "linear", 4 * 256).check(comm, false);
            comm.counters().failed_steals
        });
        assert!(failed_steals.iter().any(|&count| count > 0), "the packets never ran out");
    }
}

#[test]
fn a_rank_whose_packets_everybody_holds_does_not_ask_them_all() {
    for ranks in RANKS {
        // The scatter takes the root's last packet.
        let pool_packets = ranks.parse::<usize>().unwrap() - 2;
        let options =
            options(&format!("{IMPATIENT} reserve_packets=1 pool_packets={pool_packets}"));
        testing::run_with(ranks, options, |comm| {
            Case(Scatter, "linear", 256).run(comm, false);
            Case(Bcast, "chain", 256).check(comm, false);
        });
    }
}

/// Keeps the other ranks waiting for many turns.
fn dawdle_at_root(comm: &Communicator) {
    if comm.rank() == 0 {
        std::thread::sleep(Duration::from_millis(40));
    }
}

impl Case {
    /// Makes the call, and holds the lines that it touches against this rank's schedule.
    fn check(self, comm: &Communicator, nonblocking: bool) {
        let lines = testing::lines_touched(|| self.run(comm, nonblocking));
        let (messages, bytes) = (self.messages(comm), self.2 * size_of::<u64>());
        let most = if bytes <= comm.parameters().inline_bytes {
            messages.len() * LINES_PER_MESSAGE
        } else {
            messages.len() * bytes.div_ceil(PACKET_BYTES) * LINES_PER_PACKET + LINES_PER_SEARCH
        };
        // A message that came early may have been copied aside by an earlier call.
        let receivers = messages.iter().filter(|(_, sends)| *sends).collect::<BTreeSet<_>>().len();
        assert!(
            (receivers..=most).contains(&lines),
            "{self:?} on {comm:?} touched {lines} lines for {} messages",
            messages.len()
        );
    }

    fn run(self, comm: &Communicator, nonblocking: bool) {
        let Self(collective, algorithm, count) = self;
        if comm.choice(collective, 0).unwrap().algorithm != self.algorithm() {
            force(comm, collective, algorithm);
        }
        let (own, all) = (pattern(comm.rank(), count), vec![0; count * comm.size()]);
        macro_rules! run {
            ($name:ident($($argument:expr),*)) => {
                if nonblocking {
                    drop(comm.start(call::$name($($argument),*)).unwrap())
                } else {
                    comm.$name($($argument),*).unwrap()
                }
            };
        }
        match collective {
            Barrier => run!(barrier()),
            Allreduce => run!(allreduce(own, vec![0; count], Sum)),
            Bcast => run!(bcast(own, 0)),
            Gather => run!(gather(own, all, 0)),
            Scatter => run!(scatter(all, own, 0)),
            _ => unreachable!("no case has {collective}"),
        }
    }

    fn algorithm(self) -> Algorithm {
        Algorithm::parse(self.0, self.1).unwrap()
    }

    /// The peer of each message in this rank's schedule, and whether this rank sends it.
    fn messages(self, comm: &Communicator) -> Vec<(Rank, bool)> {
        let element_bytes = if self.0.reduces() { size_of::<u64>() } else { 1 };
        let problem = Problem { element_bytes, ..Problem::even(self.0, self.2 * size_of::<u64>()) };
        let schedule = self.algorithm().schedule(comm.layout(), comm.rank(), &problem);
        let steps = schedule.strands.iter().flat_map(|strand| strand.unrolled());
        let messages = steps.flat_map(|(step, _)| match step {
            Step::Send { to, .. } => vec![(*to, true)],
            Step::Multicast { to, .. } => to.iter().map(|&to| (to, true)).collect(),
            Step::Recv { from, .. } | Step::RecvReduce { from, .. } => vec![(*from, false)],
            _ => vec![],
        });
        messages.collect()
    }
}
