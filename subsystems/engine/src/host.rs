//! Connects each step to the player, the mixer and any recording.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use tactus_audio::Audio;
use tactus_frame::{Host, StepLog, Time, World};
use tactus_window::{Input, WindowLink};

use crate::launch::DEFAULT_SIZE;
use crate::notice::{notice, write_deferred};
use crate::output::Ending;
use crate::replay::Player;
use crate::{Content, Error, Result, Window};

/// An unpaced game waits for the mixer when it is this many steps ahead, which bounds the queue.
const MOST_STEPS_AHEAD_OF_MIXER: u64 = 512;

/// A resource that the engine added.
pub(crate) fn own<T: 'static>(world: &mut World) -> &mut T {
    world.get_mut().expect("the engine adds this resource before the first frame")
}

pub(crate) struct EngineHost {
    pub(crate) frames_left: Option<u64>,
    pub(crate) interrupted: Arc<AtomicBool>,
    pub(crate) window: Option<WindowLink>,
    /// The mixer, if it follows the steps and not a clock.
    pub(crate) stepped_audio: Option<Audio>,
    pub(crate) ending: Ending,
    pub(crate) player: Option<Player>,
    pub(crate) gauges: crate::profile::DeviceGauges,
}

impl EngineHost {
    fn is_over(&self, world: &mut World) -> bool {
        own::<Window>(world).is_closing || self.player.as_ref().is_some_and(Player::is_at_end)
    }
}

impl Host for EngineHost {
    type Error = Error;

    fn begin_frame(&mut self, world: &mut World) -> Result<bool> {
        // Relaxed: the flag carries no other data.
        let stop = self.interrupted.load(Relaxed)
            || self.frames_left == Some(0)
            || self.is_over(world)
            || self.window.as_ref().is_some_and(WindowLink::close_requested);
        if stop {
            return Ok(false);
        }
        self.gauges.read();
        self.frames_left = self.frames_left.map(|left| left - 1);
        if let Some(audio) =
            self.stepped_audio.as_ref().filter(|it| it.backlog() > MOST_STEPS_AHEAD_OF_MIXER)
        {
            audio.output().wait()?;
        }
        write_deferred();
        own::<Content>(world).assets().take_failures().into_iter().for_each(notice);
        self.ending.update(|run| run.wav = run.wav.take().map(|wav| wav.keep_up(*own(world))));
        Ok(true)
    }

    fn begin_step(&mut self, world: &mut World, log: &mut StepLog) -> bool {
        if self.is_over(world) {
            return false;
        }
        let (input, window) = (own::<Input>(world), self.window.as_ref());
        let size = match &mut self.player {
            Some(player) => player.begin_step(input, log),
            None => {
                input.advance(&window.map(WindowLink::take_input).unwrap_or_default());
                window.map_or(DEFAULT_SIZE, WindowLink::size)
            }
        };
        let own = own::<Window>(world);
        own.size = size;
        window.filter(|_| self.player.is_none()).inspect(|link| own.tell(link));
        true
    }

    fn commit_step(&mut self, world: &mut World, log: &StepLog) -> Result<()> {
        self.stepped_audio.iter().for_each(|audio| audio.advance(own::<Time>(world).rate().step()));
        self.ending.update(|run| {
            if let Some(recorder) = &mut run.recorder {
                let size = own::<Window>(world).size;
                recorder.add(own(world), size, log);
            }
        });
        self.player.as_ref().map_or(Ok(()), |player| player.check(log))
    }
}
