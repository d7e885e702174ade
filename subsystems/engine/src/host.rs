//! Connects each frame to the window, the GPU and the mixer.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use glam::UVec2;
use tactus_audio::{Audio, OutputInfo};
use tactus_frame::{Host, Time, World};
use tactus_jobs::Handle;
use tactus_render::Scene;
use tactus_window::{Input, WindowLink};

use crate::launch::DEFAULT_SIZE;
use crate::output::WavRecorder;
use crate::screen::Screen;
use crate::{Error, Result};

/// The game's window, or the picture that stands in for it. Every game has this resource.
#[derive(Clone, Debug)]
pub struct Window {
    size: UVec2,
    closing: bool,
}

impl Default for Window {
    fn default() -> Self {
        Self { size: DEFAULT_SIZE, closing: false }
    }
}

impl Window {
    /// Its size in pixels, which is zero while it is minimised.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Its width over its height.
    pub fn aspect(&self) -> f32 {
        let size = self.size.max(UVec2::ONE).as_vec2();
        size.x / size.y
    }

    /// Ends the game after this frame.
    pub fn close(&mut self) {
        self.closing = true;
    }
}

/// A resource that the engine added.
pub(crate) fn own<T: 'static>(world: &mut World) -> &mut T {
    world.get_mut().expect("the engine adds this resource before the first frame")
}

pub(crate) struct EngineHost {
    pub(crate) frames_left: Option<u64>,
    pub(crate) interrupted: Arc<AtomicBool>,
    pub(crate) window: Option<WindowLink>,
    pub(crate) screen: Screen,
    /// How long a frame may be put off for the display's sake. Past that, it goes undrawn.
    pub(crate) patience: Option<Duration>,
    pub(crate) stepped_audio: Option<SteppedAudio>,
    pub(crate) recorder: Option<WavRecorder>,
}

impl Host for EngineHost {
    type Error = Error;

    fn begin_frame(&mut self, world: &mut World) -> Result<bool> {
        let window: &mut Window = own(world);
        // Relaxed: the flag carries no other data.
        let stop = self.interrupted.swap(false, Relaxed)
            || self.frames_left == Some(0)
            || window.closing
            || self.window.as_ref().is_some_and(WindowLink::close_requested);
        if stop {
            return Ok(false);
        }
        self.frames_left = self.frames_left.map(|left| left - 1);
        window.size = self.window.as_ref().map_or(window.size, WindowLink::size);
        own::<Scene>(world).clear();

        let time = *own::<Time>(world);
        if let Some(stepped) = &mut self.stepped_audio {
            stepped.keep_up(time)?;
        }
        self.recorder = self.recorder.take().map(|recorder| recorder.keep_up(time));
        if let Some(patience) = self.patience {
            self.screen.wait_for_room(patience);
        }
        Ok(true)
    }

    fn begin_step(&mut self, world: &mut World) {
        *own(world) = self.window.as_ref().map_or_else(Input::default, WindowLink::take_input);
    }

    fn commit_step(&mut self, world: &mut World) {
        if let Some(stepped) = &mut self.stepped_audio {
            stepped.advance_to(*own(world));
        }
    }

    fn commit_frame(&mut self, world: &mut World) -> Result<()> {
        self.screen.submit(world);
        Ok(())
    }
}

/// Mixes one step of sound for each step of an unpaced, headless game.
pub(crate) struct SteppedAudio {
    audio: Audio,
    mixed_seconds: f64,
    /// Done once the mixer has reached the point at which it was asked for.
    marker: Handle<OutputInfo>,
}

impl SteppedAudio {
    /// The game runs at most twice this many steps ahead of the mixer, which bounds its queue.
    const STEPS_PER_MARKER: u64 = 120;

    pub(crate) fn new(audio: &Audio) -> Self {
        Self { audio: audio.clone(), mixed_seconds: 0.0, marker: audio.output() }
    }

    fn advance_to(&mut self, time: Time) {
        self.audio.advance(time.seconds() - self.mixed_seconds);
        self.mixed_seconds = time.seconds();
    }

    fn keep_up(&mut self, time: Time) -> Result<()> {
        if time.tick().is_multiple_of(Self::STEPS_PER_MARKER) {
            std::mem::replace(&mut self.marker, self.audio.output()).wait()?;
        }
        Ok(())
    }
}
