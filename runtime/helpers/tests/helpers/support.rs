//! A game's side of the helpers, with a record of every run.

use std::ops::Deref;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tactus_helpers::{Cause, Function, Functions, HelperError, Helpers, Limits, Outcome, Settings};
use tactus_jobs::{Handle, Jobs, Tier};
use tactus_platform::{Priority, Role, ThreadSpec};

/// Turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(90);

pub const PID: Function<(), u32> = Function::new("pid");
pub const DOUBLE: Function<u64, u64> = Function::new("double");

pub fn register(functions: &mut Functions) {
    functions.add("pid", |()| std::process::id());
    functions.add("double", |number: u64| 2 * number);
}

/// Defines `tests()`, which lists these functions.
macro_rules! tests {
    ($($(#[$condition:meta])* $name:ident),* $(,)?) => {
        pub fn tests() -> Vec<libtest_mimic::Trial> {
            let module = module_path!().split_once("::").unwrap().1;
            vec![$($(#[$condition])* libtest_mimic::Trial::test(format!("{module}::{}", stringify!($name)), || {
                $name();
                Ok(())
            })),*]
        }
    };
}
pub(crate) use tests;

/// `background` helpers and the relief, all at normal priority so that a busy machine starves none.
/// With the relief alone, no job ever runs twice at once.
pub fn settings(background: usize) -> Settings {
    let spec = |number| ThreadSpec {
        priority: Priority::Normal,
        ..ThreadSpec::new(format!("helper-{number}"), Role::Background)
    };
    let limits = Limits { blocked_time: PATIENCE, ..Limits::default() };
    Settings { background: (0..background).map(spec).collect(), limits, ..Settings::default() }
}

#[derive(Clone, Debug)]
pub struct Record {
    pub job: &'static str,
    pub helper: String,
    pub pid: u32,
    pub start: Instant,
    pub end: Instant,
    /// Whether it was delivered, unless it failed.
    pub outcome: Result<bool, Cause>,
}

pub struct Game {
    pub helpers: Helpers,
    pub jobs: Jobs,
    runs: Arc<Mutex<Vec<Record>>>,
}

impl Game {
    pub fn start(mut settings: Settings) -> Self {
        let runs = Arc::<Mutex<Vec<Record>>>::default();
        let (log, other_hook) = (runs.clone(), settings.on_run.take());
        settings.on_run = Some(Arc::new(move |run| {
            let outcome = match run.outcome {
                Outcome::Failed(cause) => Err(cause.clone()),
                outcome => Ok(outcome == Outcome::Delivered),
            };
            let (job, helper, pid) = (run.job.name, run.helper.into(), run.pid);
            let record = Record { job, helper, pid, start: run.start, end: run.end, outcome };
            log.lock().unwrap().push(record);
            other_hook.iter().for_each(|hook| hook(run));
        }));
        let jobs = Jobs::with_workers(1).unwrap();
        Self { helpers: Helpers::start(settings, jobs.spawner()).unwrap(), jobs, runs }
    }

    pub fn runs(&self) -> Vec<Record> {
        self.runs.lock().unwrap().clone()
    }

    pub fn deliveries(&self) -> usize {
        self.runs().iter().filter(|run| run.outcome == Ok(true)).count()
    }

    /// The process ids, by name, once `count` helpers are ready.
    pub fn ready(&self, count: usize) -> Vec<u32> {
        let mut ready = Vec::new();
        until("the helpers are ready", || {
            ready = self.processes();
            ready.retain(|helper| helper.is_ready);
            ready.len() == count
        });
        ready.sort_by(|a, b| a.name.cmp(&b.name));
        ready.iter().map(|helper| helper.pid).collect()
    }

    pub fn ask<I, O>(&self, function: Function<I, O>, input: I) -> Result<O, HelperError>
    where
        I: Serialize + Send + 'static,
        O: DeserializeOwned + Send + 'static,
    {
        finish(self.call(Tier::Background, function, input))
    }
}

impl Deref for Game {
    type Target = Helpers;

    fn deref(&self) -> &Helpers {
        &self.helpers
    }
}

pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Waits without raising the job, as `Handle::wait` would.
pub fn finish<O: Send + 'static>(handle: Handle<O, HelperError>) -> Result<O, HelperError> {
    until("the call is answered", || handle.is_done());
    handle.wait()
}

/// How often a call failed, and why.
pub fn failure<O: std::fmt::Debug>(result: Result<O, HelperError>) -> (u32, Cause) {
    match result {
        Err(HelperError::Failed { failures, cause, .. }) => (failures, cause),
        other => panic!("expected a failure, got {other:?}"),
    }
}
