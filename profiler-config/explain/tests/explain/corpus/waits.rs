//! Frames that waited for a lock, a lower tier or a device.

use std::sync::{Arc, mpsc};

use tactus_explain::Cause::*;
use tactus_jobs::lock::{Mutex, RwLock};
use tactus_jobs::{
    Handle, Jobs, TaskError, Tier, checkpoint, for_each, outside_promise, pause, scope,
};
use tactus_platform::{Role, Running, ThreadSpec};
use tactus_profiler::Recorder;
use tactus_profiler::trace::Kind;

use super::{is, outlast, outlast_in};
use crate::burn::burn;

/// Returns once `body` is about to run as a Background job.
pub fn started(
    jobs: &Jobs,
    name: &'static str,
    body: impl FnOnce() + Send + 'static,
) -> Handle<()> {
    let (has_started, started) = mpsc::channel();
    let job = jobs.run(Tier::Background, name, move || (has_started.send(()), body()).1);
    started.recv().unwrap();
    job
}

/// A device called `modem`, which answers once `work` is done.
pub fn dial(work: impl FnOnce() + Send + 'static) -> (Running, Handle<()>) {
    let (promise, dialled) = outside_promise::<(), TaskError>("dial");
    let dial = |_: &_| promise.fulfil_with(|| (work(), Ok(())).1);
    (tactus_platform::spawn(ThreadSpec::new("modem", Role::Io), dial).unwrap(), dialled)
}

/// A frame waits for a thread that the recorder does not cover.
fn wait_for_stranger(jobs: &Jobs, work: impl FnOnce(&Recorder) + Send) {
    let (promise, answer) = outside_promise::<(), TaskError>("answer");
    let recorder = Recorder::current().unwrap();
    std::thread::scope(|threads| {
        threads.spawn(|| (work(&recorder), promise.fulfil(Ok(()))));
        jobs.frame(|| answer.wait()).unwrap();
    });
}

/// A frame takes a lock that a Background job holds, and which may be due.
fn wait_for_holder(jobs: &Jobs, is_due: bool) {
    let (journal, (has_lock, locked)) = (Arc::new(RwLock::new("journal", ())), mpsc::channel());
    let shared = journal.clone();
    let reader = jobs.run(Tier::Background, "index quests", move || {
        let _guard = shared.read();
        has_lock.send(()).unwrap();
        outlast(Kind::LockWait, 4);
    });
    if is_due {
        jobs.set_due(&reader, jobs.frame_number());
    }
    locked.recv().unwrap();
    jobs.frame(|| drop(journal.write()));
    reader.wait().unwrap();
}

corpus! {
    a_loop_that_queues_on_a_lock: is(Convoy, "chat log", "outside the lock"), |jobs| {
        let log = Mutex::new("chat log", ());
        jobs.frame(|| for_each(0..200, |_| (log.lock(), burn(0.2)).1));
    };

    jobs_that_queue_on_a_lock: is(Convoy, "scores", "outside the lock"), |jobs| {
        let scores = Mutex::new("scores", ());
        let hit = || (scores.lock(), burn(1.0)).1;
        jobs.frame(|| scope(|all| (0..40).for_each(|_| all.spawn_named("hit", hit))));
    };

    a_background_reader_that_keeps_a_writer_out:
        is(Inversion, "index quests", "share no lock").saying("the lock `journal`"),
        |jobs| wait_for_holder(jobs, false);

    a_due_job_that_holds_a_lock:
        is(Inversion, "index quests", "share no lock").saying("the Background job"),
        |jobs| wait_for_holder(jobs, true);

    a_background_job_that_has_started: is(Inversion, "grow forest", "Ask for it earlier"), |jobs| {
        let forest = started(jobs, "grow forest", || outlast(Kind::Wait, 4));
        jobs.frame(|| forest.wait()).unwrap();
    };

    a_background_job_that_the_frame_asks_for: is(Inversion, "dig cave", "Ask for it earlier"), |jobs| {
        jobs.frame(|| jobs.run(Tier::Background, "dig cave", || burn(40.0)).wait()).unwrap();
    };

    a_closure_that_is_due_before_it_starts: is(Inversion, "bake map", "Ask for it earlier"), |jobs| {
        let map = jobs.run(Tier::Background, "bake map", || {
            outlast(Kind::Frame, 0);
            (0..400).for_each(|_| (checkpoint(), burn(0.1)).1);
        });
        jobs.set_due(&map, jobs.frame_number());
        jobs.frame(|| map.wait()).unwrap();
    };

    a_task_that_falls_due: is(Inversion, "plan routes", "Give a `Later` more ticks"), |jobs| {
        let (promise, resumed) = outside_promise::<(), TaskError>("resume");
        let routes = jobs.spawn(Tier::Background, "plan routes", async {
            resumed.await?;
            for _ in 0..40 {
                pause().await;
                burn(1.0);
            }
            Ok::<_, TaskError>(())
        });
        jobs.set_due(&routes, jobs.frame_number() + 1);
        jobs.frame(|| (promise.fulfil(Ok(())), routes.wait()).1).unwrap();
    };

    a_device: is(DeviceWait, "modem", "poll it"), |jobs| {
        let (modem, dialled) = dial(|| outlast(Kind::Wait, 4));
        jobs.frame(|| dialled.wait()).unwrap();
        modem.join().unwrap();
    };

    a_device_by_way_of_a_task: is(DeviceWait, "modem", "poll it"), |jobs| {
        let (modem, dialled) = dial(|| outlast(Kind::Wait, 4));
        jobs.frame(|| jobs.spawn(Tier::Critical, "log in", dialled).wait()).unwrap();
        modem.join().unwrap();
    };

    an_unrecorded_thread_that_sleeps: is(DeviceWait, "answer", "poll it").unsure(), |jobs| {
        wait_for_stranger(jobs, |recorder| outlast_in(recorder, Kind::Wait, 20));
    };

    an_unrecorded_thread_that_computes: is(LongJob, "answer", "adopt_thread").unsure(), |jobs| {
        wait_for_stranger(jobs, |recorder| (outlast_in(recorder, Kind::Wait, 0), burn(60.0)).1);
    };
}
