use tactus_jobs::{Event, TaskError, Tier, WaitGroup, all};

use crate::support::*;

#[test]
fn an_event_releases_tasks_and_outside_threads() {
    let (jobs, event) = (pool(1, 1), Event::new("start"));
    let tasks = all((0..1000).map(|_| jobs.spawn(Tier::Normal, "await", event.handle())));
    let threads = [(); 3].map(|()| event.handle()).map(|set| std::thread::spawn(|| set.wait()));
    settle(&jobs, Tier::Normal);
    assert!(!event.is_set() && !tasks.is_done());
    event.set();
    assert_eq!(tasks.wait().unwrap().len(), 1000);
    assert!(threads.into_iter().all(|thread| thread.join().unwrap().is_ok()));
}

#[test]
fn a_reset_affects_only_later_waits() {
    let event = Event::new("door");
    let before = event.handle();
    event.set();
    event.set();
    let during = event.handle();
    event.reset();
    event.reset();
    let after = event.handle();
    assert_eq!([&before, &during, &after].map(|wait| wait.is_done()), [true, true, false]);
    event.set();
    assert!(event.is_set() && after.is_done());
}

#[test]
fn an_event_that_nobody_can_set_is_an_error() {
    let handle = Event::new("lost").handle();
    assert_eq!(failure(handle.wait()), ("abandoned", "lost"));
}

#[test]
fn a_wait_group_waits_for_its_last_member_however_that_ends() {
    let (jobs, group) = (pool(1, 1), WaitGroup::new("loaders"));
    assert!(group.handle().is_done());
    let [first, second, last] = [(); 3].map(|()| group.join());
    let empty = jobs.spawn(Tier::Normal, "await", group.handle());
    drop(jobs.run(Tier::Normal, "returns it", || first));
    drop(jobs.spawn::<(), TaskError>(Tier::Normal, "panics", async {
        let _member = second;
        fail("snap")
    }));
    settle(&jobs, Tier::Normal);
    assert!(!empty.is_done());
    drop(last);
    assert!(group.handle().is_done() && empty.wait().is_ok());
}
