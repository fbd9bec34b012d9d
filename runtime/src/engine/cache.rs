//! The bounded cache of planned calls, which a runtime's communicators share.

use std::ops::Range;
use std::sync::Arc;

use collsel_algorithms::{Algorithm, Problem, survey};

use super::{Plan, Wires};
use crate::group::Group;

const SETS: usize = 128;
const WAYS: usize = 4;
const PLACES: usize = SETS * WAYS;

/// A call as it was made, on one communicator with its forced algorithms. Only a call that passed
/// its checks is ever planned, so one with a known key needs none.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    pub words: [u64; 5],
    /// The blocks of the input and of the output, if they vary.
    pub blocks: Option<[&'a [Range<usize>]; 2]>,
}

/// A call with its algorithm chosen and its schedule lowered.
pub struct Planned {
    words: [u64; 5],
    blocks: [Box<[Range<usize>]>; 2],
    pub method: Method,
    pub problem: Problem,
    pub algorithm: Algorithm,
}

/// How a planned call is run.
pub enum Method {
    Native,
    Direct(Plan),
    /// The plan exchanges counts inside the node. The call's own plan depends on them.
    Surveyed(Plan),
}

/// A set-associative cache. The oldest entry of a set leaves first.
pub struct Cache {
    places: Box<[Option<Entry>; PLACES]>,
    insertions: usize,
}

type Entry = (Slot, Arc<Planned>);

/// Names one entry of the cache, and never a later one in the same place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot(usize);

impl Key<'_> {
    /// The places that may hold it.
    #[inline(always)]
    fn set(&self) -> Range<usize> {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let [kind, root, input, output, _] = self.words;
        let mixed = kind.rotate_left(34) ^ root.rotate_left(24) ^ input.wrapping_add(output << 1);
        let set = (mixed.wrapping_mul(GOLDEN) >> (u64::BITS - SETS.ilog2())) as usize;
        set * WAYS..(set + 1) * WAYS
    }
}

impl Planned {
    pub fn new(
        key: &Key<'_>,
        problem: Problem,
        algorithm: Algorithm,
        group: &Group,
        wires: &Wires,
    ) -> Self {
        let method = if algorithm.is_native() {
            Method::Native
        } else if algorithm.relays() {
            let schedule = survey(&group.layout, group.rank, size_of_val(&*problem.counts()));
            Method::Surveyed(Plan::new(&schedule, group, Default::default(), 1, wires))
        } else {
            Method::Direct(Plan::of(&algorithm, &problem, group, wires))
        };
        let blocks = key.blocks.unwrap_or_default().map(Box::from);
        Self { words: key.words, blocks, method, problem, algorithm }
    }

    /// Whether this was planned for `key`.
    #[inline(always)]
    pub fn serves(&self, key: &Key<'_>) -> bool {
        // Word by word: a wider load of words that were just stored would stall.
        self.words.iter().zip(&key.words).all(|(a, b)| a == b)
            && key.blocks.is_none_or(|blocks| blocks == self.blocks.each_ref().map(|it| &**it))
    }

    pub fn is_native(&self) -> bool {
        matches!(self.method, Method::Native)
    }
}

impl Cache {
    pub fn new() -> Self {
        Self { places: Box::new([const { None }; PLACES]), insertions: 0 }
    }

    /// The entry that [serves](Planned::serves) a call.
    #[inline(always)]
    pub fn find(&self, key: &Key<'_>) -> Option<Slot> {
        // A plain loop: the compiler does not inline the adapters' search.
        for place in key.set() {
            if let Some((slot, planned)) = &self.places[place]
                && planned.serves(key)
            {
                return Some(*slot);
            }
        }
        None
    }

    /// The entry of `slot`, unless it has left.
    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Option<&Arc<Planned>> {
        let (current, planned) = self.places[slot.0 % PLACES].as_ref()?;
        (*current == slot).then_some(planned)
    }

    pub fn insert(&mut self, key: &Key<'_>, planned: Planned) -> Slot {
        let age = |&place: &usize| self.places[place].as_ref().map(|&(slot, _)| slot);
        let place = key.set().min_by_key(age).expect("a set has ways");
        self.insertions += 1;
        let slot = Slot(self.insertions * PLACES + place);
        self.places[place] = Some((slot, Arc::new(planned)));
        slot
    }
}

impl std::ops::Index<Slot> for Cache {
    type Output = Arc<Planned>;

    /// For a slot that was given out since the last insertion.
    fn index(&self, slot: Slot) -> &Arc<Planned> {
        self.get(slot).expect("nothing was planned meanwhile")
    }
}

#[cfg(test)]
mod tests {
    use collsel_algorithms::Collective::Barrier;

    use super::*;

    #[test]
    fn the_oldest_entry_leaves_and_its_slot_names_no_other() {
        // The last word has no say in the set.
        let key = |last| Key { words: [1, 2, 3, 4, last as u64], blocks: None };
        let mut cache = Cache::new();
        let slots: Vec<_> = (0..WAYS + 2)
            .map(|last| {
                let planned = Planned {
                    words: key(last).words,
                    blocks: Default::default(),
                    method: Method::Native,
                    problem: Problem::even(Barrier, last),
                    algorithm: Algorithm::native(Barrier),
                };
                cache.insert(&key(last), planned)
            })
            .collect();
        for (last, slot) in slots.into_iter().enumerate() {
            let stays = last >= 2;
            assert_eq!(cache.find(&key(last)), stays.then_some(slot));
            assert_eq!(cache.get(slot).map(|it| it.problem.bytes()), stays.then_some(last));
        }
    }
}
