//! The calling side.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tactus_jobs::{Handle, Tier, outside_promise};
use tactus_profiler::Label;

use crate::job::Job;
use crate::supervisor::Desk;
use crate::{Function, HelperError};

/// Calls functions in helpers, from any thread. Clones are cheap.
#[derive(Clone)]
pub struct Caller {
    pub(crate) desk: Arc<Desk>,
}

impl Caller {
    /// Runs `function` on `input` in a helper.
    ///
    /// This never blocks, and serialises a few kilobytes at most; larger inputs are left to
    /// another thread. Raising the handle moves the job to the relief helper if it is queued or
    /// short of CPU time. Cancelling it drops the job, and replaces a helper that is running it.
    #[track_caller]
    pub fn call<I, O>(
        &self,
        tier: Tier,
        function: Function<I, O>,
        input: I,
    ) -> Handle<O, HelperError>
    where
        I: Serialize + Send + 'static,
        O: DeserializeOwned + Send + 'static,
    {
        let (promise, handle) = outside_promise(function.name());
        handle.set_tier(tier);
        self.desk.submit(Job::new(Label::new(function.name()), function.key(), input, promise));
        handle
    }
}
