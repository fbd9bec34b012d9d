//! Plans that outlive their counts.
//!
//! Where blocks vary, a program seldom makes the same call twice, and to plan a call of short blocks
//! takes longer than to run it. But most algorithms for those only pass whole blocks around. So a
//! *template* is planned for stand-ins, each as long as a block can be and still travel the same
//! way, and is then bound to each call's own blocks.

use std::ops::Range;
use std::sync::Arc;

use collsel_algorithms::schedule::Span;
use collsel_algorithms::{Algorithm, Block, Collective, Extent};
use smallvec::SmallVec;

use super::cache::Cache;
use super::check::Lists;
use super::key::{Call, Key, Origin, Words};
use super::prepared::Method;
use super::{Endpoint, Prepared};
use crate::Result;
use crate::executor::Bindings;
use crate::transport::Transports;

/// Sets the keys of templates apart, as an element's size that none has.
const TEMPLATE: u64 = 1 << 63;

/// The longest block of each class: empty, in the ring, and in one packet.
#[derive(Clone, Copy)]
struct Classes([usize; 3]);

impl Endpoint {
    /// The template for a call with the blocks of `lists`, bound to them, if there can be one.
    #[inline(always)]
    pub(super) fn bind_template<'c>(
        &self,
        call: &Call<'_>,
        mut words: Words,
        lists: Lists<'_>,
        cache: &'c mut Cache,
        transports: &Transports,
    ) -> Result<Option<&'c Arc<Prepared>>> {
        let (collective, unit_bytes) = (call.description.collective, call.description.unit_bytes);
        let is_typed = matches!(call.origin, Origin::Abi { typed, .. } if typed != [false; 2]);
        let (classes, mut blocks) = (self.classes(), SmallVec::new());
        if collective.reduces() || is_typed || !classes.list(lists, unit_bytes, &mut blocks) {
            return Ok(None);
        }
        words[4] = TEMPLATE;

        // Only allgatherv's choice depends on this rank's blocks.
        let mut size_bytes = 0;
        if collective.has_private_counts() && self.runtime.trace.is_some() {
            size_bytes = { *call }.longest_block_bytes()?;
        } else if collective == Collective::Allgatherv {
            let total: usize = lists[1].iter().map(Range::len).sum();
            size_bytes = total * unit_bytes / lists[1].len();
            words[3] ^= u64::from(self.rules.borrow().table.band(collective, size_bytes));
            // A band ends at a power of two, and a class of steered calls begins at one.
            words[3] ^= u64::from(size_bytes.is_power_of_two() && self.is_steered()) << 31;
        }
        let key = Key { words, blocks: &blocks };
        let template = match cache.find(&key).map(std::ptr::from_mut) {
            // SAFETY: it is borrowed from `cache`, which only the other arm needs again.
            Some(found) => unsafe { &mut *found },
            None => {
                self.add_template(&{ key }, &{ *call }, (lists, size_bytes), cache, transports)?
            }
        };
        if template.bindings.is_none() {
            return Ok(None);
        }

        // A call in flight keeps the blocks that it was posted with.
        let bound = Arc::make_mut(template);
        bound.size_bytes = size_bytes;
        if let (Method::Direct(plan), Some(bindings)) = (&mut bound.method, &bound.bindings) {
            plan.bind(bindings, lists, unit_bytes);
        }
        Ok(Some(template))
    }

    #[inline(never)]
    fn add_template<'c>(
        &self,
        key: &Key<'_>,
        call: &Call<'_>,
        (lists, size_bytes): (Lists<'_>, usize),
        cache: &'c mut Cache,
        transports: &Transports,
    ) -> Result<&'c mut Arc<Prepared>> {
        cache.find_or(key, |cache| {
            let native = call.is_abi() || self.may_call_the_library();
            let algorithm = self.algorithm(call, size_bytes, native, cache)?;
            Ok(self.template(key, call, lists, algorithm, transports))
        })
    }

    fn template(
        &self,
        key: &Key<'_>,
        call: &Call<'_>,
        lists: Lists<'_>,
        algorithm: Algorithm,
        transports: &Transports,
    ) -> Prepared {
        let (classes @ Classes(longest), unit_bytes) =
            (self.classes(), call.description.unit_bytes);
        // With gaps between the stand-ins, no span that reaches across two looks like one.
        let spacing = 2 * longest[2];
        let stand_in = |(index, block): (usize, &Range<usize>)| Block {
            offset: index * spacing,
            bytes: longest[classes.of(block.len() * unit_bytes)],
        };
        let stand_ins = lists.map(|list| Vec::from_iter(list.iter().enumerate().map(stand_in)));
        let [send, recv] = stand_ins.clone();
        let problem =
            call.description.problem_of(Extent::Varying { send, recv, node_counts: Vec::new() });
        let mut template = self.prepare_problem(key, call, problem, algorithm, transports);

        let block_of = |span: &Span| {
            let index = span.offset / spacing;
            let block = stand_ins.get(span.buffer as usize)?.get(index)?;
            (*block == Block { offset: span.offset, bytes: span.bytes }).then_some(index)
        };
        template.bindings = match &mut template.method {
            Method::Native(_) if call.is_abi() => Some(Bindings::default()),
            Method::Direct(plan) => plan.bindings(block_of),
            _ => None,
        };
        template
    }

    #[inline]
    fn classes(&self) -> Classes {
        let parameters = &self.runtime.world.parameters;
        let packet_bytes = parameters.packet_bytes.min(parameters.fragment_bytes);
        Classes([0, parameters.inline_bytes.min(packet_bytes), packet_bytes])
    }
}

impl Classes {
    /// The class of a block, or 3 if it is in none.
    #[inline]
    fn of(self, bytes: usize) -> usize {
        self.0.into_iter().map(|longest| usize::from(bytes > longest)).sum()
    }

    /// Lists each block's class in two bits of `key`, and says whether all have one.
    #[inline(always)]
    fn list(self, lists: Lists<'_>, unit_bytes: usize, key: &mut SmallVec<[usize; 8]>) -> bool {
        let mut word = 1;
        for list in lists {
            for block in list {
                let class = self.of(block.len() * unit_bytes);
                if class == self.0.len() {
                    return false;
                }
                word = word << 2 | class;
                if word >> (usize::BITS - 2) != 0 {
                    key.push(std::mem::replace(&mut word, 1));
                }
            }
        }
        key.push(word);
        true
    }
}
