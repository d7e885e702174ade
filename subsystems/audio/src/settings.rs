//! Where the mix goes.

/// How the audio thread starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AudioSettings {
    /// The output to try.
    pub output: Output,
    /// Whether to keep the mix for [`Audio::take_recording`](crate::Audio::take_recording).
    pub record: bool,
}

/// What takes the mix, and so what sets its pace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    /// The default sound device, or [`Output::RealTime`] if it fails.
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
    /// The mix's frames per second. It does not change while the thread runs.
    pub sample_rate: u32,
    /// If a device was asked for and is not in use, the reason in one line.
    pub fallback: Option<String>,
}
