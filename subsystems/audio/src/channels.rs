//! Brings samples from outside into a form that is safe to mix.

use std::f32::consts::FRAC_1_SQRT_2;

use crate::mixer::Frame;

/// Float files may pass full scale, but a sample beyond this is damage and could overflow the mix.
const MAX_SAMPLE: f32 = 16.0;

/// Far below hearing. Smaller samples could become subnormal in the mix, which is slow.
const MIN_SAMPLE: f32 = 1e-15;

pub(crate) fn clean(sample: f32) -> f32 {
    let is_sound = (MIN_SAMPLE..f32::INFINITY).contains(&sample.abs());
    if is_sound { sample.clamp(-MAX_SAMPLE, MAX_SAMPLE) } else { 0.0 }
}

/// One or more channels, in WAV's order, as clean stereo.
///
/// The centre and surround channels are added to the front pair at half power.
pub(crate) fn to_stereo(frame: &[f32]) -> Frame {
    let at = |channel: usize| clean(frame[channel]);
    // The low-frequency channel, the fourth of six or more, is left out.
    let (centre, first_pair) = match frame.len() {
        1 => return [at(0); 2],
        2 => return [at(0), at(1)],
        4 => (0.0, 2),
        3 | 5 => (at(2), 3),
        count if count % 2 == 1 => (at(2) + at(4), 5),
        _ => (at(2), 4),
    };
    [0, 1].map(|side| {
        let surround: f32 = (first_pair + side..frame.len()).step_by(2).map(at).sum();
        at(side) + FRAC_1_SQRT_2 * (centre + surround)
    })
}
