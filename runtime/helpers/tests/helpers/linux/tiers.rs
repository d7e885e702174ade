//! Tiers, cancellation and starvation.

use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
use rustix::time::{ClockId, clock_gettime};
use tactus_helpers::{Bytes, Function, Functions, HelperError, Settings};
use tactus_jobs::{TaskError, Tier};
use tactus_platform::{Priority, Role, ThreadSpec};

use super::gate::{Gate, Keeper, VISIT};
use super::has_ended;
use crate::support::{DOUBLE, Game, PID, finish, settings, tests, until};

tests![
    queued_jobs_run_by_tier_and_then_by_age,
    a_job_that_is_waited_for_overtakes_busy_helpers,
    a_raised_job_goes_first_in_the_background_and_leaves_the_relief_alone,
    code_with_no_checkpoints_stands_still_on_a_frames_core,
    a_cancelled_job_never_starts,
    cancelling_a_running_job_frees_its_seat,
    a_raised_job_does_not_wait_for_background_threads,
    a_job_in_a_starved_helper_moves_and_delivers_once,
];

/// Stops at its gate, and then computes for this long.
const LABOUR: Function<(Gate, Duration), u32> = Function::new("labour");
const CHECKSUM: Function<Bytes, u64> = Function::new("checksum");
const SPELL: Function<usize, String> = Function::new("spell");

pub fn register(functions: &mut Functions) {
    functions.add("labour", |(gate, work): (Gate, Duration)| {
        gate.stop();
        let end = thread_cpu_time() + work;
        while thread_cpu_time() < end {}
        std::process::id()
    });
    functions
        .add("checksum", |bytes: Bytes| bytes.iter().map(|&byte| u64::from(byte)).sum::<u64>());
    functions.add("spell", |len: usize| "a".repeat(len));
    for name in ["a", "b", "c", "d", "e"] {
        functions.add(name, |()| ());
    }
}

fn queued_jobs_run_by_tier_and_then_by_age() {
    let (game, keeper) = (Game::start(settings(0)), Keeper::new());
    let _blocker = game.call(Tier::Normal, VISIT, keeper.gate());
    let visitor = keeper.first();
    use Tier::{Background, Critical, Normal};
    let calls =
        [("a", Background), ("b", Normal), ("c", Background), ("d", Critical), ("e", Background)];
    let calls = calls.map(|(name, tier)| game.call(tier, Function::<(), ()>::new(name), ()));
    calls[4].set_tier(Normal);
    drop(visitor);
    calls.into_iter().for_each(|call| finish(call).unwrap());
    let order: Vec<_> = game.runs().iter().map(|run| run.job).collect();
    assert_eq!(order, ["visit", "d", "b", "e", "a", "c"]);
}

fn a_job_that_is_waited_for_overtakes_busy_helpers() {
    let (game, keeper) = (Game::start(settings(1)), Keeper::new());
    game.ready(2);
    let blocker = game.call(Tier::Background, VISIT, keeper.gate());
    let visitor = keeper.first();
    let mut queued: Vec<_> = (0..100).map(|_| game.call(Tier::Background, PID, ())).collect();
    assert_ne!(queued.remove(50).wait().unwrap(), visitor.pid);
    assert!(!blocker.is_done());
}

fn a_raised_job_goes_first_in_the_background_and_leaves_the_relief_alone() {
    let (game, keeper) = (Game::start(settings(1)), Keeper::new());
    game.ready(2);
    let _blocker = game.call(Tier::Background, VISIT, keeper.gate());
    let visitor = keeper.first();
    let (busy, plain) = (visitor.pid, game.call(Tier::Background, DOUBLE, 1));
    let due = game.call(Tier::Background, PID, ());
    game.jobs.set_due(&due, 0);
    // Being large, this is queued, where the raised call must not keep it from the relief.
    assert_eq!(
        finish(game.call(Tier::Normal, CHECKSUM, vec![1; 1 << 16].into())).unwrap(),
        1 << 16
    );
    drop(visitor);
    assert_eq!((finish(due).unwrap(), finish(plain).unwrap()), (busy, 2));
    let order: Vec<_> = game.runs().iter().map(|run| run.job).collect();
    assert_eq!(order, ["checksum", "visit", "pid", "double"]);
}

/// At ordinary priority it would have half of that core.
fn code_with_no_checkpoints_stands_still_on_a_frames_core() {
    let (mut settings, cpu) = on_one_cpu();
    settings.background[0].priority = Priority::Normal;
    let (game, keeper) = (Game::start(settings), Keeper::new());
    game.ready(2);
    let call = game.call(Tier::Background, LABOUR, (keeper.gate(), Duration::from_secs(20)));
    drop(keeper.first());
    let frame = || {
        let (before, own) = (game.cpu_time(), thread_cpu_time());
        while thread_cpu_time() < own + Duration::from_millis(12) {}
        (game.cpu_time() - before).div_duration_f64(thread_cpu_time() - own)
    };
    let frames = || {
        pin(cpu);
        let mut shares = [(); 15].map(|()| {
            std::thread::sleep(Duration::from_millis(2));
            game.jobs.frame(frame)
        });
        shares.sort_by(f64::total_cmp);
        shares[3]
    };
    let share = std::thread::scope(|threads| threads.spawn(frames).join().unwrap());
    assert!(share < 0.25 && !call.is_done(), "the helper had {share} of the frame's CPU time");
}

