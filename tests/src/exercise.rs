//! One random call of any collective, with the result that MPI's definition gives it.

use std::cell::Cell;
use std::ops::{DerefMut, Range};

use collsel::algorithms::Collective::{self, *};
use collsel::algorithms::{self, Situation};
use collsel::op::{self, Operation, Sum};
use collsel::{Communicator, Input, Output, Request, Result, call, packed};

/// A buffer, or `None` for one that is in place.
pub struct Buffer(Option<Box<dyn DerefMut<Target = [u64]> + Send>>);

/// A call in flight. Calling it waits, and gives the output.
pub type Started = Box<dyn FnOnce() -> Buffer>;

/// One rank's part of a call. Every rank makes its own from the same seed.
pub struct Exercise {
    collective: Collective,
    seed: u64,
    rank: usize,
    size: usize,
    root: usize,
    count: usize,
    in_place: bool,
    ordered: bool,
    /// The input and output for the next call, if they have been made ahead.
    prepared: Cell<Option<(Buffer, Buffer)>>,
}

impl Exercise {
    /// This rank's part of the call on `comm` that `seed` decides.
    pub fn new(collective: Collective, seed: u64, comm: &Communicator) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let scale = [0, 1, 3, 4, 6, 7, 9, 10, 12, 14][random.usize(..10)];
        let (rank, size, count) = (comm.rank(), comm.size(), random.usize(..=1 << scale));
        let root = if collective.is_rooted() { random.usize(..size) } else { 0 };
        let in_place = random.bool() && (rank == root || !collective.is_rooted());
        let (ordered, prepared) = (random.u8(..4) == 0, Cell::default());
        Self { collective, seed, rank, size, root, count, in_place, ordered, prepared }
    }

    /// The size of a mean block.
    pub fn bytes(&self) -> usize {
        self.count * size_of::<u64>()
    }

    /// Whether the operation is one that does not commute.
    pub fn is_ordered(&self) -> bool {
        self.ordered && self.collective.reduces()
    }

    /// What an algorithm has to fit to serve the call on `comm`.
    pub fn situation<'a>(&self, comm: &'a Communicator) -> Situation<'a> {
        let operation = if self.is_ordered() {
            algorithms::Operation { commutative: false, exact: false }
        } else {
            algorithms::Operation::EXACT
        };
        Situation { layout: comm.layout(), operation, reproducible: false, native: false }
    }

    /// Collective over `home`: moves most ranks' buffers for the next call to shared memory.
    pub fn share(&self, home: &Communicator) -> &Self {
        let mut random = fastrand::Rng::with_seed(self.seed ^ (self.rank as u64) << 48);
        let mut share = |buffer: Buffer| {
            let elements = buffer.elements().unwrap_or_default();
            let mut shared = home.allocate(elements.len()).expect("a small buffer");
            shared.copy_from_slice(elements);
            if buffer.0.is_none() || random.u8(..5) == 0 { buffer } else { Buffer::of(shared) }
        };
        let (input, output) = self.buffers();
        self.prepared.set(Some((share(input), share(output))));
        self
    }

    /// Makes the blocking call, and gives the output.
    pub fn run(&self, comm: &Communicator) -> Result<Buffer> {
        if self.ordered {
            self.run_with(comm, op::ordered(compose))
        } else {
            self.run_with(comm, Sum)
        }
    }

    /// Starts the nonblocking call.
    pub fn start(&self, comm: &Communicator) -> Result<Started> {
        if self.ordered {
            self.start_with(comm, op::ordered(compose))
        } else {
            self.start_with(comm, Sum)
        }
    }

    /// Panics unless `output` starts with the right result.
    pub fn check(&self, output: &Buffer, context: &str) {
        let (wanted, got) = (self.expected(), output.elements().unwrap_or_default());
        let Self { collective, seed, count, rank, .. } = self;
        assert!(
            got.starts_with(&wanted),
            "wrong {collective} of {count} on rank {rank}, seed {seed}: {context}"
        );
    }

    fn run_with(&self, comm: &Communicator, op: impl Operation<u64>) -> Result<Buffer> {
        let (input, mut output) = self.buffers();
        let (out, root, sent, received) = (&mut output, self.root, self.sent(), self.received());
        match self.collective {
            Barrier => comm.barrier(),
            Bcast => comm.bcast(out, root),
            Reduce => comm.reduce(input, out, op, root),
            Allreduce => comm.allreduce(input, out, op),
            Scan => comm.scan(input, out, op),
            Exscan => comm.exscan(input, out, op),
            ReduceScatterBlock => comm.reduce_scatter_block(input, out, op),
            ReduceScatter => comm.reduce_scatter(input, out, op, &self.counts()),
            Allgather => comm.allgather(input, out),
            Allgatherv => comm.allgatherv(input, out, &received),
            Alltoall => comm.alltoall(input, out),
            Alltoallv => comm.alltoallv(input, out, &sent, &received),
            Alltoallw => {
                comm.alltoallw(AsBytes(input), AsBytes(out), &in_bytes(sent), &in_bytes(received))
            }
            Gather => comm.gather(input, out, root),
            Gatherv => comm.gatherv(input, out, &received, root),
            Scatter => comm.scatter(input, out, root),
            Scatterv => comm.scatterv(input, out, &sent, root),
        }?;
        Ok(output)
    }

    fn start_with(
        &self,
        comm: &Communicator,
        op: impl Operation<u64> + Send + 'static,
    ) -> Result<Started> {
        let ((input, out), root, sent, received) =
            (self.buffers(), self.root, self.sent(), self.received());
        let request = match self.collective {
            Barrier => return Ok(started(comm.start(call::barrier())?, |_| out)),
            Bcast => return Ok(started(comm.start(call::bcast(out, root))?, |it| it.output)),
            Alltoallw => {
                let call = call::alltoallw(
                    AsBytes(input),
                    AsBytes(out),
                    &in_bytes(sent),
                    &in_bytes(received),
                );
                return Ok(started(comm.start(call)?, |it| it.output.0));
            }
            Reduce => comm.start(call::reduce(input, out, op, root)),
            Allreduce => comm.start(call::allreduce(input, out, op)),
            Scan => comm.start(call::scan(input, out, op)),
            Exscan => comm.start(call::exscan(input, out, op)),
            ReduceScatterBlock => comm.start(call::reduce_scatter_block(input, out, op)),
            ReduceScatter => comm.start(call::reduce_scatter(input, out, op, &self.counts())),
            Allgather => comm.start(call::allgather(input, out)),
            Allgatherv => comm.start(call::allgatherv(input, out, &received)),
            Alltoall => comm.start(call::alltoall(input, out)),
            Alltoallv => comm.start(call::alltoallv(input, out, &sent, &received)),
            Gather => comm.start(call::gather(input, out, root)),
            Gatherv => comm.start(call::gatherv(input, out, &received, root)),
            Scatter => comm.start(call::scatter(input, out, root)),
            Scatterv => comm.start(call::scatterv(input, out, &sent, root)),
        };
        Ok(started(request?, |it| it.output))
    }

    /// What `from` contributes for `to`. Where blocks vary, a third of them are empty.
    fn block(&self, from: usize, to: usize) -> Vec<u64> {
        let (from_key, to_key) = match self.collective {
            Alltoall | Alltoallv | Alltoallw | ReduceScatter | ReduceScatterBlock | Scatter
            | Scatterv => (from, to),
            _ => (from, 0),
        };
        // In place, a pair of ranks must trade equal lengths.
        let length_key = match self.collective {
            ReduceScatter => to_key,
            _ => from_key + to_key + from_key * to_key,
        };
        let scale = if self.collective.varies() {
            fastrand::Rng::with_seed(self.seed ^ length_key as u64).usize(..3)
        } else {
            1
        };
        let start =
            fastrand::Rng::with_seed(self.seed ^ ((from_key << 8 | to_key) as u64) << 32).u64(..);
        (0..(self.count * scale) as u64)
            .map(|index| start.wrapping_mul(2 * index + 1) | 1 << 32)
            .collect()
    }

    fn counts(&self) -> Vec<usize> {
        self.sent().iter().map(Range::len).collect()
    }

    fn sent(&self) -> Vec<Range<usize>> {
        packed((0..self.size).map(|to| self.block(self.rank, to).len()))
    }

    fn received(&self) -> Vec<Range<usize>> {
        packed((0..self.size).map(|from| self.block(from, self.rank).len()))
    }

    fn buffers(&self) -> (Buffer, Buffer) {
        if let Some(prepared) = self.prepared.take() {
            return prepared;
        }
        let scatters = matches!(self.collective, Scatter | Scatterv);
        let own = match self.collective {
            Bcast | Reduce | Allreduce | Scan | Exscan | Allgather | Allgatherv | Gather
            | Gatherv => self.block(self.rank, 0),
            _ => (0..self.size).flat_map(|to| self.block(self.rank, to)).collect(),
        };
        let length = if self.collective == Exscan { own.len() } else { self.expected().len() };
        let mut output = vec![0; length];
        match self.collective {
            Bcast => (Buffer(None), Buffer::of(own)),
            _ if !self.in_place => (Buffer::of(own), Buffer::of(output)),
            _ if scatters => (Buffer::of(own), Buffer(None)),
            Allgather | Allgatherv | Gather | Gatherv => {
                output[self.received().swap_remove(self.rank)].copy_from_slice(&own);
                (Buffer(None), Buffer::of(output))
            }
            _ => (Buffer(None), Buffer::of(own)),
        }
    }

    fn expected(&self) -> Vec<u64> {
        let combine = if self.ordered { compose } else { u64::wrapping_add };
        let reduced = |ranks: usize| {
            let blocks = (0..ranks).map(|from| self.block(from, self.rank));
            blocks.reduce(|left, right| {
                left.into_iter().zip(right).map(|(a, b)| combine(a, b)).collect()
            })
        };
        match self.collective {
            Barrier => vec![],
            Reduce | Gather | Gatherv if self.rank != self.root => vec![],
            Scatter | Scatterv if self.in_place => vec![],
            Bcast | Scatter | Scatterv => self.block(self.root, self.rank),
            Scan => reduced(self.rank + 1).unwrap_or_default(),
            Exscan => reduced(self.rank).unwrap_or_default(),
            Reduce | Allreduce | ReduceScatter | ReduceScatterBlock => {
                reduced(self.size).unwrap_or_default()
            }
            _ => (0..self.size).flat_map(|from| self.block(from, self.rank)).collect(),
        }
    }
}

