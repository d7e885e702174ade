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
    /// another thread, as [`Buffer`](crate::Buffer) describes.
    ///
    /// | job | goes to |
    /// |---|---|
    /// | Background, even if it is due or raised | A background helper |
    /// | Normal or Critical, or a frame is blocked on it | The relief; if that is busy, a free background helper |
    /// | The same, but running with under half a core for 50 ms | The relief as well |
    /// | Running with under a tenth of what frames leave a core for 200 ms | The relief as well, which then takes all Background jobs for 2 s |
    /// | Cancelled while it runs | Nowhere. If it has not ended in 100 ms, its helper is replaced, which is not counted as a restart. |
    ///
    /// The queue is ordered by tier and then by age. A helper runs one job at a time, so an urgent
    /// job can wait for the one that the relief has.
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
