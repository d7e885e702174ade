//! Shares, runs, cancels and repeats the loads behind [`Asset`](crate::Asset)s.
//!
//! Frames, loaders on background threads and the I/O thread all call it, so it has no lock. Each
//! decision is one atomic update of the [`Catalogue`]. Tasks are spawned and cancelled after that,
//! and values shown, and an [`Attempt`]'s number keeps a thread that was slow to do so from undoing
//! a later decision.

mod catalogue;
mod failures;
mod files;
mod load;
mod record;
mod watcher;

use std::any::{Any, TypeId, type_name};
use std::collections::HashMap;
use std::future::poll_fn;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::Poll;

use tactus_frame::{Rcu, Turns};
use tactus_helpers::Caller;
use tactus_io::Io;
use tactus_jobs::{Handle, Label, Spawner, TaskError, Tier};

use self::catalogue::Catalogue;
use self::failures::Failures;
use self::files::Files;
use self::record::{Attempt, Record};
use self::watcher::Watcher;
use crate::{AssetError, AssetSettings, AssetStats, Decode, Installed, Loader};

type Value = dyn Any + Send + Sync;
type Outcome = Result<Installed<Value>, AssetError>;

/// A [`Loader`] of any type.
trait AnyLoader: Send + Sync {
    fn placeholder(&self) -> Arc<Value>;

    fn load(
        self: Arc<Self>,
        library: &Library,
        record: &Arc<Record>,
    ) -> Pin<Box<dyn Future<Output = Outcome> + Send>>;
}

impl<L: Loader> AnyLoader for L {
    fn placeholder(&self) -> Arc<Value> {
        Arc::new(Loader::placeholder(self))
    }

    fn load(
        self: Arc<Self>,
        library: &Library,
        record: &Arc<Record>,
    ) -> Pin<Box<dyn Future<Output = Outcome> + Send>> {
        let (path, current) = (record.path.clone(), record.content().value.clone());
        let decoded = library.decode(path.clone(), Some(Arc::downgrade(record)));
        Box::pin(async move {
            let current = current.downcast().expect("this loader made the value");
            let decoded = decoded.await?;
            let installed = blaming(&path, Box::pin(self.install(decoded, current))).await?;
            let Installed { value, bytes } = installed.map_err(|why| AssetError::of(&path, why))?;
            Ok(Installed { value: value as Arc<Value>, bytes })
        })
    }
}

/// Turns a panic in `work` into an error that names `path`.
///
/// The work is boxed so that the many loads which have yet to reach it take no room for it.
async fn blaming<F: Future>(path: &Path, mut work: Pin<Box<F>>) -> Result<F::Output, AssetError> {
    let label = Label::new("its loader");
    let poll = poll_fn(|cx| match TaskError::catch(&label, || work.as_mut().poll(cx)) {
        Ok(polled) => polled.map(Ok),
        Err(panic) => Poll::Ready(Err(AssetError::of(path, panic))),
    });
    poll.await
}

pub(crate) struct Library {
    pub(crate) jobs: Spawner,
    pub(crate) files: Arc<Files>,
    pub(crate) failures: Failures,
    turns: Turns,
    loaders: Rcu<HashMap<TypeId, Arc<dyn AnyLoader>>>,
    catalogue: Rcu<Catalogue>,
}

/// One request for an asset, which the clones of its handle share.
pub(crate) struct Hold {
    pub(crate) record: Arc<Record>,
    library: Arc<Library>,
}

impl Hold {
    #[track_caller]
    pub(crate) fn loaded(self: &Arc<Self>) -> Handle<(), AssetError> {
        let hold = self.clone();
        let loaded = poll_fn(move |cx| hold.record.poll_loaded(cx));
        self.library.jobs.spawn(Tier::Background, "await asset", loaded).cancel_on_drop()
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        if self.library.catalogue.update(|catalogue| catalogue.release(&self.record.key)) {
            self.record.load.cancel();
        }
    }
}

