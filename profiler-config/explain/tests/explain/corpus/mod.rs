//! Real programs on the real scheduler, whose last frame is late for a cause known by construction.
//!
//! Each runs in a process of its own, since the analysis goes by the whole process's CPU time and
//! some programs stop it.
#![allow(unsafe_code)]

/// Defines a test for each program, which must be explained as its [`Answer`] says.
macro_rules! corpus {
    ($($name:ident: $answer:expr, $program:expr;)*) => {$(
        #[test]
        fn $name() {
            let path = concat!(module_path!(), "::", stringify!($name));
            super::alone(path, || $answer.check($program));
        }
    )*};
}

mod mixed;
mod pacing;
mod preemption;
mod waits;
mod work;

use std::cell::Cell;
use std::process::{Child, Command};
use std::time::Duration;

use tactus_explain::{Analysis, Cause};
use tactus_jobs::{Jobs, ThreadPlan, Topology};
use tactus_platform::Priority;
use tactus_profiler::trace::Kind;
use tactus_profiler::{Recorder, RecorderSettings, Recording};

use crate::burn::without_leaps;

const BUDGET: Duration = Duration::from_millis(10);
const CHILD: &str = "TACTUS_CORPUS_PROGRAM";

thread_local! {
    /// The frame that the answer is for, if that is not the last.
    static JUDGED: Cell<Option<u64>> = const { Cell::new(None) };
}

fn alone(path: &str, test: impl FnOnce()) {
    if std::env::var_os(CHILD).is_some() {
        return test();
    }
    let name = path.split_once("::").unwrap().1;
    let mut child = Command::new(std::env::current_exe().unwrap());
    let ended = child.args(["--exact", name]).env(CHILD, "1").output().unwrap();
    let said = String::from_utf8_lossy(&ended.stdout);
    assert!(ended.status.success() && said.contains("1 passed"), "{said}");
}

struct Answer {
    cause: Cause,
    culprit: &'static str,
    /// A part of the advice.
    advice: &'static str,
    /// A part of the explanation.
    words: &'static str,
    /// `None` where that depends on the machine's other load.
    is_sure: Option<bool>,
    workers: &'static [usize],
    has_one_core: bool,
    records_late: bool,
}

fn is(cause: Cause, culprit: &'static str, advice: &'static str) -> Answer {
    let (words, has_one_core, records_late) = Default::default();
    let (is_sure, workers) = (Some(true), &[0, 1, 3]);
    Answer { cause, culprit, advice, words, is_sure, workers, has_one_core, records_late }
}

impl Answer {
    fn saying(self, words: &'static str) -> Self {
        Self { words, ..self }
    }

    fn unsure(self) -> Self {
        Self { is_sure: Some(false), ..self }
    }

    fn sure_or_not(self) -> Self {
        Self { is_sure: None, ..self }
    }

    fn with_workers(self, workers: &'static [usize]) -> Self {
        Self { workers, ..self }
    }

    fn on_one_core(self) -> Self {
        Self { has_one_core: true, workers: &[0], ..self }
    }

    /// The recording starts after the scheduler.
    fn recorded_late(self) -> Self {
        Self { records_late: true, ..self }
    }

    fn check(self, program: impl Fn(&Jobs)) {
        if self.has_one_core {
            let cpu = cpus()[0];
            [0, std::process::id() as i32].into_iter().for_each(|thread| pin(thread, cpu));
        }
        for &workers in self.workers {
            let (analysis, frame) = without_leaps(|| self.record(workers, &program));
            let late = analysis.late_frames().find(|late| late.frame == frame);
            let late = late.unwrap_or_else(|| panic!("on time: {}", analysis.report(None)));
            let is_right = (late.cause, &*late.culprit) == (self.cause, self.culprit)
                && late.advice.contains(self.advice)
                && late.explanation.contains(self.words)
                && self.is_sure.is_none_or(|is_sure| is_sure == late.unsure.is_none());
            assert!(is_right, "{workers} workers: {late}");
            assert_eq!(late.to_string().contains("Unsure: "), late.unsure.is_some());
            assert!(self.cause == Cause::Preempted || analysis.check_budget().is_err());
        }
    }

