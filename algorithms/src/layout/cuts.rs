//! A line of ranks cut into the domains of one level.

use std::ops::Range;

/// Where the domains start on a line of `size` stops. None is empty.
pub(super) struct Cuts {
    size: usize,
    count: usize,
    starts: Starts,
}

enum Starts {
    /// Stop `s` lies in domain `(skip + s * stride) / width`, and neither `skip` nor `stride` is
    /// above `width`: equal domains, of whose ranks every `stride`th is taken.
    Even {
        width: usize,
        skip: usize,
        stride: usize,
    },
    Listed(Box<[u32]>),
}

impl Cuts {
    /// Domains from the given stops on, which ascend from 0.
    pub fn new(starts: Vec<u32>, size: usize) -> Self {
        let start = |domain: usize| starts.get(domain).map_or(size, |&stop| stop as usize);
        let width = start(1).max(start(2) - start(1));
        let even = Self::even(size, width, width - start(1), 1);
        if even.count == starts.len() && (0..even.count).all(|at| even.start(at) == start(at)) {
            return even;
        }
        Self { size, count: starts.len(), starts: Starts::Listed(starts.into()) }
    }

    /// Domains of `width` stops.
    pub fn every(width: usize, size: usize) -> Self {
        Self::even(size, width, 0, 1)
    }

    /// The cuts of the line of `size` stops that lie `step` apart from `first` on.
    pub fn strided(&self, first: usize, step: usize, size: usize) -> Self {
        match self.starts {
            Starts::Even { width, skip, stride } => {
                Self::even(size, width, (skip + first * stride) % width, stride * step)
            }
            Starts::Listed(_) => {
                let next = |&stop: &usize| {
                    let end = self.start(self.domain_at(first + stop * step) + 1);
                    Some((end - first).div_ceil(step)).filter(|&next| next < size)
                };
                let starts = std::iter::successors(Some(0), next);
                Self::new(starts.map(|stop| stop as u32).collect(), size)
            }
        }
    }

    /// How many domains there are.
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn domain_at(&self, stop: usize) -> usize {
        match &self.starts {
            Starts::Even { width, skip, stride } => divide(skip + stop * stride, *width),
            Starts::Listed(starts) => starts.partition_point(|&start| start as usize <= stop) - 1,
        }
    }

    /// The first stop of a domain; past the last domain, the size.
    #[inline]
    pub fn start(&self, domain: usize) -> usize {
        match &self.starts {
            Starts::Even { width, skip, stride } => {
                let passed = (domain * width).saturating_sub(*skip);
                divide(passed + stride - 1, *stride).min(self.size)
            }
            Starts::Listed(starts) => starts.get(domain).map_or(self.size, |&stop| stop as usize),
        }
    }

    #[inline]
    pub fn stops(&self, domain: usize) -> Range<usize> {
        self.start(domain)..self.start(domain + 1)
    }

    /// The fewest and the most stops in a domain.
    pub fn extremes(&self) -> [usize; 2] {
        // Between the first and the last of even domains, the sizes repeat after `stride`.
        let distinct = match self.starts {
            Starts::Even { stride, .. } => self.count.min(stride + 1),
            Starts::Listed(_) => self.count,
        };
        let sizes = (0..distinct).chain([self.count - 1]).map(|domain| self.stops(domain).len());
        sizes.fold([self.size, 0], |[fewest, most], size| [fewest.min(size), most.max(size)])
    }

    fn even(size: usize, width: usize, skip: usize, stride: usize) -> Self {
        let (width, skip, stride) = if stride < width { (width, skip, stride) } else { (1, 0, 1) };
        let count = (skip + (size - 1) * stride) / width + 1;
        Self { size, count, starts: Starts::Even { width, skip, stride } }
    }
}

/// A quotient, by a shift where that will do: planning looks up many ranks.
#[inline]
fn divide(number: usize, by: usize) -> usize {
    if by.is_power_of_two() { number >> by.trailing_zeros() } else { number / by }
}
