//! One call, with its types erased.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tactus_jobs::{Demand, Promise, TaskError, Tier};
use tactus_profiler::Label;

use crate::error::Failures;
use crate::payload::{Arrival, Parcel};
use crate::wire::{Order, Packet};
use crate::{Cause, HelperError};

/// Serialises an input that was too large for its caller to.
pub(crate) type Pack = Box<dyn FnOnce() -> Result<Arc<Packet>, Cause> + Send>;

/// Deserialises the result and fulfils the promise. Being used up, it does so only once.
pub(crate) type Answer = Box<dyn FnOnce(Result<Arrival, HelperError>) + Send>;

pub(crate) struct Job {
    pub label: Label,
    /// That of the call. Its demand may have risen since.
    pub tier: Tier,
    pub demand: Demand,
    pub input: Input,
    pub answer: Answer,
    pub failures: Failures,
}

pub(crate) enum Input {
    /// It is packed only once a helper is free for it, so that a long queue holds no shared memory.
    Loose(Pack),
    Packing,
    /// Kept until the job ends, for any further try.
    Packed(Arc<Packet>),
}

impl Job {
    pub fn new<I, O>(
        label: Label,
        function: u64,
        input: I,
        promise: Promise<O, HelperError>,
    ) -> Self
    where
        I: Serialize + Send + 'static,
        O: DeserializeOwned + Send + 'static,
    {
        let address = move |parcel: Parcel| {
            Arc::new(parcel.into_packet(|input| Packet::encode(&Order::Call { function, input })))
        };
        let input = match Parcel::pack_if_small(&input) {
            Some(parcel) => Input::Packed(address(parcel)),
            None => Input::Loose(Box::new(move || {
                let packed = TaskError::catch(&label, move || Parcel::pack(&input));
                let packed = packed.map_err(|panic| Cause::Transfer(panic.to_string()))?;
                packed.map(address).map_err(Cause::transfer)
            })),
        };
        let demand = promise.demand();
        let answer = Box::new(move |result: Result<Arrival, _>| {
            let failed = |cause| HelperError::Failed { job: label, failures: 1, cause };
            promise.fulfil_with(|| result?.unpack().map_err(Cause::transfer).map_err(failed));
        });
        Self { label, tier: demand.tier(), demand, input, answer, failures: Failures::default() }
    }

    /// Whether it may have the relief, which competes with frames. Raising a job does not earn that.
    pub fn is_frame_work(&self) -> bool {
        self.demand.tier() > Tier::Background
            && (self.tier > Tier::Background || self.demand.holds_up_frame())
    }

    /// Frame work comes first, and then the higher tier.
    pub fn urgency(&self) -> (bool, Tier) {
        (self.is_frame_work(), self.demand.tier())
    }

    pub fn fail(self, cause: Cause) {
        let failures = self.failures.total().max(1);
        (self.answer)(Err(HelperError::Failed { job: self.label, failures, cause }));
    }
}
