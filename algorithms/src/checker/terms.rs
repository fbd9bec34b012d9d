//! Trees of reductions over the ranks' contributions. Equal trees are one [`Term`].

use rustc_hash::FxHashMap;

use crate::Rank;

/// One rank's contribution, or two terms reduced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Term(u32);

impl Term {
    pub fn leaf(rank: Rank) -> Self {
        Self(rank as u32)
    }
}

/// What is known about a term. No rank occurs in a term twice.
#[derive(Clone, Copy)]
pub(super) struct Tree {
    pub lowest: Rank,
    pub highest: Rank,
    pub leaves: usize,
    /// Whether the leaves are consecutive ranks, from left to right.
    pub in_order: bool,
    /// Whether, moreover, they are paired level by level.
    pub canonical: bool,
    operands: Option<(Term, Term)>,
}

pub(super) struct Terms {
    trees: Vec<Tree>,
    /// Each term's ranks, as a set of `words` words.
    members: Vec<u64>,
    words: usize,
    known: FxHashMap<(Term, Term), Term>,
}

impl Terms {
    pub fn new(ranks: usize) -> Self {
        let words = ranks.div_ceil(64);
        let mut members = vec![0; ranks * words];
        let leaf = |rank| {
            members[rank * words + rank / 64] = 1_u64 << (rank % 64);
            Tree {
                lowest: rank,
                highest: rank,
                leaves: 1,
                in_order: true,
                canonical: true,
                operands: None,
            }
        };
        Self { trees: (0..ranks).map(leaf).collect(), members, words, known: FxHashMap::default() }
    }

    pub fn tree(&self, term: Term) -> Tree {
        self.trees[term.0 as usize]
    }

    /// `left ∘ right`, or else a rank that is in both.
    pub fn reduce(&mut self, left: Term, right: Term) -> Result<Term, Rank> {
        if let Some(&term) = self.known.get(&(left, right)) {
            return Ok(term);
        }
        let sets = |members: &[u64], word| {
            [left, right].map(|term| members[term.0 as usize * self.words + word])
        };
        for word in 0..self.words {
            let [a, b] = sets(&self.members, word);
            if a & b != 0 {
                return Err(word * 64 + (a & b).trailing_zeros() as usize);
            }
        }
        for word in 0..self.words {
            let [a, b] = sets(&self.members, word);
            self.members.push(a | b);
        }
        let (a, b) = (self.tree(left), self.tree(right));
        let in_order = a.in_order && b.in_order && a.highest + 1 == b.lowest;
        // Pairing level by level leaves, at the top, a full tree and to its right one no larger.
        let paired = a.leaves.is_power_of_two() && b.leaves <= a.leaves;
        let term = Term(self.trees.len() as u32);
        self.trees.push(Tree {
            lowest: a.lowest.min(b.lowest),
            highest: a.highest.max(b.highest),
            leaves: a.leaves + b.leaves,
            in_order,
            canonical: in_order && paired && a.canonical && b.canonical,
            operands: Some((left, right)),
        });
        self.known.insert((left, right), term);
        Ok(term)
    }

    /// The term with its brackets, such as `((0 1) 2)`.
    pub fn text(&self, term: Term) -> String {
        match self.tree(term).operands {
            Some((left, right)) => format!("({} {})", self.text(left), self.text(right)),
            None => term.0.to_string(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn every_bracketing(terms: &mut Terms, start: Rank, end: Rank) -> Vec<Term> {
        let mut all = if end - start == 1 { vec![Term::leaf(start)] } else { Vec::new() };
        for middle in start + 1..end {
            let rights = every_bracketing(terms, middle, end);
            for left in every_bracketing(terms, start, middle) {
                all.extend(rights.iter().map(|&right| terms.reduce(left, right).unwrap()));
            }
        }
        all
    }

    #[test]
    fn only_pairing_level_by_level_is_canonical() {
        for ranks in 1..=10 {
            let mut terms = Terms::new(ranks);
            let mut level: Vec<_> = (0..ranks).map(Term::leaf).collect();
            while level.len() > 1 {
                let join = |pair: &[Term]| match *pair {
                    [left, right] => terms.reduce(left, right).unwrap(),
                    _ => pair[0],
                };
                level = level.chunks(2).map(join).collect();
            }
            let mut canonical = every_bracketing(&mut terms, 0, ranks);
            canonical.retain(|&term| terms.tree(term).canonical);
            assert_eq!(canonical, level);
        }
    }

    #[test]
    fn a_repeated_rank_is_found_in_any_word() {
        let mut terms = Terms::new(130);
        let pair = terms.reduce(Term::leaf(1), Term::leaf(129)).unwrap();
        assert_eq!(terms.reduce(pair, Term::leaf(129)), Err(129));
        assert!(terms.reduce(pair, Term::leaf(65)).is_ok());
    }
}
