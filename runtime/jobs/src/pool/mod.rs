//! The threads' shared state, and each thread's view of it.

mod claims;
mod context;
mod crew;
mod frame;
mod frame_state;
mod pace;
mod relief;
mod slow;
mod spare;
mod spin;
mod wake;
pub(crate) mod worker;

use std::num::NonZeroU16;
use std::ops::Deref;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};

pub(crate) use context::{Context, Duty, OnExit};
pub(crate) use crew::{Crew, Lane, Seat, raise};
use crossbeam_utils::CachePadded;
pub(crate) use frame_state::{FrameState, Frames};
pub use spare::SpareTime;
pub(crate) use spin::{Patience, Spinner};
use tactus_platform::Spin;
use tactus_platform::gate::Gate;
use wake::WakeCost;

use crate::Tier;
use crate::service::Service;
use crate::task::DueTasks;

pub(crate) struct Pool {
    /// The coordinator, the workers and any guests.
    pub(crate) frame: Crew,
    /// The background threads, the urgent ones and the relief.
    pub(crate) background: Crew,
    pub(crate) frames: Frames,
    /// A thread that works alone has none.
    pub(crate) gate: Option<Arc<Gate>>,
    pub(crate) service: Service,
    pub(crate) relief: relief::Relief,
    pub(crate) due: CachePadded<DueTasks>,
    pub(crate) frame_log: crate::frame::FrameLog,
    /// The first outside thread that ran a frame.
    pub(crate) coordinator: OnceLock<ThreadId>,
    /// By [`ThreadNumber`].
    pub(crate) thread_names: Vec<String>,
    /// How many threads can run at once.
    pub(crate) cores: usize,
    /// Ordered by the fence in `Idle::wake`, which follows the store and every task's push.
    stopping: AtomicBool,
}

/// One of the coordinator, the workers and the background threads, in that order.
#[derive(Clone, Copy)]
pub(crate) struct ThreadNumber(NonZeroU16);

impl ThreadNumber {
    pub(crate) const COORDINATOR: Self = Self(NonZeroU16::MIN);

    pub(crate) fn new(index: usize) -> Option<Self> {
        NonZeroU16::MIN.checked_add(index.try_into().ok()?).map(Self)
    }
}

/// A task's reference to its pool. Each seat has a count of its own, so spawning shares no line.
#[derive(Clone)]
pub(crate) struct PoolRef(Arc<CachePadded<Arc<Pool>>>);

impl PoolRef {
    pub(crate) fn new(pool: Arc<Pool>) -> Self {
        Self(Arc::new(pool.into()))
    }

    pub(crate) fn shared(&self) -> &Arc<Pool> {
        &self.0
    }
}

impl Deref for PoolRef {
    type Target = Pool;

    #[inline]
    fn deref(&self) -> &Pool {
        &self.0
    }
}

impl Pool {
    pub(crate) fn new(frame: Crew, background: Crew) -> Self {
        Self {
            frame,
            background,
            frames: Frames::default(),
            gate: None,
            service: Service::default(),
            relief: Default::default(),
            due: Default::default(),
            frame_log: Default::default(),
            coordinator: OnceLock::new(),
            thread_names: Vec::new(),
            cores: 0,
            stopping: AtomicBool::new(false),
        }
    }

    /// Lets the background threads that are held at a checkpoint run on to their next.
    #[inline]
    pub(crate) fn release_held(&self) {
        if let Some(gate) = &self.gate {
            gate.release();
        }
    }

    /// The crew for tasks that are made in `tier`. With no workers, the background threads run them all.
    #[inline]
    pub(crate) fn crew_for(&self, tier: Tier) -> &Crew {
        if tier > Tier::Background && self.frame.threads > 0 {
            &self.frame
        } else {
            &self.background
        }
    }

    /// Whether a spinning frame thread would take time from a working one.
    fn is_crowded(&self) -> bool {
        self.frame.width() > self.cores
    }

    /// Whether idle frame threads may stay awake through the short gaps of a frame.
    pub(crate) fn spins_through_frames(&self) -> bool {
        self.frame.spin == Spin::Frame && !self.is_crowded()
    }

    #[inline]
    pub(crate) fn worth_a_wake(&self) -> std::time::Duration {
        self.frame.wake.worth_a_wake()
    }

    pub(crate) fn crews(&self) -> [&Crew; 2] {
        [&self.frame, &self.background]
    }

    pub(crate) fn seat_of(&self, thread: ThreadNumber) -> (&Crew, usize) {
        let index = usize::from(thread.0.get() - 1);
        index
            .checked_sub(self.frame.width())
            .map_or((&self.frame, index), |at| (&self.background, at))
    }

    /// Whether the calling thread is `thread`.
    pub(crate) fn is_current(&self, thread: ThreadNumber) -> bool {
        match self.seat_of(thread) {
            (crew, index) if index < crew.first_thread => {
                self.coordinator.get() == Some(&thread::current().id())
            }
            (crew, index) => {
                Context::with(|cx| cx.is_some_and(|cx| std::ptr::eq(cx.seat, &crew.seats[index])))
            }
        }
    }

    #[inline]
    pub(crate) fn is_stopping(&self) -> bool {
        self.stopping.load(Relaxed)
    }

    /// Makes every thread leave once its current job is done.
    pub(crate) fn stop(&self) {
        self.stopping.store(true, Relaxed);
        self.release_held();
        self.relief.stop();
        self.service.stop();
        self.crews().iter().for_each(|crew| crew.wake_all());
        self.due.close();
    }
}
