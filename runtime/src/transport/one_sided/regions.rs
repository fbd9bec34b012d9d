//! What is attached to the window. MPI forbids regions that overlap, fabrics limit their number, and a
//! program may free a buffer after its call: so transfers share a region, and the last detaches it.

use std::ops::Range;

/// The attached addresses, each with the number of transfers that use them.
pub struct Regions {
    attached: Vec<(Range<usize>, usize)>,
    most: usize,
}

impl Regions {
    pub fn new(most: usize) -> Self {
        Self { attached: Vec::new(), most }
    }

    /// Uses a region that holds `addresses`, if there is one or `attach` can make one; says which.
    pub fn take(
        &mut self,
        addresses: Range<usize>,
        attach: impl FnOnce(&Range<usize>) -> bool,
    ) -> bool {
        let (Range { start, end }, has_room) = (addresses.clone(), self.attached.len() < self.most);
        match self.attached.iter_mut().find(|(region, _)| region.start < end && start < region.end)
        {
            Some((region, users)) if region.start <= start && end <= region.end => *users += 1,
            None if has_room && !addresses.is_empty() && attach(&addresses) => {
                self.attached.push((addresses, 1))
            }
            _ => return false,
        }
        true
    }

    /// Ends one use of the region that holds `address`, and gives that if it is to be detached.
    pub fn release(&mut self, address: usize) -> Option<Range<usize>> {
        let index = self
            .attached
            .iter()
            .position(|(region, _)| region.contains(&address))
            .expect("it was taken");
        self.attached[index].1 -= 1;
        (self.attached[index].1 == 0).then(|| self.attached.swap_remove(index).0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regions_are_shared_and_never_overlap_or_pass_the_limit() {
        let mut regions = Regions::new(2);
        assert!(regions.take(100..200, |_| true) && regions.take(150..200, |_| unreachable!()));
        assert!(
            !regions.take(150..250, |_| unreachable!())
                && !regions.take(50..300, |_| unreachable!())
        );
        assert!(!regions.take(200..300, |_| false) && regions.take(200..300, |_| true));
        assert!(!regions.take(400..500, |_| unreachable!()));
        assert_eq!(
            [150, 100, 200].map(|it| regions.release(it)),
            [None, Some(100..200), Some(200..300)]
        );
        assert!(!regions.take(7..7, |_| unreachable!()));
    }
}
