//! Finds a frame's critical path, by walking back from its end.
//!
//! The walk stays on a thread while that works. Where the thread was idle, it crosses to whoever
//! ended the idleness. A wait for something outside the frame is one leg, and no more is followed.

use tactus_profiler::trace::{Kind, Urgency};

use crate::timeline::{At, Time, Timeline};
use crate::waits::{self, Outsider, Waker};

/// In nanoseconds. If a lock is free for longer than this, the path is on the thread that waits.
const BRIEF_GAP: u64 = 20_000;

/// One stretch of the path. Together the legs cover the frame from when it was due, with no overlap.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leg {
    pub(crate) time: Time,
    /// The lane that the frame was waiting on.
    pub(crate) lane: usize,
    pub(crate) doing: Doing,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Doing {
    /// The frame was due, and had yet to begin.
    Delay,
    /// Running this span's own code.
    Work(At),
    /// Passing work or its result from one thread to another.
    Handover,
    /// Standing in this wait for a lock, behind other frame work.
    Queue(At),
    /// Standing in this wait.
    WaitFor(At, Outsider),
}

pub(crate) fn critical_path(timeline: &Timeline, frame: At) -> Vec<Leg> {
    let time = timeline[frame].time;
    let (lane, legs) = (frame.lane, Vec::new());
    let mut walk =
        Walk { timeline, frame, lane, now: time.end, legs, task: None, wait: None, crossings: 0 };
    while walk.now > time.start {
        walk.step();
    }
    walk.legs.extend(delay(timeline, frame));
    walk.legs.reverse();
    walk.legs
}

fn delay(timeline: &Timeline, frame: At) -> Option<Leg> {
    let time = timeline.delay(frame);
    (time.len() > 0).then_some(Leg { time, lane: frame.lane, doing: Doing::Delay })
}

/// `legs` with `cut` taken out of them.
pub(crate) fn without(legs: &[Leg], cut: Time) -> Vec<Leg> {
    let sides = [Time::new(0, cut.start), Time::new(cut.end, u64::MAX)];
    let parts =
        legs.iter().flat_map(|leg| sides.map(|it| Leg { time: leg.time.within(it), ..*leg }));
    parts.filter(|leg| leg.time.len() > 0).collect()
}

/// What every thread did for the frame, whether on the path or not. These legs do overlap.
pub(crate) fn all_frame_work(timeline: &Timeline, frame: At) -> Vec<Leg> {
    let time = timeline[frame].time;
    let slices = timeline.lanes.iter().enumerate().flat_map(|(lane, own)| {
        own.slices_during(time).iter().map(move |it| (At { lane, span: it.span }, it.time))
    });
    let critical = slices.filter(|&(at, _)| {
        timeline[at].urgency == Urgency::Critical && !timeline.is_in_background(at)
    });
    let legs = critical.filter_map(|(at, slice)| {
        let (doing, slice) = match timeline[at].kind.is_idle() {
            false => (Doing::Work(at), slice),
            true => {
                let (outsider, until) = waits::outsider_of(timeline, at)?;
                (Doing::WaitFor(at, outsider), Time::new(slice.start, until))
            }
        };
        Some(Leg { time: slice.within(time), lane: at.lane, doing })
    });
    delay(timeline, frame).into_iter().chain(legs).collect()
}

struct Walk<'a> {
    timeline: &'a Timeline,
    frame: At,
    lane: usize,
    now: u64,
    legs: Vec<Leg>,
    /// The task whose start the walk has just passed on this lane.
    task: Option<At>,
    /// The last wait that the walk left for the frame work that ended it.
    wait: Option<At>,
    /// Since time last moved. Threads can seem to wait for one another at one instant.
    crossings: usize,
}

