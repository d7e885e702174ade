//! Frames that began late, were stopped, or had to catch up.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::sleep;
use std::time::Instant;

use tactus_explain::Cause::*;
use tactus_frame::{
    Coordinator, Host, Playback, Res, Schedule, Simulation, StepLog, Systems, Time, World,
};
use tactus_jobs::{Jobs, TaskError};
use tactus_profiler::trace::Kind;
use tactus_profiler::zone;

use super::waits::dial;
use super::work::job;
use super::{BUDGET, JUDGED, Shell, is, outlast, stop};
use crate::burn::{burn, burn_in};

/// Runs a few short frames, each after a short sleep, and one more after `gap`.
pub fn after_gap(jobs: &Jobs, gap: impl FnOnce()) {
    for _ in 0..5 {
        sleep(BUDGET / 2);
        job(jobs, "walk", || burn(0.5));
    }
    gap();
    job(jobs, "walk", || burn(0.5));
}

/// Simulates in real time with steps of `ms`, of which one stalls. The next frame is judged.
fn after_stall(jobs: &Jobs, ms: f64) {
    let (mut systems, stalled) = (Systems::default(), Arc::new(AtomicU64::new(u64::MAX)));
    let (spawner, own) = (jobs.spawner(), stalled.clone());
    systems.add("walk", move |time: Res<Time>| {
        burn(ms);
        if time.tick() == 0 {
            sleep(15 * BUDGET);
            own.store(spawner.frame_number(), Relaxed);
        }
    });
    let go_on = |_, _: &mut World| jobs.frame_number() <= stalled.load(Relaxed).saturating_add(1);
    Simulation::real_time(World::new(), systems).unwrap().run(jobs, go_on).unwrap();
    JUDGED.set(Some(stalled.load(Relaxed) + 1));
}

/// Polls a network before its third and last frame.
struct SlowHost(u32);

impl Host for SlowHost {
    type Error = TaskError;

    fn begin_frame(&mut self, _: &mut World) -> Result<bool, TaskError> {
        self.0 += 1;
        if self.0 == 3 {
            let _zone = zone("poll network");
            burn(80.0);
        }
        Ok(self.0 <= 3)
    }

    fn begin_step(&mut self, _: &mut World, _: &mut StepLog) -> bool {
        true
    }

    fn commit_step(&mut self, _: &mut World, _: &StepLog) -> Result<(), TaskError> {
        Ok(())
    }
}

const OWN_LOOP: &str = "the code between frames";

corpus! {
    work_between_frames: is(BetweenFrames, "autosave", "between frames short"), |jobs| {
        jobs.set_period(Some(BUDGET));
        after_gap(jobs, || burn_in("autosave", 60.0));
    };

    a_sleep_that_is_too_long: is(BetweenFrames, OWN_LOOP, "short").saying("asleep"), |jobs| {
        jobs.set_period(Some(BUDGET));
        after_gap(jobs, || sleep(10 * BUDGET));
    };

    work_between_frames_with_only_a_budget: is(BetweenFrames, OWN_LOOP, "short"), |jobs| {
        let _around_all = zone("main loop");
        after_gap(jobs, || burn(100.0));
    };

    a_sleep_with_only_a_budget: is(BetweenFrames, OWN_LOOP, "`set_period`").unsure(), |jobs| {
        after_gap(jobs, || sleep(15 * BUDGET));
    };

    a_wait_between_frames: is(BetweenFrames, "dial", "short").saying("waiting for"), |jobs| {
        jobs.set_period(Some(BUDGET));
        after_gap(jobs, || {
            let (modem, dialled) = dial(|| outlast(Kind::Wait, 8));
            dialled.wait().unwrap();
            modem.join().unwrap();
        });
    };

    a_slot_that_has_long_passed: is(BetweenFrames, "load level", "short"), |jobs| {
        jobs.set_period(Some(BUDGET));
        let slot = Instant::now();
        burn_in("load level", 30.0);
        jobs.frame_at(slot, || ());
    };

    a_host_that_holds_its_frame_up: is(BetweenFrames, "poll network", "short"), |jobs| {
        let coordinator = Coordinator::new(World::new(), Schedule::default(), Playback::default());
        coordinator.unwrap().run(jobs, &mut SlowHost(0), &mut ()).unwrap();
    };

    extra_steps_after_a_stall: is(CatchUp, "walk", "Cure the stall").saying("3 extra steps"), |jobs| {
        after_stall(jobs, 7.0);
    };

    extra_steps_that_would_each_be_late:
        is(LongJob, "walk", "Split it").saying("(catch-up)").sure_or_not().with_workers(&[1]),
        |jobs| after_stall(jobs, 25.0);

    a_stop_inside_a_job: is(Stopped, "the whole process", "not at fault"), |jobs| {
        let _shell = Shell::continuing();
        job(jobs, "walk", || (burn(2.0), stop(), burn(2.0)).2);
    };

    a_stop_between_frames: is(Stopped, "the whole process", "not at fault"), |jobs| {
        let _shell = Shell::continuing();
        jobs.set_period(Some(BUDGET));
        after_gap(jobs, stop);
    };

    a_stop_with_only_a_budget: is(Stopped, "the whole process", "not at fault"), |jobs| {
        let _shell = Shell::continuing();
        after_gap(jobs, stop);
    };
}
