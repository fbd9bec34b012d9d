//! Checks a rank's arguments against each other, so that no schedule can leave its buffers.

use std::ops::Range;

use collsel_algorithms::{Block, Collective, Extent, Problem, Rank};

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
    /// The blocks of the input and of the output, where they vary.
    pub blocks: [&'a [Range<usize>]; 2],
}

/// A value, or the reason why the arguments give none.
type Checked<T> = Result<T, String>;

impl Description<'_> {
    /// The problem that the arguments pose.
    pub fn problem(&self) -> Checked<Problem> {
        use Collective::*;

        let Self { collective, root, .. } = *self;
        if root >= self.size {
            return Err(format!(
                "the root is {root}, but the ranks go from 0 to {}",
                self.size - 1
            ));
        }
        let extent = if collective.varies() {
            self.varying()?
        } else {
            Extent::Even(self.block()? * self.unit_bytes)
        };
        let in_place = match collective {
            Barrier | Bcast => false,
            Scatter | Scatterv => self.output.is_none(),
            Reduce => self.input.is_none() && self.is_root(),
            _ => self.input.is_none(),
        };
        let element_bytes = if collective.reduces() { self.element_bytes } else { 1 };
        Ok(Problem { collective, extent, element_bytes, root, in_place })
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

    fn varying(&self) -> Checked<Extent> {
        use Collective::*;

        let [send, receive] = self.blocks;
        let own = |length: usize| vec![Block { offset: 0, bytes: length * self.unit_bytes }];
        let (send, recv) = match self.collective {
            Gatherv if !self.is_root() => (own(required("input", self.input)?), vec![]),
            Scatterv if !self.is_root() => (vec![], own(required("output", self.output)?)),
            Allgatherv | Gatherv => {
                let blocks = self.received_blocks()?;
                (own(self.fits("input", self.input, receive[self.rank].len())?), blocks)
            }
            Scatterv => {
                let blocks = self.blocks_in("input", self.input, send)?;
                (blocks, own(self.fits("output", self.output, send[self.rank].len())?))
            }
            ReduceScatter => {
                let (name, whole) = if self.input.is_some() {
                    ("input", self.input)
                } else {
                    ("output", self.output)
                };
                let blocks = self.blocks_in(name, whole, send)?;
                self.fits(name, whole, send[self.size - 1].end)?;
                if self.input.is_some() {
                    self.fits(
                        "output",
                        Some(required("output", self.output)?),
                        send[self.rank].len(),
                    )?;
                }
                (blocks, own(send[self.rank].len()))
            }
            _ if self.input.is_none() => (self.received_blocks()?, self.received_blocks()?),
            _ => {
                let blocks = (self.blocks_in("input", self.input, send)?, self.received_blocks()?);
                self.fits(
                    "block for this rank itself",
                    Some(send[self.rank].len()),
                    receive[self.rank].len(),
                )?;
                blocks
            }
        };
        Ok(Extent::Varying { send, recv, node_counts: Vec::new() })
    }

    /// The output's blocks, which must not overlap.
    fn received_blocks(&self) -> Checked<Vec<Block>> {
        let blocks = self.blocks_in("output", self.output, self.blocks[1])?;
        match overlapping(self.blocks[1]) {
            Some([first, second]) => {
                Err(format!("the output's blocks {first:?} and {second:?} overlap"))
            }
            None => Ok(blocks),
        }
    }

    /// One block for each rank, all inside a buffer.
    fn blocks_in(
        &self,
        name: &str,
        length: Option<usize>,
        ranges: &[Range<usize>],
    ) -> Checked<Vec<Block>> {
        let length = required(name, length)?;
        if ranges.len() != self.size {
            return Err(format!(
                "the {name} has {} blocks, but there are {} ranks",
                ranges.len(),
                self.size
            ));
        }
        let block = |(rank, range): (Rank, &Range<usize>)| {
            if range.start > range.end || range.end > length {
                return Err(format!(
                    "block {range:?}, of rank {rank}, is not within the {name}'s {length} {}",
                    self.unit
                ));
            }
            Ok(Block {
                offset: range.start * self.unit_bytes,
                bytes: range.len() * self.unit_bytes,
            })
        };
        ranges.iter().enumerate().map(block).collect()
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
    fn fits(&self, name: &str, length: Option<usize>, needed: usize) -> Checked<usize> {
        match length {
            Some(length) if length != needed => Err(format!(
                "the {name} has {length} {}, but the other arguments call for {needed}",
                self.unit
            )),
            _ => Ok(needed),
        }
    }

    fn is_root(&self) -> bool {
        self.rank == self.root
    }
}

fn required(name: &str, length: Option<usize>) -> Checked<usize> {
    length.ok_or_else(|| format!("this rank's {name} cannot be in place"))
}

/// Two blocks that share an element, if there are such.
pub fn overlapping(blocks: &[Range<usize>]) -> Option<[&Range<usize>; 2]> {
    let filled = || blocks.iter().filter(|range| !range.is_empty());
    if filled().is_sorted_by(|first, second| first.end <= second.start) {
        return None;
    }
    let mut sorted = Vec::from_iter(filled());
    sorted.sort_unstable_by_key(|range| range.start);
    sorted.windows(2).find(|pair| pair[0].end > pair[1].start).map(|pair| [pair[0], pair[1]])
}
