//! Makes a runtime. Whatever can differ between ranks is settled here by all of them together.
//!
//! There is no barrier, only the exchanges that carry something. None is needed: a rank learns
//! that shared memory is agreed only after every rank has mapped it, and messages for a rank that
//! is still on its way wait in its rings, or in the MPI library.

mod census;
mod hardware;

use std::io;

use collsel_algorithms::Layout;
use collsel_profiles::{Device, Parameters, Stack};
use collsel_system::{memory, say};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use hardware::detect_device;

use crate::engine::{Contexts, Engine, Patience, Wires};
use crate::group::Group;
use crate::network::Network;
use crate::network::mpi::Admission;
use crate::runtime::{Callers, Lock, Polls, Runtime};
use crate::shm::{Geometry, Handshake, Member, SharedMemory};
use crate::tag::Tag;
use crate::trace::Trace;
use crate::{Error, Options, Result};
use census::{Census, Report};
use hardware::Hardware;

/// What the job runs on. It is the same on every rank.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Machine {
    /// The fingerprint that profiles are matched against.
    pub device: Device,
    /// What the ranks are bound to: `core`, `l3`, `numa`, `package` or `none`. If they
    /// differ, the kinds are joined by `" + "`.
    pub binding: String,
    /// Whether some ranks have to share a hardware thread.
    pub oversubscribed: bool,
    /// Whether all ranks run on one kernel, and so read the same clock.
    pub one_host: bool,
    /// Whether ranks on one node talk through shared memory.
    pub shared_memory: bool,
    /// Whether the kernel lets them copy from and to each other's memory.
    pub single_copy: bool,
    /// What is not as it was asked for, and why.
    pub warnings: Vec<String>,
}

/// What the caller knows about the network that the network cannot say itself.
pub struct Host {
    /// The MPI library's name and version.
    pub mpi: String,
    pub allows_threads: bool,
    /// Whether the user has told the library not to spin.
    pub yields: bool,
    /// Present over MPI.
    pub admission: Option<Admission>,
    /// A layout to use instead of the machine's.
    pub layout: Option<Layout>,
}

/// Collective: the runtime over `network`, and the group of all its ranks.
pub fn establish(
    mut network: Box<dyn Network>,
    host: Host,
    options: &Options,
) -> Result<(Runtime, Group)> {
    let rank = network.rank();
    let handshake = Handshake::new(rank);
    let report = Report {
        node: network.node(),
        hardware: Hardware::detect(),
        member: handshake.member,
        nonblocking: options.nonblocking,
        lacks_threads: options.callers == Callers::Concurrent && !host.allows_threads,
    };
    let reports: Vec<Report> =
        network.gather(encode(&report)).iter().map(|bytes| decode(bytes)).collect();
    let verdict =
        if rank == 0 { encode(&Census::take(&reports, host.mpi, options)) } else { Vec::new() };
    let census: Census =
        decode::<Result<_, String>>(&network.broadcast(verdict)).map_err(|message| {
            network.close();
            Error::Configuration(message)
        })?;

    let layout = host.layout.unwrap_or_else(|| census.layout());
    let Census { mut machine, stack, nonblocking, members, .. } = census;
    let stack = Stack::decode(&stack)?;
    let parameters = stack.parameters(layout.shape());
    let group = Group { layout, members: (0..network.size()).collect(), rank };
    let neighbours = group.neighbours().iter().map(|&rank| members[rank]).collect();
    let wants_single_copy = stack.asks_for_single_copy(group.layout.shape());
    let shm = (parameters.shared_memory && group.layout.shape().ranks_per_node > 1)
        .then(|| {
            share_memory(
                &mut *network,
                &handshake,
                neighbours,
                &parameters,
                wants_single_copy,
                &mut machine,
            )
        })
        .flatten();
    let lacks_memory = group.layout.shape().ranks_per_node > 1 && !machine.shared_memory;
    let stack = if lacks_memory { stack.without_shared_memory() } else { stack };
    if rank == 0 && !options.quiet {
        stack
            .warnings()
            .iter()
            .chain(&machine.warnings)
            .for_each(|warning| say(format_args!("warning: {warning}")));
    }

    let mut contexts = Contexts::new(Tag::contexts(network.tag_upper_bound()));
    contexts.hold(0);
    let trace = stack.trace_name().map(|name| Trace::new(name, rank));
    let (traces, threads) = (trace.is_some(), options.callers == Callers::Concurrent);
    let patience =
        Patience::new(&parameters, machine.oversubscribed || host.yields, network.has_native());
    let wires = Wires::new(network, shm, &parameters);
    let runtime = Runtime {
        lock: Lock::new(Engine::new(wires, contexts, trace), options.callers),
        polls: Polls::default(),
        patience,
        admission: host.admission,
        nonblocking,
        threads,
        traces,
        parameters,
        stack,
        machine,
    };
    Ok((runtime, group))
}

