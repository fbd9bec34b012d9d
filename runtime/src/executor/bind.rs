//! Moves a plan that only passes whole blocks around to other blocks.

use std::ops::Range;

use collsel_algorithms::schedule::{Span, Strided};

use super::plan::{Instruction, Plan, Route, Transfer};

/// For each instruction, the index of the block that it reads and of the one that it writes or sends.
#[derive(Clone, Default)]
pub struct Bindings(Vec<[u32; 2]>);

impl Plan {
    /// Its bindings, if `block_of` knows each of its spans as a block of that span's buffer.
    pub fn bindings(&mut self, block_of: impl Fn(&Span) -> Option<usize>) -> Option<Bindings> {
        let index = |span: &Span| match span {
            Span { bytes: 0, .. } => Some(0),
            Span { advance: 0, .. } => block_of(span).map(|index| index as u32),
            _ => None,
        };
        let indices = |instruction: &mut Instruction| match instruction {
            Instruction::Start(Transfer { route, data, bypasses_cache, .. }) => {
                // The blocks to come may be far shorter.
                *bypasses_cache = false;
                match route {
                    Route::Local { from, .. } => Some([index(from)?, index(data)?]),
                    Route::ReceiveReduce { .. } | Route::Network { then: Some(_), .. } => None,
                    _ => Some([0, index(data)?]),
                }
            }
            Instruction::Copy { from, into, blocks: Strided { count: 1, .. } } => {
                Some([index(from)?, index(into)?])
            }
            Instruction::Wait | Instruction::Signal(_) | Instruction::Await(_) => Some([0; 2]),
            _ => None,
        };
        self.instructions.iter_mut().map(indices).collect::<Option<_>>().map(Bindings)
    }

    /// Makes it a plan for the `blocks` of the input and of the output. None is longer than the one
    /// that it was planned for, and the same ones are empty.
    #[inline]
    pub fn bind(&mut self, bindings: &Bindings, blocks: [&[Range<usize>]; 2], unit_bytes: usize) {
        let bind = |span: &mut Span, index: u32| {
            let block = &blocks[span.buffer as usize][index as usize];
            (span.offset, span.bytes) = (block.start * unit_bytes, block.len() * unit_bytes);
        };
        for (instruction, &[source, target]) in self.instructions.iter_mut().zip(&bindings.0) {
            match instruction {
                // An empty message is a signal.
                Instruction::Start(Transfer { route, data, .. }) if data.bytes > 0 => {
                    bind(data, target);
                    match route {
                        Route::Receive { poll, .. } => poll.shorten(data.bytes),
                        Route::Local { from, .. } => bind(from, source),
                        _ => {}
                    }
                }
                Instruction::Copy { from, into, .. } => {
                    bind(from, source);
                    bind(into, target);
                }
                _ => {}
            }
        }
    }
}
