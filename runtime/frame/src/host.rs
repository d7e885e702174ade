//! What the coordinator calls to connect frames to the outside.

use std::time::Instant;

use tactus_jobs::TaskError;

use crate::{RequestId, World};

/// Gives the simulation its input, takes its output, and decides when it stops.
pub trait Host {
    /// Why a run can fail.
    type Error: From<TaskError>;

    /// Called before each frame, which is late if this holds it up. False ends the run.
    fn begin_frame(&mut self, world: &mut World) -> Result<bool, Self::Error>;

    /// Gives the next step its input. False leaves out the frame's remaining steps.
    fn begin_step(&mut self, world: &mut World, log: &mut StepLog) -> bool;

    /// Publishes what the step produced.
    fn commit_step(&mut self, world: &mut World, log: &StepLog) -> Result<(), Self::Error>;
}

/// Turns what the draw systems describe into pictures. It works on the frame's threads.
pub trait Presenter: Send {
    /// Called before each frame, outside its time. It may wait for the display, for up to two
    /// periods, and the frame is then due that much later.
    fn wait_for_room(&mut self);

    /// Whether [`beside_simulation`](Self::beside_simulation) has anything worth a job.
    fn has_work(&self) -> bool;

    /// Runs as a job beside the frame's steps.
    fn beside_simulation(&mut self);

    /// Puts what the draw systems fill into the world.
    fn lend(&mut self, world: &mut World);

    /// Takes it back, with the moment at which the frame's input was sampled.
    ///
    /// It renders now if it can be done by `next_frame`, or leaves that to run beside the next
    /// frame's simulation. It must not block.
    fn commit(&mut self, world: &mut World, input_sampled: Instant, next_frame: Instant);
}

/// Shows nothing, as suits a server.
impl Presenter for () {
    fn wait_for_room(&mut self) {}

    fn has_work(&self) -> bool {
        false
    }

    fn beside_simulation(&mut self) {}

    fn lend(&mut self, _: &mut World) {}

    fn commit(&mut self, _: &mut World, _: Instant, _: Instant) {}
}

/// What a recording needs to know of one step, besides its input.
#[derive(Clone, Debug, Default)]
pub struct StepLog {
    /// Whether the step waits for background results that are due.
    pub waits: bool,
    /// The due results that did not arrive, in order. If the step waits, the host fills this in.
    pub slipped: Vec<RequestId>,
    /// When auditing, a hash of what each step system wrote, in the order added.
    pub hashes: Vec<u32>,
}