impl Library {
    pub(crate) fn new(
        io: Io,
        jobs: Spawner,
        helpers: Option<Caller>,
        settings: AssetSettings,
    ) -> Arc<Self> {
        Arc::new_cyclic(|library: &Weak<Self>| {
            let (library, failures) = (library.clone(), Failures::default());
            let reload = move |record| _ = library.upgrade().map(|it| it.reload(&record));
            let watcher = settings.reload.then(|| Watcher::start(&io, reload)).transpose();
            let watcher = watcher.unwrap_or_else(|error| {
                failures.add(error);
                None
            });
            Self {
                files: Arc::new(Files::new(io, helpers, settings.root, watcher)),
                // Enough that a read is always ahead of each thread's decoding.
                turns: Turns::new(2 * jobs.frame_threads() + 4),
                loaders: Rcu::default(),
                catalogue: Rcu::new(Catalogue::new(settings.budget)),
                failures,
                jobs,
            }
        })
    }

    pub(crate) fn add_loader<L: Loader>(&self, loader: L) {
        let loader = Arc::new(loader);
        self.loaders.update(|loaders| loaders.insert(TypeId::of::<L::Asset>(), loader.clone()));
    }

    pub(crate) fn stats(&self) -> AssetStats {
        self.catalogue.read(|catalogue| catalogue.stats)
    }

    #[track_caller]
    pub(crate) fn hold<T: 'static>(self: &Arc<Self>, path: &Path) -> Arc<Hold> {
        let key = (TypeId::of::<T>(), self.files.resolve(path).into());
        let hold = |record| Arc::new(Hold { record, library: self.clone() });
        if self.catalogue.read(|catalogue| catalogue.contains(&key))
            && let Some(record) = self.catalogue.update(|catalogue| catalogue.hold(&key))
        {
            return hold(record);
        }
        let Some(loader) = self.loaders.read(|loaders| loaders.get(&key.0).cloned()) else {
            panic!("no loader has been added for {}", type_name::<T>());
        };
        let new = Arc::new(Record::new(key, path.into(), loader));
        // Another thread may have asked for the same file meanwhile.
        let hold = hold(self.catalogue.update(|catalogue| catalogue.hold_or_add(&new)));
        if Arc::ptr_eq(&hold.record, &new) {
            self.start(&new, Attempt::FIRST);
        }
        hold
    }

    /// Takes its turn now, so that loads start in the order asked, and gives it up once decoded.
    pub(crate) fn decode<T: Decode>(
        &self,
        path: PathBuf,
        follower: Option<Weak<Record>>,
    ) -> impl Future<Output = Result<T, AssetError>> + use<T> {
        let (turn, files) = (self.turns.take(), self.files.clone());
        async move {
            let _turn = turn.await?;
            blaming(&path, Box::pin(files.decode(&path, follower))).await?
        }
    }

    /// Starts a load of `record`, in place of any that is running.
    fn start(self: &Arc<Self>, record: &Arc<Record>, attempt: Attempt) {
        let mut end = End {
            library: Arc::downgrade(self),
            record: Arc::downgrade(record),
            attempt,
            outcome: None,
        };
        let load = record.loader.clone().load(self, record);
        let task = self.jobs.run_async(Tier::Background, "load asset", async move {
            end.set(load.await);
        });
        record.load.run(attempt, task);
    }

    fn reload(self: &Arc<Self>, record: &Arc<Record>) {
        if let Some(attempt) = self.catalogue.update(|catalogue| catalogue.begin_reload(record)) {
            self.start(record, attempt);
        }
    }
}

/// Files an attempt's outcome however its task ends, so that no waiter is left pending.
struct End {
    library: Weak<Library>,
    record: Weak<Record>,
    attempt: Attempt,
    outcome: Option<Outcome>,
}

impl End {
    fn set(&mut self, outcome: Outcome) {
        self.outcome = Some(outcome);
    }
}

impl Drop for End {
    fn drop(&mut self) {
        let Some((library, record)) = self.library.upgrade().zip(self.record.upgrade()) else {
            return;
        };
        let stopped = || Err(TaskError::Cancelled(Label::new("load asset")).into());
        let outcome = self.outcome.take().unwrap_or_else(stopped);
        let bytes = outcome.as_ref().ok().map(|installed| installed.bytes);
        // In this order, so that whoever sees the new status also sees it counted.
        if library.catalogue.update(|catalogue| catalogue.end(&record, self.attempt, bytes)) {
            if let Err(error) = &outcome {
                library.failures.add(error.clone());
            }
            record.publish(self.attempt, &outcome);
        }
    }
}
