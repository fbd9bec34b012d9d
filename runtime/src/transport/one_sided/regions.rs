//! What is attached to the windows. A program may free a buffer after its call, so transfers share a
//! region, and the last detaches it.
//!
//! A window holds one region at a time. Open MPI reads the length of a peer's table of regions before it
//! locks that table, so an access fails if the peer attaches or detaches another region meanwhile.

use std::ops::Range;

/// For each window, its addresses and the number of transfers that use them. With none they are detached.
pub struct Regions(Vec<(Range<usize>, usize)>);

impl Regions {
    pub fn new(windows: usize) -> Self {
        Self(vec![(0..0, 0); windows])
    }

    /// Uses a window that holds `addresses`, if there is one or `attach` can put them in a free one.
    pub fn take(
        &mut self,
        addresses: Range<usize>,
        attach: impl FnOnce(usize, &Range<usize>) -> bool,
    ) -> Option<usize> {
        let holds = |(region, users): &(Range<usize>, usize)| {
            *users > 0 && region.start <= addresses.start && addresses.end <= region.end
        };
        let window = self.0.iter().position(holds).or_else(|| {
            let free = self.0.iter().position(|it| it.1 == 0)?;
            self.0[free].0 = addresses.clone();
            (!addresses.is_empty() && attach(free, &addresses)).then_some(free)
        })?;
        self.0[window].1 += 1;
        Some(window)
    }

    /// Ends one use of a window, and gives its region if that is to be detached.
    pub fn release(&mut self, window: usize) -> Option<&Range<usize>> {
        let (region, users) = &mut self.0[window];
        *users -= 1;
        (*users == 0).then_some(region)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_holds_one_region_until_its_last_user_ends() {
        let mut regions = Regions::new(2);
        assert_eq!(regions.take(100..200, |_, _| true), Some(0));
        assert_eq!(regions.take(150..200, |_, _| unreachable!()), Some(0));
        assert_eq!(regions.take(150..250, |_, _| false), None);
        assert_eq!(regions.take(150..250, |window, _| window == 1), Some(1));
        assert_eq!(regions.take(400..500, |_, _| unreachable!()), None);
        let released = [0, 0, 1].map(|it| regions.release(it).cloned());
        assert_eq!(released, [None, Some(100..200), Some(150..250)]);
        assert_eq!(regions.take(150..200, |_, _| false), None);
        assert_eq!(regions.take(7..7, |_, _| unreachable!()), None);
    }
}
