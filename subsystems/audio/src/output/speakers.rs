//! Opens the default sound device.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use rodio::cpal::traits::{DeviceTrait, HostTrait};
use rodio::cpal::{self, BufferSize, ErrorKind, SupportedBufferSize};
use rodio::{DeviceSinkBuilder, DeviceSinkError, MixerDeviceSink};
use tactus_platform::ThreadSpec;

use super::Line;
use super::health::{ErrorWatch, Health};
use super::source::RingSource;
use crate::clock::{duration_of, frames_in};
use crate::link::Shared;

/// cpal gives a device a buffer of two periods.
const DEVICE_PERIODS: u64 = 2;

/// A device that has fallen behind takes its whole buffer at once.
const RING_PERIODS: u64 = DEVICE_PERIODS;

/// What a device that insists on a period of its own is assumed to take at most.
const LONG_PERIOD: Duration = Duration::from_millis(50);

pub(super) struct Speakers {
    _stream: MixerDeviceSink,
    health: Arc<Health>,
    latency: Duration,
}

impl Speakers {
    /// The error is the reason in one line.
    pub fn open(
        latency: Duration,
        callback: &ThreadSpec,
        shared: &Arc<Shared>,
    ) -> Result<(Self, Line), String> {
        silence_alsa();
        Self::open_default(latency, callback.clone(), shared).map_err(describe)
    }

    pub fn latency(&self) -> Duration {
        self.latency
    }

    pub fn take_gaps(&self) -> u64 {
        self.health.take_gaps()
    }

    pub fn is_lost(&self) -> bool {
        self.health.is_lost()
    }

    fn open_default(
        latency: Duration,
        callback: ThreadSpec,
        shared: &Arc<Shared>,
    ) -> Result<(Self, Line), DeviceSinkError> {
        let device = cpal::default_host().default_output_device();
        let device = device.ok_or(DeviceSinkError::NoDevice)?;
        let config = device.default_output_config();
        let config = config.map_err(DeviceSinkError::DefaultSinkConfigError)?;
        let health = Arc::new(Health::default());
        let open_stream = |buffer_size| {
            let mut watch = ErrorWatch::new(health.clone(), shared.clone());
            DeviceSinkBuilder::default()
                .with_device(device.clone())
                .with_supported_config(&config)
                .with_buffer_size(buffer_size)
                .with_error_callback(move |error: cpal::Error| watch.handle(error.kind()))
                .open_stream()
        };

        let rate = config.sample_rate();
        let mut period = frames_in(latency, rate) / (DEVICE_PERIODS + RING_PERIODS);
        if let SupportedBufferSize::Range { min, .. } = *config.buffer_size() {
            period = period.max(min.into());
        }
        let (mut stream, period) = match open_stream(BufferSize::Fixed(period as u32)) {
            Ok(stream) => (stream, period),
            Err(_) => (open_stream(BufferSize::Default)?, frames_in(LONG_PERIOD, rate)),
        };
        stream.log_on_drop(false);
        let format = (stream.config().sample_rate(), stream.config().channel_count());
        let frames = (RING_PERIODS * period) as usize;
        let (mut source, line) = RingSource::new(frames, format, health.clone(), shared.clone());
        source.on_start = Some(Box::new(|| prepare_callback(callback)));
        stream.mixer().add(source);
        let latency = duration_of((DEVICE_PERIODS + RING_PERIODS) * period, rate);
        Ok((Self { _stream: stream, health, latency }, line))
    }
}

impl Drop for Speakers {
    fn drop(&mut self) {
        self.health.close();
    }
}

fn describe(error: DeviceSinkError) -> String {
    match error.source().and_then(|cause| cause.downcast_ref::<cpal::Error>()) {
        Some(cause) if cause.kind() != ErrorKind::DeviceNotAvailable => {
            format!("the sound device failed to open: {cause}").replace('\n', " ")
        }
        _ => "no sound device is available".into(),
    }
}

/// The device's thread has a shorter deadline than the mixer. Other systems raise it themselves.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn prepare_callback(spec: ThreadSpec) {
    silence_alsa();
    #[cfg(target_os = "linux")]
    {
        tactus_platform::adopt(spec);
        // With PulseAudio, every period also passes through this thread of its client library.
        // A refusal would be the one that has just been reported.
        let _ = tactus_platform::lend_priority("threaded-ml");
    }
}

/// ALSA prints a screenful when there is no card. This diverts what it says on this thread.
fn silence_alsa() {
    // If that fails, the only loss is a tidy stderr.
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
}
