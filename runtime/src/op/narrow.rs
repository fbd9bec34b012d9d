//! Arithmetic on 16-bit floats: widen to `f32`, operate, and round to nearest even.
//!
//! The `half` crate's own conversions branch or test the CPU for each value, which keeps a loop
//! over them from being vectorised. These only select.

use half::{bf16, f16};

/// A float that is computed in `f32`.
pub trait Narrow: Copy {
    fn widen(self) -> f32;
    fn narrow(value: f32) -> Self;
}

impl Narrow for bf16 {
    #[inline(always)]
    fn widen(self) -> f32 {
        f32::from_bits(u32::from(self.to_bits()) << 16)
    }

    #[inline(always)]
    fn narrow(value: f32) -> Self {
        let rounded = round_off(value.to_bits(), 16) as u16;
        Self::from_bits(if value.is_nan() { Self::NAN.to_bits() } else { rounded })
    }
}

/// How many more bits of fraction `f32` has than `f16`.
const EXTRA_BITS: u32 = 13;
/// The difference of their exponents' biases, in the place of an `f32`'s exponent.
const REBIAS: u32 = (127 - 15) << 23;
const LEAST_NORMAL: f32 = 1.0 / 16384.0;
const INFINITY: u32 = 0x7c00;

impl Narrow for f16 {
    #[inline(always)]
    fn widen(self) -> f32 {
        let (sign, magnitude) =
            (u32::from(self.to_bits() & 0x8000) << 16, u32::from(self.to_bits() & 0x7fff));
        let subnormal = (magnitude as i32 as f32 * (LEAST_NORMAL / 1024.0)).to_bits();
        let normal =
            (magnitude << EXTRA_BITS) + if magnitude >= INFINITY { 2 * REBIAS } else { REBIAS };
        f32::from_bits(sign | if magnitude < 1024 { subnormal } else { normal })
    }

    #[inline(always)]
    fn narrow(value: f32) -> Self {
        let (sign, magnitude) = (value.to_bits() >> 16 & 0x8000, value.abs());
        // The last bit of one half is worth the least subnormal, so the addition does the rounding.
        let subnormal = (magnitude + 0.5).to_bits().wrapping_sub(0.5_f32.to_bits());
        let normal = round_off(magnitude.to_bits().wrapping_sub(REBIAS), EXTRA_BITS).min(INFINITY);
        let rounded = if magnitude < LEAST_NORMAL { subnormal } else { normal };
        Self::from_bits(if value.is_nan() { Self::NAN.to_bits() } else { (sign | rounded) as u16 })
    }
}

/// Drops the low `bits`, rounding to nearest even.
#[inline(always)]
fn round_off(value: u32, bits: u32) -> u32 {
    value.wrapping_add((1 << (bits - 1)) - 1 + (value >> bits & 1)) >> bits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conversions_agree_with_the_half_crate() {
        let same = |a: f32, b: f32| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
        for bits in 0..=u16::MAX {
            assert!(same(f16::from_bits(bits).widen(), f16::from_bits(bits).to_f32()), "{bits:x}");
            assert!(
                same(bf16::from_bits(bits).widen(), bf16::from_bits(bits).to_f32()),
                "{bits:x}"
            );
        }
        // Every tie of either type, and the values on both sides of it.
        for tie in (0..=u32::MAX).step_by(1 << (EXTRA_BITS - 1)) {
            for value in [tie.wrapping_sub(1), tie, tie + 1].map(f32::from_bits) {
                assert!(
                    same(f16::narrow(value).to_f32(), f16::from_f32(value).to_f32()),
                    "{value:e}"
                );
                assert!(
                    same(bf16::narrow(value).to_f32(), bf16::from_f32(value).to_f32()),
                    "{value:e}"
                );
            }
        }
    }
}
