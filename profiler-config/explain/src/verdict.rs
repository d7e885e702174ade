//! Picks the cause of a late frame.

use std::collections::{BTreeMap, BTreeSet};

use tactus_profiler::trace::Kind;

use crate::bill::{Bill, is_divided};
use crate::path::{Leg, all_frame_work, without};
use crate::ranked;
use crate::replay::Dag;
use crate::timeline::{At, Site, Time, Timeline};
use crate::waits::Outsider;

/// A wait that is enough to explain the overrun is the cause if it takes this part of the budget.
const NOTABLE_WAIT: f64 = 0.2;
/// A job is the cause if it has this part of the path's work,
const DOMINANT_JOB: f64 = 0.6;
/// or if it explains the overrun, and is this many times as long as any other.
const OUTSTANDING_JOB: f64 = 2.5;
/// Threads that work for this part of a frame are all busy.
const BUSY: f64 = 0.7;

/// A fault, and the nanoseconds that it cost.
pub(crate) type Charge<'a> = (Fault<'a>, u64);

/// What is to blame.
pub(crate) struct Verdict<'a> {
    pub(crate) fault: Fault<'a>,
    pub(crate) nanos: u64,
    /// The costliest other fault of the game's own.
    pub(crate) runner_up: Option<Charge<'a>>,
    /// That of the whole critical path.
    pub(crate) bill: Bill<'a>,
    /// By how much the frame would have been late with no preemption and no stop.
    pub(crate) overrun: u64,
    /// What was judged.
    pub(crate) legs: Vec<Leg>,
}

#[derive(Clone, Copy)]
pub(crate) enum Fault<'a> {
    /// The thread that lost most.
    Preempted {
        lane: usize,
    },
    Stopped,
    /// The program's own code held the frame up, mostly in this span if in any.
    Between(Option<At>),
    /// The kind and label of the wait, and who it was for.
    Wait(Kind, &'a Site, Outsider),
    /// A Background task that was needed before it was done, and so ran on a frame thread.
    Overdue(At),
    Convoy {
        lock: u64,
        site: &'a Site,
    },
    LongJob(At),
    /// The chain's number of jobs, and the first of the labels that took longest.
    Chain {
        links: usize,
        heaviest: &'a Site,
    },
    Overload {
        threads: usize,
        heaviest: &'a Site,
    },
    CatchUp {
        steps: usize,
        heaviest: &'a Site,
    },
}

pub(crate) fn judge<'a>(
    timeline: &'a Timeline,
    frame: At,
    path: &[Leg],
    budget: u64,
    cores: u32,
) -> Verdict<'a> {
    let threads = timeline.frame_threads().count().clamp(1, cores as usize);
    let judge = Judge { timeline, frame, budget, threads };
    let (time, bill) = (timeline.since_due(frame), Bill::new(timeline, frame, path));
    let (preempted, stopped) = (bill.preempted_total(), bill.stopped);
    let mut overrun = time.len().saturating_sub(preempted + stopped + budget.min(time.len()));
    let preemption = |lost: Vec<(usize, u64)>| {
        let lane = lost.first().map_or(frame.lane, |most| most.0);
        (Fault::Preempted { lane }, lost.iter().map(|part| part.1).sum())
    };
    let undisturbed_overrun = || {
        let replayed = Dag::new(timeline, frame, false).time_on(threads);
        replayed.saturating_add(bill.between).saturating_sub(budget)
    };

    let mut legs = path.to_vec();
    let was_stop_enough = stopped >= preempted || time.len().saturating_sub(preempted) > budget;
    let ((fault, nanos), runner_up) = 'found: {
        if stopped > time.len() / 2 || (stopped > 0 && overrun == 0 && was_stop_enough) {
            let own = (overrun > 0).then(|| judge.own_fault(path, &mut legs, overrun).0);
            break 'found ((Fault::Stopped, stopped), own);
        }
        if overrun == 0 {
            // The thread that was preempted hides what the others did meanwhile.
            (overrun, legs) = (undisturbed_overrun(), all_frame_work(timeline, frame));
            if overrun == 0 {
                break 'found (preemption(ranked(bill.preempted.iter().copied())), None);
            }
        }
        let own = judge.own_fault(path, &mut legs, overrun);
        // A worker that never got its core is not on the path: the others did its part.
        let lanes = timeline.frame_threads().enumerate();
        let lost = ranked(lanes.map(|(index, lane)| (index, lane.preempted.total(time))));
        let is_work = !own.0.0.is_wait() && lost.iter().map(|it| it.1).sum::<u64>() >= overrun;
        if is_work && undisturbed_overrun() == 0 { (preemption(lost), None) } else { own }
    };
    Verdict { fault, nanos, runner_up, bill, overrun, legs }
}

