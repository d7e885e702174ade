//! Runs and times a frame.

use tactus_profiler::Label;
use tactus_profiler::span::{self, Kind};

use crate::pool::Context;
use crate::{Spawner, Tier};

impl Spawner {
    /// As [`enter`](Self::enter), as one frame.
    ///
    /// The work of `body` is Critical. Until it returns, background work runs only on the cores that
    /// it leaves idle. Workers are woken ahead of need if the last frame used them. Inside Critical
    /// work, this only calls `body`.
    #[track_caller]
    pub fn frame<R>(&self, body: impl FnOnce() -> R) -> R {
        let label = Label::new("frame");
        Context::visit(self.pool(), |cx| {
            if cx.tier() == Tier::Critical {
                return body();
            }
            let number = || cx.pool.due.frame() + 1;
            let _zone =
                span::open(|| label.span(Kind::Frame).urgency(Tier::Critical).detail(number()));
            cx.run_frame(label, body)
        })
    }
}
