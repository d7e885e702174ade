//! Work that the GPU thread does a piece at a time, between frames.

use tactus_jobs::{Handle, Label, Promise, outside_promise};

use crate::{Allowance, Context, Gpu, GpuError};

/// Work that is too long for one call.
pub trait Chore: Send + 'static {
    /// What its handle gives.
    type Output: Send + 'static;

    /// Does what must keep its place among the calls. It should be brief.
    fn begin(&mut self, _context: &Context) -> Result<Step<Self::Output>, GpuError> {
        Ok(Step::Unfinished)
    }

    /// Works until it is done or `allowance` is spent.
    fn advance(
        &mut self,
        context: &Context,
        allowance: &mut Allowance,
    ) -> Result<Step<Self::Output>, GpuError>;

    /// What its handle gives when the device or the chore itself has failed with `error`.
    fn fail(&mut self, error: GpuError) -> Result<Self::Output, GpuError> {
        Err(error)
    }
}

/// How far a [`Chore`] has come.
pub enum Step<T> {
    /// Its handle gets this.
    Done(T),
    /// It wants another turn.
    Unfinished,
    /// It wants one once the GPU has run all that was submitted so far.
    AwaitsGpu,
}

impl Gpu {
    /// Queues `chore`, in the order of its handle's tier. Cancelling the handle drops it.
    #[track_caller]
    pub fn start<C: Chore>(&self, name: &'static str, chore: C) -> Handle<C::Output, GpuError> {
        let (promise, handle) = outside_promise(name);
        let demand = promise.demand();
        let pledge = Box::new(Pledged { chore, promise, label: Label::new(name) });
        match self.link() {
            Ok(link) => link.port.post("queue chore", |device| device.queue(demand, pledge)),
            Err(error) => pledge.fail(error),
        }
        handle
    }
}

/// A chore of any type, with its promise.
pub(crate) trait Pledge: Send {
    /// Begins it if there is no `allowance`, and otherwise advances it.
    fn take_turn(self: Box<Self>, context: &Context, allowance: Option<&mut Allowance>) -> Next;

    fn fail(self: Box<Self>, error: GpuError);
}

pub(crate) enum Next {
    Nothing,
    AnotherTurn(Box<dyn Pledge>),
    AfterGpu(Box<dyn Pledge>),
}

struct Pledged<C: Chore> {
    chore: C,
    promise: Promise<C::Output, GpuError>,
    label: Label,
}

impl<C: Chore> Pledged<C> {
    /// The chore is dropped first, so that whoever has the result also sees it tidied away.
    fn settle(self, result: Result<C::Output, GpuError>) {
        drop(self.chore);
        self.promise.fulfil(result);
    }
}

impl<C: Chore> Pledge for Pledged<C> {
    fn take_turn(
        mut self: Box<Self>,
        context: &Context,
        allowance: Option<&mut Allowance>,
    ) -> Next {
        let (label, chore) = (self.label, &mut self.chore);
        let _zone = label.zone();
        let step = context.attempt(&label, || match allowance {
            Some(allowance) => chore.advance(context, allowance),
            None => chore.begin(context),
        });
        match step {
            Ok(Step::Unfinished) => return Next::AnotherTurn(self),
            Ok(Step::AwaitsGpu) => return Next::AfterGpu(self),
            Ok(Step::Done(output)) => self.settle(Ok(output)),
            Err(error) => self.fail(error),
        }
        Next::Nothing
    }

    fn fail(mut self: Box<Self>, error: GpuError) {
        let result = self.chore.fail(error);
        self.settle(result);
    }
}
