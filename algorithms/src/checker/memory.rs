//! What every byte of every rank holds, in symbols.

use super::FaultKind::{self, *};
use super::meaning::{Duty, Wanted};
use super::ranges::{Ranges, Region};
use super::terms::{Term, Terms};
use super::{Claims, Fault};
use crate::schedule::{Buffer, Side, Step};
use crate::walk::At;

pub(super) struct Memory<'a> {
    duties: &'a [Duty],
    contents: Vec<Ranges<Content>>,
    terms: Terms,
    /// The data of the step in hand; kept between steps for their capacity.
    data: Vec<Piece>,
    operand: Vec<Piece>,
    result: Vec<Piece>,
}

/// The byte at offset `x` holds `term` of the contributions' bytes at position `x + shift`.
#[derive(Clone, Copy, PartialEq)]
struct Content {
    term: Term,
    shift: usize,
}

/// Consecutive bytes on their way: `term` of the contributions' bytes from `position` on.
#[derive(Clone, Copy)]
struct Piece {
    term: Term,
    position: usize,
    bytes: usize,
}

impl<'a> Memory<'a> {
    pub fn new(duties: &'a [Duty]) -> Self {
        let at_start = |(rank, duty): (_, &Duty)| {
            let mut contents = Ranges::default();
            for &(region, position) in &duty.given {
                let shift = position.wrapping_sub(region.start);
                contents.set(region, Content { term: Term::leaf(rank), shift });
            }
            contents
        };
        Self {
            duties,
            contents: duties.iter().enumerate().map(at_start).collect(),
            terms: Terms::new(duties.len()),
            data: Vec::new(),
            operand: Vec::new(),
            result: Vec::new(),
        }
    }

    /// Carries out a step, if it is local.
    pub fn step(&mut self, at: &At) -> Result<(), Fault> {
        let region = |span| Region::of(span, at.cursor.pass);
        match *at.step {
            Step::Copy { from, into, blocks } => Region::blocks(from, into, blocks, at.cursor.pass)
                .try_for_each(|(from, into)| {
                    load(&self.contents, at, from, &mut self.data)?;
                    store(&mut self.contents, self.duties, at, into, &self.data)
                }),
            Step::Reduce { left, right, into } => {
                load(&self.contents, at, region(left), &mut self.data)?;
                self.reduce(at, Side::Left, region(right), region(into))
            }
            _ => Ok(()),
        }
    }

    /// Carries a message to each of its receivers.
    pub fn deliver(&mut self, send: &At, receives: &[At]) -> Result<(), Fault> {
        let buffer_of = |at: &At| {
            Region::of(at.step.transfer().expect("a message joins transfers").span, at.cursor.pass)
        };
        let data = buffer_of(send);
        load(&self.contents, send, data, &mut self.data)?;
        for at in receives {
            let into = buffer_of(at);
            if into.bytes() != data.bytes() {
                let (expected, sent) = (into.bytes(), data.bytes());
                let complaint = format!("expects {expected} bytes, but {sent} come from {data}");
                return Err(WrongLength.at(at, complaint));
            }
            if let Step::RecvReduce { incoming, with, .. } = *at.step {
                self.reduce(at, incoming, Region::of(with, at.cursor.pass), into)?;
            } else {
                store(&mut self.contents, self.duties, at, into, &self.data)?;
            }
        }
        Ok(())
    }

    /// Holds each rank's output against its duty and the claims.
    pub fn check_results(&self, claims: Claims) -> Result<(), Fault> {
        for (rank, (duty, contents)) in self.duties.iter().zip(&self.contents).enumerate() {
            for wanted in &duty.wanted {
                if let Some(gap) = contents.gap(wanted.region) {
                    return Err(WrongResult.of(rank, format!("{gap} is never written")));
                }
                for (part, content) in contents.get(wanted.region) {
                    if let Some((kind, complaint)) = self.judge(duty, wanted, part, content, claims)
                    {
                        let term = self.terms.text(content.term);
                        return Err(
                            kind.of(rank, format!("{part} comes from ranks {term}{complaint}"))
                        );
                    }
                }
            }
        }
        Ok(())
    }

    /// Holds every rank's complete output against rank 0's.
    pub fn check_agreement(&self) -> Result<(), Fault> {
        let output = Region::new(Buffer::Output, 0, self.duties[0].output_bytes);
        for (region, first) in self.contents[0].get(output) {
            for (rank, contents) in self.contents.iter().enumerate().skip(1) {
                if let Some((part, own)) = contents.get(region).find(|(_, own)| *own != first) {
                    let [own, first] = [own, first].map(|content| self.terms.text(content.term));
                    let detail = format!("{part} is reduced as {own}, but on rank 0 as {first}");
                    return Err(DifferentTrees.of(rank, detail));
                }
            }
        }
        Ok(())
    }