impl Walk<'_> {
    fn step(&mut self) {
        let slice = self.timeline.lanes[self.lane].slice_before(self.now);
        let Some(slice) = slice.filter(|slice| slice.time.end >= self.now) else {
            return match slice {
                Some(earlier) => self.go_back(earlier.time.end, self.lane, Doing::Handover),
                None => self.leave_idle_thread(0),
            };
        };
        let (at, start) = (At { lane: self.lane, span: slice.span }, slice.time.start);
        match self.timeline[at].kind {
            Kind::Spin | Kind::Park => {
                match self.timeline.stack(at).find(|&outer| self.timeline[outer].kind.is_fork()) {
                    Some(fork) => self.follow_last_helper(fork, start),
                    None => self.leave_idle_thread(start),
                }
            }
            Kind::Wait => self.follow_waker(at, start),
            Kind::LockWait => self.follow_holder(at, start),
            _ => self.work(at, start),
        }
    }

    fn go_back(&mut self, to: u64, lane: usize, doing: Doing) {
        let time = Time::new(to.max(self.timeline[self.frame].time.start), self.now);
        if time.len() > 0 {
            self.legs.push(Leg { time, lane, doing });
            (self.now, self.crossings) = (time.start, 0);
        }
    }

    /// Goes on at time `at` on `lane`, or else passes over this lane's idleness from `start`.
    fn cross(&mut self, to: Option<(usize, u64)>, start: u64) {
        let may_cross = self.crossings <= self.timeline.lanes.len();
        match to.filter(|&(lane, at)| may_cross && lane != self.lane && at <= self.now) {
            Some((lane, at)) => {
                self.go_back(at, self.lane, Doing::Handover);
                (self.lane, self.task, self.crossings) = (lane, None, self.crossings + 1);
            }
            None => self.go_back(start, self.lane, Doing::Handover),
        }
    }

    fn work(&mut self, at: At, start: u64) {
        let timeline = self.timeline;
        self.go_back(start, self.lane, Doing::Work(at));
        let starting = || timeline.stack(at).take_while(|&span| timeline[span].time.start == start);
        self.task = starting().filter(|&span| timeline[span].kind == Kind::Task).last();
        if let Some(fork) = starting().find_map(|span| timeline.fork_of(span)) {
            self.cross(Some((self.offerer(fork), self.now)), self.now);
        }
    }

    /// The lane from which this one took work of `fork`. In a graph, any helper can offer nodes.
    fn offerer(&self, fork: At) -> usize {
        let others = (0..self.timeline.lanes.len()).filter(|&lane| lane != self.lane);
        let end = |lane| Some((self.timeline.last_node_end(fork, lane, self.now)?, lane));
        others.filter_map(end).max().map_or(fork.lane, |last| last.1)
    }

    fn follow_last_helper(&mut self, fork: At, start: u64) {
        let (timeline, idle) = (self.timeline, Time::new(start, self.now));
        let shares =
            (0..timeline.lanes.len()).filter_map(|it| timeline.last_share(fork, it, self.now));
        let shares = shares.map(|it| (it.lane, timeline[it].time));
        let last = shares.filter(|share| share.1.overlaps(idle)).max_by_key(|share| share.1.end);
        self.cross(last.map(|(lane, time)| (lane, time.end.min(self.now))), start);
    }

    /// The thread had no work: it goes on from whoever queued its task, or else from the frame.
    fn leave_idle_thread(&mut self, start: u64) {
        let frame = self.timeline[self.frame].time;
        let queued = self.task.take().and_then(|task| {
            let task = &self.timeline[task];
            self.timeline.ready(task.detail, Time::new(frame.start, task.time.start))
        });
        let queued = queued.map(|(lane, at)| (lane, at.min(self.now)));
        let behind = self.wait.zip(queued).and_then(|(wait, (lane, at))| {
            Some((wait, waits::outsider(self.timeline, wait, lane, at)?, at))
        });
        if let Some((wait, outsider, at)) = behind {
            self.pass_wait(wait, outsider, self.timeline[wait].time.start, at);
            (self.lane, self.wait) = (wait.lane, None);
            return;
        }
        self.cross(queued.or(Some((self.frame.lane, self.now))), start);
    }

    fn follow_waker(&mut self, wait: At, start: u64) {
        match waits::waker(self.timeline, wait) {
            Waker::Peer(lane, at) => {
                self.wait = Some(wait);
                self.cross(Some((lane, at)).filter(|_| at > start), start);
            }
            Waker::Outsider(outsider, at) => self.pass_wait(wait, outsider, start, at),
        }
    }

    /// Goes back to `start`, over a wait for something that was done at `at`.
    fn pass_wait(&mut self, wait: At, outsider: Outsider, start: u64, at: u64) {
        self.go_back(at.max(start), self.lane, Doing::Handover);
        self.go_back(start, self.lane_of(outsider), Doing::WaitFor(wait, outsider));
    }

    fn follow_holder(&mut self, wait: At, start: u64) {
        let hold = self.timeline.last_hold(self.timeline[wait].detail, Time::new(start, self.now));
        let Some(hold) = hold else { return self.go_back(start, self.lane, Doing::Queue(wait)) };
        let is_brief = self.now.saturating_sub(hold.record.end) < BRIEF_GAP;
        self.go_back(
            hold.record.end,
            if is_brief { hold.lane } else { self.lane },
            Doing::Queue(wait),
        );
        let outsider = waits::holder(self.timeline, wait, hold);
        let doing = outsider.map_or(Doing::Queue(wait), |outsider| Doing::WaitFor(wait, outsider));
        self.go_back(hold.record.start.max(start), hold.lane, doing);
    }

    fn lane_of(&self, outsider: Outsider) -> usize {
        match outsider {
            Outsider::LowTier(At { lane, .. }) | Outsider::Device { lane, .. } => lane,
            Outsider::Unknown => self.lane,
        }
    }
}