    /// With the number of the frame to judge.
    fn record(&self, workers: usize, program: impl Fn(&Jobs)) -> (Analysis, u64) {
        let mut plan = ThreadPlan::new(&Topology::detect(), Some(workers));
        // Or a busy machine would starve them.
        plan.background.iter_mut().for_each(|spec| spec.priority = Priority::Normal);
        let early = self.records_late.then(|| Jobs::start(&plan).unwrap());
        let recording = Recording::start(RecorderSettings::default()).unwrap();
        recording.set_budget(Some(BUDGET));
        let jobs = early.unwrap_or_else(|| Jobs::start(&plan).unwrap());
        tactus_profiler::name_thread_as("main", "coordinator");
        program(&jobs);
        let (frame, counted) = (JUDGED.take().unwrap_or(jobs.frame_number()), jobs.late_frames());
        drop(jobs);

        let trace = recording.snapshot();
        let analysis = Analysis::new(&trace);
        let late: Vec<_> = analysis.frames().filter(|it| it.is_late).map(|it| it.frame).collect();
        assert_eq!(recording.last_late_frame(), late.last().copied(), "the recorder disagrees");
        let is_paced = trace.lanes.iter().flat_map(|it| &it.records).any(|it| it.kind == Kind::Due);
        assert_eq!(
            counted,
            if is_paced { late.len() as u64 } else { 0 },
            "the scheduler disagrees"
        );
        (analysis, frame)
    }
}

/// The CPUs that the calling thread may use.
fn cpus() -> Vec<usize> {
    // SAFETY: a set of CPUs is plain bits.
    let mut set: libc::cpu_set_t = unsafe { std::mem::zeroed() };
    // SAFETY: `set` has that size, and outlives the call.
    assert_eq!(unsafe { libc::sched_getaffinity(0, size_of_val(&set), &mut set) }, 0);
    // SAFETY: each number is within the set.
    (0..libc::CPU_SETSIZE as usize).filter(|&cpu| unsafe { libc::CPU_ISSET(cpu, &set) }).collect()
}

/// Zero stands for the calling thread.
fn pin(thread: i32, cpu: usize) {
    // SAFETY: a set of CPUs is plain bits.
    let mut set: libc::cpu_set_t = unsafe { std::mem::zeroed() };
    // SAFETY: `cpus` gave the number.
    unsafe { libc::CPU_SET(cpu, &mut set) };
    // SAFETY: `set` has that size, and outlives the call.
    assert_eq!(unsafe { libc::sched_setaffinity(thread, size_of_val(&set), &set) }, 0);
}

/// Returns once the frame has been stuck in a span of `kind` for `budgets` budgets.
fn outlast(kind: Kind, budgets: u32) {
    outlast_in(&Recorder::current().unwrap(), kind, budgets);
}

fn outlast_in(recorder: &Recorder, kind: Kind, budgets: u32) {
    let is_stuck = || {
        let trace = recorder.snapshot_of_last(Duration::ZERO);
        let lanes = trace.lanes.iter().filter(|lane| lane.role.is_frame_thread());
        lanes.flat_map(|lane| &lane.open).any(|span| span.kind == kind)
    };
    while !is_stuck() {
        std::thread::sleep(BUDGET / 10);
    }
    std::thread::sleep(budgets * BUDGET);
}

/// A shell on the calling thread's cores, which ends when it is dropped or this process ends.
struct Shell(Child);

impl Shell {
    fn repeat(body: &str) -> Self {
        let script = format!("while kill -0 $PPID; do {body}; done");
        Self(Command::new("sh").args(["-c", &script]).spawn().unwrap())
    }

    fn busy() -> Self {
        Self::repeat(":")
    }

    /// Lets this process go on 0.3 s after each [`stop`].
    fn continuing() -> Self {
        let is_stopped = "grep -q '^State:.T' /proc/$PPID/status";
        Self::repeat(&format!("sleep 0.02; {is_stopped} && sleep 0.3 && kill -CONT $PPID"))
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

/// Stops this whole process.
fn stop() {
    // SAFETY: the call takes no pointer.
    assert_eq!(unsafe { libc::raise(libc::SIGSTOP) }, 0);
}
