//! One asset: its present value, and the load that is under way.

use std::any::TypeId;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::task::{Context, Poll};

use arc_swap::{ArcSwap, Guard};
use tactus_jobs::Tier;

use super::load::Load;
use super::{AnyLoader, Outcome, Value};
use crate::{AssetError, Status};

/// The type of an asset, and where its file is.
pub(super) type Key = (TypeId, Arc<Path>);

/// Numbers the loads of one record. The default comes before them all.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Attempt(u64);

impl Attempt {
    pub(super) const FIRST: Self = Self(1);
    pub(super) const LAST: Self = Self(u64::MAX);

    pub(super) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

pub(crate) struct Record {
    pub(super) key: Key,
    /// As the game wrote it.
    pub(crate) path: PathBuf,
    pub(super) loader: Arc<dyn AnyLoader>,
    pub(super) load: Load,
    content: ArcSwap<Content>,
}

pub(crate) struct Content {
    pub(crate) value: Arc<Value>,
    pub(crate) status: Status,
    pub(crate) version: u64,
    /// The one that gave the status.
    attempt: Attempt,
}

impl Record {
    pub(super) fn new(key: Key, path: PathBuf, loader: Arc<dyn AnyLoader>) -> Self {
        let (value, status) = (loader.placeholder(), Status::Loading);
        let content = Content { value, status, version: 0, attempt: Attempt::default() };
        Self { key, path, loader, load: Load::new(), content: ArcSwap::from_pointee(content) }
    }

    pub(crate) fn content(&self) -> Guard<Arc<Content>> {
        self.content.load()
    }

    /// Shows `outcome`, unless a later attempt has overtaken this one.
    pub(super) fn publish(&self, attempt: Attempt, outcome: &Outcome) {
        let _replaced = self.content.rcu(|before| {
            let (value, status, loads) = match outcome {
                _ if before.attempt > attempt => return before.clone(),
                Ok(installed) => (installed.value.clone(), Status::Ready, 1),
                Err(error) => (before.value.clone(), Status::Failed(error.clone()), 0),
            };
            Arc::new(Content { value, status, version: before.version + loads, attempt })
        });
        self.load.wake_waiters();
    }

    pub(crate) fn set_tier(&self, tier: Tier) {
        self.load.set_tier(tier);
    }

    pub(super) fn poll_loaded(&self, cx: &Context) -> Poll<Result<(), AssetError>> {
        if self.first_outcome().is_pending() {
            self.load.add_waiter(cx.waker());
            self.load.link();
        }
        self.first_outcome()
    }

    fn first_outcome(&self) -> Poll<Result<(), AssetError>> {
        match &self.content().status {
            Status::Loading => Poll::Pending,
            Status::Ready => Poll::Ready(Ok(())),
            Status::Failed(error) => Poll::Ready(Err(error.clone())),
        }
    }
}
