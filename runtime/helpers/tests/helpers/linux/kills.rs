//! A helper is killed at each stage of a job, and at random.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::process::{Signal, getpid, kill_process};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tactus_helpers::{BufferMut, Bytes, Cause, Function, Functions};
use tactus_jobs::Tier;

use super::gate::{Gate, Keeper, VISIT};
use super::{has_ended, pid, signal, stop};
use crate::starting::with_set_up;
use crate::support::{DOUBLE, Game, failure, finish, settings, tests, until};

tests![
    while_it_starts,
    while_it_is_free,
    while_the_game_packs_the_input,
    before_it_reads_the_job,
    while_it_unpacks_the_input,
    while_it_runs_the_function,
    while_it_packs_the_result,
    before_the_game_reads_the_reply,
    while_the_game_unpacks_the_result,
    a_stopped_helper_has_hung,
    a_job_that_always_gets_its_helper_killed_ends_at_a_limited_rate,
    a_thousand_jobs_under_random_kills_all_deliver_once,
];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Stage {
    PackInput,
    UnpackInput,
    Run,
    PackResult,
    UnpackResult,
}

/// Stops at its gate as it passes one stage. Its ballast needs shared memory.
#[derive(Serialize, Deserialize)]
struct Traveller {
    ballast: Vec<u8>,
    stop: Stop,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
struct Stop {
    gate: Gate,
    stage: Stage,
    is_result: bool,
}

impl Stop {
    fn pass(&self, stage: Stage) {
        if stage == self.stage {
            self.gate.stop();
        }
    }
}

impl Serialize for Stop {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.pass(if self.is_result { Stage::PackResult } else { Stage::PackInput });
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Stop {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stop = Self::deserialize(deserializer)?;
        stop.pass(if stop.is_result { Stage::UnpackResult } else { Stage::UnpackInput });
        Ok(stop)
    }
}

const TRAVEL: Function<Traveller, Traveller> = Function::new("travel");
const FILL: Function<(u8, usize), Bytes> = Function::new("fill");

pub fn register(functions: &mut Functions) {
    functions.add("travel", |mut traveller: Traveller| {
        traveller.stop.pass(Stage::Run);
        traveller.stop.is_result = true;
        traveller.ballast.reverse();
        traveller
    });
    functions.add("fill", |(byte, len): (u8, usize)| {
        let mut bytes = BufferMut::zeroed(len);
        bytes.fill(byte);
        std::thread::sleep(Duration::from_micros(300));
        bytes.freeze()
    });
    functions.add("kill itself", |()| kill_process(getpid(), Signal::KILL).unwrap());
}

/// Kills every helper while a job is at `stage`, and gives how many of its tries failed.
fn failures_after_a_kill_at(stage: Stage) -> usize {
    let (game, keeper) = (Game::start(settings(1)), Keeper::new());
    let helpers = game.ready(2);
    let ballast: Vec<u8> = (0..10_000).map(|index| index as u8).collect();
    let stop = Stop { gate: keeper.gate(), stage, is_result: false };
    let call = game.call(Tier::Background, TRAVEL, Traveller { ballast: ballast.clone(), stop });
    let visitor = keeper.first();
    helpers.iter().for_each(|&helper| signal(helper, Signal::KILL));
    until("they are dead", || helpers.iter().all(|&helper| has_ended(helper)));
    drop(visitor);
    assert!(finish(call).unwrap().ballast.iter().eq(ballast.iter().rev()));
    until("both are replaced", || game.restarts() == 2);
    assert_eq!(game.deliveries(), 1);
    game.runs().iter().filter(|run| matches!(run.outcome, Err(Cause::Killed(_)))).count()
}

fn while_the_game_packs_the_input() {
    // The job may yet be handed to each helper whose death has not been seen.
    assert!(failures_after_a_kill_at(Stage::PackInput) <= 2);
}

fn while_it_unpacks_the_input() {
    assert!(failures_after_a_kill_at(Stage::UnpackInput) >= 1);
}

fn while_it_runs_the_function() {
    assert!(failures_after_a_kill_at(Stage::Run) >= 1);
}

fn while_it_packs_the_result() {
    assert!(failures_after_a_kill_at(Stage::PackResult) >= 1);
}

fn while_the_game_unpacks_the_result() {
    assert_eq!(failures_after_a_kill_at(Stage::UnpackResult), 0);
}

fn while_it_starts() {
    let keeper = Keeper::new();
    let game = Game::start(with_set_up(&["stop at", keeper.gate().0.to_str().unwrap()]));
    let call = game.call(Tier::Background, DOUBLE, 4);
    let visitor = keeper.first();
    signal(visitor.pid, Signal::KILL);
    assert_eq!((finish(call).unwrap(), game.restarts(), game.runs().len()), (8, 1, 1));
}

fn while_it_is_free() {
    let game = Game::start(settings(0));
    let result = game.ask(FILL, (7, 3 << 20)).unwrap();
    let spent = game.cpu_time();
    signal(game.ready(1)[0], Signal::TERM);
    until("it is replaced", || game.restarts() == 1);
    assert!(result.iter().all(|&byte| byte == 7));
    assert!(spent > Duration::ZERO && game.cpu_time() >= spent);
    assert_eq!((game.ask(DOUBLE, 4).unwrap(), game.runs().len()), (8, 2));
}

fn before_it_reads_the_job() {
    let game = Game::start(settings(0));
    let helper = game.ready(1)[0];
    stop(helper);
    let call = game.call(Tier::Normal, DOUBLE, 4);
    signal(helper, Signal::KILL);
    assert_eq!((finish(call).unwrap(), game.restarts(), game.deliveries()), (8, 1, 1));
}

fn before_the_game_reads_the_reply() {
    let (hook_keeper, job_keeper) = (Keeper::new(), Keeper::new());
    let (mut settings, hook_gate) = (settings(1), hook_keeper.gate());
    settings.on_run = Some(Arc::new(move |_| hook_gate.stop()));
    let game = Game::start(settings);
    game.ready(2);
    let call = game.call(Tier::Normal, VISIT, job_keeper.gate());
    let helper = job_keeper.first();
    // This holds the supervisor, while the first job is answered and its helper dies.
    let other = game.call(Tier::Normal, DOUBLE, 1);
    let (supervisor, pid) = (hook_keeper.first(), helper.pid);
    drop(helper);
    until("it has replied", || is_waiting_for_a_job(pid));
    signal(pid, Signal::KILL);
    until("it is dead", || has_ended(pid));
    drop(supervisor);
    assert_eq!((finish(call).unwrap(), finish(other).unwrap()), (pid, 2));
    assert_eq!(game.deliveries(), 2);
}

/// For a helper that has just been let through a gate, which woke it.
fn is_waiting_for_a_job(pid: u32) -> bool {
    super::threads(pid).all(|thread| super::stat(thread)[0] == "S")
}

fn a_stopped_helper_has_hung() {
    let mut settings = settings(0);
    settings.limits.blocked_time = Duration::from_millis(300);
    let game = Game::start(settings);
    stop(game.ready(1)[0]);
    assert_eq!(game.ask(DOUBLE, 4).unwrap(), 8);
    assert!(matches!(game.runs()[0].outcome, Err(Cause::Hung(_))));
}

fn a_job_that_always_gets_its_helper_killed_ends_at_a_limited_rate() {
    let (mut settings, began) = (settings(0), Instant::now());
    settings.limits.kills = 8;
    let game = Game::start(settings);
    let (failures, cause) = failure(game.ask(Function::<(), ()>::new("kill itself"), ()));
    assert!(matches!(&cause, Cause::Killed(how) if how.contains("SIGKILL")), "{cause}");
    assert_eq!(failures, 8);
    // Five starts are free, and each further one waits its turn. Load can only make this longer.
    assert!(began.elapsed() >= Duration::from_millis(3 * 200));
}

fn a_thousand_jobs_under_random_kills_all_deliver_once() {
    let (game, mut random) = (Game::start(settings(3)), fastrand::Rng::with_seed(8));
    let (mut pending, mut killed) = (VecDeque::new(), Vec::new());
    for number in 0..1_000 {
        let order = (number as u8, *random.choice(&[10, 5_000, 100_000]).unwrap());
        let tier = *random.choice(&[Tier::Background, Tier::Background, Tier::Normal]).unwrap();
        pending.push_back((order, game.call(tier, FILL, order)));
        // Kills keep pace with the jobs, whatever the machine's speed.
        if random.u8(..20) == 0
            && let Some(victim) = random.choice(game.processes())
            && kill_process(pid(victim.pid), Signal::KILL).is_ok()
        {
            killed.push(victim.pid);
        }
        while pending.len() > if number < 999 { 20 } else { 0 } {
            let ((byte, len), call) = pending.pop_front().unwrap();
            assert!(*call.wait().unwrap() == vec![byte; len]);
        }
    }
    assert_eq!(game.deliveries(), 1_000);
    let interrupted = game.runs().iter().filter(|run| run.outcome.is_err()).count();
    assert!(
        killed.len() >= 20 && interrupted >= 1,
        "{} kills hit {interrupted} jobs",
        killed.len()
    );
    assert!((1..=killed.len()).contains(&(game.restarts() as usize)));
}
