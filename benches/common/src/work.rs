//! The arithmetic that stands in for a game's work.

use std::hint::black_box;

const ODD_CONSTANT: u64 = 0x9e37_79b9_7f4a_7c15;

/// Does `steps` dependent steps of arithmetic.
#[inline(never)]
pub fn compute(steps: u32) {
    black_box(scramble(black_box(1), steps));
}

/// What `steps` of that arithmetic make of `seed`.
#[inline]
pub fn scramble(seed: u64, steps: u32) -> u64 {
    (0..steps).fold(seed, |x, _| (x ^ (x >> 29)).wrapping_mul(ODD_CONSTANT))
}

/// Keeps `value` until the process ends, for schedulers whose jobs cannot borrow.
pub fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
