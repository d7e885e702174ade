//! Puts a verdict into plain words.

use tactus_profiler::trace::names::COPY_SAVE;
use tactus_profiler::trace::{Kind, Urgency};

use crate::advice::*;
use crate::bill::is_divided;
use crate::path::Doing;
use crate::preemptor::{Preemptor, preemptor, unrecorded_cpu_time};
use crate::replay::Dag;
use crate::timeline::{At, Site, Timeline};
use crate::verdict::{Charge, Fault, Verdict};
use crate::waits::Outsider;
use crate::words::{Named, count};
use crate::{Cause, ms, ranked};

/// The culprits that are no job, lock or device.
const ANOTHER_PROCESS: &str = "another process";
const OTHER_THREADS: &str = "the game's other threads";
const WHOLE_PROCESS: &str = "the whole process";
const OWN_LOOP: &str = "the code between frames";

/// In nanoseconds. This much CPU time is no thread that only wakes to look for an answer.
const LONG_COMPUTATION: u64 = 15_000_000;

pub(crate) struct Story {
    pub(crate) cause: Cause,
    pub(crate) culprit: String,
    pub(crate) source: Option<String>,
    pub(crate) zone: Option<String>,
    pub(crate) explanation: String,
    pub(crate) advice: &'static str,
    /// Why the evidence for this cause or culprit falls short.
    pub(crate) doubt: Option<&'static str>,
}

impl Story {
    fn new(cause: Cause, culprit: &str, explanation: String, advice: &'static str) -> Self {
        let (source, zone, doubt) = Default::default();
        Self { cause, culprit: culprit.into(), source, zone, explanation, advice, doubt }
    }

    fn blaming(cause: Cause, site: &Site, explanation: String, advice: &'static str) -> Self {
        let source = Some(site.source.clone()).filter(|source| !source.is_empty());
        Self { source, ..Self::new(cause, &site.name, explanation, advice) }
    }

    fn doubting(self, is_doubtful: bool, why: &'static str) -> Self {
        Self { doubt: self.doubt.or(is_doubtful.then_some(why)), ..self }
    }
}

pub(crate) struct Teller<'a> {
    pub(crate) line: &'a Timeline,
    pub(crate) frame: At,
    pub(crate) verdict: &'a Verdict<'a>,
    pub(crate) cores: u32,
}

