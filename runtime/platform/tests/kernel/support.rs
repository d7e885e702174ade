//! The kernel's own view of a thread, and tests that need a process of their own.

use std::process::Command;
use std::{env, fs};

use tactus_platform::{Priority, Role, ThreadReport, ThreadSpec, spawn};

pub const ORDINARY: i32 = 0;
pub const ROUND_ROBIN: i32 = 2;
pub const IDLE: i32 = 5;

/// A line of the calling thread's status.
pub fn status(name: &str) -> String {
    let status = fs::read_to_string("/proc/thread-self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix(name)).unwrap().trim().to_owned()
}

pub fn allowed_cpus() -> String {
    status("Cpus_allowed_list:")
}

/// The policy and the nice value in the text of a `stat` file.
pub fn schedule_in(stat: &str) -> (i32, i32) {
    let fields: Vec<_> = stat.rsplit_once(") ").unwrap().1.split(' ').collect();
    (fields[38].parse().unwrap(), fields[16].parse().unwrap())
}

/// The calling thread's policy and nice value.
pub fn schedule() -> (i32, i32) {
    schedule_in(&fs::read_to_string("/proc/thread-self/stat").unwrap())
}

pub fn at(priority: Priority) -> ThreadSpec {
    ThreadSpec { priority, ..ThreadSpec::new(priority.name(), Role::Io) }
}

/// Runs `body` on a new thread, and returns that thread's report afterwards too.
pub fn on<T: Send + 'static>(
    spec: ThreadSpec,
    body: impl FnOnce() -> T + Send + 'static,
) -> (T, ThreadReport) {
    spawn(spec, |thread| (body(), thread.report())).unwrap().join().unwrap()
}

pub fn able(to: &str, is_able: bool) -> bool {
    if !is_able {
        eprintln!("skipped: this needs to {to}");
    }
    is_able
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Whether a program that is not the engine gets real-time here.
pub fn may_go_realtime() -> bool {
    let chrt = Command::new("chrt").args(["--rr", "5", "true"]).output();
    able("go real-time", chrt.is_ok_and(|chrt| chrt.status.success()))
}

pub fn is_own_process() -> bool {
    env::var_os("TACTUS_OWN_PROCESS").is_some()
}

/// Runs the calling test again in a new process, behind the command `prefix`.
pub fn rerun(prefix: &[&str]) {
    let name = std::thread::current().name().unwrap().to_owned();
    // An emulator that cargo runs the tests with is needed again.
    let runner = env::var("TACTUS_TEST_RUNNER").unwrap_or_default();
    let mut command = Command::new("env");
    command.arg("TACTUS_OWN_PROCESS=1").args(prefix).args(runner.split_whitespace());
    let output = command
        .arg(env::current_exe().unwrap())
        .args(["--exact", &name, "--nocapture"])
        .output()
        .unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success() && out.contains("1 passed"), "{out}{err}");
    eprint!("{err}");
}
