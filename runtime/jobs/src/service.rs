//! Runs short calls on a thread that has the program's own CPUs and priority.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, fence};

use tactus_platform::Parker;

use crate::{Handle, Inbox, Spawner, outside_promise};

#[derive(Default)]
pub(crate) struct Service {
    calls: Inbox<Box<dyn FnOnce() + Send>>,
    parker: Parker,
    is_stopping: AtomicBool,
}

impl Service {
    pub(crate) fn run(&self) {
        loop {
            let is_stopping = self.is_stopping.load(Relaxed);
            // Pairs with the fence in `run_ordinary`: this finds the call, or its maker the flag.
            fence(SeqCst);
            self.calls.take_all().for_each(|call| call());
            if is_stopping {
                return;
            }
            let _zone = tactus_profiler::span::park("parked");
            self.parker.park(None);
        }
    }

    pub(crate) fn stop(&self) {
        // The unpark orders it.
        self.is_stopping.store(true, Relaxed);
        self.parker.unpark();
    }
}

impl Spawner {
    /// Runs a short `call` on the thread `service`, which has the program's own CPUs and priority.
    ///
    /// On Linux, a thread or a process inherits both from the thread that starts it, and cannot leave
    /// idle priority. So background work starts threads, runtimes and processes here. It prints here
    /// too, or a frame that prints could wait for it. Calls run one at a time, in the order made.
    ///
    /// ```
    /// use tactus_jobs::{Jobs, Tier};
    ///
    /// let jobs = Jobs::new()?;
    /// let spawner = jobs.spawner();
    /// let load = jobs.run(Tier::Background, "load", move || {
    ///     drop(spawner.run_ordinary("log", || println!("loading")));
    ///     spawner.run_ordinary("start a watcher", || std::thread::spawn(|| 7)).wait()
    /// });
    /// assert_eq!(load.wait()??.join().unwrap(), 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn run_ordinary<T: Send + 'static>(
        &self,
        name: &'static str,
        call: impl FnOnce() -> T + Send + 'static,
    ) -> Handle<T> {
        let (service, (promise, handle)) = (&self.pool().service, outside_promise(name));
        service.calls.push(Box::new(move || promise.fulfil_with(|| Ok(call()))));
        service.parker.unpark();
        // Pairs with the fence in `Service::run`.
        fence(SeqCst);
        if service.is_stopping.load(Relaxed) {
            drop(service.calls.take_all());
        }
        handle
    }
}