impl Teller<'_> {
    pub(crate) fn tell(&self, (fault, nanos): Charge) -> Story {
        let (line, cost) = (self.line, format!("{:.1} ms", ms(nanos)));
        match fault {
            Fault::Preempted { lane } => self.preempted(lane, nanos),
            Fault::Stopped => {
                let text = format!("The whole process was stopped for {cost}.");
                let bill = &self.verdict.bill;
                Story::new(Cause::Stopped, WHOLE_PROCESS, text, NOT_RUNNING)
                    .doubting(bill.overslept > nanos / 2, "No signal marks the stop, so the OS may only have woken the game late.")
                    .doubting(bill.stopped_in_waits > nanos / 2, "The frame was waiting when the process stopped, so part of that time may be the wait's.")
            }
            Fault::Between(span) => self.between(span, nanos),
            Fault::Wait(kind, awaited, outsider) => self.wait(kind, awaited, outsider, nanos),
            Fault::Overdue(task) => {
                let site = line.site(task);
                let text = format!(
                    "The Background job {site} was needed before it was done, so the frame spent \
                     {cost} on it."
                );
                Story::blaming(Cause::Inversion, site, text, ASK_EARLIER)
            }
            Fault::Convoy { lock, site } => {
                let time = line[self.frame].time;
                let holds = (0..line.lanes.len()).flat_map(|lane| line.holds_on(lane, time));
                let count = holds.filter(|hold| hold.record.detail == lock).count();
                let often =
                    if count > 1 { format!(", which was taken {count} times") } else { "".into() };
                let text = format!(
                    "For {cost}, work ran one job at a time behind the lock {site}{often}."
                );
                Story::blaming(Cause::Convoy, site, text, BUFFER)
                    .doubting(count == 0, "No recorded thread held that lock.")
            }
            Fault::LongJob(job) => self.long_job(job, nanos),
            Fault::Chain { links, heaviest } => {
                let (how, advice) = if 2 * Dag::new(line, self.frame, false).span() >= nanos {
                    ("each waiting for the one before", UNCHAIN)
                } else {
                    ("for want of a free thread", DO_LESS)
                };
                let text = format!(
                    "{links} jobs ran one after another for {cost}, {how}. Start with {heaviest}."
                );
                Story::blaming(Cause::SerialChain, heaviest, text, advice)
            }
            Fault::Overload { threads, heaviest } => {
                let (work, threads) =
                    (ms(Dag::new(line, self.frame, false).work()), count(threads, "thread"));
                let text = format!(
                    "{work:.1} ms of work kept {threads} busy, and did not fit. Start with {heaviest}."
                );
                Story::blaming(Cause::Overload, heaviest, text, DO_LESS)
            }
            Fault::CatchUp { steps, heaviest } => {
                let steps = count(steps, "extra step");
                let text = format!(
                    "The frame spent {cost} on {steps}, to catch up after a stall. The heaviest job \
                     was {heaviest}."
                );
                Story::blaming(Cause::CatchUp, heaviest, text, CHEAPER_STEPS)
            }
        }
    }

    fn preempted(&self, lane: usize, lost: u64) -> Story {
        let line = self.line;
        let text = |taker: &str| {
            let (lost, thread) = (ms(lost), Named(&line.lanes[lane].name));
            format!(
                "The OS kept frame threads off their cores for {lost:.1} ms, {thread} most of all, \
                 to run {taker}."
            )
        };
        let plain = |who, advice| Story::new(Cause::Preempted, who, text(who), advice);
        let (taker, is_sure) = preemptor(line, self.frame, lane, lost, self.cores);
        let (story, doubt) = match taker {
            Preemptor::Job(job, used) => {
                let (site, own) = (line.site(job), &line.lanes[job.lane]);
                let (thread, used) = (Named(&own.name), ms(used));
                let text = text(&format!("{site} on {thread}, which had about {used:.1} ms"));
                let advice = if own.role.is_frame_thread() { OWN_THREADS } else { OWN_JOB };
                let doubt = "That job ran meanwhile, but another process may have had the core.";
                (Story::blaming(Cause::Preempted, site, text, advice), doubt)
            }
            Preemptor::Unrecorded => (
                plain(OTHER_THREADS, OWN_THREADS),
                "Those threads ran meanwhile, but another process may have had the core.",
            ),
            Preemptor::AnotherProcess => (
                plain(ANOTHER_PROCESS, OTHER_PROGRAMS),
                "The game's other threads ran meanwhile too, and may have had a part of that time.",
            ),
        };
        story.doubting(!is_sure, doubt)
    }

    fn between(&self, span: Option<At>, nanos: u64) -> Story {
        let (line, delay) = (self.line, self.line.delay(self.frame));
        let asleep = line.lanes[self.frame.lane].blocked.total(delay).min(nanos);
        let mut text = format!("The program's own code held the frame up for {:.1} ms", ms(nanos));
        if let Some(span) = span {
            let doing = if line[span].kind.is_idle() { "waiting for" } else { "in" };
            text += &format!(", mostly {doing} {}", line.site(span));
        } else if asleep > nanos / 2 {
            text += ", mostly asleep in the OS";
        }
        let (cause, text) = (Cause::BetweenFrames, text + ".");
        let story = match span {
            Some(span) => Story::blaming(cause, line.site(span), text, KEEP_LOOP_SHORT),
            None => Story::new(cause, OWN_LOOP, text, KEEP_LOOP_SHORT),
        };
        story.doubting(
            span.is_none() && asleep > nanos / 2 && !line.is_due_stated(self.frame),
            "The loop states no period, so it may have meant to sleep that long.",
        )
    }

    fn wait(&self, kind: Kind, awaited: &Site, outsider: Outsider, nanos: u64) -> Story {
        let (line, is_lock) = (self.line, kind == Kind::LockWait);
        let what = if is_lock { "the lock " } else { "" };
        let waited = format!("The frame waited {:.1} ms for {what}{awaited}", ms(nanos));
        let thread = |lane: usize| Named(&line.lanes[lane].name);
        match outsider {
            Outsider::LowTier(job) => {
                let (site, thread) = (line.site(job), thread(job.lane));
                let tier =
                    line.background_task(job).map_or(line[job].urgency, |_| Urgency::Background);
                let (link, advice) =
                    if is_lock { ("held by", SNAPSHOT) } else { ("behind", ASK_EARLIER) };
                let text = format!("{waited}, {link} the {tier:?} job {site} on {thread}.");
                Story::blaming(Cause::Inversion, site, text, advice)
            }
            Outsider::Device { lane, call } => {
                let doing = call.map(|it| format!(" was busy with {}", Named(&line.site(it).name)));
                let doing = doing.unwrap_or(" had yet to answer".into());
                let text = format!("{waited}, while {}{doing}.", thread(lane));
                let story = Story::blaming(Cause::DeviceWait, awaited, text, POLL_DEVICE);
                Story { culprit: line.lanes[lane].name.clone(), ..story }
            }
            Outsider::Unknown => {
                // A thread that was short of a core computes for only a part of the wait.
                let computed = unrecorded_cpu_time(line, self.frame, self.cores);
                let story = if computed > LONG_COMPUTATION.min(nanos / 10) {
                    let text = format!(
                        "{waited}, while threads that are not recorded computed for {:.1} ms.",
                        ms(computed)
                    );
                    Story::blaming(Cause::LongJob, awaited, text, RECORD_IT)
                } else {
                    let text = format!("{waited}, which no recorded thread was working on.");
                    Story::blaming(Cause::DeviceWait, awaited, text, POLL_DEVICE)
                };
                story.doubting(true, "The trace does not cover whatever ended the wait.")
            }
        }
    }

    fn long_job(&self, job: At, nanos: u64) -> Story {
        let (line, site) = (self.line, self.line.site(job));
        let legs = self.verdict.legs.iter().filter_map(|leg| match leg.doing {
            Doing::Work(at) if line.site(line.job_of(at)) == site => Some((at, leg.time)),
            _ => None,
        });
        let (mut blocked, mut shared, mut zones) = (0, 0, Vec::new());
        for (at, time) in legs {
            let own = line.lanes[at.lane].own_time(time);
            blocked += line.lanes[at.lane].blocked.total(time);
            let inner = || line.callers(at).take_while(|&it| line.site(it) != site);
            let is_loop = line[job].kind == Kind::Loop;
            shared += own * u64::from(is_loop || inner().any(|it| is_divided(line[it].kind)));
            zones.extend(
                inner().find(|&it| line[it].kind == Kind::Zone).map(|it| (line.site(it), own)),
            );
        }
        let zone = ranked(zones).first().copied().filter(|zone| zone.1 > nanos / 4);
        let mut text = format!("{site} ran for {:.1} ms", ms(nanos));
        if let Some((zone, part)) = zone {
            text += &format!(", {:.1} ms of it in {zone}", ms(part));
        }
        let copy = zone.filter(|zone| zone.1 > nanos / 2).map_or(site, |zone| zone.0);
        let is_asleep = blocked > nanos / 2;
        let (culprit, ending, advice) = if copy.name == COPY_SAVE {
            (copy, ".".into(), SMALLER_SAVE)
        } else if is_asleep {
            (site, format!(", and was asleep in the OS for {:.1} ms.", ms(blocked)), UNBLOCK)
        } else if shared > nanos / 2 && line.frame_threads().count() > 1 {
            (site, ", in parallel work that left threads idle.".into(), EVEN_OUT)
        } else {
            (site, ", on one thread.".into(), SPLIT)
        };
        let zone = zone.map(|zone| zone.0.name.clone());
        let is_nameless = matches!(line[job].kind, Kind::Frame | Kind::Step);
        Story { zone, ..Story::blaming(Cause::LongJob, culprit, text + &ending, advice) }
            .doubting(
                is_asleep,
                "The trace does not show what it slept on, which may be another thread's lock.",
            )
            .doubting(is_nameless, "The time is in no job or zone. Add zones to find it.")
    }
}
