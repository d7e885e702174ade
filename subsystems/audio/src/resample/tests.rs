//! Measures what the resampler does to pure tones.

use std::f64::consts::TAU;

use super::*;

const RATES: [u32; 9] = [8_000, 11_025, 16_000, 22_050, 32_000, 44_100, 48_000, 96_000, 192_000];
const FRAMES: usize = 20 * BLOCK_FRAMES;

/// Shares of the lower of the two rates. Up to the first, tones pass; from the second, they stop.
const PASS_BAND: f64 = 0.38;
const STOP_BAND: f64 = 0.59;

/// A full-scale tone of `cycles` in each input frame, read at `speed`.
fn resampled(cycles: f64, speed: f64) -> Vec<f32> {
    let (mut cursor, mut output) = (Cursor::new(speed), vec![0.0; FRAMES]);
    for block in output.chunks_mut(BLOCK_FRAMES) {
        let tone = |frame| (TAU * cycles * frame as f64).sin() as f32;
        cursor.read(&cursor.span(block.len()).map(tone).collect::<Vec<_>>(), block);
        cursor.advance(block.len());
    }
    output
}

/// In decibels: the amplitude of the tone of `cycles` in each frame, and of everything else.
pub(crate) fn tone_and_rest(samples: &[f32], cycles: f64) -> (f64, f64) {
    let waves = || (0..samples.len()).map(|frame| (TAU * cycles * frame as f64).sin_cos());
    let sum = |term: &dyn Fn(f64, f64, f64) -> f64| -> f64 {
        waves().zip(samples).map(|((sin, cos), &sample)| term(sin, cos, sample.into())).sum()
    };
    // The least-squares fit of a sine and a cosine.
    let (ss, cc, sc) = (sum(&|s, _, _| s * s), sum(&|_, c, _| c * c), sum(&|s, c, _| s * c));
    let (xs, xc, determinant) = (sum(&|s, _, x| s * x), sum(&|_, c, x| c * x), ss * cc - sc * sc);
    let (a, b) = ((xs * cc - xc * sc) / determinant, (xc * ss - xs * sc) / determinant);
    let rest = sum(&|s, c, x| (x - a * s - b * c).powi(2)) / samples.len() as f64;
    (20.0 * a.hypot(b).log10(), 10.0 * (2.0 * rest).log10())
}

/// From each rate to the mix's and back, at some pitches.
fn speeds() -> impl Iterator<Item = f64> {
    let ratios = RATES.map(|rate| f64::from(rate) / 48_000.0);
    let pitched =
        ratios.into_iter().flat_map(|ratio| [0.5, 1.0, 1.01, 1.37, 2.0].map(|p| p * ratio));
    pitched.chain(ratios.map(f64::recip))
}

#[test]
fn tones_in_the_pass_band_keep_their_level_and_gain_no_images() {
    let (mut worst_gain, mut worst_rest) = (0.0_f64, f64::MIN);
    for speed in speeds() {
        for share in [0.02, 0.11, 0.2, 0.27, 0.33, PASS_BAND] {
            let cycles = share / speed.max(1.0);
            let (gain, rest) = tone_and_rest(&resampled(cycles, speed), cycles * speed);
            assert!(gain.abs() < 0.05 && rest < -80.0, "{share} at {speed}: {gain} and {rest} dB");
            (worst_gain, worst_rest) = (worst_gain.max(gain.abs()), worst_rest.max(rest));
        }
    }
    println!("level within {worst_gain:.3} dB; images and noise at {worst_rest:.1} dB");
}

#[test]
fn tones_too_high_for_the_output_leave_no_alias() {
    let mut worst = f64::MIN;
    for speed in speeds() {
        let shares = (0..).map(|step| STOP_BAND + 0.037 * f64::from(step));
        for cycles in shares.map(|share| share / speed).take_while(|&cycles| cycles < 0.5) {
            let energy: f32 = resampled(cycles, speed).iter().map(|sample| sample * sample).sum();
            let level = 10.0 * (2.0 * f64::from(energy) / FRAMES as f64).log10();
            assert!(level < -80.0, "{cycles} at {speed}: {level} dB");
            worst = worst.max(level);
        }
    }
    println!("aliases at {worst:.1} dB");
}

#[test]
fn a_window_gives_the_right_frames_however_the_speed_jumps_and_never_grows() {
    let (mut cursor, mut window, mut next) = (Cursor::new(1.0), Window::new(), 0.0);
    let mut addresses = Vec::new();
    for speed in [1.0, 1e9, 1e-9, 64.0, 64.0, 0.3, 8.0, 1.0, 20.0].repeat(3) {
        cursor.set_speed(speed);
        let span = cursor.span(BLOCK_FRAMES);
        let count_up = || {
            next += 1.0;
            [next, -next]
        };
        let [left, right] = window.slide(span.clone(), count_up);
        assert!(left.len() <= MAX_SPAN);
        assert!(left.iter().copied().eq(span.map(|frame| (frame + 1).max(0) as f32)));
        assert!(left.iter().zip(right).all(|(left, right)| *left == -right));
        addresses.push(left.as_ptr().addr());
        cursor.advance(BLOCK_FRAMES);
    }
    assert!(addresses.iter().all(|address| address.abs_diff(addresses[0]) <= 4 * 2 * MAX_REACH));
}
