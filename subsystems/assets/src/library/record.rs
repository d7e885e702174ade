//! One asset: its present value, and the load that is under way.

use std::any::TypeId;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use arc_swap::{ArcSwap, Guard};
use tactus_jobs::lock::Mutex;
use tactus_jobs::{Handle, Tier};

use super::{AnyLoader, Outcome, Value};
use crate::{AssetError, Status};

/// The type of an asset, and where its file is.
pub(super) type Key = (TypeId, PathBuf);

pub(crate) struct Record {
    pub(super) key: Key,
    /// As the game wrote it.
    pub(crate) path: PathBuf,
    pub(super) loader: Arc<dyn AnyLoader>,
    content: ArcSwap<Content>,
    load: Mutex<Load>,
}

pub(crate) struct Content {
    pub(crate) value: Arc<Value>,
    pub(crate) status: Status,
    pub(crate) version: u64,
}

#[derive(Default)]
struct Load {
    /// Only the attempt with this number may change the content.
    attempt: u64,
    is_running: bool,
    task: Option<Handle<()>>,
    waiters: Vec<Waker>,
}

impl Record {
    pub(super) fn new(key: Key, path: PathBuf, loader: Arc<dyn AnyLoader>) -> Self {
        let content = Content { value: loader.placeholder(), status: Status::Loading, version: 0 };
        let load = Mutex::new("asset load", Load::default());
        Self { key, path, loader, content: ArcSwap::from_pointee(content), load }
    }

    pub(crate) fn content(&self) -> Guard<Arc<Content>> {
        self.content.load()
    }

    pub(super) fn is_running(&self) -> bool {
        self.load.lock().is_running
    }

    /// Outdates any earlier attempt, and numbers the next.
    pub(super) fn begin_attempt(&self) -> u64 {
        let mut load = self.load.lock();
        (load.attempt, load.is_running) = (load.attempt + 1, true);
        load.attempt
    }

    /// Keeps `task` as the running attempt, and cancels whichever that outdates.
    pub(super) fn run(&self, attempt: u64, task: Handle<()>) {
        let mut outdated = Some(task.cancel_on_drop());
        let mut load = self.load.lock();
        if load.attempt == attempt {
            std::mem::swap(&mut load.task, &mut outdated);
        }
        drop(load);
        drop(outdated);
        // They must follow the new task.
        self.wake_waiters();
    }

    pub(super) fn cancel(&self) {
        self.begin_attempt();
        let _task = self.load.lock().task.take();
    }

    /// Returns false if the attempt is outdated.
    pub(super) fn end_attempt(&self, attempt: u64) -> bool {
        let mut load = self.load.lock();
        load.is_running &= load.attempt != attempt;
        load.attempt == attempt
    }

    /// Returns the content that it replaces. The catalogue's lock keeps two calls apart.
    pub(super) fn publish(&self, outcome: &Outcome) -> Arc<Content> {
        let before = self.content();
        let (value, status, loads) = match outcome {
            Ok(installed) => (installed.value.clone(), Status::Ready, 1),
            Err(error) => (before.value.clone(), Status::Failed(error.clone()), 0),
        };
        self.content.swap(Arc::new(Content { value, status, version: before.version + loads }))
    }

    pub(super) fn wake_waiters(&self) {
        let waiters = std::mem::take(&mut self.load.lock().waiters);
        waiters.into_iter().for_each(Waker::wake);
    }

    pub(crate) fn set_tier(&self, tier: Tier) {
        self.load.lock().task.as_ref().inspect(|task| task.set_tier(tier));
    }

    pub(super) fn poll_loaded(&self, cx: &Context) -> Poll<Result<(), AssetError>> {
        // The status is read under the lock, so a later change finds this waker.
        let mut load = self.load.lock();
        match &self.content().status {
            Status::Ready => return Poll::Ready(Ok(())),
            Status::Failed(error) => return Poll::Ready(Err(error.clone())),
            Status::Loading => load.waiters.push(cx.waker().clone()),
        }
        // Polling the task links the caller to it, so that tiers and help pass through.
        let is_spent = |task: &mut Handle<()>| {
            Pin::new(task).poll(&mut Context::from_waker(Waker::noop())).is_ready()
        };
        load.task.take_if(is_spent);
        Poll::Pending
    }
}
