//! Decides when chores run, and which.
//!
//! Each frame that is presented grants one budget. With no frames, or for a Critical chore, one
//! budget follows another, and the thread serves its calls in between. So whatever is queued, a
//! frame waits for one budget at most.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Wake;
use std::time::Instant;

use tactus_frame::{Backlog, Doorbell, Waiting};
use tactus_jobs::{Demand, Tier};

use crate::chore::{Next, Pledge};
use crate::{Allowance, Context, GpuError, GpuSettings};

/// The oldest chore gets one part in this many of each budget, however much is more urgent.
const OLDEST_SHARE: usize = 4;

/// Less than this could not be shared out.
const LEAST_BUDGET: usize = 64 << 10;

type Work = Box<dyn Pledge>;

pub(crate) struct Slack {
    settings: GpuSettings,
    doorbell: Doorbell,
    backlog: Backlog<Work>,
    awaiting_gpu: Vec<Awaiting>,
    /// What is left of the last budget.
    allowance: Allowance,
    /// When the frame that granted it was presented.
    granted_at: Option<Instant>,
}

struct Awaiting {
    demand: Demand,
    pledge: Work,
    /// Only this thread polls the device, and so only it sets this.
    gpu_is_done: Arc<AtomicBool>,
}

/// Wakes the thread when a handle is raised.
struct Ring(Doorbell);

impl Wake for Ring {
    fn wake(self: Arc<Self>) {
        self.0.ring();
    }
}

impl Slack {
    pub(crate) fn new(settings: GpuSettings, doorbell: Doorbell) -> Self {
        let bell = doorbell.clone();
        let backlog = Backlog::new(move || bell.ring());
        Self {
            settings,
            doorbell,
            backlog,
            awaiting_gpu: Vec::new(),
            allowance: Allowance::new(0),
            granted_at: None,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.backlog.len() + self.awaiting_gpu.len()
    }

    pub(crate) fn add(&mut self, context: &Context, demand: Demand, pledge: Work) {
        if demand.is_cancelled() {
            return;
        }
        match pledge.take_turn(context, None) {
            Next::Nothing => {}
            Next::AnotherTurn(pledge) => self.backlog.push(demand, pledge),
            Next::AfterGpu(pledge) => self.await_gpu(context, demand, pledge),
        }
    }

    /// Runs what may run now, and returns when more may if no frame comes first.
    pub(crate) fn serve(&mut self, context: &Context) -> Result<Option<Instant>, GpuError> {
        let budget = self.settings.upload_budget.max(LEAST_BUDGET);
        if std::mem::replace(&mut self.granted_at, context.presented_at()) != self.granted_at {
            self.allowance = Allowance::new(budget);
        }
        let idle_at = self.granted_at.map(|frame| frame + self.settings.idle_after);
        let is_idle = idle_at.is_none_or(|idle_at| idle_at <= Instant::now());
        let is_unbound = |slack: &mut Self| is_idle || slack.holds_up_a_frame();
        let is_free = is_unbound(self);
        if is_free {
            self.allowance = Allowance::new(budget);
        }
        // Waiting also keeps copies from piling up on a GPU that no frame is pacing.
        self.catch_up(context, is_free && self.len() > 0)?;
        if !(self.allowance.is_spent() || self.backlog.is_empty()) {
            self.allowance.reserve(budget - budget / OLDEST_SHARE);
            self.spend(context, Backlog::pop_oldest);
            self.allowance.reserve(0);
            self.spend(context, Backlog::pop);
            context.submit([])?;
        }
        if self.len() > 0 && is_unbound(self) {
            self.doorbell.ring();
        }
        Ok(idle_at.filter(|_| self.len() > 0 && !is_idle))
    }

    /// Runs every chore to its end.
    pub(crate) fn finish(&mut self, context: &Context) -> Result<(), GpuError> {
        while self.len() > 0 {
            self.catch_up(context, true)?;
            self.allowance = Allowance::new(GpuSettings::default().upload_budget);
            self.spend(context, Backlog::pop);
            self.allowance.forfeit();
            context.submit([])?;
        }
        Ok(())
    }

    pub(crate) fn fail_all(&mut self, error: &GpuError) {
        let queued = std::iter::from_fn(|| self.backlog.pop()).map(|waiting| waiting.work);
        let awaiting = self.awaiting_gpu.drain(..).filter(|it| !it.demand.is_cancelled());
        awaiting.map(|it| it.pledge).chain(queued).for_each(|pledge| pledge.fail(error.clone()));
    }

    fn holds_up_a_frame(&mut self) -> bool {
        self.backlog.most_urgent() == Some(Tier::Critical)
            || self.awaiting_gpu.iter().any(|it| it.demand.tier() == Tier::Critical)
    }

    /// Gives turns until the allowance is spent or nothing is ready.
    fn spend(&mut self, context: &Context, next: fn(&mut Backlog<Work>) -> Option<Waiting<Work>>) {
        while !self.allowance.is_spent()
            && let Some(mut waiting) = next(&mut self.backlog)
        {
            let (before, demand) = (self.allowance.left(), waiting.demand().clone());
            match waiting.work.take_turn(context, Some(&mut self.allowance)) {
                Next::Nothing => {}
                Next::AnotherTurn(pledge) => {
                    waiting.work = pledge;
                    self.backlog.put_back(waiting);
                }
                Next::AfterGpu(pledge) => self.await_gpu(context, demand, pledge),
            }
            if self.allowance.left() == before {
                self.allowance.charge(0);
            }
        }
    }

    fn await_gpu(&mut self, context: &Context, demand: Demand, pledge: Work) {
        let gpu_is_done = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&gpu_is_done);
        context.queue().on_submitted_work_done(move || flag.store(true, Relaxed));
        demand.watch(Arc::new(Ring(self.doorbell.clone())).into());
        self.awaiting_gpu.push(Awaiting { demand, pledge, gpu_is_done });
    }

    /// Queues the chores whose commands the GPU has run, and lets wgpu free what those used.
    fn catch_up(&mut self, context: &Context, may_block: bool) -> Result<(), GpuError> {
        context.poll(if may_block {
            wgpu::PollType::wait_indefinitely()
        } else {
            wgpu::PollType::Poll
        })?;
        for ready in self.awaiting_gpu.extract_if(.., |it| it.gpu_is_done.load(Relaxed)) {
            self.backlog.push(ready.demand, ready.pledge);
        }
        Ok(())
    }
}