fn thread_cpu_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap()
}

fn a_cancelled_job_never_starts() {
    let (game, keeper) = (Game::start(settings(0)), Keeper::new());
    let _blocker = game.call(Tier::Normal, VISIT, keeper.gate());
    let visitor = keeper.first();
    let cancelled = game.call(Tier::Normal, PID, ());
    cancelled.cancel();
    assert!(matches!(cancelled.wait(), Err(HelperError::Task(TaskError::Cancelled(_)))));
    drop(visitor);
    assert_eq!(game.ask(DOUBLE, 1).unwrap(), 2);
    assert_eq!(game.runs().iter().map(|run| run.job).collect::<Vec<_>>(), ["visit", "double"]);
}

fn cancelling_a_running_job_frees_its_seat() {
    let (game, keeper) = (Game::start(settings(0)), Keeper::new());
    let call = game.call(Tier::Normal, VISIT, keeper.gate());
    let visitor = keeper.first();
    call.cancel();
    assert_ne!(game.ask(PID, ()).unwrap(), visitor.pid);
    assert!(has_ended(visitor.pid));
    assert_eq!((&game.runs()[0].outcome, game.restarts()), (&Ok(false), 0));
}

fn a_raised_job_does_not_wait_for_background_threads() {
    let (game, keeper) = (Game::start(settings(1)), Keeper::new());
    game.ready(2);
    let hog = |gate: Gate| game.jobs.run(Tier::Background, "hog", move || gate.stop());
    let _hogs: Vec<_> = (0..64).map(|_| hog(keeper.gate())).collect();
    let packed = game.call(Tier::Background, CHECKSUM, vec![2; 1 << 20].into());
    assert_eq!(packed.wait().unwrap(), 2 << 20);
    let unpacked = game.call(Tier::Background, SPELL, 1 << 20);
    until("the helper has replied", || game.deliveries() == 2);
    assert_eq!(unpacked.wait().unwrap().len(), 1 << 20);
    drop(keeper);
}

/// One helper at idle priority, on the one CPU that this process is given to fill.
fn on_one_cpu() -> (Settings, usize) {
    let allowed = sched_getaffinity(None).unwrap();
    let cpu = (0..CpuSet::MAX_CPU).find(|&cpu| allowed.is_set(cpu)).unwrap();
    let spec =
        ThreadSpec { cpus: Some(vec![cpu]), ..ThreadSpec::new("helper-0", Role::Background) };
    (Settings { background: vec![spec], ..settings(0) }, cpu)
}

/// Calls `body` while ordinary threads compute on `cpu`, as other programs would.
fn while_full<R>(cpu: usize, body: impl FnOnce() -> R) -> R {
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Relaxed);
        }
    }
    let stop = AtomicBool::new(false);
    std::thread::scope(|threads| {
        for _ in 0..2 {
            threads.spawn(|| {
                pin(cpu);
                while !black_box(&stop).load(Relaxed) {}
            });
        }
        let _stop = Stop(&stop);
        body()
    })
}

fn pin(cpu: usize) {
    let mut set = CpuSet::new();
    set.set(cpu);
    sched_setaffinity(None, &set).unwrap();
}

fn a_job_in_a_starved_helper_moves_and_delivers_once() {
    let (settings, cpu) = on_one_cpu();
    for tier in [Tier::Background, Tier::Normal] {
        let game = Game::start(settings.clone());
        let [idle, relief] = game.ready(2)[..] else { unreachable!() };
        let keeper = Keeper::new();
        // Starved, it would need minutes for this.
        let call = game.call(Tier::Background, LABOUR, (keeper.gate(), Duration::from_millis(300)));
        let visitor = keeper.first();
        // On a machine that is full already, the relief may have been the first to get there.
        assert!([idle, relief].contains(&visitor.pid));
        call.set_tier(tier);
        let finisher = while_full(cpu, || {
            drop(visitor);
            finish(call).unwrap()
        });
        assert_eq!((finisher, game.deliveries(), game.restarts()), (relief, 1, 0));
        assert!(game.runs().iter().all(|run| run.outcome.is_ok()));
    }
}

/// The whole of a game that has one CPU, which is full before it starts. Nothing is waited for,
/// which would raise it, and the limit on hangs is far below the time that helpers go unserved.
pub fn load_on_a_full_machine() {
    let (mut settings, cpu) = on_one_cpu();
    settings.limits.blocked_time = Duration::from_millis(400);
    let long_enough = Instant::now() + 3 * settings.limits.blocked_time;
    pin(cpu);
    while_full(cpu, || {
        let game = Game::start(settings);
        let work = (Gate::at("/"), Duration::from_millis(100));
        let long = game.call(Tier::Background, LABOUR, work);
        let load = |byte| game.call(Tier::Background, CHECKSUM, vec![byte; 1 << 20].into());
        let loads: Vec<_> = (0..20).map(load).collect();
        let sums = loads.into_iter().map(|load| finish(load).unwrap() >> 20);
        assert!(sums.eq(0..20));
        finish(long).unwrap();
        std::thread::sleep(long_enough.saturating_duration_since(Instant::now()));
        assert_eq!((game.deliveries(), game.restarts()), (21, 0));
        // A starved thread can take long to join.
        std::process::exit(0)
    })
}
