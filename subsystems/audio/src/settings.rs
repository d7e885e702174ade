//! Where the mix goes.

use std::time::Duration;

/// How the audio thread starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AudioSettings {
    /// The output to try.
    pub output: Output,
    /// Whether to keep the mix for [`Audio::take_recording`](crate::Audio::take_recording).
    pub record: bool,
    /// How much the ring and the device's buffer may hold together: 20 ms by default, and held
    /// to between 5 ms and a second. More rides out longer stalls.
    pub latency: Duration,
    /// A device that keeps running dry is opened again with twice the latency, up to this: 160 ms
    /// by default.
    pub most_latency: Duration,
}

impl Default for AudioSettings {
    fn default() -> Self {
        let [latency, most_latency] = [20, 160].map(Duration::from_millis);
        Self { output: Output::default(), record: false, latency, most_latency }
    }
}

impl AudioSettings {
    pub(crate) fn checked(self) -> Self {
        let [latency, most_latency] = [self.latency, self.most_latency]
            .map(|time| time.clamp(Duration::from_millis(5), Duration::from_secs(1)));
        Self { latency, most_latency, ..self }
    }
}

/// What takes the mix, and so what sets its pace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    /// The default sound device, with [`Output::RealTime`] standing in while it is missing.
    #[default]
    Device,
    /// Nothing is heard, but the wall clock drains the mix as a device would, so it can underrun.
    RealTime,
    /// Nothing is heard, and time passes only in [`Audio::advance`](crate::Audio::advance).
    Stepped,
}

/// The output that is in use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutputInfo {
    /// Which one it is.
    pub output: Output,
    /// The mix's frames per second. It is always [`SAMPLE_RATE`](crate::SAMPLE_RATE).
    pub sample_rate: u32,
    /// How much the ring and the device's buffer hold together. It is above the setting only if
    /// the device refuses so short a buffer, or has kept running dry with it.
    pub latency: Duration,
    /// If a device was asked for and is not in use, the reason in one line.
    pub fallback: Option<String>,
}
