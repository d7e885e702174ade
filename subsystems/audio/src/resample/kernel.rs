//! Kaiser-windowed sinc filters, tabulated for a ladder of speeds.
//!
//! Up to a speed of 1 the cut-off is the input's Nyquist frequency, which removes images. Above
//! that the filter is stretched so that it cuts off at the output's, which removes aliases.

use std::array;
use std::f64::consts::PI;
use std::sync::LazyLock;

use glam::Vec4;

use super::{FRACTION_BITS, ONE};

/// The length of the filter before it is stretched. It sets the width of the transition band.
const TAPS: usize = 32;

/// Trades the depth of the stop band against that width.
const KAISER_BETA: f64 = 8.6;

/// Rows for this many bits of a position's fraction. The other bits blend two rows.
const PHASE_BITS: u32 = 6;

/// The ladder covers this many octaves of speed. Beyond, its last filter is used.
const OCTAVES: u32 = 3;
const RUNGS_PER_OCTAVE: u32 = 8;

/// The most frames that any filter takes from each side of a position.
pub(crate) const MAX_REACH: usize = (TAPS / 2) << OCTAVES;

static LADDER: LazyLock<Vec<Kernel>> =
    LazyLock::new(|| (0..=OCTAVES * RUNGS_PER_OCTAVE).map(Kernel::new).collect());

/// Builds the tables, so that no later call has to allocate or wait for them.
pub(crate) fn prepare() {
    LazyLock::force(&LADDER);
}

pub(super) struct Kernel {
    /// Groups of four taps in a row.
    quads: usize,
    phase_bits: u32,
    /// A row for each phase. Each entry has four weights, and their change up to the next phase.
    rows: Vec<[Vec4; 2]>,
}

impl Kernel {
    pub fn for_speed(speed: f64) -> &'static Self {
        let rung = (speed.log2() * f64::from(RUNGS_PER_OCTAVE)).ceil() as usize;
        &LADDER[rung.min(LADDER.len() - 1)]
    }

    fn new(rung: u32) -> Self {
        let stretch = (f64::from(rung) / f64::from(RUNGS_PER_OCTAVE)).exp2();
        let quads = (TAPS as f64 * stretch / 4.0).ceil() as usize;
        // A stretched filter is smoother, and needs fewer phases.
        let phase_bits = PHASE_BITS - rung / RUNGS_PER_OCTAVE;
        let phases = 1 << phase_bits;
        let row = |phase| weights(quads, stretch, f64::from(phase) / f64::from(phases));
        let weights: Vec<_> = (0..=phases).flat_map(row).collect();
        let rows = weights.iter().zip(&weights[quads..]).map(|(&at, &next)| [at, next - at]);
        Self { quads, phase_bits, rows: rows.collect() }
    }

    pub fn reach(&self) -> usize {
        2 * self.quads
    }

    /// Filters `input` at `fraction` past the middle of its first taps, and at each `step` on.
    pub fn apply(&self, input: &[f32], fraction: u32, step: u64, output: &mut [f32]) {
        // The lengths for the usual speeds each get a loop of their own, which is unrolled.
        match self.quads {
            8 => self.convolve(8, input, fraction, step, output),
            9 => self.convolve(9, input, fraction, step, output),
            10 => self.convolve(10, input, fraction, step, output),
            11 => self.convolve(11, input, fraction, step, output),
            12 => self.convolve(12, input, fraction, step, output),
            quads => self.convolve(quads, input, fraction, step, output),
        }
    }

    #[inline(always)]
    fn convolve(&self, quads: usize, input: &[f32], fraction: u32, step: u64, output: &mut [f32]) {
        let mut position = u64::from(fraction);
        for sample in output {
            let phase = u64::from(position as u32) << self.phase_bits;
            let row = &self.rows[(phase >> FRACTION_BITS) as usize * quads..][..quads];
            let taps = &input[(position >> FRACTION_BITS) as usize..][..4 * quads];
            // Adding to negative zero changes nothing, so the compiler drops the first addition.
            let [mut sum, mut slope] = [Vec4::splat(-0.0); 2];
            for (&[weights, changes], &taps) in row.iter().zip(taps.as_chunks().0) {
                sum += weights * Vec4::from_array(taps);
                slope += changes * Vec4::from_array(taps);
            }
            *sample = (sum + slope * (phase as u32 as f32 / ONE as f32)).element_sum();
            position += step;
        }
    }
}

/// One row, scaled so that a constant signal passes unchanged.
fn weights(quads: usize, stretch: f64, fraction: f64) -> Vec<Vec4> {
    let reach = 2.0 * quads as f64;
    let weight = |tap: usize| {
        let distance = tap as f64 + 1.0 - reach - fraction;
        let angle = PI * distance / stretch;
        let sinc = if angle == 0.0 { 1.0 } else { angle.sin() / angle };
        // Lowered to end at zero, so that the last phase meets the next frame's first.
        let window = bessel(KAISER_BETA * (1.0 - (distance / reach).powi(2)).sqrt()) - 1.0;
        (sinc * window) as f32
    };
    let quad = |quad: usize| Vec4::from_array(array::from_fn(|lane| weight(4 * quad + lane)));
    let row: Vec<_> = (0..quads).map(quad).collect();
    let total = row.iter().sum::<Vec4>().element_sum();
    row.into_iter().map(|weights| weights / total).collect()
}

/// The modified Bessel function I₀, by its power series.
fn bessel(x: f64) -> f64 {
    (1..20).rev().fold(1.0, |rest, k| 1.0 + rest * x * x / f64::from(4 * k * k))
}
