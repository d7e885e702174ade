//! Background results that enter the simulation at a tick named in advance.

use serde::{Deserialize, Serialize, Serializer};
use tactus_jobs::{Handle, Spawner, TaskError, Tier};

use crate::{ResMut, StepLog};

/// Requests background results of type `T`, and takes those that have arrived.
pub type Later<'w, T> = ResMut<'w, Requests<T>>;

/// Names one request in a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RequestId {
    /// Which of the world's kinds of request, in the order added.
    kind: u32,
    serial: u64,
}

/// Background work whose results affect the simulation.
///
/// A result arrives at the start of its due tick, however early it was done, so timing does not
/// change the game. If it is not done by then, a headless run or a replay waits for it. Live play
/// does not: the result slips to the first tick at which it is done, and a recording notes that.
///
/// ```
/// use tactus_frame::{Later, Res, Simulation, Systems, Time, World};
///
/// let (mut world, mut systems) = (World::new(), Systems::default());
/// world.insert_requests::<&str>();
/// systems.add("route", |mut routes: Later<&'static str>, time: Res<Time>| {
///     if time.tick() == 0 {
///         routes.request("find a route", 30, || "north");
///     }
///     assert_eq!(routes.arrived().next(), (time.tick() == 30).then_some("north"));
/// });
/// Simulation::unpaced(world, systems)?.run(&tactus_jobs::Jobs::new()?, |tick, _| tick < 60)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Requests<T> {
    /// In the order made.
    pending: Vec<Request<T>>,
    arrived: Vec<T>,
    next: RequestId,
    tick: u64,
    jobs: Option<Spawner>,
}

struct Request<T> {
    id: RequestId,
    due: u64,
    result: Handle<T>,
}

impl<T: Send + 'static> Requests<T> {
    pub(crate) fn new(kind: u32) -> Self {
        let next = RequestId { kind, serial: 0 };
        Self { pending: Vec::new(), arrived: Vec::new(), next, tick: 0, jobs: None }
    }

    /// Runs `job` in the background, for its result to arrive in `ticks` ticks: one at the least.
    ///
    /// It should read only what it owns, such as a [snapshot](crate::Snapshot::snapshot), and call
    /// [`checkpoint`](tactus_jobs::checkpoint) as it goes. As its tick comes near it goes ahead of
    /// other background work, but it stays on the background threads unless a step waits for it.
    #[track_caller]
    pub fn request(
        &mut self,
        name: &'static str,
        ticks: u64,
        job: impl FnOnce() -> T + Send + 'static,
    ) {
        self.request_async(name, ticks, async { job() });
    }

    /// As [`request`](Self::request), for a future. With [`pause`](tactus_jobs::pause) as its
    /// checkpoint, a step that waits for it can take it over, even after it has started.
    #[track_caller]
    pub fn request_async(
        &mut self,
        name: &'static str,
        ticks: u64,
        future: impl Future<Output = T> + Send + 'static,
    ) {
        let jobs = self.jobs.as_ref().expect("requests are made in a coordinator's step");
        let result = jobs.run_async(Tier::Background, name, future).cancel_on_drop();
        jobs.set_due(&result, jobs.frame_number().saturating_add(ticks.max(1)));
        self.pending.push(Request {
            id: self.next,
            due: self.tick.saturating_add(ticks.max(1)),
            result,
        });
        self.next.serial += 1;
    }

    /// Takes the results that have arrived: by tick, and then in the order requested.
    pub fn arrived(&mut self) -> impl ExactSizeIterator<Item = T> {
        self.arrived.drain(..)
    }

    /// How many results have yet to arrive.
    pub fn pending(&self) -> usize {
        self.pending.len()
    }

    /// Cancels every request, and drops the results that have not been taken.
    pub fn cancel_all(&mut self) {
        self.pending.clear();
        self.arrived.clear();
    }

    pub(crate) fn deliver(
        &mut self,
        tick: u64,
        jobs: &Spawner,
        log: &mut StepLog,
    ) -> Result<(), TaskError> {
        self.tick = tick;
        self.jobs.get_or_insert_with(|| jobs.clone());
        let arrives = |request: &mut Request<T>| match request.due <= tick {
            false => false,
            true if log.waits => log.slipped.binary_search(&request.id).is_err(),
            true => request.result.is_done() || (log.slipped.push(request.id), false).1,
        };
        for request in self.pending.extract_if(.., arrives) {
            self.arrived.push(request.result.wait()?);
        }
        Ok(())
    }
}

/// When results are due, and how many wait to be taken. Their values show in what takes them.
impl<T> Serialize for Requests<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pending: Vec<_> =
            self.pending.iter().map(|request| (request.id, request.due)).collect();
        (pending, self.arrived.len(), self.next).serialize(serializer)
    }
}
