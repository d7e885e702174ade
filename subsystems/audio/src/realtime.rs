//! The audio thread's loop. Once it has started, it never locks, allocates or frees.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use rtrb::Consumer;
use tactus_platform::Thread;

use crate::link::{Command, RING_SLOTS, Reply, Shared};
use crate::output::Pacer;
use crate::playhead::Playhead;

/// The most commands between two looks at the output, so that a flood of them causes no gap.
const BATCH: usize = 256;

pub(crate) struct AudioLoop {
    commands: Consumer<Command>,
    playhead: Playhead,
    pacer: Pacer,
    shared: Arc<Shared>,
}

impl AudioLoop {
    pub fn new(commands: Consumer<Command>, playhead: Playhead, shared: Arc<Shared>) -> Self {
        Self { commands, playhead, pacer: Pacer::new(shared.clone()), shared }
    }

    pub fn run(mut self, thread: &Thread) {
        let mut was_woken = false;
        while !self.shared.is_closed.load(Relaxed) {
            let (waiting, mixed) = (self.commands.slots(), self.shared.mixed.load(Relaxed));
            let taken = (0..BATCH).take_while(|_| self.take_command()).count();
            // A keeper that found the ring full has seen it fuller than this since the last batch.
            if taken > 0 && waiting > RING_SLOTS / 2 {
                self.shared.ring_keeper();
            }
            let deadline = (!self.shared.is_stepped())
                .then(|| self.pacer.refill(Instant::now(), || self.playhead.next_frame()));
            self.playhead.announce();

            if was_woken && taken == 0 && mixed == self.shared.mixed.load(Relaxed) {
                thread.count_empty_wake();
            }
            let parker = &self.shared.audio_thread;
            let blocks = !parker.is_unparked();
            was_woken = taken < BATCH && parker.park(deadline) && blocks;
        }
    }

    /// Returns false if there is none that can be carried out now.
    fn take_command(&mut self) -> bool {
        let can_take = match self.commands.peek() {
            Ok(&Command::AdvanceTo(end)) => self.playhead.play_without_gaps(end),
            next => next.is_ok() && self.playhead.can_reply(),
        };
        if !can_take {
            return false;
        }
        match self.commands.pop().expect("it has just been seen") {
            Command::Mix(order) => self.playhead.obey(order),
            Command::AdvanceTo(_) => _ = self.shared.backlog.fetch_sub(1, Relaxed),
            Command::Connect(line) => {
                if let Some(old) = self.pacer.connect(line) {
                    self.playhead.reply(Reply::Disconnected(old));
                }
            }
            Command::Mark => self.playhead.mark(),
        }
        true
    }
}

/// Tells the keeper that no more replies will come, even after a panic.
impl Drop for AudioLoop {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Relaxed);
        self.shared.ring_keeper();
    }
}
