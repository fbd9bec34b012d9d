//! An order of the ranks, as a formula where it has one.

use std::sync::{Arc, OnceLock};

use crate::Rank;

/// An order of the ranks that starts at rank 0. A position in it is a stop.
pub(crate) struct Tour {
    size: usize,
    form: Form,
    /// The rank at each stop, once it has been asked for. Where the ranks are in order it may be
    /// longer, since such tours share one list.
    list: OnceLock<Arc<[Rank]>>,
}

enum Form {
    InOrder,
    /// A stop and its rank have the same digits, in another order: ranks that are dealt out
    /// round-robin, to nodes or to domains inside them. The stop's lowest digit comes first.
    Digits(Box<[Digit]>),
    /// The stop of each rank, and the rank at each stop unless the list has it.
    Listed {
        stops: Box<[u32]>,
        ranks: Box<[u32]>,
    },
}

#[derive(Clone, Copy)]
struct Digit {
    radix: u32,
    /// What it is worth in the rank.
    weight: u32,
}

impl Tour {
    pub fn new(ranks: Vec<u32>) -> Self {
        let size = ranks.len();
        let form = match digits(&ranks) {
            _ if ranks.is_sorted() => Form::InOrder,
            Some(digits) => Form::Digits(digits),
            None => {
                let mut stops = vec![0; size];
                (0..).zip(&ranks).for_each(|(stop, &rank)| stops[rank as usize] = stop);
                Form::Listed { stops: stops.into(), ranks: ranks.into() }
            }
        };
        Self { size, form, list: OnceLock::new() }
    }

    pub fn in_order(size: usize) -> Self {
        Self { size, form: Form::InOrder, list: OnceLock::new() }
    }

    /// The same tour, for one whose list will be needed: it keeps the ranks only there, or shares
    /// the list of `other` if both are in order.
    pub fn listed(mut self, other: Option<&Self>) -> Self {
        match other.filter(|other| other.is_in_order() && other.size >= self.size) {
            Some(other) if self.is_in_order() => self.list = other.shared_list().clone().into(),
            _ => _ = self.shared_list(),
        }
        if let Form::Listed { ranks, .. } = &mut self.form {
            *ranks = Box::default();
        }
        self
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn is_in_order(&self) -> bool {
        matches!(self.form, Form::InOrder)
    }

    /// How far apart the ranks are in each run of `stops` from the start, if a formula tells.
    pub fn stride_within(&self, stops: usize) -> Option<usize> {
        match &self.form {
            Form::InOrder => Some(1),
            Form::Digits(digits) if (digits[0].radix as usize).is_multiple_of(stops) => {
                Some(digits[0].weight as usize)
            }
            _ => None,
        }
    }

    #[inline]
    pub fn rank_at(&self, stop: usize) -> Rank {
        match (&self.form, self.list.get()) {
            (Form::InOrder, _) => stop,
            (_, Some(list)) => list[stop],
            (Form::Digits(digits), None) => rank_by(digits, stop as u32) as Rank,
            (Form::Listed { ranks, .. }, None) => ranks[stop] as Rank,
        }
    }

    #[inline]
    pub fn stop_of(&self, rank: Rank) -> usize {
        assert!(rank < self.size, "rank {rank} is not in a layout of {}", self.size);
        match &self.form {
            Form::InOrder => rank,
            Form::Digits(digits) => digits.iter().rev().fold(0, |stop, Digit { radix, weight }| {
                stop * radix + rank as u32 / weight % radix
            }) as usize,
            Form::Listed { stops, .. } => stops[rank] as usize,
        }
    }

    /// The rank at each stop. From the first call on, the tour keeps them.
    #[inline]
    pub fn ranks(&self) -> &[Rank] {
        &self.shared_list()[..self.size]
    }

    #[inline]
    fn shared_list(&self) -> &Arc<[Rank]> {
        self.list.get_or_init(|| (0..self.size).map(|stop| self.rank_at(stop)).collect())
    }
}

/// The digits that give `ranks`, if there are any.
fn digits(ranks: &[u32]) -> Option<Box<[Digit]>> {
    let (mut digits, mut step) = (Vec::new(), 1);
    while let Some(&weight) = ranks.get(step) {
        let multiples = (0..).zip(ranks.iter().step_by(step));
        let radix =
            multiples.take_while(|&(n, &rank)| rank as usize == n * weight as usize).count();
        digits.push(Digit { radix: radix as u32, weight });
        step *= radix;
    }
    let agree = || (0..).zip(ranks).all(|(stop, &rank)| rank_by(&digits, stop) == rank);
    (step == ranks.len() && agree()).then(|| digits.into())
}

#[inline]
fn rank_by(digits: &[Digit], stop: u32) -> u32 {
    let add = |(rank, rest): (u32, u32), &Digit { radix, weight }: &Digit| {
        (rank + rest % radix * weight, rest / radix)
    };
    digits.iter().fold((0, stop), add).0
}
