//! Frames that had too much to do.

use std::sync::mpsc;

use tactus_explain::Cause::*;
use tactus_frame::{ResMut, Simulation, Systems, World};
use tactus_jobs::{GraphBuilder, Jobs, Tier, for_each, join, scope};
use tactus_profiler::trace::names::COPY_SAVE;

use super::{BUDGET, JUDGED, is};
use crate::burn::{burn, burn_in};

/// Runs `body` as a frame's only job.
pub fn job(jobs: &Jobs, name: &'static str, body: impl FnOnce() + Send) {
    jobs.frame(|| scope(|scope| scope.spawn_named(name, body)));
}

/// This many milliseconds are too much even for the four threads that a program has at most.
const TOO_MANY: usize = 80;

corpus! {
    a_long_node_among_short_ones: is(LongJob, "bake shadows", "Split it"), |jobs| {
        let mut graph = GraphBuilder::new();
        (0..4).for_each(|_| _ = graph.node("sway grass", |()| burn(0.5)));
        let bake = graph.node("bake shadows", |()| burn(40.0));
        let present = graph.node("present", |()| burn(0.5));
        graph.edge(bake, present);
        jobs.frame(|| graph.build().unwrap().run(&())).unwrap();
    };

    a_long_task: is(LongJob, "sort loot", "Split it"), |jobs| {
        jobs.frame(|| jobs.run(Tier::Critical, "sort loot", || burn(40.0)).wait()).unwrap();
    };

    a_long_half_of_a_join: is(LongJob, "cloth", "Split it"), |jobs| {
        jobs.frame(|| join(|| burn_in("hair", 1.0), || burn_in("cloth", 40.0)));
    };

    a_zone_inside_a_job: is(LongJob, "think", "Split it").saying("in `find paths`"), |jobs| {
        job(jobs, "think", || (burn(1.0), burn_in("find paths", 40.0)).1);
    };

    work_with_no_name: is(LongJob, "frame", "Split it").unsure(), |jobs| jobs.frame(|| burn(30.0));

    a_job_that_blocks_on_a_std_lock: is(LongJob, "score", "`jobs::lock`").unsure(), |jobs| {
        let (table, (has_lock, locked)) = (&std::sync::Mutex::new(()), mpsc::channel());
        let (is_coming, coming) = mpsc::channel();
        std::thread::scope(|threads| {
            threads.spawn(move || {
                let _guard = table.lock();
                has_lock.send(()).unwrap();
                coming.recv().unwrap();
                std::thread::sleep(10 * BUDGET);
            });
            locked.recv().unwrap();
            job(jobs, "score", || drop((is_coming.send(()), table.lock())));
        });
    };

    a_save_that_is_copied: is(LongJob, COPY_SAVE, "large state"), |jobs| {
        job(jobs, "count steps", || burn_in(COPY_SAVE, 30.0));
    };

    a_job_of_a_scheduler_older_than_the_recording:
        is(LongJob, "sort loot", "Split it").recorded_late().sure_or_not().with_workers(&[1, 3]),
        |jobs| {
            let worker = jobs.on_thread("worker-1").unwrap();
            jobs.frame(|| worker.run(Tier::Critical, "sort loot", || burn(40.0)).wait()).unwrap();
        };

    a_chain_of_tasks: is(SerialChain, "link", "Break a link"), |jobs| {
        jobs.frame(|| {
            let first = jobs.run(Tier::Critical, "parse", || burn(4.0));
            let links = (0..6).fold(first, |it, _| it.then(jobs, Tier::Critical, "link", |()| burn(4.0)));
            links.then(jobs, Tier::Critical, "emit", |()| burn(4.0)).wait().unwrap();
        });
    };

    systems_that_all_write_one_thing: is(SerialChain, "plough", "Break a link"), |jobs| {
        let (mut world, mut systems) = (World::new(), Systems::default());
        world.insert_state(0_u32);
        for name in ["plough", "sow", "weed", "reap", "thresh", "mill", "knead", "bake"] {
            systems.add(name, |_field: ResMut<u32>| burn(5.0));
        }
        Simulation::unpaced(world, systems).unwrap().run(jobs, |tick, _| tick < 1).unwrap();
        tactus_profiler::Recorder::current().unwrap().set_budget(Some(BUDGET));
        JUDGED.set(Some(1));
        // The run had no budget, so this is the first frame that the recorder finds late.
        job(jobs, "later", || burn(12.0));
    };

    a_loop_that_does_not_fit: is(Overload, "steer", "do less"), |jobs| {
        job(jobs, "steer", || for_each(0..4 * TOO_MANY, |_| burn(0.25)));
    };

    a_scope_of_too_many_jobs: is(Overload, "animate", "do less"), |jobs| {
        jobs.frame(|| scope(|all| (0..TOO_MANY).for_each(|_| all.spawn_named("animate", || burn(1.0)))));
    };

    a_graph_that_is_too_wide: is(Overload, "light", "do less"), |jobs| {
        let mut graph = GraphBuilder::new();
        (0..TOO_MANY / 3).for_each(|_| _ = graph.node("light", |()| burn(3.0)));
        let mut graph = graph.build().unwrap();
        jobs.frame(|| graph.run(&())).unwrap();
    };
}
