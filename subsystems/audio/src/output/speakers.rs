//! Opens the default sound device.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rodio::cpal::traits::{DeviceTrait, HostTrait};
use rodio::cpal::{self, BufferSize, ErrorKind};
use rodio::{DeviceSinkBuilder, DeviceSinkError, MixerDeviceSink};
use tactus_frame::Doorbell;

use super::health::{ErrorWatch, Health};
use super::ring::{Feed, PERIOD, Underruns, blocks_in, ring};
use super::source::RingSource;
use crate::mixer::BLOCK_FRAMES;

/// A device may take both of its periods at once; a third gives the mixer time to answer.
const RING_PERIODS: usize = 3;

/// What a device that insists on a period of its own is assumed to take at most.
const LONG_PERIOD: Duration = Duration::from_millis(50);

pub(crate) struct Speakers {
    pub feed: Feed,
    stream: MixerDeviceSink,
    health: Arc<Health>,
}

impl Speakers {
    /// The error is the reason in one line.
    pub fn open(doorbell: &Doorbell, underruns: &Underruns) -> Result<Self, String> {
        silence_alsa();
        Self::open_default(doorbell, underruns).map_err(describe)
    }

    pub fn sample_rate(&self) -> u32 {
        self.stream.config().sample_rate().get()
    }

    pub fn is_lost(&self) -> bool {
        self.health.is_lost()
    }

    fn open_default(doorbell: &Doorbell, underruns: &Underruns) -> Result<Self, DeviceSinkError> {
        let device = cpal::default_host().default_output_device();
        let device = device.ok_or(DeviceSinkError::NoDevice)?;
        let config = device.default_output_config();
        let config = config.map_err(DeviceSinkError::DefaultSinkConfigError)?;
        let health = Arc::new(Health::default());
        let open_stream = |buffer_size| {
            DeviceSinkBuilder::default()
                .with_device(device.clone())
                .with_supported_config(&config)
                .with_buffer_size(buffer_size)
                .with_error_callback(on_error(health.clone(), doorbell.clone(), underruns.clone()))
                .open_stream()
        };

        let period = blocks_in(PERIOD, config.sample_rate());
        let (mut stream, period) =
            match open_stream(BufferSize::Fixed((period * BLOCK_FRAMES) as u32)) {
                Ok(stream) => (stream, period),
                Err(_) => {
                    let period = blocks_in(LONG_PERIOD, config.sample_rate());
                    (open_stream(BufferSize::Default)?, period)
                }
            };
        stream.log_on_drop(false);
        let (feed, drain) = ring(RING_PERIODS * period, underruns.clone());
        let source =
            RingSource::new(drain, doorbell.clone(), health.clone(), period, stream.config());
        stream.mixer().add(source);
        Ok(Self { feed, stream, health })
    }
}

/// Runs on the device's thread.
fn on_error(
    health: Arc<Health>,
    doorbell: Doorbell,
    underruns: Underruns,
) -> impl FnMut(cpal::Error) + Send {
    let mut watch = ErrorWatch::new(health);
    move |error| {
        if error.kind() == ErrorKind::Xrun {
            underruns.count();
        }
        if watch.note(error.kind(), Instant::now()) {
            doorbell.ring();
        }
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

/// ALSA prints a screenful when there is no card. This diverts what it says on this thread.
fn silence_alsa() {
    // If that fails, the only loss is a tidy stderr.
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
}