/// Collective: connects this rank to the `members` of its node, as far as every node can.
fn share_memory(
    network: &mut dyn Network,
    handshake: &Handshake,
    members: Vec<Member>,
    parameters: &Parameters,
    wants_single_copy: bool,
    machine: &mut Machine,
) -> Option<SharedMemory> {
    let rank = network.rank();
    let index = members.iter().position(|member| member.rank == rank).expect("its own node");
    let (geometry, alone) = (Geometry::new(members.len(), parameters), members.len() == 1);
    let sent = match index {
        _ if alone => Ok(()),
        0 => check_room(geometry).and_then(|()| handshake.distribute(&members, geometry)),
        _ => check_room(geometry),
    };
    let attached = agree(network, sent).and_then(|()| {
        agree(network, (!alone).then(|| handshake.attach(&members, index, geometry)).transpose())
    });
    let segment = attached
        .map_err(|why| {
            machine
                .warnings
                .push(format!("no shared memory ({why}); ranks on a node will talk through MPI"))
        })
        .ok()?;
    machine.shared_memory = true;

    let mut others = members.iter().filter(|member| member.rank != rank);
    let access = others.try_for_each(Member::prove_access);
    match agree(network, access) {
        Ok(()) => machine.single_copy = true,
        Err(_) if !wants_single_copy => {}
        Err(why) => machine.warnings.push(format!(
            "ranks cannot reach each other's memory ({why}), so large messages will go through \
             packets; single copy needs ptrace permission and one PID namespace for each node"
        )),
    }
    Some(SharedMemory::new(segment?, members, index, parameters, machine.single_copy))
}

/// Fails if the node's segment would take over half of what a control group has left. The program
/// has yet to allocate its own data, and passing the limit kills a process.
fn check_room(geometry: Geometry) -> io::Result<()> {
    let bytes = geometry.segment_bytes() as u64;
    match memory::limits().iter().map(|limit| limit.free_bytes).min() {
        Some(free_bytes) if bytes > free_bytes / 2 => Err(io::Error::other(format!(
            "it takes {bytes} bytes, and the control group's memory limit leaves {free_bytes}"
        ))),
        _ => Ok(()),
    }
}

/// Collective: this rank's value if all succeeded, and otherwise the first failure.
fn agree<T>(network: &mut dyn Network, outcome: io::Result<T>) -> Result<T, String> {
    let own = outcome.as_ref().err().map(|error| format!("rank {}: {error}", network.rank()));
    if network.least(own.is_none().into()) == 1 {
        return Ok(outcome.expect("all succeeded"));
    }
    let failures = network.gather(own.unwrap_or_default().into_bytes());
    let first = failures.into_iter().find(|failure| !failure.is_empty()).unwrap_or_default();
    Err(String::from_utf8_lossy(&network.broadcast(first)).into_owned())
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("all ranks must run the same version of collsel")
}
