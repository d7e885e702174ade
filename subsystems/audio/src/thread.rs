//! Starts and stops the audio thread and its keeper.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rtrb::RingBuffer;
use tactus_frame::DeviceThread;
use tactus_platform::{Priority, Running, Thread, ThreadSpec};

use crate::keeper::Keeper;
use crate::link::{RING_SLOTS, Shared};
use crate::playhead::Playhead;
use crate::realtime::AudioLoop;
use crate::recording::recorder;
use crate::{Audio, AudioSettings};

/// Owns the audio thread and its keeper. Dropping it runs the commands already sent, then closes
/// the output.
pub struct AudioThread {
    audio: Audio,
    keeper: DeviceThread<Keeper>,
    mixing: Mixing,
}

/// Stops the audio thread when it is dropped.
struct Mixing {
    thread: Thread,
    running: Option<Running>,
    shared: Arc<Shared>,
}

impl AudioThread {
    /// Starts both threads and returns at once; the output opens on the keeper.
    ///
    /// `spec` also places the keeper, short of real time, and the device's callback.
    ///
    /// # Errors
    /// Only if the OS refuses a thread. See [`Audio::output`] for what became of the device.
    pub fn start(spec: ThreadSpec, settings: AudioSettings) -> io::Result<Self> {
        let shared = Arc::new(Shared { settings: settings.checked(), ..Shared::default() });
        let (to_audio, commands) = RingBuffer::new(RING_SLOTS);
        let (to_keeper, replies) = RingBuffer::new(RING_SLOTS);
        let (head, tape) = recorder(settings.record);
        let [mut keeper_spec, callback] =
            ["keeper", "device"].map(|part| spec.named(format!("{}-{part}", spec.name)));
        if keeper_spec.priority == Priority::Realtime {
            // Freeing a long sound or opening a device is neither short nor regular.
            keeper_spec.priority = Priority::High;
        }

        let own = shared.clone();
        let running = tactus_platform::spawn(spec, move |thread| {
            AudioLoop::new(commands, Playhead::new(to_keeper, head, own.clone()), own).run(thread);
        })?;
        let thread = running.thread().clone();
        let mixing = Mixing { thread, running: Some(running), shared: shared.clone() };

        let own = shared.clone();
        let keeper = DeviceThread::start(keeper_spec, move |doorbell| {
            own.keeper.get_or_init(|| doorbell);
            Keeper::open(to_audio, replies, tape, callback, own)
        })?;
        Ok(Self { audio: Audio::new(keeper.port(), shared), keeper, mixing })
    }

    /// A handle for playing sounds.
    pub fn audio(&self) -> Audio {
        self.audio.clone()
    }

    /// The thread that mixes.
    pub fn thread(&self) -> &Thread {
        &self.mixing.thread
    }

    /// The thread that allocates, frees and opens the device for it.
    pub fn keeper(&self) -> &Thread {
        self.keeper.thread()
    }
}

impl Drop for AudioThread {
    fn drop(&mut self) {
        self.mixing.shared.is_closing.store(true, Relaxed);
        // It is answered after all that was sent before, and fails only if a thread has panicked.
        let _ = self.audio.output().wait();
    }
}

impl Drop for Mixing {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Relaxed);
        self.shared.audio_thread.unpark();
        // A panic was reported when it happened.
        let _ = self.running.take().map(Running::join);
    }
}
