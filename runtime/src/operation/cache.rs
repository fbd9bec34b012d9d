//! The one cache of prepared operations, which a runtime's communicators share.

use std::sync::Arc;

use super::Prepared;
use super::key::Key;
use crate::Result;

const SETS: usize = 128;
const WAYS: usize = 4;
/// Beyond this, entries leave although there are places for them. The newest always stays.
const MOST_BYTES: usize = 4 << 20;

/// Entries, newest first, with their keys' hashes.
type Set = [Option<(u64, Arc<Prepared>)>; WAYS];

/// A set-associative cache. The oldest entry of a set leaves first.
pub struct Cache {
    sets: Box<[Set; SETS]>,
    bytes: usize,
    /// The next set to be emptied for room.
    hand: usize,
    pub plans: u64,
    pub rules_passed_over: u64,
}

impl Cache {
    pub fn new() -> Self {
        Self {
            sets: Box::new([const { [const { None }; WAYS] }; SETS]),
            bytes: 0,
            hand: 0,
            plans: 0,
            rules_passed_over: 0,
        }
    }

    /// The entry that [serves](Prepared::serves) a call.
    #[inline(always)]
    pub(super) fn find(&mut self, key: &Key<'_>) -> Option<&mut Arc<Prepared>> {
        let hash = key.hash();
        // A plain loop: the compiler does not inline the adapters' search.
        for entry in &mut self.sets[set_of(hash)] {
            if let Some((known, prepared)) = entry
                && *known == hash
                && prepared.serves(key)
            {
                return Some(prepared);
            }
        }
        None
    }

    /// The same, or else a new entry of what `prepare` gives.
    #[inline(always)]
    pub(super) fn find_or(
        &mut self,
        key: &Key<'_>,
        prepare: impl FnOnce(&mut Self) -> Result<Prepared>,
    ) -> Result<&mut Arc<Prepared>> {
        match self.find(key).map(std::ptr::from_mut) {
            // SAFETY: it is borrowed from `self`, which only the other arm needs again.
            Some(found) => Ok(unsafe { &mut *found }),
            None => self.add(key, prepare),
        }
    }

    /// Makes `prepared` the one entry of `key`.
    pub(super) fn replace(&mut self, key: &Key<'_>, prepared: Prepared) {
        for entry in &mut self.sets[set_of(key.hash())] {
            self.bytes -= entry.take_if(|(_, it)| it.serves(key)).map_or(0, |(_, it)| it.bytes());
        }
        self.insert(key, prepared);
    }

    /// Drops the entries that are stale.
    pub(super) fn forget(&mut self, is_stale: impl Fn(&Prepared) -> bool) {
        for entry in self.sets.as_flattened_mut() {
            self.bytes -= entry.take_if(|(_, it)| is_stale(it)).map_or(0, |(_, it)| it.bytes());
        }
    }

    #[inline(never)]
    fn add(
        &mut self,
        key: &Key<'_>,
        prepare: impl FnOnce(&mut Self) -> Result<Prepared>,
    ) -> Result<&mut Arc<Prepared>> {
        let prepared = prepare(self)?;
        self.plans += 1;
        Ok(self.insert(key, prepared))
    }

    fn insert(&mut self, key: &Key<'_>, prepared: Prepared) -> &mut Arc<Prepared> {
        self.bytes += prepared.bytes();
        for _ in 0..SETS {
            if self.bytes <= MOST_BYTES {
                break;
            }
            self.hand = (self.hand + 1) % SETS;
            let left = self.sets[self.hand].iter_mut().filter_map(Option::take);
            self.bytes -= left.map(|(_, it)| it.bytes()).sum::<usize>();
        }
        let hash = key.hash();
        let set = &mut self.sets[set_of(hash)];
        let freed = set.iter().position(Option::is_none).unwrap_or(WAYS - 1);
        set[..=freed].rotate_right(1);
        self.bytes -= set[0].as_ref().map_or(0, |(_, oldest)| oldest.bytes());
        &mut set[0].insert((hash, Arc::new(prepared))).1
    }
}

#[inline(always)]
fn set_of(hash: u64) -> usize {
    (hash >> (u64::BITS - SETS.ilog2())) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled<'a>(keys: impl Iterator<Item = Key<'a>>) -> Cache {
        let mut cache = Cache::new();
        keys.for_each(|key| _ = cache.insert(&key, Prepared::native_for(&key)));
        cache
    }

    fn varying(blocks: &[usize]) -> Key<'_> {
        Key { words: [1; 5], blocks }
    }

    #[test]
    fn the_oldest_entry_of_a_set_leaves() {
        // The last word has no say in the set.
        let key = |last| Key::even([1, 2, 3, 4, last as u64]);
        let mut cache = filled((0..WAYS + 2).map(key));
        assert!((0..WAYS + 2).all(|last| cache.find(&key(last)).is_some() == (last >= 2)));
    }

    #[test]
    fn calls_of_one_total_spread_over_the_sets() {
        let lists = Vec::from_iter((0..64).map(|cut| [0, cut, cut, 64]));
        let mut cache = filled(lists.iter().map(|blocks| varying(blocks)));
        assert!(lists.iter().all(|blocks| cache.find(&varying(blocks)).is_some()));
    }

    #[test]
    fn long_lists_leave_for_room_and_the_newest_stays() {
        let lengths = [1 << 17; 9].into_iter().chain([1 << 20]);
        let lists = Vec::from_iter(lengths.zip(0..).map(|(len, end)| vec![end; len]));
        let held = |count: usize| {
            let mut cache = filled(lists[..count].iter().map(|blocks| varying(blocks)));
            assert!(cache.find(&varying(&lists[count - 1])).is_some());
            lists.iter().filter(|blocks| cache.find(&varying(blocks)).is_some()).count()
        };
        assert_eq!([held(3), held(10)], [3, 1]);
        assert!(held(9) <= 3);
    }
}
