//! Decides how long a thread with nothing to do spins before it parks.

use std::hint;
use std::time::{Duration, Instant};

use tactus_platform::{Spin, take_wake_latency};

use super::{Context, FrameState, WakeCost};

/// The longest gap in a frame that is spun through. Any longer, and other threads want the core
/// more than the frame wants to save one wake.
const SHORT_GAP: Duration = Duration::from_micros(200);
/// Reading the clock costs more than looking for work.
const ROUNDS_PER_CLOCK_READ: u32 = 16;
/// Backoff stops here, which bounds how late a spinner notices work.
const MOST_PAUSES: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Patience {
    /// What the thread waits for may need this very core.
    Brief,
    /// As `Brief`, for a lock, whose holder should get this core.
    ForLock,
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
            // An earlier wait may have left one.
            take_wake_latency();
            match self.patience {
                Patience::ForLock => Context::while_locked_out(cx, park),
                _ => Context::while_parked(cx, park),
            }
            if let Some(cx) = cx.filter(|_| self.patience == Patience::WhileFrameOpen) {
                let is_short = |(since, frame): (Instant, FrameState)| {
                    frame.is_open().then(|| since.elapsed() < SHORT_GAP)
                };
                let known = &cx.private.gaps_are_short;
                known.set(self.since.and_then(is_short).unwrap_or(known.get()));
            }
            // A thread that may have had to wait for a core says nothing about the wake itself.
            let has_core = |cx: &&Context| !cx.is_background_thread() && !cx.pool.is_crowded();
            if let Some((cx, latency)) = cx.filter(has_core).zip(take_wake_latency()) {
                cx.pool.frame.wake.observe(latency);
            }
            if let Some(cx) = cx.filter(|cx| cx.busy_since.get().is_some()) {
                cx.busy_since.set(Some(Instant::now()));
            }
            *self = Self::new(self.patience);
        }
    }

    fn is_out_of_patience(&mut self, cx: Option<&Context>) -> bool {
        let now = Instant::now();
        self.note_idle(cx, now);
        if let Some(claimant) = cx.and_then(|cx| cx.claimant.as_ref()) {
            claimant.follow();
        }
        let frame = cx.map_or(FrameState::default(), |cx| cx.pool.frames.state());
        let patient = self.patience == Patience::WhileFrameOpen
            && cx.is_some_and(|cx| cx.pool.spins_through_frames() && !cx.is_background_thread());
        // The first idleness after a paced frame has closed will last until the next one opens.
        let rests = |cx: &Context| {
            cx.pool.frames.are_paced() && cx.private.rested_in.replace(frame) != frame
        };
        if patient && !frame.is_open() && cx.is_some_and(rests) {
            return true;
        }
        let since = match self.since {
            Some((since, seen)) if seen == frame || !patient => since,
            _ => self.since.insert((now, frame)).0,
        };
        let bridges =
            patient && frame.is_open() && cx.is_some_and(|cx| cx.private.gaps_are_short.get());
        now - since >= brief_spin(cx).max(if bridges { SHORT_GAP } else { Duration::ZERO })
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

/// About what a park and a wake cost, so that spinning at most doubles the price of idling.
fn brief_spin(cx: Option<&Context>) -> Duration {
    match cx.map(|cx| &cx.pool.frame) {
        Some(crew) if crew.spin == Spin::Never => Duration::ZERO,
        Some(crew) => crew.wake.get(),
        None => WakeCost::new(None).get(),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicU32;
    use std::sync::atomic::Ordering::Relaxed;
    use std::thread;

    use tactus_platform::{ThreadPlan, Topology, futex_wait, futex_wake_all};

    use super::*;
    use crate::{Jobs, for_each};

    fn pool(spin: Spin, wake_cost: Option<Duration>) -> Jobs {
        let mut plan =
            ThreadPlan { spin, wake_cost, ..ThreadPlan::new(&Topology::flat(2), Some(2)) };
        plan.cores = 3;
        Jobs::start(&plan).unwrap()
    }

    #[test]
    fn a_brief_spin_lasts_as_long_as_the_observed_wakes() {
        let jobs = pool(Spin::Brief, None);
        (0..200).for_each(|_| jobs.pool().frame.wake.observe(Duration::from_micros(300)));
        let (mut spinner, began, mut parked) =
            (Spinner::new(Patience::Brief), Instant::now(), false);
        while !parked {
            jobs.enter(|| Context::with(|cx| spinner.spin_or(cx, || parked = true)));
        }
        assert!(began.elapsed() > Duration::from_micros(250));
    }

    #[test]
    fn a_frame_threads_own_wakes_are_observed() {
        // The word changes well after the wake, so to the waiter the wake is slow to arrive.
        let slow_wake = || {
            let (word, delay) = (AtomicU32::new(0), Duration::from_millis(1));
            thread::scope(|threads| {
                threads.spawn(|| {
                    thread::sleep(delay / 2);
                    futex_wake_all(&word);
                    thread::sleep(delay);
                    word.store(1, Relaxed);
                });
                while word.load(Relaxed) == 0 {
                    futex_wait(&word, 0, Some(Instant::now() + 3 * delay));
                }
            });
        };
        let (jobs, began) = (pool(Spin::Never, None), Instant::now());
        let mut spinner = Spinner::new(Patience::Brief);
        while jobs.wake_cost() < Duration::from_micros(100) {
            jobs.enter(|| Context::with(|cx| spinner.spin_or(cx, slow_wake)));
            assert!(began.elapsed() < Duration::from_secs(120));
        }
    }

    #[test]
    fn with_no_spinning_a_thread_parks_at_its_first_look_at_the_clock_even_in_a_frame() {
        let (mut spinner, mut parks) = (Spinner::new(Patience::WhileFrameOpen), 0);
        let round = |_| Context::with(|cx| spinner.spin_or(cx, || parks += 1));
        pool(Spin::Never, None).frame(|| (0..3 * ROUNDS_PER_CLOCK_READ).for_each(round));
        assert_eq!(parks, 3);
    }

    #[test]
    fn a_loop_calls_for_help_only_if_it_outlasts_a_wake() {
        for (wake_cost, calls) in
            [(Duration::from_micros(20), true), (Duration::from_secs(600), false)]
        {
            let jobs = pool(Spin::Never, Some(wake_cost));
            let item = |_| {
                let began = Instant::now();
                while began.elapsed() < Duration::from_micros(50) {}
            };
            let demand = &jobs.pool().frame.in_demand;
            // The first run that the caller takes part in measures the loop.
            let calls_for_help = |_: &u32| {
                demand.store(false, Relaxed);
                jobs.enter(|| for_each(0..16, item));
                demand.load(Relaxed)
            };
            assert_eq!((0..20).filter(calls_for_help).count() == 20, calls);
        }
    }
}
