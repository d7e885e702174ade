//! Guarantees that background work advances when idle priority gets no time.
//!
//! A thread cannot leave idle priority, so the work has to move. One more background thread, at a
//! priority that always gets a share, watches the others' CPU time while they have work. If they
//! are starved it takes over their queue for a while. It gives way at the gate as they do, so unlike
//! a frame worker it can take a long job and still cost the frame nothing.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, fence};
use std::time::{Duration, Instant};

use tactus_platform::{Parker, Thread};

use super::{Context, Crew, Lane, SpareTime, worker};
use crate::task;

/// How long the background threads are observed.
const WINDOW: Duration = Duration::from_millis(200);
/// A thread is starved if it had work, yet less than this share of the time that frames left a core.
const FAIR_SHARE: f64 = 0.025;
/// Frames that leave less than this are themselves why background work is slow.
const LEAST_SPARE: f64 = 0.1;
/// How long it stands in for them before they get another chance.
const SHIFT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Relief {
    parker: Parker,
    /// It waits for new work. As in `Idle`, it stores this, fences and looks once more.
    listening: AtomicBool,
}

/// The time for which a background thread leaves work to the relief. It ends by the clock, since the
/// relief may be inside a job that never returns.
pub(crate) struct Shift {
    origin: Instant,
    /// Nanoseconds from `origin`, or zero between shifts. It guards no data.
    end: AtomicU64,
}

impl Default for Shift {
    fn default() -> Self {
        Self { origin: Instant::now(), end: AtomicU64::new(0) }
    }
}

impl Shift {
    fn begin(&self, length: Duration) {
        self.end.store((self.origin.elapsed() + length).as_nanos() as u64, Relaxed);
    }

    /// `None` if it is over.
    #[inline]
    pub(super) fn end(&self) -> Option<Instant> {
        let nanos = Some(self.end.load(Relaxed)).filter(|&nanos| nanos > 0)?;
        let end = self.origin + Duration::from_nanos(nanos);
        if Instant::now() < end {
            return Some(end);
        }
        // Spares later callers the clock, unless another shift has begun.
        let _ = self.end.compare_exchange(nanos, 0, Relaxed, Relaxed);
        None
    }
}

impl Relief {
    /// Tells it of background work that was published before a fence.
    #[inline]
    pub(crate) fn alert(&self) {
        if self.listening.load(Relaxed) && self.listening.swap(false, Relaxed) {
            self.parker.unpark();
        }
    }

    pub(super) fn stop(&self) {
        self.parker.unpark();
    }

    /// `others` are the threads in the seats before its own.
    pub(crate) fn run(&self, cx: &Context, others: &[Thread]) {
        let have_work = || (0..others.len()).any(|seat| is_busy(cx.crew, seat)) || any_queued(cx);
        while !cx.pool.is_stopping() {
            self.listen(cx, None, have_work);
            let mut starved = self.find_starved(cx, others, WINDOW);
            // A brief job at the window's end leaves little CPU time too, so look twice.
            if !starved.is_empty() {
                let again = self.find_starved(cx, others, WINDOW / 4);
                starved.retain(|seat| again.contains(seat));
            }
            if !starved.is_empty() {
                self.stand_in(cx, &starved, starved.len() == others.len());
            }
        }
    }

    /// The seats of the threads that should leave work to the relief, as seen over `window`.
    fn find_starved(&self, cx: &Context, others: &[Thread], window: Duration) -> Vec<usize> {
        let cpu_times = || others.iter().map(|thread| thread.cpu_time().unwrap_or_default());
        let (before, spare) = (Vec::from_iter(cpu_times()), SpareTime::of(cx.pool));
        self.watch_for(cx, window);
        let spare = spare.share(cx.pool);
        let share =
            |(now, before): (Duration, _)| now.saturating_sub(before).div_duration_f64(window);
        let shares: Vec<_> = cpu_times().zip(before).map(share).collect();
        let is_lean = |&seat: &usize| is_busy(cx.crew, seat) && shares[seat] < FAIR_SHARE * spare;
        let lean: Vec<_> = (0..others.len()).filter(is_lean).collect();
        let total: f64 = shares.iter().sum();
        let wants_a_core = |&seat: &usize| others[seat].is_blocked() != Some(true);
        let is_standstill = total < 2.0 * FAIR_SHARE * spare;
        if spare < LEAST_SPARE {
            Vec::new()
        } else if is_standstill && lean.iter().any(wants_a_core) {
            // A thread that has no work yet would starve with it too.
            (0..others.len()).collect()
        } else if is_standstill {
            // Jobs that are blocked may be keeping queued ones from starting.
            lean
        } else {
            // One that is blocked, or gives way to urgent work, does not lack a core.
            lean.into_iter().filter(|&seat| others[seat].is_blocked() == Some(false)).collect()
        }
    }

