//! The owner of the helpers: starts and stops them.

use std::io;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tactus_jobs::Spawner;
use tactus_platform::{Running, Thread};

use crate::supervisor::{Desk, Supervisor};
use crate::{Caller, HelperReport, Settings, os, serve};

/// A set of helper processes and the thread that supervises them. It dereferences to its [`Caller`].
///
/// Dropping it kills the helpers, and fails the calls that are unanswered.
///
/// ```standalone_crate
/// use tactus_helpers::{Cause, Functions, HelperError, Helpers, Settings, serve_if_helper};
/// use tactus_jobs::{Jobs, Tier};
///
/// let mut functions = Functions::new();
/// let halve = functions.add("halve", |number: u32| match number % 2 {
///     0 => number / 2,
///     _ => std::process::abort(),
/// });
/// serve_if_helper(functions);
///
/// let jobs = Jobs::new()?;
/// let helpers = Helpers::start(Settings::default(), jobs.spawner())?;
/// let odd = helpers.call(Tier::Normal, halve, 7).wait();
/// assert!(matches!(odd, Err(HelperError::Failed { cause: Cause::Crashed(_), .. })));
/// assert_eq!(helpers.call(Tier::Normal, halve, 8).wait()?, 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A helper can be replaced five times at once, and then every 200 ms. If every helper fails on its
/// way to serving three times in a row, or is killed there twenty times, the waiting calls fail with
/// the cause; a later call tries again.
pub struct Helpers {
    caller: Caller,
    thread: Thread,
    running: Option<Running>,
}

impl Helpers {
    /// Starts the supervisor, which starts the helpers. Calls can be made at once.
    ///
    /// The background threads of `jobs` serialise large inputs and deserialise large results.
    /// It is an error if the program has not called [`serve_if_helper`](crate::serve_if_helper).
    /// A helper that calls this ends, so a program cannot multiply.
    pub fn start(settings: Settings, jobs: Spawner) -> io::Result<Self> {
        serve::check_is_game()?;
        let program = os::Program::own()?;
        let desk = Arc::new(Desk::new(settings.background.len())?);
        let caller = Caller { desk: desk.clone() };
        let running = tactus_platform::spawn(settings.supervisor.clone(), move |_| {
            Supervisor::new(desk, program, settings, jobs).run();
        })?;
        Ok(Self { caller, thread: running.thread().clone(), running: Some(running) })
    }

    /// A way to make calls that other threads can keep.
    pub fn caller(&self) -> Caller {
        self.caller.clone()
    }

    /// The supervisor thread's record.
    pub fn thread(&self) -> &Thread {
        &self.thread
    }

    /// How many helpers have been started in place of one that failed.
    pub fn restarts(&self) -> u64 {
        self.caller.desk.roster.load().restarts
    }

    /// The helpers that are running now.
    pub fn processes(&self) -> Vec<HelperReport> {
        self.read_roster().0
    }

    /// The CPU time of all helpers so far, those that have ended included.
    pub fn cpu_time(&self) -> Duration {
        let (helpers, past) = self.read_roster();
        past + helpers.iter().map(|helper| helper.cpu_time).sum::<Duration>()
    }

    fn read_roster(&self) -> (Vec<HelperReport>, Duration) {
        let measured = |helper: &HelperReport| HelperReport {
            cpu_time: os::cpu_time(helper.pid).unwrap_or_default(),
            ..helper.clone()
        };
        loop {
            let roster = self.caller.desk.roster.load_full();
            let helpers = roster.helpers.iter().map(measured).collect();
            // A helper leaves the roster before it is reaped, so these ids were still their own.
            if Arc::ptr_eq(&roster, &self.caller.desk.roster.load()) {
                return (helpers, roster.past_cpu_time);
            }
        }
    }
}

impl Deref for Helpers {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.caller
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        // The ring is a system call, which orders this before the supervisor's wake.
        self.caller.desk.stopping.store(true, Relaxed);
        self.caller.desk.poller.ring();
        if let Some(running) = self.running.take().filter(|running| !running.is_current()) {
            // A panic was reported when it happened, and failed every handle.
            let _ = running.join();
        }
    }
}
