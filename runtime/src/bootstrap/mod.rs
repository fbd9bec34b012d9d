//! Makes a runtime. Whatever can differ between ranks is settled here by all of them together.
//!
//! There is no barrier, only the exchanges that carry something. None is needed: a rank learns
//! that shared memory is agreed only after every rank has mapped it, and messages for a rank that
//! is still on its way wait in its rings, or in the MPI library.

mod hardware;
mod options;
mod roster;

use std::io;
use std::time::Duration;

use collsel_algorithms::Layout;
use collsel_profiles::{Device, Parameters, Stack};
use collsel_system::{memory, say};
use serde::{Deserialize, Serialize};

pub use hardware::detect_device;
pub use options::Options;

use crate::operation::trace::Trace;
use crate::operation::{Endpoint, Experiment, Facts, Runtime, Settled};
use crate::pmpi::{hook, library};
use crate::progress::{Callers, Contexts, Engine, Helper, WaitPolicy};
use crate::team::{Group, Members};
use crate::transport::shm::{Geometry, Handshake, Member, SharedMemory};
use crate::transport::{Network, Tag, Transports, decode, encode};
use crate::{Error, Result};
use hardware::Hardware;
use roster::{Report, Roster};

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
    /// Whether `get` and `put` have been set up between nodes, and work.
    pub one_sided: bool,
    /// What is not as it was asked for, and why.
    pub warnings: Vec<String>,
}

/// Collective: this rank's end of all the ranks of `network`, and what they run on. `layout` stands
/// in for the machine's.
pub fn establish(
    mut network: Box<dyn Network>,
    layout: Option<Layout>,
    options: &Options,
) -> Result<(Endpoint, Machine)> {
    let has_mpi = network.comms().is_some();
    let rank = network.rank();
    let handshake = Handshake::new(rank);
    let shared = network.share_on_node(bytemuck::bytes_of(&handshake.member).into());
    let neighbours: Vec<Member> =
        shared.iter().map(|bytes| bytemuck::pod_read_unaligned(bytes)).collect();
    let local_rank = neighbours.iter().position(|it| it.rank == rank).expect("its own node");
    let report = Report {
        node: network.node(),
        hardware: Hardware::detect(),
        nonblocking: options.nonblocking,
        one_sided: options.one_sided,
        lacks_threads: options.callers == Callers::Concurrent
            && has_mpi
            && !library::allows_threads(),
    };
    let reports: Vec<Report> =
        network.gather(encode(&report)).iter().map(|bytes| decode(bytes)).collect();
    let verdict = if rank == 0 {
        encode(&Roster::take(&reports, library::name(), options))
    } else {
        Vec::new()
    };
    let roster: Roster =
        decode::<Result<_, String>>(&network.broadcast(verdict)).map_err(|message| {
            network.close();
            Error::Configuration(message)
        })?;

    let layout = layout.unwrap_or_else(|| roster.layout());
    let Roster { mut machine, stack, nonblocking, one_sided, .. } = roster;
    let stack = Stack::decode(&stack)?;
    let parameters = stack.parameters(layout.shape());
    let group = Group { members: Members::all(layout.size()), layout, rank };
    let wants_single_copy = stack.asks_for_single_copy(group.layout.shape());
    let shm = (parameters.shared_memory && group.layout.shape().ranks_per_node > 1)
        .then(|| {
            share_memory(
                &mut *network,
                &handshake,
                (neighbours, local_rank),
                &parameters,
                wants_single_copy,
                &mut machine,
            )
        })
        .flatten();
    let lacks_memory = group.layout.shape().ranks_per_node > 1 && !machine.shared_memory;
    let stack = if lacks_memory { stack.without_shared_memory() } else { stack };
    let shape = group.layout.shape();
    let is_asked = stack.asks_for_one_sided(shape);
    if has_mpi
        && shape.nodes > 1
        && (one_sided || is_asked)
        && parameters.one_sided_bytes < usize::MAX
    {
        let opened = network.open_one_sided(&parameters);
        machine.one_sided = opened.is_ok();
        machine.warnings.extend(opened.err().filter(|_| is_asked).map(|why| {
            let why = why.lines().next().unwrap_or_default();
            format!("MPI's one-sided calls do not work here ({why}), so network_protocol is send")
        }));
    }
    let is_local = shape.nodes == 1 && (machine.shared_memory || shape.ranks_per_node == 1);
    // Without a hook, nonblocking calls in MPI's terms are the library's.
    let helper = (parameters.progress_thread && (!options.has_abi || hook::is_offered()))
        .then(|| start_helper(&mut *network, &parameters, local_rank, is_local, &mut machine))
        .flatten();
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
    let Machine {
        device,
        binding,
        oversubscribed,
        one_host,
        shared_memory,
        single_copy,
        one_sided,
        ..
    } = machine.clone();
    let experiment = Experiment::new(
        &stack,
        Facts { device, binding, oversubscribed, one_host, shared_memory, single_copy, one_sided },
        rank,
    );
    let is_contended = machine.oversubscribed || has_mpi && library::was_told_to_yield();
    let policy = WaitPolicy::new(&parameters, is_contended, has_mpi);
    let engine = Engine::new(Transports::new(network, shm, &parameters), contexts);
    let settled = Settled {
        engine,
        callers: options.callers,
        policy,
        nonblocking: nonblocking || helper.is_some(),
        helper,
        world: group,
        stack,
        trace,
        experiment,
        has_abi: options.has_abi,
    };
    Ok((Endpoint::first(Runtime::new(settled)), machine))
}

/// Collective: connects this rank to the `members` of its node, as far as every node can.
fn share_memory(
    network: &mut dyn Network,
    handshake: &Handshake,
    (members, index): (Vec<Member>, usize),
    parameters: &Parameters,
    wants_single_copy: bool,
    machine: &mut Machine,
) -> Option<SharedMemory> {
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

    // The kernel's leave depends on the caller and on the target, and round the ring each is both.
    let access = if alone { Ok(()) } else { members[(index + 1) % members.len()].prove_access() };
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

/// Collective: a progress thread on every rank, or on none. If the job `is_local`, it needs no MPI.
fn start_helper(
    network: &mut dyn Network,
    parameters: &Parameters,
    local_rank: usize,
    is_local: bool,
    machine: &mut Machine,
) -> Option<Helper> {
    let allows = network.comms().is_none() || library::allows_concurrent_threads();
    let may_call_mpi = network.least(allows.into()) == 1;
    let cpu = parameters.progress_cpus.iter().cycle().nth(local_rank).copied();
    let pause = Duration::from_micros(parameters.progress_pause_us as u64);
    let helper = agree(network, Helper::start(cpu, pause, may_call_mpi));
    machine.warnings.extend(match &helper {
        Err(why) => Some(format!("no progress thread ({why})")),
        Ok(_) => (!may_call_mpi && !is_local).then(|| {
            "the progress thread moves only calls within a node, since MPI does not give MPI_THREAD_MULTIPLE; ask \
             for that level, or under the preload library give every rank COLLSEL_PROGRESS_THREAD=1"
                .into()
        }),
    });
    helper.ok()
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