    fn watch_for(&self, cx: &Context, window: Duration) {
        let deadline = Instant::now() + window;
        Context::while_parked(Some(cx), || {
            while !cx.pool.is_stopping() && self.parker.park(Some(deadline)) {}
        });
    }

    fn stand_in(&self, cx: &Context, starved: &[usize], are_all: bool) {
        tactus_profiler::message("background threads are starved, so the relief takes over");
        begin_shift(cx.crew, starved, SHIFT);
        while let Some(until) = cx.crew.relief_shift.end().filter(|_| !cx.pool.is_stopping()) {
            // While the threads that are left keep the queue moving, it would only disturb frames.
            let is_needed = are_all || {
                let taken = cx.crew.tasks_taken();
                self.watch_for(cx, 2 * WINDOW);
                cx.crew.tasks_taken() == taken
            };
            if is_needed && !run_next(cx) {
                self.listen(cx, Some(until), || any_queued(cx));
            }
        }
    }

    fn listen(&self, cx: &Context, deadline: Option<Instant>, has_work: impl FnOnce() -> bool) {
        self.listening.store(true, Relaxed);
        // Pairs with the fence before `alert`.
        fence(SeqCst);
        if !has_work() {
            let _zone = tactus_profiler::span::park("parked");
            Context::while_parked(Some(cx), || _ = self.parker.park(deadline));
        }
        self.listening.store(false, Relaxed);
    }
}

fn any_queued(cx: &Context) -> bool {
    task::any_queued(cx, &Lane::ALL)
}

/// Returns false if there was no work. One search may pass over a task that is alone in its queue.
fn run_next(cx: &Context) -> bool {
    while !worker::run_something(cx) {
        if !any_queued(cx) {
            return false;
        }
    }
    true
}

fn is_busy(crew: &Crew, seat: usize) -> bool {
    let (idle, number) = crew.parking(seat);
    !idle.is_parked(number)
}

fn begin_shift(crew: &Crew, starved: &[usize], length: Duration) {
    starved.iter().for_each(|&seat| crew.seats[seat].relieved.begin(length));
    crew.relief_shift.begin(length);
    // Each parks again until the shift's end, since any of them may be needed then.
    crew.wake_all();
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use tactus_platform::{Priority, ThreadPlan, Topology};

    use super::*;
    use crate::{Jobs, Tier, block_on};

    #[test]
    fn each_of_the_others_takes_work_again_even_if_the_relief_never_comes_back() {
        let mut plan = ThreadPlan { relief: None, ..ThreadPlan::new(&Topology::flat(2), Some(1)) };
        // With no relief, a busy machine would starve them.
        plan.background
            .iter_mut()
            .for_each(|spec| (spec.priority, spec.cpus) = (Priority::Normal, None));
        let (jobs, (sender, ran)) = (Jobs::start(&plan).unwrap(), mpsc::channel());
        let others = &jobs.pool().background;
        while !others.idle.all_parked() {
            std::thread::yield_now();
        }
        begin_shift(others, &[0, 1], Duration::from_millis(100));
        drop(jobs.run(Tier::Background, "queued", move || sender.send(())));
        // The thread that was woken for it is kept busy past the shift's end.
        let first = jobs.on_thread(&plan.background[0].name).unwrap();
        let waiting = move || ran.recv_timeout(Duration::from_secs(30));
        assert_eq!(block_on(first.run(Tier::Background, "wait", waiting)).unwrap(), Ok(()));
    }
}
