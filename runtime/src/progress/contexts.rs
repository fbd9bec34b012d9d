//! Which context ids this rank uses, and which are claimed for communicators in the making.

use rustc_hash::FxHashMap;

use crate::transport::Context;

/// The state of every context id on this rank.
pub struct Contexts {
    /// For each id, how many communicators and jobs use it.
    users: Box<[u32]>,
    /// A bit for each id that nothing uses.
    free: Vec<u8>,
    claims: FxHashMap<Context, Seniority>,
}

/// An agreement's failed tries, and then a random number that its first member drew.
pub type Seniority = (usize, u64);

impl Contexts {
    pub fn new(count: usize) -> Self {
        let mut free = vec![0; count.div_ceil(8)];
        (0..count).for_each(|context| free[context / 8] |= 1 << (context % 8));
        Self { users: vec![0; count].into(), free, claims: FxHashMap::default() }
    }

    pub fn hold(&mut self, context: Context) {
        self.users[context] += 1;
        self.free[context / 8] &= !(1 << (context % 8));
    }

    pub fn release(&mut self, context: Context) {
        self.users[context] -= 1;
        self.free[context / 8] |= u8::from(self.users[context] == 0) << (context % 8);
    }

    /// Whether the claim on all of `ids` holds, or `None` if the claimant has to wait.
    pub fn claim(&mut self, ids: &[Context], seniority: Seniority) -> Option<bool> {
        let rival = ids.iter().filter_map(|id| self.claims.get(id).copied()).max();
        if rival > Some(seniority) || ids.iter().any(|&id| self.users[id] > 0) {
            return Some(false);
        }
        rival.is_none().then(|| self.claims.extend(ids.iter().map(|&id| (id, seniority))))?;
        Some(true)
    }

    /// Ends a claim that held.
    pub fn withdraw(&mut self, ids: &[Context]) {
        ids.iter().for_each(|id| _ = self.claims.remove(id));
    }

    /// How many ids there are.
    pub fn count(&self) -> usize {
        self.users.len()
    }

    /// A bit for each id that nothing uses.
    pub fn free_mask(&self) -> &[u8] {
        &self.free
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_senior_claim_waits_and_a_junior_one_fails() {
        let mut contexts = Contexts::new(16);
        contexts.hold(1);
        assert_eq!(contexts.claim(&[2, 1], (9, 0)), Some(false));
        assert_eq!(contexts.claim(&[2], (0, 5)), Some(true));
        assert_eq!(contexts.claim(&[3, 2], (0, 4)), Some(false));
        assert_eq!(contexts.claim(&[3, 2], (1, 4)), None);
        assert_eq!(contexts.claim(&[3], (0, 0)), Some(true), "a claim takes all or nothing");
        assert_eq!(contexts.free_mask(), [0b1111_1101, 0xff], "a claimed id may yet be free");
    }
}
