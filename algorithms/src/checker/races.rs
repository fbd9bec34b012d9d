//! Finds steps of one rank that conflict and that nothing orders.
//!
//! Within a strand, a step conflicts only with the transfers in flight. Between strands, a step is
//! ordered after another only through a chain of events, which vector clocks follow. Order that
//! goes by way of another rank does not count.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::ranges::{Ranges, Region};
use super::{Fault, FaultKind, Place};
use crate::schedule::{Cursor, Schedule, Step};
use crate::transfer::Channel;
use crate::walk::At;

/// What one rank's strands have touched so far.
pub(super) struct Races {
    strands: Vec<StrandState>,
    /// For each event, the clocks of the signals that are yet to be awaited.
    signals: Vec<VecDeque<Clock>>,
    /// The latest use of each channel.
    channels: FxHashMap<Channel, Place>,
}

/// For each strand, the place before which all its steps are known to be over.
type Clock = Vec<Cursor>;

#[derive(Clone, Default)]
struct StrandState {
    clock: Clock,
    in_flight: Footprint,
    history: Footprint,
}

/// The latest step to read each byte, and the latest to write it.
#[derive(Clone, Default)]
struct Footprint {
    reads: Ranges<Cursor>,
    writes: Ranges<Cursor>,
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
}

impl Races {
    pub fn new(schedule: &Schedule) -> Self {
        let count = schedule.strands.len();
        let strand = StrandState { clock: vec![Cursor::default(); count], ..Default::default() };
        Self {
            strands: vec![strand; count],
            signals: vec![VecDeque::new(); schedule.events],
            channels: FxHashMap::default(),
        }
    }

    pub fn step(&mut self, at: &At) -> Result<(), Fault> {
        let region = |span| Region::of(span, at.cursor.pass);
        let own = &mut self.strands[at.strand];
        match *at.step {
            Step::Send { data, .. } | Step::Multicast { data, .. } => {
                self.touch(at, region(data), Access::Read)?;
            }
            Step::Recv { into, .. } => self.touch(at, region(into), Access::Write)?,
            Step::RecvReduce { with, into, .. } => {
                self.reduce(at, &[region(with)], region(into))?
            }
            Step::Reduce { left, right, into } => {
                self.reduce(at, &[region(left), region(right)], region(into))?;
            }
            Step::Copy { from, into, blocks } => {
                for (from, into) in Region::blocks(from, into, blocks, at.cursor.pass) {
                    apart(at, from, into)?;
                    self.touch(at, from, Access::Read)?;
                    self.touch(at, into, Access::Write)?;
                }
            }
            Step::Wait => {
                own.in_flight.reads.clear();
                own.in_flight.writes.clear();
            }
            Step::Signal(event) => {
                own.clock[at.strand] = at.cursor;
                self.signals[event].push_back(own.clock.clone());
            }
            Step::Await(event) => {
                let signal = self.signals[event].pop_front().expect("the walk saw a signal");
                for (known, learnt) in own.clock.iter_mut().zip(signal) {
                    if precedes(*known, learnt) {
                        *known = learnt;
                    }
                }
            }
        }
        self.use_channels(at)
    }

    fn reduce(&mut self, at: &At, operands: &[Region], into: Region) -> Result<(), Fault> {
        for &operand in operands.iter().filter(|&&operand| operand != into) {
            apart(at, operand, into)?;
            self.touch(at, operand, Access::Read)?;
        }
        self.touch(at, into, Access::Write)
    }

    fn touch(&mut self, at: &At, region: Region, access: Access) -> Result<(), Fault> {
        let clock = &self.strands[at.strand].clock;
        for (strand, state) in self.strands.iter().enumerate() {
            let conflict = if strand == at.strand {
                state.in_flight.conflict(region, access, Cursor::default())
            } else {
                state.history.conflict(region, access, clock[strand])
            };
            if let Some((bytes, cursor)) = conflict {
                let other = Place { strand, cursor };
                return Err(FaultKind::Race.at(at, format!("races for {bytes} with {other}")));
            }
        }
        let alone = self.strands.len() == 1;
        let own = &mut self.strands[at.strand];
        if at.step.transfer().is_some() {
            own.in_flight.record(region, access, at.cursor);
        }
        if !alone {
            own.history.record(region, access, at.cursor);
        }
        Ok(())
    }

    fn use_channels(&mut self, at: &At) -> Result<(), Fault> {
        if self.strands.len() == 1 {
            return Ok(());
        }
        let place = Place { strand: at.strand, cursor: at.cursor };
        for (channel, _) in at.step.channels(at.rank) {
            if let Some(other) = self.channels.insert(channel, place)
                && other.strand != at.strand
                && !precedes(other.cursor, self.strands[at.strand].clock[other.strand])
            {
                let complaint = format!("shares its peer and lane with {other}, in no order");
                return Err(FaultKind::LaneRace.at(at, complaint));
            }
        }
        Ok(())
    }
}

impl Footprint {
    /// Bytes of `region` for which `access` conflicts with a step at or after `since`.
    fn conflict(&self, region: Region, access: Access, since: Cursor) -> Option<(Region, Cursor)> {
        let among =
            |steps: &Ranges<Cursor>| steps.get(region).find(|(_, at)| !precedes(*at, since));
        among(&self.writes)
            .or_else(|| if access == Access::Write { among(&self.reads) } else { None })
    }

    fn record(&mut self, region: Region, access: Access, cursor: Cursor) {
        match access {
            Access::Read => self.reads.set(region, cursor),
            Access::Write => self.writes.set(region, cursor),
        }
    }
}

fn precedes(a: Cursor, b: Cursor) -> bool {
    (a.phase, a.pass, a.step) < (b.phase, b.pass, b.step)
}

fn apart(at: &At, from: Region, into: Region) -> Result<(), Fault> {
    if from.overlaps(into) {
        return Err(FaultKind::Malformed.at(at, format!("reads {from}, which overlaps {into}")));
    }
    Ok(())
}