    fn judge(
        &self,
        duty: &Duty,
        wanted: &Wanted,
        part: Region,
        content: Content,
        claims: Claims,
    ) -> Option<(FaultKind, String)> {
        let tree = self.terms.tree(content.term);
        let position = part.start.wrapping_add(content.shift);
        let due = wanted.position + (part.start - wanted.region.start);
        let ranks = &wanted.ranks;
        Some(if (tree.lowest..tree.highest + 1) != *ranks || tree.leaves != ranks.len() {
            (WrongResult, format!(" instead of ranks {}..={}", ranks.start, ranks.end - 1))
        } else if position != due {
            (WrongResult, format!(", but from their byte {position} instead of {due}"))
        } else if claims.rank_order && !tree.in_order {
            (WrongOrder, ", which is not rank order".to_owned())
        } else if claims.canonical && !tree.canonical {
            (NotCanonical, ", which is not the canonical bracketing".to_owned())
        } else if claims.same_tree
            && duty.element_bytes.is_some_and(|bytes| !position.is_multiple_of(bytes))
        {
            (DifferentTrees, ", but begins inside an element from another tree".to_owned())
        } else {
            return None;
        })
    }

    /// Reduces the data in hand, which stands on `side`, with `with`.
    fn reduce(&mut self, at: &At, side: Side, with: Region, into: Region) -> Result<(), Fault> {
        let element_bytes = self.duties[at.rank].element_bytes.expect("the form was checked");
        load(&self.contents, at, with, &mut self.operand)?;
        self.result.clear();
        let (mut data, mut operand) = (self.data.iter().copied(), self.operand.iter().copied());
        let (mut next_a, mut next_b) = (data.next(), operand.next());
        while let (Some(a), Some(b)) = (next_a, next_b) {
            let (position, bytes) = (a.position, a.bytes.min(b.bytes));
            if position != b.position {
                let complaint =
                    format!("pairs byte {position} of the vector with byte {}", b.position);
                return Err(Misaligned.at(at, complaint));
            }
            if position % element_bytes != 0 || bytes % element_bytes != 0 {
                let end = position + bytes;
                let complaint = format!("splits elements at bytes {position}..{end} of the vector");
                return Err(Misaligned.at(at, complaint));
            }
            let (left, right) =
                if side == Side::Left { (a.term, b.term) } else { (b.term, a.term) };
            let term = self.terms.reduce(left, right).map_err(|rank| {
                WrongResult.at(at, format!("takes rank {rank}'s contribution twice"))
            })?;
            self.result.push(Piece { term, position, bytes });
            next_a = a.after(bytes).or_else(|| data.next());
            next_b = b.after(bytes).or_else(|| operand.next());
        }
        store(&mut self.contents, self.duties, at, into, &self.result)
    }
}

impl Piece {
    /// What is left, if anything, without the first `bytes`.
    fn after(self, bytes: usize) -> Option<Self> {
        (bytes < self.bytes).then(|| Self {
            position: self.position + bytes,
            bytes: self.bytes - bytes,
            ..self
        })
    }
}

fn load(
    contents: &[Ranges<Content>],
    at: &At,
    from: Region,
    pieces: &mut Vec<Piece>,
) -> Result<(), Fault> {
    let contents = &contents[at.rank];
    let mut found = 0;
    pieces.clear();
    for (part, Content { term, shift }) in contents.get(from) {
        pieces.push(Piece { term, position: part.start.wrapping_add(shift), bytes: part.bytes() });
        found += part.bytes();
    }
    if found < from.bytes()
        && let Some(gap) = contents.gap(from)
    {
        return Err(UnwrittenRead.at(at, format!("reads {gap}, which holds nothing yet")));
    }
    Ok(())
}

fn store(
    contents: &mut [Ranges<Content>],
    duties: &[Duty],
    at: &At,
    into: Region,
    pieces: &[Piece],
) -> Result<(), Fault> {
    if into.buffer != Buffer::Scratch
        && let Some(gap) = duties[at.rank].writable.gap(into)
    {
        return Err(ForbiddenWrite.at(at, format!("writes {gap}, which MPI leaves alone")));
    }
    let mut start = into.start;
    for &Piece { term, position, bytes } in pieces {
        let content = Content { term, shift: position.wrapping_sub(start) };
        contents[at.rank].set(Region::new(into.buffer, start, bytes), content);
        start += bytes;
    }
    Ok(())
}
