//! Jobs that bring their helper down every time.

use std::hint::black_box;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tactus_helpers::{BufferMut, Cause, Function, Functions, Limits};
use tactus_jobs::Tier;

use crate::support::{DOUBLE, Game, failure, finish, settings, tests};

tests![
    an_abort,
    an_exit,
    a_stack_overflow,
    an_endless_loop,
    a_deadlock,
    a_loop_that_sleeps,
    a_memory_bomb,
    #[cfg(target_os = "linux")]
    a_shared_memory_bomb,
    a_job_that_crashes_once_succeeds,
];

#[derive(Serialize, Deserialize)]
pub enum Fault {
    Abort,
    Exit,
    Recurse,
    Loop,
    Deadlock,
    Doze,
    Allocate,
    Share,
}

pub const MISBEHAVE: Function<Fault, ()> = Function::new("misbehave");

const MEMORY_CAP: u64 = 256 << 20;

pub fn register(functions: &mut Functions) {
    functions.add("misbehave", |fault| match fault {
        Fault::Abort => {
            eprintln!("first words\nlast words");
            std::process::abort()
        }
        Fault::Exit => std::process::exit(0),
        Fault::Recurse => _ = recurse(0),
        Fault::Loop => loop {
            black_box(());
        },
        Fault::Deadlock => _ = std::sync::Barrier::new(2).wait(),
        Fault::Doze => loop {
            std::thread::sleep(Duration::from_millis(10));
        },
        // Both stop by themselves, so that a cap that fails does not take the machine.
        Fault::Allocate => drop(black_box([(); 32].map(|()| vec![1_u8; 32 << 20]))),
        Fault::Share => drop(black_box([(); 32].map(|()| BufferMut::<u8>::zeroed(32 << 20)))),
    });
    functions.add("crash once", |marker: std::path::PathBuf| {
        if std::fs::File::create_new(marker).is_ok() {
            std::process::abort();
        }
        true
    });
}

fn recurse(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX { 0 } else { black_box(recurse(depth + 1)) + 1 }
}

/// Why `fault` fails. It is tried twice, and the jobs before and after it are unharmed.
fn cause_of(fault: Fault, limit: impl FnOnce(&mut Limits)) -> Cause {
    let mut settings = settings(0);
    settings.limits.faults = 2;
    limit(&mut settings.limits);
    let game = Game::start(settings);
    let before = game.call(Tier::Background, DOUBLE, 1);
    let guilty = game.call(Tier::Background, MISBEHAVE, fault);
    let after = game.call(Tier::Background, DOUBLE, 2);

    let result = finish(guilty);
    let message = result.as_ref().expect_err("it fails").to_string();
    let (failures, cause) = failure(result);
    assert!(message.starts_with("`misbehave` (") && message.contains("faults.rs"), "{message}");
    assert!(message.ends_with(&format!("failed 2 times: {cause}")), "{message}");
    assert_eq!((finish(before).unwrap(), finish(after).unwrap()), (2, 4));
    assert_eq!(game.ask(DOUBLE, 3).unwrap(), 6);
    assert_eq!((failures, game.restarts()), (2, 2));
    cause
}

fn an_abort() {
    let Cause::Crashed(how) = cause_of(Fault::Abort, |_| {}) else { panic!("not a crash") };
    assert!(how.ends_with("after printing \"last words\""), "{how}");
    assert!(how.contains("SIGABRT") || cfg!(windows), "{how}");
}

fn an_exit() {
    assert!(matches!(cause_of(Fault::Exit, |_| {}), Cause::Crashed(how) if how.ends_with(": 0")));
}

fn a_stack_overflow() {
    assert_eq!(cause_of(Fault::Recurse, |_| {}), Cause::StackOverflow);
}

const BRIEF: Duration = Duration::from_millis(300);

fn an_endless_loop() {
    assert_eq!(cause_of(Fault::Loop, |limits| limits.cpu_time = BRIEF), Cause::CpuTime(BRIEF));
}

fn a_deadlock() {
    assert_eq!(cause_of(Fault::Deadlock, |limits| limits.blocked_time = BRIEF), Cause::Hung(BRIEF));
}

fn a_loop_that_sleeps() {
    assert_eq!(cause_of(Fault::Doze, |limits| limits.blocked_time = BRIEF), Cause::Hung(BRIEF));
}

fn a_memory_bomb() {
    let cause = cause_of(Fault::Allocate, |limits| limits.memory = MEMORY_CAP);
    assert_eq!(cause, Cause::Memory(MEMORY_CAP));
}

#[cfg(target_os = "linux")]
fn a_shared_memory_bomb() {
    let cause = cause_of(Fault::Share, |limits| limits.memory = MEMORY_CAP);
    assert_eq!(cause, Cause::Memory(MEMORY_CAP));
}

fn a_job_that_crashes_once_succeeds() {
    let (game, folder) = (Game::start(settings(0)), tempfile::tempdir().unwrap());
    let marker = folder.path().join("crashed");
    assert_eq!(game.ask(Function::new("crash once"), marker).ok(), Some(true));
    let runs = game.runs();
    assert!(matches!(&runs[..], [first, _] if matches!(first.outcome, Err(Cause::Crashed(_)))));
    assert_ne!(runs[0].pid, runs[1].pid);
    assert_eq!((game.deliveries(), game.restarts()), (1, 1));
}
