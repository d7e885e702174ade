//! Holds each job from its call to its end: queued, or out with one helper or two.
//!
//! A job is answered by taking it out of here, so it is answered once.

use std::collections::BTreeMap;

use tactus_frame::{Backlog, Waiting};
use tactus_jobs::Tier;

use crate::job::Job;

/// Names one spell of being out. A job that is queued again gets a new one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct JobId(u64);

enum Out {
    /// Its caller handed it out.
    Direct(Box<Job>),
    /// It can return to its place in the queue.
    Queued(Waiting<Box<Job>>),
}

pub(super) struct Ledger {
    /// The calls that were made in the Background tier, however far they are raised, and the rest.
    queues: [Backlog<Box<Job>>; 2],
    out: BTreeMap<JobId, Out>,
    last_id: u64,
}

impl Ledger {
    /// `notify` is called when a job that has been queued changes tier or is cancelled.
    pub fn new(notify: impl Fn() + Clone + Send + Sync + 'static) -> Self {
        let queues = [Backlog::new(notify.clone()), Backlog::new(notify)];
        Self { queues, out: BTreeMap::new(), last_id: 0 }
    }

    pub fn queue(&mut self, job: Box<Job>) {
        self.queue_of(&job).push(job.demand.clone(), job);
    }

    fn queue_of(&mut self, job: &Job) -> &mut Backlog<Box<Job>> {
        &mut self.queues[usize::from(job.tier > Tier::Background)]
    }

    /// How urgent the next job is: whether it [is frame work](Job::is_frame_work), and its tier.
    pub fn most_urgent(&mut self) -> Option<(bool, Tier)> {
        self.next().map(|(urgency, _)| urgency)
    }

    /// Marks the most urgent job as out.
    pub fn take_next(&mut self) -> Option<JobId> {
        let (_, queue) = self.next()?;
        self.queues[queue].pop().map(|waiting| self.enter(Out::Queued(waiting)))
    }

    fn next(&mut self) -> Option<((bool, Tier), usize)> {
        let first = |(at, queue): (usize, &mut Backlog<Box<Job>>)| {
            let next = queue.pop()?;
            let urgency = next.work.urgency();
            queue.put_back(next);
            Some((urgency, at))
        };
        self.queues.iter_mut().enumerate().filter_map(first).max()
    }

    /// Enters a job that its caller has handed out.
    pub fn note_sent(&mut self, job: Box<Job>) -> JobId {
        self.enter(Out::Direct(job))
    }

    /// The job, if it is still out and has not been cancelled.
    pub fn wanted(&mut self, id: JobId) -> Option<&mut Job> {
        let job = match self.out.get_mut(&id)? {
            Out::Direct(job) => job,
            Out::Queued(waiting) => &mut waiting.work,
        };
        (!job.demand.is_cancelled()).then_some(job)
    }

    /// Queues a job again, unless it has ended.
    pub fn put_back(&mut self, id: JobId) {
        match self.out.remove(&id) {
            Some(Out::Direct(job)) => self.queue(job),
            Some(Out::Queued(waiting)) => self.queue_of(&waiting.work).put_back(waiting),
            None => {}
        }
    }

    /// Ends a job, and gives it to be answered if anyone still wants that.
    pub fn close(&mut self, id: JobId) -> Option<Job> {
        let job = match self.out.remove(&id)? {
            Out::Direct(job) => job,
            Out::Queued(waiting) => waiting.work,
        };
        (!job.demand.is_cancelled()).then_some(*job)
    }

    fn enter(&mut self, out: Out) -> JobId {
        self.last_id += 1;
        self.out.insert(JobId(self.last_id), out);
        JobId(self.last_id)
    }
}
