use tactus_jobs::{
    GraphBuilder, Tier, block_on, current_job_name, current_thread_name, for_each, scope,
};

use crate::support::*;

#[test]
fn a_jobs_name_is_the_same_on_every_thread_that_helps_it() {
    let (jobs, names, gate) = (pool(3, 1), Log::new(), Gate::default());
    let log = names.clone();
    let item = move |_| (gate.meet(3), log.push(current_job_name())).1;
    block_on(jobs.run(Tier::Normal, "bake", || for_each(0..3, item))).unwrap();
    assert_eq!(names.events(), [Some("bake"); 3]);
}

#[test]
fn nodes_and_named_jobs_have_their_own_names_and_give_the_outer_one_back() {
    let (jobs, names) = (pool(1, 1), Log::new());
    let log = names.clone();
    let job = jobs.run(Tier::Normal, "outer", move || {
        let note = || log.push(current_job_name());
        let mut builder = GraphBuilder::<()>::new();
        builder.node("node", |()| note());
        builder.build().unwrap().run(&()).unwrap();
        scope(|scope| scope.spawn_named("named", note));
        note();
    });
    job.wait().unwrap();
    names.push(current_job_name());
    assert_eq!(names.events(), [Some("node"), Some("named"), Some("outer"), None]);
}

#[test]
fn threads_know_their_names() {
    let jobs = pool(1, 1);
    let name_in = |tier| block_on(jobs.run(tier, "name", current_thread_name)).unwrap();
    assert_eq!([Tier::Normal, Tier::Background].map(name_in), ["worker-1", "background-0"]);
    assert_eq!(jobs.frame(current_thread_name), "coordinator");
    let guest =
        std::thread::scope(|threads| threads.spawn(|| jobs.frame(current_thread_name)).join());
    assert_eq!(guest.unwrap(), "unnamed");
}

#[test]
fn the_width_counts_frame_threads_up_to_the_cores() {
    use tactus_jobs::{Topology, current_width};
    assert_eq!((current_width(), pool(0, 1).enter(current_width)), (1, 1));
    assert_eq!(pool(3, 1).enter(current_width), Topology::detect().width().min(4));
}
