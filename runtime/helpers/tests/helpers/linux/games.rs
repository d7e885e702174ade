//! Things that happen to a whole game, which is therefore a process of its own.

use std::io::{self, BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use rustix::process::{Resource, Rlimit, Signal, getrlimit, kill_process_group, setrlimit};
use tactus_helpers::{Bytes, Function, Functions};
use tactus_jobs::Tier;

use super::gate::{Gate, Keeper, VISIT};
use super::{has_ended, pid, signal, stop, tiers};
use crate::faults::{Fault, MISBEHAVE};
use crate::starting::with_set_up;
use crate::support::{DOUBLE, Game, failure, finish, settings, tests, until};

tests![
    helpers_in_every_state_die_with_the_game,
    ctrl_c_reaches_only_the_game,
    time_for_which_the_game_was_stopped_is_no_hang,
    helpers_are_replaced_after_the_executable_is,
    starting_a_helper_does_not_fork_the_game,
    a_crash_leaves_no_files_and_prints_nothing,
    what_a_function_prints_goes_to_standard_error,
    many_large_calls_and_results_need_few_descriptors,
    an_unprivileged_game_loads_on_a_full_machine,
];

const NOBODY: u32 = 65_534;

pub fn register(functions: &mut Functions) {
    functions.add("print", |()| println!("from the function"));
    functions.add("return", |bytes: Bytes| bytes);
    functions.add::<_, ()>("loop", |gate: Gate| {
        gate.stop();
        loop {
            std::hint::black_box(());
        }
    });
}

/// Plays the part that the arguments name, if they name one.
pub fn be_a_game_if_asked() {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let ["--game", part, ref gates @ ..] =
        arguments.iter().map(String::as_str).collect::<Vec<_>>()[..]
    else {
        return;
    };
    match part {
        "doomed" => {
            let game = Game::start(settings(2));
            let _starting = Game::start(with_set_up(&["stop at", gates[0]]));
            let helpers = game.ready(3);
            let _looping =
                game.call(Tier::Normal, Function::<_, ()>::new("loop"), Gate::at(gates[1]));
            announce(&helpers);
            await_cue();
        }
        "patient" => {
            extern "C" fn carry_on(_: i32) {}
            // SAFETY: the handler does nothing. Unlike an ignored signal, it is not inherited.
            #[allow(unsafe_code)]
            unsafe {
                libc::signal(libc::SIGINT, carry_on as *const () as _)
            };
            let mut settings = settings(0);
            settings.limits.blocked_time = gates[1].parse().map(Duration::from_millis).unwrap();
            let game = Game::start(settings);
            let helper = game.ready(1)[0];
            assert_eq!(game.ask(VISIT, Gate::at(gates[0])).unwrap(), helper);
            assert_eq!(game.restarts(), 0);
        }
        "updated" => {
            let game = Game::start(settings(0));
            announce(&game.ready(1));
            await_cue();
            assert_eq!((game.ask(DOUBLE, 2).unwrap(), game.restarts()), (4, 1));
        }
        "unforkable" => {
            extern "C" fn refuse() {
                process::abort();
            }
            // SAFETY: the handler is an ordinary function, called before any fork.
            #[allow(unsafe_code)]
            unsafe {
                libc::pthread_atfork(Some(refuse), None, None)
            };
            assert_eq!(Game::start(settings(1)).ask(DOUBLE, 2).unwrap(), 4);
        }
        "crashing" => {
            let most = getrlimit(Resource::Core).maximum;
            setrlimit(Resource::Core, Rlimit { current: most, maximum: most }).unwrap();
            let (_, cause) = failure(Game::start(settings(0)).ask(MISBEHAVE, Fault::Abort));
            assert!(!cause.to_string().contains("core dumped"), "{cause}");
        }
        "printing" => Game::start(with_set_up(&["chat"])).ask(Function::new("print"), ()).unwrap(),
        "frugal" => {
            setrlimit(Resource::Nofile, Rlimit { current: Some(128), maximum: Some(128) }).unwrap();
            let game = Game::start(settings(2));
            let function = Function::<Bytes, Bytes>::new("return");
            let call = |byte| game.call(Tier::Background, function, vec![byte; 64 << 10].into());
            let calls: Vec<_> = (0..=255).map(call).collect();
            let results: Vec<_> = calls.into_iter().map(|call| finish(call).unwrap()).collect();
            assert!(results.iter().map(|bytes| bytes[100]).eq(0..=255));
            assert_eq!(game.ask(function, results[255].clone()).unwrap(), results[255]);
            assert_eq!(game.restarts(), 0);
        }
        "starved" => tiers::load_on_a_full_machine(),
        _ => panic!("no such part"),
    }
    process::exit(0);
}

fn announce(helpers: &[u32]) {
    println!("{}", helpers.iter().map(u32::to_string).collect::<Vec<_>>().join(" "));
}

/// The test closes standard input.
fn await_cue() {
    io::read_to_string(io::stdin()).unwrap();
}

fn command(program: impl AsRef<Path>, part: &str) -> Command {
    let mut command = Command::new(program.as_ref());
    command.args(["--game", part]).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// This path works for a user who cannot enter the folders above the file.
fn game(part: &str) -> Command {
    command("/proc/self/exe", part)
}

fn announced(game: &mut Child) -> Vec<u32> {
    let line = BufReader::new(game.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    line.split(' ').map(|id| id.parse().unwrap()).collect()
}

/// What a game that succeeds prints as errors. It prints nothing else.
fn errors_of(game: Child) -> String {
    let output = game.wait_with_output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && output.stdout.is_empty(), "{}: {errors}", output.status);
    errors
}

fn helpers_in_every_state_die_with_the_game() {
    let (starting, looping) = (Keeper::new(), Keeper::new());
    let mut game = game("doomed").args([starting.gate().0, looping.gate().0]).spawn().unwrap();
    let helpers = announced(&mut game);
    let starting = starting.first();
    assert_eq!(looping.first().pid, helpers[2]);
    stop(helpers[0]);
    game.kill().unwrap();
    game.wait().unwrap();
    for helper in helpers.into_iter().chain([starting.pid]) {
        until("the helper has ended", || has_ended(helper));
    }
}

fn ctrl_c_reaches_only_the_game() {
    let keeper = Keeper::new();
    let game = game("patient").arg(keeper.gate().0).arg("90000").spawn().unwrap();
    let visitor = keeper.first();
    kill_process_group(pid(game.id()), Signal::INT).unwrap();
    drop(visitor);
    assert_eq!(errors_of(game), "");
}

fn time_for_which_the_game_was_stopped_is_no_hang() {
    let keeper = Keeper::new();
    let game = game("patient").arg(keeper.gate().0).arg("2000").spawn().unwrap();
    let visitor = keeper.first();
    let processes = [game.id(), visitor.pid];
    processes.into_iter().for_each(stop);
    std::thread::sleep(Duration::from_millis(2_500));
    // The watchdog gets some looks at a helper that is still stopped.
    signal(game.id(), Signal::CONT);
    std::thread::sleep(Duration::from_millis(150));
    signal(visitor.pid, Signal::CONT);
    drop(visitor);
    assert_eq!(errors_of(game), "");
}

fn helpers_are_replaced_after_the_executable_is() {
    let own = env::current_exe().unwrap();
    let folder = tempfile::tempdir_in(own.parent().unwrap()).unwrap();
    let program = folder.path().join("game");
    fs::hard_link(own, &program).unwrap();
    let mut game = command(&program, "updated").spawn().unwrap();
    let helper = announced(&mut game)[0];
    fs::remove_file(&program).unwrap();
    fs::write(&program, "another version").unwrap();
    signal(helper, Signal::KILL);
    assert_eq!(errors_of(game), "");
}

/// A fork copies the game's page tables, and holds up its threads meanwhile.
fn starting_a_helper_does_not_fork_the_game() {
    assert_eq!(errors_of(game("unforkable").spawn().unwrap()), "");
}

fn a_crash_leaves_no_files_and_prints_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let game = game("crashing").current_dir(&folder).env("TMPDIR", folder.path()).spawn().unwrap();
    assert_eq!(errors_of(game), "");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

fn what_a_function_prints_goes_to_standard_error() {
    assert_eq!(errors_of(game("printing").spawn().unwrap()), "from the function\n");
}

fn many_large_calls_and_results_need_few_descriptors() {
    assert_eq!(errors_of(game("frugal").spawn().unwrap()), "");
}

fn an_unprivileged_game_loads_on_a_full_machine() {
    let mut game = game("starved");
    if rustix::process::geteuid().is_root() {
        game.uid(NOBODY).gid(NOBODY);
    }
    assert_eq!(errors_of(game.spawn().unwrap()), "");
}
