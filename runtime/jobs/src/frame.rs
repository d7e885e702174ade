//! Runs and times a frame.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tactus_profiler::span::{self, Kind};
use tactus_profiler::{Label, Recorder, lateness, mark_frame, message, name_thread_as};

use crate::pool::Context;
use crate::{Spawner, Tier};

/// What one frame leaves for the next. Times are nanoseconds from `origin`.
///
/// All access is relaxed: the numbers guard no data, and one thread runs a loop's frames.
pub(crate) struct FrameLog {
    origin: Instant,
    /// Zero if none is stated.
    period: AtomicU64,
    /// One period after the last frame's start, or `u64::MAX` before the first.
    next_slot: AtomicU64,
    last_end: AtomicU64,
    late: AtomicU64,
    /// The number of the latest recording that covers the pool's threads.
    recording: AtomicU64,
}

impl Default for FrameLog {
    /// For a pool whose threads the calling thread starts.
    fn default() -> Self {
        let (period, last_end, late) = Default::default();
        let (next_slot, recording) = (u64::MAX.into(), span::recording_number().into());
        Self { origin: Instant::now(), period, next_slot, last_end, late, recording }
    }
}

impl FrameLog {
    fn nanos(&self, time: Instant) -> u64 {
        time.saturating_duration_since(self.origin).as_nanos() as u64
    }

    /// When a frame that starts now was due.
    fn open(&self, slot: Option<Instant>, start: Instant, period: u64) -> Instant {
        let start = self.nanos(start);
        let by_period = self.next_slot.swap(start.saturating_add(period), Relaxed);
        let slot = slot.map_or(by_period, |slot| self.nanos(slot));
        self.origin + Duration::from_nanos(lateness::due(slot, self.last_end.load(Relaxed), start))
    }

    /// Whether the frame was late.
    fn close(&self, due: Instant, end: Instant, period: u64) -> bool {
        self.last_end.store(self.nanos(end), Relaxed);
        let is_late = period > 0 && lateness::is_late(self.nanos(due)..self.nanos(end), period);
        self.late.fetch_add(is_late.into(), Relaxed);
        is_late
    }
}

impl Spawner {
    /// As [`enter`](Self::enter), as one frame.
    ///
    /// The work of `body` is Critical. Until it returns, background work runs only on the cores that
    /// it leaves idle. Workers are woken ahead of need if the last frame used them. Inside Critical
    /// work, this only calls `body`.
    #[track_caller]
    pub fn frame<R>(&self, body: impl FnOnce() -> R) -> R {
        self.timed_frame(Label::new("frame"), None, body)
    }

    /// As [`frame`](Self::frame), for a loop that knows this frame's `slot`: the first moment on its
    /// schedule after the previous frame's, even if that has long passed.
    #[track_caller]
    pub fn frame_at<R>(&self, slot: Instant, body: impl FnOnce() -> R) -> R {
        self.timed_frame(Label::new("frame"), Some(slot), body)
    }

    /// States how often the program's own loop runs a frame, so that late frames are counted. It
    /// also sets the budget of the calling thread's recorder. It paces nothing.
    ///
    /// A frame is late if it ends more than `period` after it was due. It is due at the later of its
    /// slot and the previous frame's end. Its slot is one period after the previous frame's start,
    /// unless [`frame_at`](Self::frame_at) gives it. Call this again after a deliberate pause, such
    /// as a loading screen, and the next frame is due when it starts.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// let (jobs, period) = (tactus_jobs::Jobs::new()?, Duration::from_millis(10));
    /// jobs.set_period(Some(period));
    /// jobs.frame(|| ());
    /// std::thread::sleep(3 * period);
    /// jobs.frame(|| ());
    /// assert!(jobs.late_frames() > 0);
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn set_period(&self, period: Option<Duration>) {
        let log = &self.pool().frame_log;
        let nanos = period.map_or(0, |period| period.as_nanos().try_into().unwrap_or(u64::MAX));
        log.period.store(nanos, Relaxed);
        log.next_slot.store(u64::MAX, Relaxed);
        if let Some(recorder) = Recorder::current() {
            recorder.set_budget(period);
            // Making a ring in a file takes tens of milliseconds, which the first frame lacks.
            span::start_time();
        }
    }

    /// How many frames have been late while a [period](Self::set_period) was stated.
    pub fn late_frames(&self) -> u64 {
        self.pool().frame_log.late.load(Relaxed)
    }

    #[inline]
    fn timed_frame<R>(&self, label: Label, slot: Option<Instant>, body: impl FnOnce() -> R) -> R {
        Context::visit(self.pool(), |cx| {
            if cx.tier() == Tier::Critical {
                return body();
            }
            let log = &self.pool().frame_log;
            if span::recording_number() > log.recording.load(Relaxed) {
                self.cover_threads();
            }
            let (period, number) = (log.period.load(Relaxed), self.frame_number() + 1);
            let timing = (period > 0 || slot.is_some()).then(|| {
                let start = span::start_time();
                let due = log.open(slot, start, period);
                span::due(due..start, period);
                (due, start)
            });
            let zone = span::open(|| {
                let span = label.span(Kind::Frame).urgency(Tier::Critical).detail(number);
                timing.map_or(span, |(_, start)| span.started(start))
            });
            let result = cx.run_frame(label, body);
            if let Some((due, _)) = timing {
                let end = Instant::now();
                zone.close_at(end);
                if log.close(due, end, period) {
                    let ms = (end - due).as_secs_f64() * 1e3;
                    message(format_args!("frame {number} is late: {ms:.1} ms"));
                }
            } else {
                drop(zone);
            }
            mark_frame();
            result
        })
    }

    /// Has each thread join a recording that began after the pool did, before its next job.
    #[cold]
    fn cover_threads(&self) {
        let Some(recorder) = Recorder::current() else { return };
        self.pool().frame_log.recording.fetch_max(span::recording_number(), Relaxed);
        for name in self.pool().thread_names.iter().skip(1) {
            let Ok(thread) = self.on_thread(name) else { continue };
            let (recorder, name) = (recorder.clone(), name.clone());
            drop(thread.run(Tier::Critical, "join the recording", move || {
                let is_background = tactus_platform::is_background_thread();
                recorder.adopt_thread();
                name_thread_as(&name, if is_background { "background" } else { "worker" });
            }));
        }
    }
}
