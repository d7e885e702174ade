//! Paces the mix in real time: by a device while it plays, and otherwise by the wall clock.

mod clocked;
mod connection;
mod health;
mod line;
mod source;
mod speakers;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use self::clocked::Clocked;
pub(crate) use self::connection::Connection;
pub(crate) use self::line::Line;
use crate::Output;
use crate::link::Shared;
use crate::mixer::Frame;

/// How often a missing device is tried again. No portable event tells of its return.
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Pacer {
    line: Option<Box<Line>>,
    /// Absent while the device plays.
    stand_in: Option<Clocked>,
    next_retry: Option<Instant>,
    shared: Arc<Shared>,
}

impl Pacer {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { line: None, stand_in: None, next_retry: None, shared }
    }

    /// Returns the line that this one replaces.
    pub fn connect(&mut self, line: Option<Box<Line>>) -> Option<Box<Line>> {
        std::mem::replace(&mut self.line, line)
    }

    /// Takes as many frames as the output has room for, and returns when to do so again at the
    /// latest.
    pub fn refill(&mut self, now: Instant, mut next_frame: impl FnMut() -> Frame) -> Instant {
        if let Some(line) = &mut self.line
            && let Some(deadline) = line.refill(now, &self.shared, &mut next_frame)
        {
            self.stand_in = None;
            return deadline;
        }
        let stand_in = self.stand_in.get_or_insert_with(|| Clocked::new(now, &self.shared));
        let frames = stand_in.drain_until(now, &self.shared);
        let deadline = stand_in.deadline();
        if frames > 0 {
            (0..frames).for_each(|_| _ = next_frame());
            self.retry_device(now);
        }
        deadline
    }

    fn retry_device(&mut self, now: Instant) {
        if let Some(line) = &self.line {
            line.nudge();
        } else if self.shared.settings.output == Output::Device
            && now >= *self.next_retry.get_or_insert(now + RETRY_INTERVAL)
        {
            self.next_retry = None;
            self.shared.retry_is_due.store(true, Relaxed);
            self.shared.ring_keeper();
        }
    }
}

fn note_ring_level(shared: &Shared, frames: u64, sample_rate: u32) {
    let level = crate::clock::duration_of(frames, sample_rate);
    shared.ring_nanos.store(level.as_nanos() as u64, Relaxed);
}
