//! What a helper's `main` gets, and programs that do not get as far as serving.

use std::path::Path;
use std::process::{self, Command};
use std::time::Duration;
use std::{env, io};

use tactus_helpers::{Cause, Helpers, Settings};
use tactus_jobs::Jobs;

use crate::support::{DOUBLE, Game, failure, settings, tests};

tests![
    a_program_that_never_serves_starts_no_helpers,
    a_helper_cannot_start_helpers,
    a_panic_on_the_way_is_quoted,
    a_helper_that_hangs_on_its_way_fails_the_calls,
    #[cfg(target_os = "linux")]
    helpers_that_are_always_killed_on_their_way_fail_the_calls,
    helpers_that_could_not_start_are_tried_again,
    set_up_may_read_input_and_print,
];

/// What `main` does before it serves, as its arguments say.
pub fn set_up() {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--set-up", "start helpers"] => {
            let started = Helpers::start(Settings::default(), Jobs::new().unwrap().spawner());
            println!("{}", started.err().expect("it is refused"));
            process::exit(0);
        }
        ["--set-up", "panic"] => panic!("no config file"),
        ["--set-up", "hang"] => _ = std::sync::Barrier::new(2).wait(),
        ["--set-up", "need", file] if !Path::new(file).exists() => process::exit(3),
        ["--set-up", "chat"] => {
            assert_eq!(io::read_to_string(io::stdin()).unwrap(), "");
            println!("{}", "a long banner ".repeat(100_000));
        }
        #[cfg(target_os = "linux")]
        ["--set-up", "stop at", gate] => crate::linux::gate::Gate::at(gate).stop(),
        #[cfg(target_os = "linux")]
        ["--set-up", "be killed"] => {
            crate::linux::signal(process::id(), rustix::process::Signal::KILL)
        }
        _ => {}
    }
}

pub fn with_set_up(steps: &[&str]) -> Settings {
    let arguments = ["--set-up"].iter().chain(steps).map(Into::into).collect();
    Settings { arguments, ..settings(0) }
}

fn start_failure(game: &Game) -> Cause {
    match failure(game.ask(DOUBLE, 1)) {
        (_, Cause::Start(cause)) => *cause,
        other => panic!("{other:?}"),
    }
}

fn a_program_that_never_serves_starts_no_helpers() {
    let mut game = Command::new(env::current_exe().unwrap());
    let output = game.args(["--set-up", "start helpers"]).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("call `serve_if_helper`"));
}

fn a_helper_cannot_start_helpers() {
    let cause = start_failure(&Game::start(with_set_up(&["start helpers"])));
    assert!(cause.to_string().contains("a helper cannot start helpers"), "{cause}");
}

fn a_panic_on_the_way_is_quoted() {
    let cause = start_failure(&Game::start(with_set_up(&["panic"])));
    assert!(cause.to_string().ends_with("after printing \"no config file\")"), "{cause}");
}

fn a_helper_that_hangs_on_its_way_fails_the_calls() {
    let mut settings = with_set_up(&["hang"]);
    settings.limits.blocked_time = Duration::from_millis(100);
    let limit = settings.limits.blocked_time;
    assert_eq!(start_failure(&Game::start(settings)), Cause::Hung(limit));
}

#[cfg(target_os = "linux")]
fn helpers_that_are_always_killed_on_their_way_fail_the_calls() {
    let game = Game::start(with_set_up(&["be killed"]));
    assert!(matches!(start_failure(&game), Cause::Killed(_)));
}

fn helpers_that_could_not_start_are_tried_again() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("needed");
    let game = Game::start(with_set_up(&["need", file.to_str().unwrap()]));
    assert!(matches!(start_failure(&game), Cause::Crashed(how) if how.ends_with(": 3")));
    assert_eq!((game.processes().len(), game.restarts()), (0, 2));
    std::fs::write(file, "").unwrap();
    assert_eq!(game.ask(DOUBLE, 1).unwrap(), 2);
}

fn set_up_may_read_input_and_print() {
    let game = Game::start(with_set_up(&["chat"]));
    assert_eq!((game.ask(DOUBLE, 1).unwrap(), game.restarts()), (2, 0));
}
