//! What can go wrong on the GPU thread, and how wgpu's callbacks become results.

use std::sync::{Arc, OnceLock};
use std::thread;

use tactus_jobs::TaskError;
use tactus_platform::Mutex;

/// Why a call to the GPU thread failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    /// No adapter could be opened. Every call fails with this.
    #[error("no GPU: {0}")]
    Unavailable(String),
    /// The window cannot be drawn to.
    #[error("cannot draw to the window: {0}")]
    Surface(String),
    /// The device was lost, with all that was on it. Later calls go to a new one.
    #[error("the GPU was lost: {0}")]
    Lost(String),
    /// The device refused this call, as invalid or for want of memory. Later calls may succeed.
    #[error("the GPU refused a call: {0}")]
    Refused(String),
    /// Something is larger than the device allows.
    #[error("{what} is {size}, and this GPU's limit is {limit}")]
    TooLarge {
        /// The quantity, with its unit.
        what: &'static str,
        /// What was asked for.
        size: u64,
        /// The most that the device allows.
        limit: u64,
    },
    /// A frame was to be read back before any was drawn.
    #[error("no frame has been drawn yet")]
    NoFrame,
    /// What the work was for was dropped first.
    #[error("what it was for was dropped first")]
    Unwanted,
    /// The call panicked, or the thread had stopped.
    #[error(transparent)]
    Task(#[from] TaskError),
}

impl GpuError {
    pub(crate) fn check_limit(what: &'static str, size: u64, limit: u64) -> Result<(), Self> {
        if size > limit { Err(Self::TooLarge { what, size, limit }) } else { Ok(()) }
    }

    pub(crate) fn refused(cause: impl ToString) -> Self {
        Self::Refused(one_line(cause))
    }
}

/// wgpu spreads a chain of causes over indented lines.
pub(crate) fn one_line(cause: impl ToString) -> String {
    cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[derive(Default)]
struct Refusal(Mutex<Option<GpuError>>);

impl Refusal {
    fn note(&self, error: wgpu::Error) {
        self.0.lock().get_or_insert_with(|| GpuError::refused(error));
    }

    fn take(&self) -> Result<(), GpuError> {
        self.0.lock().take().map_or(Ok(()), Err)
    }
}

/// Collects the errors that wgpu would otherwise panic with.
#[derive(Default)]
pub(crate) struct Faults {
    lost: OnceLock<String>,
    /// The first refusal since the last `take`; later ones follow from it.
    refusal: Refusal,
    /// The same for the threads that record frames, whose faults no other work is blamed for.
    refusal_elsewhere: Refusal,
}

impl Faults {
    pub(crate) fn watch(device: &wgpu::Device) -> Arc<Self> {
        let faults = Arc::new(Self::default());
        let (on_error, on_loss) = (Arc::clone(&faults), Arc::clone(&faults));
        let gpu_thread = thread::current().id();
        device.on_uncaptured_error(Arc::new(move |error| {
            let is_here = thread::current().id() == gpu_thread;
            if is_here { &on_error.refusal } else { &on_error.refusal_elsewhere }.note(error);
        }));
        device.set_device_lost_callback(move |reason, message| {
            on_loss.lost.get_or_init(|| one_line(format!("{reason:?} {message}")));
        });
        faults
    }

    /// Reports a refusal once, and a loss for ever.
    pub(crate) fn take(&self) -> Result<(), GpuError> {
        self.loss().and(self.refusal.take())
    }

    pub(crate) fn take_from_elsewhere(&self) -> Result<(), GpuError> {
        self.refusal_elsewhere.take()
    }

    pub(crate) fn loss(&self) -> Result<(), GpuError> {
        self.lost.get().cloned().map(GpuError::Lost).map_or(Ok(()), Err)
    }
}
