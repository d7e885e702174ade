//! A decoded sound.

use serde::{Deserialize, Serialize};

/// A whole sound in memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sound {
    /// Frames per second.
    pub sample_rate: u32,
    /// Samples per frame. Surround channels come in WAV's order.
    pub channels: u16,
    /// Interleaved samples; full scale is ±1.
    #[serde(with = "tactus_helpers::plain")]
    pub samples: Vec<f32>,
}

impl Sound {
    /// How long it plays.
    pub fn seconds(&self) -> f64 {
        self.samples.len() as f64 / f64::from(self.channels) / f64::from(self.sample_rate)
    }

    /// The root mean square over all channels; zero if there are no samples.
    pub fn rms(&self) -> f64 {
        let energy = self.samples.iter().fold(0.0, |sum, &x| sum + f64::from(x) * f64::from(x));
        (energy / self.samples.len().max(1) as f64).sqrt()
    }
}
