//! Checks a rank's arguments against each other, so that no schedule can leave its buffers.

use std::ops::Range;

use collsel_algorithms::{Block, Collective, Extent, Problem, Rank};
use smallvec::SmallVec;

/// A call's arguments, in units of `unit_bytes`. A buffer that is in place has no length.
#[derive(Clone, Copy)]
pub struct Description<'a> {
    pub collective: Collective,
    pub root: Rank,
    pub rank: Rank,
    pub size: usize,
    pub unit_bytes: usize,
    /// What messages call the units.
    pub unit: &'static str,
    /// What a reduction cannot split.
    pub element_bytes: usize,
    pub input: Option<usize>,
    pub output: Option<usize>,
    /// Where they vary.
    pub blocks: Lists<'a>,
}

/// The blocks of the input and of the output.
pub type Lists<'a> = [&'a [Range<usize>]; 2];

/// A value, or the reason why the arguments give none.
type Checked<T> = Result<T, String>;

impl Description<'_> {
    /// The problem that the arguments pose.
    pub fn problem(&self) -> Checked<Problem> {
        let extent = if self.collective.varies() {
            let bytes = |range: &Range<usize>| Block {
                offset: range.start * self.unit_bytes,
                bytes: range.len() * self.unit_bytes,
            };
            let [send, recv] =
                self.lists(&mut (0..0))?.map(|list| list.iter().map(bytes).collect());
            Extent::Varying { send, recv, node_counts: Vec::new() }
        } else {
            self.check_root()?;
            Extent::Even(self.block()? * self.unit_bytes)
        };
        Ok(self.problem_of(extent))
    }

    /// The problem of a call like this one, but with other blocks.
    pub fn problem_of(&self, extent: Extent) -> Problem {
        use Collective::*;

        let Self { collective, root, .. } = *self;
        let in_place = match collective {
            Barrier | Bcast => false,
            Scatter | Scatterv => self.output.is_none(),
            Reduce => self.input.is_none() && self.is_root(),
            _ => self.input.is_none(),
        };
        let element_bytes = if collective.reduces() { self.element_bytes } else { 1 };
        Problem { collective, extent, element_bytes, root, in_place }
    }

    #[inline(always)]
    fn check_root(&self) -> Checked<()> {
        let Self { root, size, .. } = *self;
        require(root < size, move || {
            format!("the root is {root}, but the ranks go from 0 to {}", size - 1)
        })
    }

    /// The length of a block, where all have the same.
    fn block(&self) -> Checked<usize> {
        use Collective::*;

        Ok(match self.collective {
            Barrier => 0,
            Reduce if !self.is_root() => required("input", self.input.or(self.output))?,
            Gather if !self.is_root() => required("input", self.input)?,
            Scatter if !self.is_root() => required("output", self.output)?,
            Allgather | Gather => {
                self.fits("input", self.input, self.share("output", self.output)?)?
            }
            Scatter => self.fits("output", self.output, self.share("input", self.input)?)?,
            Alltoall => {
                self.fits("input", self.input, required("output", self.output)?)?;
                self.share("output", self.output)?
            }
            ReduceScatterBlock if self.input.is_none() => self.share("output", self.output)?,
            ReduceScatterBlock => {
                required("output", self.output)?;
                self.fits("output", self.output, self.share("input", self.input)?)?
            }
            _ => self.fits("input", self.input, required("output", self.output)?)?,
        })
    }

    /// The lists of [`Extent::Varying`], in units. `own` is room for that of this rank alone.
    #[inline(always)]
    pub fn lists<'b>(&'b self, own: &'b mut Range<usize>) -> Checked<Lists<'b>> {
        use Collective::*;

        self.check_root()?;
        let [send, receive] = self.blocks;
        let own = |length: usize| {
            own.end = length;
            std::slice::from_ref(&*{ own })
        };
        Ok(match self.collective {
            Gatherv if !self.is_root() => [own(required("input", self.input)?), &[]],
            Scatterv if !self.is_root() => [&[], own(required("output", self.output)?)],
            Allgatherv | Gatherv => {
                self.check_received_blocks()?;
                [own(self.fits("input", self.input, receive[self.rank].len())?), receive]
            }
            Scatterv => {
                self.check_blocks("input", self.input, send)?;
                [send, own(self.fits("output", self.output, send[self.rank].len())?)]
            }
            ReduceScatter => {
                let (name, whole) = if self.input.is_some() {
                    ("input", self.input)
                } else {
                    ("output", self.output)
                };
                self.check_blocks(name, whole, send)?;
                self.fits(name, whole, send[self.size - 1].end)?;
                if self.input.is_some() {
                    let length = required("output", self.output)?;
                    self.fits("output", Some(length), send[self.rank].len())?;
                }
                [send, own(send[self.rank].len())]
            }
            _ if self.input.is_none() => self.check_received_blocks().map(|()| [receive; 2])?,
            _ => {
                self.check_blocks("input", self.input, send)?;
                self.check_received_blocks()?;
                let [sent, received] = [send, receive].map(|list| list[self.rank].len());
                self.fits("block for this rank itself", Some(sent), received)?;
                [send, receive]
            }
        })
    }

    /// The output's blocks must not overlap either.
    #[inline(always)]
    fn check_received_blocks(&self) -> Checked<()> {
        self.check_blocks("output", self.output, self.blocks[1])?;
        let Some([first, second]) = overlapping(self.blocks[1]) else { return Ok(()) };
        refuse(move || format!("the output's blocks {first:?} and {second:?} overlap"))
    }

    /// There must be one block for each rank, all inside the buffer.
    #[inline(always)]
    fn check_blocks(&self, name: &str, length: Option<usize>, all: &[Range<usize>]) -> Checked<()> {
        let (length, Self { size, unit, .. }) = (required(name, length)?, *self);
        require(all.len() == size, move || {
            format!("the {name} has {} blocks, but there are {size} ranks", all.len())
        })?;
        let stray = all.iter().position(|range| range.start > range.end || range.end > length);
        let Some(rank) = stray else { return Ok(()) };
        refuse(move || {
            let range = &all[rank];
            format!("block {range:?}, of rank {rank}, is not within the {name}'s {length} {unit}")
        })
    }

    /// Each rank's part of a buffer that has a block for every rank.
    fn share(&self, name: &str, length: Option<usize>) -> Checked<usize> {
        let length = required(name, length)?;
        if length % self.size != 0 {
            return Err(format!(
                "the {name} has {length} {}, which {} ranks cannot share evenly",
                self.unit, self.size
            ));
        }
        Ok(length / self.size)
    }

    /// Passes on `needed`, if the buffer has that length or is in place.
    #[inline(always)]
    fn fits(&self, name: &str, length: Option<usize>, needed: usize) -> Checked<usize> {
        let (length, unit) = (length.unwrap_or(needed), self.unit);
        require(length == needed, move || {
            format!("the {name} has {length} {unit}, but the other arguments call for {needed}")
        })?;
        Ok(needed)
    }

    #[inline(always)]
    fn is_root(&self) -> bool {
        self.rank == self.root
    }
}

#[inline]
fn required(name: &str, length: Option<usize>) -> Checked<usize> {
    length.map_or_else(|| refuse(move || format!("this rank's {name} cannot be in place")), Ok)
}

#[inline(always)]
fn require(holds: bool, reason: impl FnOnce() -> String) -> Checked<()> {
    if holds { Ok(()) } else { refuse(reason) }
}

#[cold]
fn refuse<T>(reason: impl FnOnce() -> String) -> Checked<T> {
    Err(reason())
}

/// Two blocks that share an element, if there are such.
#[inline]
pub fn overlapping(blocks: &[Range<usize>]) -> Option<[&Range<usize>; 2]> {
    if blocks.is_sorted_by(|first, second| first.end <= second.start) {
        return None;
    }
    overlapping_out_of_order(blocks)
}

fn overlapping_out_of_order(blocks: &[Range<usize>]) -> Option<[&Range<usize>; 2]> {
    let mut sorted = SmallVec::<[_; 16]>::from_iter(blocks.iter().filter(|it| !it.is_empty()));
    sorted.sort_unstable_by_key(|range| range.start);
    sorted.windows(2).find(|pair| pair[0].end > pair[1].start).map(|pair| [pair[0], pair[1]])
}
