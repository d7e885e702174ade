//! Frames with two things wrong.

use tactus_explain::Cause::*;
use tactus_jobs::lock::Mutex;
use tactus_jobs::{Tier, checkpoint, for_each, is_cancelled, scope};
use tactus_profiler::trace::Kind;

use super::waits::{dial, started};
use super::work::job;
use super::{BUDGET, Shell, is, outlast, stop};
use crate::burn::{burn, burn_in};

corpus! {
    a_long_job_that_is_also_preempted:
        is(LongJob, "think", "Split it").saying("Preemption added").on_one_core(),
        |jobs| {
            let _others = [Shell::busy(), Shell::busy()];
            job(jobs, "think", || burn(30.0));
        };

    a_long_job_beside_a_due_job_that_nothing_waits_for:
        is(LongJob, "think", "Split it").with_workers(&[1, 3]),
        |jobs| {
            let map = started(jobs, "bake map", || while !is_cancelled() { checkpoint() });
            jobs.set_due(&map, jobs.frame_number() + 1);
            job(jobs, "think", || burn(30.0));
            map.cancel();
        };

    a_long_wait_after_a_shorter_job:
        is(DeviceWait, "modem", "poll it").saying("to `think` (long-job)"),
        |jobs| {
            let (modem, dialled) = dial(|| outlast(Kind::Wait, 10));
            jobs.frame(|| (burn_in("think", 15.0), dialled.wait().unwrap()));
            modem.join().unwrap();
        };

    a_long_job_after_a_shorter_convoy:
        is(LongJob, "think", "Split it").saying("to `chat log` (convoy)"),
        |jobs| {
            let log = Mutex::new("chat log", ());
            jobs.frame(|| {
                for_each(0..120, |_| (log.lock(), burn(0.2)).1);
                burn_in("think", 90.0);
            });
        };

    a_convoy_in_a_frame_that_began_late:
        is(Convoy, "chat log", "outside the lock").saying("to `autosave` (between-frames)"),
        |jobs| {
            let (log, slot) = (Mutex::new("chat log", ()), std::time::Instant::now());
            jobs.set_period(Some(BUDGET));
            burn_in("autosave", 12.0);
            jobs.frame_at(slot, || for_each(0..300, |_| (log.lock(), burn(0.2)).1));
        };

    a_background_job_that_outweighs_a_long_one:
        is(Inversion, "dig cave", "earlier").saying("to `think` (long-job)"),
        |jobs| {
            jobs.frame(|| {
                burn_in("think", 15.0);
                jobs.run(Tier::Background, "dig cave", || burn(60.0)).wait().unwrap();
            });
        };

    two_long_jobs_of_nearly_one_length:
        is(LongJob, "think", "Split it").saying("to `plan` (long-job)").unsure(),
        |jobs| {
            jobs.frame(|| {
                scope(|scope| scope.spawn_named("plan", || burn(36.0)));
                scope(|scope| scope.spawn_named("think", || burn(40.0)));
            });
        };

    a_stop_inside_a_long_job:
        is(Stopped, "the whole process", "not at fault").saying("to `think` (long-job)"),
        |jobs| {
            let _shell = Shell::continuing();
            job(jobs, "think", || (burn(15.0), stop()).1);
        };

    a_stop_during_a_wait: is(Stopped, "the whole process", "not at fault").unsure(), |jobs| {
        let _shell = Shell::continuing();
        let (modem, dialled) = dial(|| (outlast(Kind::Wait, 0), stop()).1);
        jobs.frame(|| dialled.wait()).unwrap();
        modem.join().unwrap();
    };
}
