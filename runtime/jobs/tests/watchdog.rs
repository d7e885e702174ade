//! A watchdog sees every task in the process, so these tests have one of their own, and take turns.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use tactus_jobs::{
    Counter, Handle, Hang, Jobs, Promise, TaskError, TaskStatus, Tier, Watchdog, block_on, promise,
};

/// Turns a missing report into a failure.
const PATIENCE: Duration = Duration::from_secs(30);

struct Watched {
    jobs: Jobs,
    watchdog: Watchdog,
    hangs: mpsc::Receiver<Hang>,
    _turn: MutexGuard<'static, ()>,
}

fn watch(limit: Duration) -> Watched {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let (sender, hangs) = mpsc::channel();
    let watchdog = Watchdog::with_reporter(limit, move |hang| _ = sender.send(hang)).unwrap();
    Watched { jobs: Jobs::with_workers(1).unwrap(), watchdog, hangs, _turn }
}

impl Watched {
    /// Each unfinished task's name and status, and the names of what it waits for.
    fn unfinished(&self) -> Vec<(&'static str, TaskStatus, Vec<&'static str>)> {
        let tasks = self.watchdog.unfinished().into_iter();
        tasks
            .map(|task| {
                (
                    task.label.name,
                    task.status,
                    task.waits_for.iter().map(|label| label.name).collect(),
                )
            })
            .collect()
    }
}

fn signal(name: &'static str) -> (Promise<()>, Handle<()>) {
    promise(name)
}

#[test]
fn a_broken_chain_is_listed_link_by_link_until_it_is_mended() {
    let watched = watch(Duration::MAX);
    let (jobs, (read, bytes)) = (&watched.jobs, signal("read"));
    let shown =
        bytes.then(jobs, Tier::Normal, "decode", |()| ()).then(jobs, Tier::Normal, "show", |()| ());
    block_on(jobs.run(Tier::Normal, "after their first polls", || ())).unwrap();
    let expected = [
        ("read", TaskStatus::Open, vec![]),
        ("decode", TaskStatus::Suspended, vec!["read"]),
        ("show", TaskStatus::Suspended, vec!["decode"]),
    ];
    assert_eq!(watched.unfinished(), expected);
    let line = watched.watchdog.unfinished()[2].to_string();
    assert!(
        line.starts_with(concat!("`show` (", file!())) && line.contains("waits for `decode`"),
        "{line}"
    );
    read.fulfil(Ok(()));
    shown.wait().unwrap();
    assert_eq!(watched.unfinished(), []);
}

#[test]
fn running_and_queued_jobs_are_listed_under_their_counter() {
    let watched = watch(Duration::MAX);
    let (counter, (announce, started), (release, released)) =
        (Counter::new("tiles"), mpsc::channel(), mpsc::channel::<()>());
    let hold = move || (announce.send(()).unwrap(), _ = released.recv()).1;
    counter.launch(&watched.jobs, Tier::Normal, "first", hold);
    started.recv().unwrap();
    counter.launch(&watched.jobs, Tier::Normal, "second", || ());
    let expected = [
        ("tiles", TaskStatus::Open, vec!["first", "second"]),
        ("first", TaskStatus::Running, vec![]),
        ("second", TaskStatus::Queued, vec![]),
    ];
    assert_eq!(watched.unfinished(), expected);
    drop(release);
    counter.wait().unwrap();
}

#[test]
fn a_stuck_frame_is_reported_and_causes_no_second_report() {
    let watched = watch(Duration::from_millis(5));
    let names = || {
        let hang = watched.hangs.recv_timeout(PATIENCE).unwrap();
        assert!(hang.unfinished[0].age >= hang.limit);
        Vec::from_iter(hang.unfinished.iter().map(|task| task.label.name))
    };
    watched.jobs.frame(|| {
        assert_eq!(names(), ["frame"]);
        let _stuck = signal("stuck");
        assert_eq!(names(), ["frame", "stuck"]);
    });
}

#[test]
fn a_blocked_thread_is_reported_with_what_it_waits_for() {
    let watched = watch(Duration::from_millis(5));
    let (promise, handle) = signal("never");
    let waiter = std::thread::Builder::new().name("waiter".into()).spawn(|| handle.wait()).unwrap();
    let hangs = std::iter::repeat_with(|| watched.hangs.recv_timeout(PATIENCE).unwrap());
    let wait = hangs.flat_map(|hang| hang.unfinished).find(|task| task.thread == "waiter").unwrap();
    assert_eq!((wait.label.name, wait.label.location.file()), ("wait for a handle", file!()));
    promise.fulfil(Ok(()));
    waiter.join().unwrap().unwrap();
}

#[test]
fn a_long_report_is_cut_short() {
    let watched = watch(Duration::MAX);
    let _stuck = Vec::from_iter((0..250).map(|_| signal("stuck")));
    let text = Hang { limit: PATIENCE, unfinished: watched.watchdog.unfinished() }.to_string();
    assert_eq!((text.lines().count(), text.lines().last()), (202, Some("  and 50 more")));
}

#[test]
fn watching_does_not_keep_a_result_alive() {
    let (_watched, result) = (watch(Duration::MAX), Arc::new(()));
    promise::<_, TaskError>("unwanted").0.fulfil(Ok(result.clone()));
    assert_eq!(Arc::strong_count(&result), 1);
}