impl Fault<'_> {
    fn is_wait(self) -> bool {
        matches!(self, Self::Between(_) | Self::Wait(..) | Self::Overdue(_) | Self::Convoy { .. })
    }
}

struct Judge<'a> {
    timeline: &'a Timeline,
    frame: At,
    budget: u64,
    /// How many frame threads could run at once.
    threads: usize,
}

impl<'a> Judge<'a> {
    /// The game's own fault in `legs`, and the runner-up. Extra steps that are not the fault are
    /// taken out of `legs`.
    fn own_fault(
        &self,
        path: &[Leg],
        legs: &mut Vec<Leg>,
        overrun: u64,
    ) -> (Charge<'a>, Option<Charge<'a>>) {
        let (extra, cost) = self.extra_steps(path);
        let catch_up = (!extra.is_empty()).then(|| {
            let work = Bill::new(self.timeline, self.frame, legs).work;
            let heaviest = self.heaviest(&work);
            (Fault::CatchUp { steps: extra.len(), heaviest }, cost)
        });
        if let Some(catch_up) = catch_up.filter(|_| cost >= overrun) {
            return (catch_up, None);
        }
        extra.into_iter().for_each(|step| *legs = without(legs, step));
        let (bill, overrun) = (Bill::new(self.timeline, self.frame, legs), overrun - cost);
        let (waits, links) = (self.waits(&bill), self.links(&bill.work));
        let work = self.worst_work(&bill.work, &links, overrun);
        let is_cause = |&(_, nanos): &Charge| {
            let is_notable = nanos >= overrun && nanos as f64 >= NOTABLE_WAIT * self.budget as f64;
            is_notable || nanos >= work.1
        };
        let (worst, others) = match waits.first().copied().filter(is_cause) {
            Some(wait) => (wait, [waits.get(1).copied(), Some(work)]),
            None => {
                let second = links.get(1).filter(|_| matches!(work.0, Fault::LongJob(_)));
                (work, [waits.first().copied(), second.map(|it| (Fault::LongJob(it.0), it.1))])
            }
        };
        (worst, others.into_iter().chain([catch_up]).flatten().max_by_key(|other| other.1))
    }

    /// As many of the frame's shortest steps as it ran to catch up, and what they cost on `path`.
    fn extra_steps(&self, path: &[Leg]) -> (Vec<Time>, u64) {
        let Self { timeline, frame, .. } = *self;
        let inside = &timeline.lanes[frame.lane].spans[frame.span..timeline[frame].after];
        let steps = inside.iter().filter(|span| span.kind == Kind::Step);
        let count = steps.clone().filter(|step| step.detail == 1).count();
        if count == 0 {
            return (Vec::new(), 0);
        }
        let cost = |step: Time| -> u64 {
            path.iter().map(|leg| timeline.lanes[leg.lane].own_time(leg.time.within(step))).sum()
        };
        let mut steps = Vec::from_iter(steps.map(|step| (step.time, cost(step.time))));
        steps.sort_by_key(|step| step.1);
        steps.truncate(count);
        (steps.iter().map(|step| step.0).collect(), steps.iter().map(|step| step.1).sum())
    }

