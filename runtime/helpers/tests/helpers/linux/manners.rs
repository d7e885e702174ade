//! How helpers look from outside, and what they cost while there is nothing to do.

use std::fs;
use std::time::Duration;

use rustix::fs::FileType;
use rustix::net::getsockname;
use rustix::process::getpgrp;
use tactus_helpers::{Function, Functions, HelperError, Settings};
use tactus_jobs::{TaskError, Tier};
use tactus_platform::{Role, ThreadSpec};

use super::forgery::descriptors;
use super::gate::{Keeper, VISIT};
use super::{has_ended, pid, stat, threads};
use crate::support::{DOUBLE, Game, finish, settings, tests, until};

tests![
    helpers_are_named_and_placed_as_planned,
    a_helper_has_one_socket_and_it_has_no_address,
    nothing_wakes_while_there_are_no_jobs,
    helpers_outlive_the_thread_that_started_them,
    stopping_ends_a_busy_helper_and_fails_its_job,
];

pub fn register(functions: &mut Functions) {
    functions.add("sockets are unnamed", |()| {
        let family_alone = size_of::<libc::sa_family_t>() as u32;
        let is_unnamed = |socket| getsockname(socket).unwrap().addr_len() == family_alone;
        descriptors(FileType::Socket).map(is_unnamed).collect::<Vec<_>>()
    });
}

/// Counted from the state.
const POLICY_FIELD: usize = 38;

fn helpers_are_named_and_placed_as_planned() {
    let mut settings = Settings::default();
    settings.background.truncate(1);
    let cpu = tactus_platform::Topology::detect().cpus()[0];
    settings.background[0].cpus = Some(vec![cpu]);
    let game = Game::start(settings);
    let [idle, relief] = game.ready(2)[..] else { unreachable!() };
    for (helper, policy) in [(idle, libc::SCHED_IDLE), (relief, libc::SCHED_OTHER)] {
        assert_eq!(fs::read_to_string(format!("/proc/{helper}/comm")).unwrap(), "tactus-helper\n");
        assert!(
            fs::read(format!("/proc/{helper}/cmdline")).unwrap().starts_with(b"tactus-helper\0")
        );
        assert!(threads(helper).all(|thread| stat(thread)[POLICY_FIELD] == policy.to_string()));
        assert_ne!(rustix::process::getpgid(Some(pid(helper))).unwrap(), getpgrp());
    }
    let allowed = rustix::thread::sched_getaffinity(Some(pid(idle))).unwrap();
    assert!(allowed.count() == 1 && allowed.is_set(cpu));
}

fn a_helper_has_one_socket_and_it_has_no_address() {
    let game = Game::start(settings(1));
    game.ready(2);
    assert_eq!(game.ask(Function::new("sockets are unnamed"), ()).ok(), Some(vec![true]));
}

fn nothing_wakes_while_there_are_no_jobs() {
    let background = vec![ThreadSpec::new("helper-0", Role::Background)];
    let game = Game::start(Settings { background, ..settings(0) });
    game.ready(2);
    assert_eq!(game.ask(DOUBLE, 1).unwrap(), 2);
    let activity = || (game.cpu_time(), game.thread().cpu_time().unwrap());
    until("neither the helpers nor the supervisor run at all", || {
        let before = activity();
        std::thread::sleep(Duration::from_millis(500));
        activity() == before
    });
}

fn helpers_outlive_the_thread_that_started_them() {
    let start = || {
        let game = Game::start(settings(0));
        (game.ready(1), game)
    };
    let (helpers, game) = std::thread::spawn(start).join().unwrap();
    assert_eq!(game.ask(DOUBLE, 1).unwrap(), 2);
    assert_eq!((game.ready(1), game.restarts()), (helpers, 0));
}

fn stopping_ends_a_busy_helper_and_fails_its_job() {
    let (game, keeper) = (Game::start(settings(0)), Keeper::new());
    let calls = [(); 2].map(|()| game.call(Tier::Normal, VISIT, keeper.gate()));
    let visitor = keeper.first();
    drop(game);
    for call in calls {
        assert!(matches!(finish(call), Err(HelperError::Task(TaskError::Abandoned(_)))));
    }
    until("it has ended", || has_ended(visitor.pid));
}
