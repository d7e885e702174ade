//! Plays a game on bevy_ecs. A frame is one run of one schedule, with none of an app's upkeep.

use bevy_ecs::prelude::{Schedule, World};
use bevy_ecs::schedule::{MultiThreadedExecutor, SingleThreadedExecutor};
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

use super::{CHECKED_FRAMES, Probe};
use crate::drivers::{Measured, Scheduler};
use crate::timing::{Effort, time};
use crate::trial::{Figures, Trial};
use crate::way::EcsStyle;
use crate::work::digest;

#[derive(Default)]
pub struct BevyGame {
    pub world: World,
    pub schedule: Schedule,
    pub probes: Vec<Probe<World>>,
}

impl BevyGame {
    pub fn measure(self, trial: &Trial, effort: Effort) -> Measured {
        let Self { mut world, mut schedule, probes } = self;
        if trial.scheduler == Scheduler::BevyEcsSingle {
            schedule.set_executor(SingleThreadedExecutor::new());
        } else {
            // The caller runs no systems, so it takes a thread for each core to use them all.
            let threads = trial.experiment.threads;
            let is_small = trial.way.ecs == Some(EcsStyle::SmallPool);
            let size = if is_small { threads.workers().max(1) } else { threads.count() };
            ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(size).build());
            schedule.set_executor(MultiThreadedExecutor::new());
        }
        schedule.initialize(&mut world)?;

        (0..CHECKED_FRAMES).for_each(|_| schedule.run(&mut world));
        let hash = digest(probes.iter().map(|probe| probe(&mut world)));
        let nanos = effort.median_nanos(|| time(|| schedule.run(&mut world)));
        Ok(Figures { hash: Some(hash), ..Figures::of(nanos) })
    }
}