    /// The two costliest. Waits for one device, or for one job's name, add up.
    fn waits(&self, Bill { waits, .. }: &Bill<'a>) -> Vec<Charge<'a>> {
        let party = |fault| match fault {
            Fault::Wait(_, _, Outsider::LowTier(job)) | Fault::Overdue(job) => {
                (0, Some(self.timeline.site(job)), 0)
            }
            Fault::Wait(_, _, Outsider::Device { lane, .. }) => (1, None, lane as u64),
            Fault::Wait(_, site, Outsider::Unknown) => (2, Some(site), 0),
            Fault::Convoy { site, .. } => (3, Some(site), 0),
            _ => (4, None, 0),
        };
        let parties = ranked(waits.iter().map(|&(fault, nanos)| (party(fault), nanos)));
        let charge = |(own, nanos)| {
            let longest = waits.iter().filter(|wait| party(wait.0) == own).max_by_key(|it| it.1)?;
            Some((longest.0, nanos))
        };
        parties.into_iter().take(2).filter_map(charge).collect()
    }

    /// Jobs, longest first. Those of one name in one scope run side by side, so they are one link.
    fn links(&self, work: &[(At, u64)]) -> Vec<(At, u64)> {
        let (timeline, mut firsts) = (self.timeline, BTreeMap::new());
        let mut link = |at| {
            let job = timeline.job_of(at);
            let scope = timeline.callers(job).nth(1).filter(|_| timeline[job].kind == Kind::Job);
            let scope = scope.map(|it| timeline.fork_of(it).unwrap_or(it));
            let scope = scope.filter(|&it| is_divided(timeline[it].kind));
            *firsts.entry((scope.unwrap_or(job), timeline.site(job))).or_insert(job)
        };
        ranked(work.iter().map(|&(at, nanos)| (link(at), nanos)))
    }

    fn worst_work(&self, work: &[(At, u64)], links: &[(At, u64)], overrun: u64) -> Charge<'a> {
        let total: u64 = links.iter().map(|link| link.1).sum();
        let (job, longest) = links.first().copied().unwrap_or((self.frame, 0));
        let second = links.get(1).map_or(0, |link| link.1);
        let stands_out = longest >= overrun && longest as f64 >= OUTSTANDING_JOB * second as f64;
        let is_dominant = longest as f64 >= DOMINANT_JOB * total as f64;
        if self.is_overloaded() {
            (Fault::Overload { threads: self.threads, heaviest: self.heaviest(work) }, total)
        } else if longest > self.budget || is_dominant || stands_out {
            (Fault::LongJob(job), longest)
        } else {
            let links = links.iter().filter(|link| link.1 >= longest / 10).count();
            (Fault::Chain { links, heaviest: self.heaviest(work) }, total)
        }
    }

    /// Of labels that took about as long as one another, the first, so that the same is blamed in
    /// every frame.
    fn heaviest(&self, work: &[(At, u64)]) -> &'a Site {
        let timeline = self.timeline;
        let labelled = work.iter().map(|&(at, nanos)| (timeline.site(timeline.job_of(at)), nanos));
        let by_label = ranked(labelled.clone());
        let rivals = by_label.iter().take_while(|label| label.1 >= by_label[0].1 / 3 * 2);
        let rivals: BTreeSet<_> = rivals.map(|label| label.0).collect();
        labelled
            .map(|it| it.0)
            .find(|site| rivals.contains(site))
            .unwrap_or(timeline.site(self.frame))
    }

    /// Whether the work could be shared out, kept the threads computing, and was still too much.
    fn is_overloaded(&self) -> bool {
        let (timeline, time) = (self.timeline, self.timeline[self.frame].time);
        let dag = Dag::new(timeline, self.frame, false);
        let (work, span, took) = (dag.work(), dag.span(), dag.time_on(self.threads));
        let fills =
            |part: u64, whole: u64| part as f64 >= BUSY * whole as f64 * self.threads as f64;
        // The replay takes a loop's items to be even, so the threads must have been busy in fact too.
        let wanted_a_core: u64 = timeline.frame_threads().map(|lane| lane.wanted_core(time)).sum();
        let is_parallel = span <= work / 2 && span <= self.budget.max(took / 2);
        let stopped = timeline.lanes[self.frame.lane].stopped.total(time);
        let computed: u64 = timeline.frame_threads().map(|lane| lane.cpu_time(time)).sum();
        is_parallel
            && fills(work, took)
            && fills(wanted_a_core, time.len() - stopped)
            && computed >= work / 2
    }
}
