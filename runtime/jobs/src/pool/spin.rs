//! Decides how long a thread with nothing to do spins before it parks.

use std::hint;
use std::time::{Duration, Instant};

use super::{Context, FrameState};

/// Work shorter than this is done sooner alone than by waking a helper.
pub(crate) const WORTH_A_WAKE: Duration = Duration::from_micros(30);
/// About what a park and a wake cost, so that spinning at most doubles the price of idling.
const BRIEF_SPIN: Duration = Duration::from_micros(20);
/// Bridges the serial stretches of a frame, yet frees the core during one that has stalled.
const FRAME_SPIN: Duration = Duration::from_millis(4);
/// Reading the clock costs more than looking for work.
const ROUNDS_PER_CLOCK_READ: u32 = 16;
/// Backoff stops here, which bounds how late a spinner notices work.
const MOST_PAUSES: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Patience {
    /// What the thread waits for may need this very core.
    Brief,
    /// More frame work is likely for as long as a frame is open.
    WhileFrameOpen,
}

/// One stretch of idleness.
pub(crate) struct Spinner {
    patience: Patience,
    rounds: u32,
    /// When spinning began in the current state of the frame.
    since: Option<(Instant, FrameState)>,
}

impl Spinner {
    #[inline]
    pub(crate) fn new(patience: Patience) -> Self {
        Self { patience, rounds: 0, since: None }
    }

    /// Pauses briefly, or calls `park` and starts afresh once patience has run out.
    #[inline]
    pub(crate) fn spin_or(&mut self, cx: Option<&Context>, park: impl FnOnce()) {
        self.rounds += 1;
        let pauses = (1 + self.rounds / (ROUNDS_PER_CLOCK_READ * 4)).min(MOST_PAUSES);
        (0..pauses).for_each(|_| hint::spin_loop());
        if self.rounds.is_multiple_of(ROUNDS_PER_CLOCK_READ) && self.is_out_of_patience(cx) {
            park();
            cx.filter(|cx| cx.busy_since.get().is_some())
                .inspect(|cx| cx.busy_since.set(Some(Instant::now())));
            *self = Self::new(self.patience);
        }
    }

    fn is_out_of_patience(&mut self, cx: Option<&Context>) -> bool {
        let now = Instant::now();
        self.note_idle(cx, now);
        let frame = cx.map_or(FrameState::default(), |cx| cx.pool.gate.state());
        let patient = self.patience == Patience::WhileFrameOpen
            && cx.is_some_and(|cx| !cx.pool.shares_cores() && !cx.is_background_thread());
        // The first idleness after a paced frame has closed will last until the next one opens.
        let rests =
            |cx: &Context| cx.pool.gate.is_paced() && cx.private.rested_in.replace(frame) != frame;
        if patient && !frame.is_open() && cx.is_some_and(rests) {
            return true;
        }
        let since = match self.since {
            Some((since, seen)) if seen == frame || !patient => since,
            _ => self.since.insert((now, frame)).0,
        };
        now - since >= if patient && frame.is_open() { FRAME_SPIN } else { BRIEF_SPIN }
    }

    /// Keeps the idle stretch up to `now` out of the thread's busy time.
    fn note_idle(&self, cx: Option<&Context>, now: Instant) {
        let Some(cx) = cx.filter(|cx| cx.busy_since.get().is_some()) else { return };
        if self.since.is_none() {
            cx.count_busy(now, Some(now));
        } else {
            cx.busy_since.set(Some(now));
        }
    }
}