fn started<R: 'static>(
    request: Request<'static, R>,
    output: impl FnOnce(R) -> Buffer + 'static,
) -> Started {
    Box::new(move || output(request.wait()))
}

/// Composes maps `x -> a * x + b`, each held as the two halves of a word.
fn compose(first: u64, second: u64) -> u64 {
    let [(a, b), (c, d)] = [first, second].map(|map| ((map >> 32) as u32, map as u32));
    u64::from(a.wrapping_mul(c)) << 32 | u64::from(b.wrapping_mul(c).wrapping_add(d))
}

fn in_bytes(ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.into_iter().map(|range| range.start * 8..range.end * 8).collect()
}

impl Buffer {
    fn of(elements: impl DerefMut<Target = [u64]> + Send + 'static) -> Self {
        Self(Some(Box::new(elements)))
    }
}

impl Input<u64> for Buffer {
    fn elements(&self) -> Option<&[u64]> {
        self.0.as_deref().map(|it| &**it)
    }
}

impl Output<u64> for Buffer {
    fn elements_mut(&mut self) -> Option<&mut [u64]> {
        self.0.as_deref_mut().map(|it| &mut **it)
    }
}

struct AsBytes<B>(B);

impl<B: Input<u64>> Input<u8> for AsBytes<B> {
    fn elements(&self) -> Option<&[u8]> {
        self.0.elements().map(collsel::bytemuck::cast_slice)
    }
}

impl<B: Output<u64>> Output<u8> for AsBytes<B> {
    fn elements_mut(&mut self) -> Option<&mut [u8]> {
        self.0.elements_mut().map(collsel::bytemuck::cast_slice_mut)
    }
}
