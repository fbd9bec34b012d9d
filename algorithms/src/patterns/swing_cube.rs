//! The hypercube that Swing's partners form, as the Bine butterfly numbers it.

/// The digits that count negatively in base -2.
pub(super) const NEGATIVE_DIGITS: usize = usize::MAX / 3 * 2;

/// Numbers a power of two of members so that Swing's partners in round `s` differ in bit `s`.
#[derive(Clone, Copy)]
pub(crate) struct SwingCube {
    pub size: usize,
}

impl SwingCube {
    /// The Gray code of the base -2 digits of an odd member, or of minus an even one.
    pub fn corner(self, member: usize) -> usize {
        let negative = self.negative_digits();
        let digits = ((self.mirrored(member) + negative) % self.size) ^ negative;
        digits ^ (digits >> 1)
    }

    /// The member at `corner`.
    pub fn member(self, corner: usize) -> usize {
        let digits = (0..self.size.ilog2()).fold(0, |digits, shift| digits ^ (corner >> shift));
        let negative = self.negative_digits();
        self.mirrored(((digits ^ negative) + self.size - negative) % self.size)
    }

    fn mirrored(self, member: usize) -> usize {
        if member.is_multiple_of(2) { (self.size - member) % self.size } else { member }
    }

    fn negative_digits(self) -> usize {
        NEGATIVE_DIGITS % self.size
    }
}
