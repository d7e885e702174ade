//! The thread that moves the pieces of writes, so that no read waits for a flush.

use std::io;
use std::sync::mpsc::{Receiver, channel};

use tactus_frame::{Device, DeviceThread, Doorbell};
use tactus_platform::{Thread, ThreadSpec};

use crate::steps::Steps;

struct Writes;

impl Device for Writes {
    type Message = std::convert::Infallible;
}

/// The file thread's end of it. It has one piece under way at most.
pub(crate) struct Writer {
    thread: DeviceThread<Writes>,
    /// Gives the steps back, or `None` if that piece was the last.
    under_way: Option<Receiver<Option<Steps>>>,
}

impl Writer {
    pub(crate) fn start(spec: ThreadSpec) -> io::Result<Self> {
        Ok(Self { thread: DeviceThread::start(spec, |_| Writes)?, under_way: None })
    }

    pub(crate) fn thread(&self) -> &Thread {
        self.thread.thread()
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.under_way.is_none()
    }

    /// Has one piece moved after `give_way`, and rings `doorbell` after it.
    pub(crate) fn move_piece(
        &mut self,
        give_way: impl FnOnce() + Send + 'static,
        mut steps: Steps,
        doorbell: Doorbell,
    ) {
        let (give_back, given_back) = channel();
        self.under_way = Some(given_back);
        self.thread.port().post("write file", move |_| {
            give_way();
            let rest = (!steps()).then_some(steps);
            // The file thread waits for this before it ends.
            let _ = give_back.send(rest);
            doorbell.ring();
        });
    }

    /// What is left of the write, if its piece has been moved.
    pub(crate) fn try_finish(&mut self) -> Option<Option<Steps>> {
        let rest = self.under_way.as_ref()?.try_recv().ok()?;
        self.under_way = None;
        Some(rest)
    }

    /// As [`try_finish`](Self::try_finish), but waits for a piece that is under way.
    pub(crate) fn finish(&mut self) -> Option<Option<Steps>> {
        self.under_way.take().map(|rest| rest.recv().ok().flatten())
    }
}
