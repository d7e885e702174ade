//! Samples that are ready to mix.

use std::f32::consts::FRAC_1_SQRT_2;
use std::fmt;
use std::sync::Arc;

/// Float files may pass full scale, but a sample beyond this is damage and could overflow the mix.
const MAX_SAMPLE: f32 = 16.0;

/// Frames for each entry of a clip's table of peaks.
const PEAK_SPAN: usize = 2048;

/// A sound in memory. Clones share the samples.
#[derive(Clone)]
pub struct Clip(Arc<Data>);

struct Data {
    sample_rate: u32,
    stereo: bool,
    samples: Vec<f32>,
    /// For each span of frames, the greatest amplitude from there to the end.
    peaks_ahead: Vec<f32>,
}

impl Clip {
    /// Takes interleaved samples, of which ±1 is full scale.
    ///
    /// More than two channels, in WAV's order, are mixed down to stereo. A sample that is not
    /// finite becomes silence, and so does the whole clip if the rate or channel count is zero.
    /// This passes over every sample, so make a long clip in a background task.
    pub fn new(sample_rate: u32, channels: u16, mut samples: Vec<f32>) -> Self {
        let channels = usize::from(channels);
        let frames = if sample_rate == 0 { None } else { samples.len().checked_div(channels) };
        samples.truncate(frames.unwrap_or(0) * channels);
        for sample in &mut samples {
            // Subnormal numbers go too: arithmetic on them is slow.
            *sample = if sample.is_normal() { sample.clamp(-MAX_SAMPLE, MAX_SAMPLE) } else { 0.0 };
        }
        if channels > 2 {
            samples = samples.chunks_exact(channels).flat_map(mix_down).collect();
        }

        let spans = samples.chunks(PEAK_SPAN * channels.clamp(1, 2));
        let mut peaks_ahead = vec![0.0; spans.len()];
        let mut peak = 0.0;
        for (ahead, span) in peaks_ahead.iter_mut().zip(spans).rev() {
            peak = span.iter().fold(peak, |peak, sample| sample.abs().max(peak));
            *ahead = peak;
        }
        Self(Arc::new(Data { sample_rate, stereo: channels > 1, samples, peaks_ahead }))
    }

    pub(crate) fn sample_rate(&self) -> u32 {
        self.0.sample_rate
    }

    pub(crate) fn is_stereo(&self) -> bool {
        self.0.stereo
    }

    pub(crate) fn samples(&self) -> &[f32] {
        &self.0.samples
    }

    /// About the greatest amplitude from `frame` to the end.
    pub(crate) fn peak_from(&self, frame: usize) -> f32 {
        self.0.peaks_ahead.get(frame / PEAK_SPAN).copied().unwrap_or(0.0)
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Data { sample_rate, stereo, samples, .. } = &*self.0;
        let layout = if *stereo { "stereo" } else { "mono" };
        write!(f, "Clip({} {layout} samples at {sample_rate} Hz)", samples.len())
    }
}

/// Adds the centre and surround channels to the front pair at half power.
fn mix_down(frame: &[f32]) -> [f32; 2] {
    // The low-frequency channel, the fourth of six or more, is left out.
    let (centre, first_pair) = match frame.len() {
        4 => (0.0, 2),
        3 | 5 => (frame[2], 3),
        count if count % 2 == 1 => (frame[2] + frame[4], 5),
        _ => (frame[2], 4),
    };
    [0, 1].map(|side| {
        let surround: f32 = frame.iter().skip(first_pair + side).step_by(2).sum();
        frame[side] + FRAC_1_SQRT_2 * (centre + surround)
    })
}
