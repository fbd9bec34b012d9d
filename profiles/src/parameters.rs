//! Every parameter, declared once. The variables, `collsel params`, docs/parameters.md and the
//! JSON Schema follow.

use collsel_algorithms::{Collective, CopyMode, Protocol};

use crate::groups::Groups;
use crate::values::{Count, Cpus, Domain, Kind, Size, Switch, UNLIMITED, Words};
use crate::yaml::normalize;
use crate::{Error, NodeGroups};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const GIB: usize = 1 << 30;

macro_rules! parameters {
    ($($(#[doc = $help:literal])+ $name:ident: $type:ty = $default:expr, $kind:expr;)*) => {
        /// The value of every parameter, once the layers have had their say.
        ///
        /// An unlimited size is `usize::MAX`.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct Parameters {
            $($(#[doc = $help])+ pub $name: $type,)*
        }

        impl Default for Parameters {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        impl Parameter {
            /// Every parameter, in the order of the reference page.
            pub const ALL: &[Self] = &[$(Self {
                name: stringify!($name),
                help: concat!($($help),+).trim_ascii(),
                domain: || $kind.domain(),
                get: |all| $kind.show(Clone::clone(&all.$name)),
                set: |all, text| $kind.parse(text).map(|value| all.$name = value),
            },)*];
        }
    };
}

parameters! {
    /// On several nodes, a bcast above this size passes over rules that say `smp`.
    max_smp_bcast_bytes: usize = UNLIMITED, Size(0..=UNLIMITED);
    /// On several nodes, a reduce above this size passes over rules that say `smp`.
    max_smp_reduce_bytes: usize = UNLIMITED, Size(0..=UNLIMITED);
    /// On several nodes, an allreduce above this size passes over rules that say `smp`.
    max_smp_allreduce_bytes: usize = UNLIMITED, Size(0..=UNLIMITED);
    /// A call passes over rules whose algorithm may take more scratch than this on a rank, unless
    /// that is at most eight times the call's longest buffer.
    max_scratch_bytes: usize = 64 * MIB, Size(0..=UNLIMITED);
    /// Floating-point reductions give the same bits for a rank count, whatever the size, placement
    /// or profile.
    reproducible: bool = false, Switch;
    /// The racks or switches that hold the nodes. Hierarchical algorithms treat them as a level.
    node_groups: NodeGroups = NodeGroups::default(), Groups;
    /// No collective's buffer is in a GPU's memory, so the preload library may serve a program
    /// that has a GPU runtime loaded.
    host_buffers: bool = false, Switch;
    /// Ranks of one node talk through shared memory. Without it, everything goes through MPI.
    shared_memory: bool = true, Switch;
    /// Messages up to this size travel in the ring of cache lines that joins two ranks.
    inline_bytes: usize = 256, Size(0..=4 * KIB);
    /// The size of one shared-memory packet.
    packet_bytes: usize = 32 * KIB, Size(256..=MIB);
    /// The most that is put into one packet. Less lets the receiver start sooner.
    fragment_bytes: usize = 32 * KIB, Size(256..=UNLIMITED);
    /// Packets in each rank's pool, besides its reserve.
    pool_packets: usize = 48, Count(1..=4096);
    /// Packets that never leave their rank, so that it can always send. They take turns, so with
    /// more of them a line has longer to leave its last reader's cache.
    reserve_packets: usize = 8, Count(1..=4096);
    /// The most packets in flight to one peer.
    window_packets: usize = 8, Count(1..=UNLIMITED);
    /// From this message size a used packet goes back to its owner; below, it stays with the
    /// receiver.
    return_to_owner_bytes: usize = 0, Size(0..=UNLIMITED);
    /// Two ranks that send each other as many packets in one round keep them, whatever the size:
    /// each then writes to lines that are already in its cache.
    swap_packets: bool = true, Switch;
    /// Packets from this size are written by the CPU's string move, which need not fetch the lines
    /// that it overwrites. Shorter ones are written by a loop that fetches them ahead of time.
    string_move_bytes: usize = 2 * KIB, Size(0..=UNLIMITED);
    /// Messages from this size bypass the cache on their way to a far peer. Below it, a rank takes
    /// its next packet into its cache ahead of time.
    streaming_bytes: usize = 4 * KIB, Size(0..=UNLIMITED);
    /// A round in which a rank receives and copies this much inside its node writes it past the
    /// cache. That pays once the cache could not have kept it.
    streaming_round_bytes: usize = 16 * MIB, Size(0..=UNLIMITED);
    /// A peer is far while a load of a line that it wrote takes this many nanoseconds.
    far_ns: usize = 70, Count(0..=UNLIMITED);
    /// How much one peer may send ahead, in messages that no receive awaits yet.
    unmatched_bytes: usize = 256 * KIB, Size(0..=UNLIMITED);
    /// Who has the kernel copy a large message: the receiver (`get`), the sender (`put`) or both
    /// (`split`). With `packets`, nobody does unless an algorithm's name asks for it.
    single_copy: CopyMode = CopyMode::Get, Words(&CopyMode::ALL);
    /// Messages from this size are copied once, by the kernel.
    single_copy_bytes: usize = UNLIMITED, Size(0..=UNLIMITED);
    /// The most single-copy transfers in flight per rank.
    single_copy_transfers: usize = 8, Count(1..=UNLIMITED);
    /// Messages from this size that lie in a shared buffer, as from `Communicator::allocate`, are read
    /// there by a near receiver, in place of packets or the kernel's copy.
    direct_read_bytes: usize = 128 * KIB, Size(1..=UNLIMITED);
    /// `MPI_Alloc_mem` gives shared buffers from that size. The program must not read them in the
    /// child of a fork, discard their pages with `madvise`, or give them to `free`.
    share_alloc_mem: bool = false, Switch;
    /// Who moves a long message between nodes: both ends (`send`), or by MPI's one-sided calls the
    /// receiver (`get`) or the sender (`put`).
    network_protocol: Protocol = Protocol::Send, Words(&Protocol::ALL);
    /// Shorter messages go by `send` under any protocol, but for those of gatherv, scatterv, alltoallv
    /// and alltoallw. With `unlimited`, one-sided calls are not even set up.
    one_sided_bytes: usize = 16 * KIB, Size(1..=UNLIMITED);
    /// The most one-sided transfers that a rank has in flight. Others wait their turn.
    one_sided_transfers: usize = 8, Count(1..=UNLIMITED);
    /// The most buffers that a rank opens to one-sided transfers at once, each in a window of its own. Others go by `send`.
    one_sided_windows: usize = 4, Count(1..=64);
    /// The longest MPI message. Longer ones are split, and rule out `native`.
    max_message_bytes: usize = GIB, Size(1..=2 * GIB - 1);
    /// How much of a buffer with gaps one round of an algorithm packs for other nodes. The MPI
    /// library is told where the rest lies, and moves it through its own buffers.
    staging_bytes: usize = 1024 * KIB, Size(0..=UNLIMITED);
    /// Microseconds that a waiting rank spins before it yields the core.
    spin_us: usize = 50, Count(0..=UNLIMITED);
    /// Microseconds that a waiting rank yields the core before it sleeps. While it sleeps,
    /// one-sided operations that are aimed at it may stand still.
    yield_us: usize = UNLIMITED, Count(0..=UNLIMITED);
    /// MPI is polled once in this many calls, so that the program's own messages move even if no
    /// call has to wait.
    poll_calls: usize = 64, Count(1..=UNLIMITED);
    /// Each rank has a thread that moves its nonblocking calls while the program computes.
    progress_thread: bool = false, Switch;
    /// Spare CPUs for those threads, which a node's ranks take in turn. With none, a thread shares its
    /// rank's.
    progress_cpus: Vec<usize> = Vec::new(), Cpus;
    /// Microseconds that a progress thread without a spare CPU sleeps when nothing has moved. In a long
    /// wait it sleeps for an eighth of that, up to a millisecond.
    progress_pause_us: usize = 100, Count(1..=1_000_000);
    /// Ranks wait for each other before the runtime is torn down.
    teardown_barrier: bool = true, Switch;
}

/// The declaration of one parameter.
#[derive(Debug)]
pub struct Parameter {
    /// The key in profiles, and the field of [`Parameters`].
    pub name: &'static str,
    /// What it does, in a sentence or two.
    pub help: &'static str,
    domain: fn() -> Domain,
    get: fn(&Parameters) -> String,
    pub(crate) set: fn(&mut Parameters, &str) -> Option<()>,
}

impl Parameter {
    /// The parameter of this name, in any letter case.
    pub fn named(name: &str) -> Result<&'static Self, Error> {
        let name = normalize(name);
        Self::ALL.iter().find(|parameter| parameter.name == name).ok_or_else(|| {
            let names = Self::ALL.iter().map(|parameter| parameter.name);
            Error::unknown("parameter", &name, names, "`collsel params` lists them")
        })
    }

    /// The `max_smp_*_bytes` parameter of a collective that has one.
    pub fn smp_cap(collective: Collective) -> Option<&'static Self> {
        let name = format!("max_smp_{collective}_bytes");
        Self::ALL.iter().find(|parameter| parameter.name == name)
    }

    /// The environment variable that sets it.
    pub fn variable(&self) -> String {
        crate::overrides::variable(self.name)
    }

    /// The values that it takes.
    pub fn domain(&self) -> Domain {
        (self.domain)()
    }

    /// Its value in `parameters`, as a profile spells it.
    pub fn value(&self, parameters: &Parameters) -> String {
        (self.get)(parameters)
    }

    /// Its value when no layer sets it.
    pub fn default_value(&self) -> String {
        self.value(&Parameters::default())
    }
}

impl Parameters {
    pub(crate) fn max_smp_bytes(&self, collective: Collective) -> usize {
        match collective {
            Collective::Bcast => self.max_smp_bcast_bytes,
            Collective::Reduce => self.max_smp_reduce_bytes,
            Collective::Allreduce => self.max_smp_allreduce_bytes,
            _ => UNLIMITED,
        }
    }
}
