//! Tests that need signals, file descriptors or `/proc`.

mod forgery;
mod games;
pub mod gate;
mod kills;
mod manners;
mod tiers;

use std::fs;

pub use games::be_a_game_if_asked;
use libtest_mimic::Trial;
use rustix::process::{Pid, Signal, kill_process};
use tactus_helpers::Functions;

pub fn register(functions: &mut Functions) {
    gate::register(functions);
    forgery::register(functions);
    games::register(functions);
    kills::register(functions);
    manners::register(functions);
    tiers::register(functions);
}

pub fn tests() -> impl Iterator<Item = Trial> {
    let all = [forgery::tests(), games::tests(), kills::tests(), manners::tests(), tiers::tests()];
    all.into_iter().flatten()
}

fn pid(id: u32) -> Pid {
    Pid::from_raw(id as i32).unwrap()
}

pub fn signal(id: u32, signal: Signal) {
    kill_process(pid(id), signal).unwrap();
}

/// The fields of a process's or a thread's `stat`, from its state on. Empty once it is reaped.
fn stat(id: u32) -> Vec<String> {
    let stat = fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
    stat.rsplit(')').next().unwrap().split_whitespace().map(Into::into).collect()
}

fn is_stopped(id: u32) -> bool {
    stat(id).first().is_some_and(|state| state == "T")
}

fn has_ended(id: u32) -> bool {
    stat(id).first().is_none_or(|state| state == "Z")
}

fn stop(id: u32) {
    signal(id, Signal::STOP);
    crate::support::until("it has stopped", || is_stopped(id));
}

fn threads(id: u32) -> impl Iterator<Item = u32> {
    let threads = fs::read_dir(format!("/proc/{id}/task")).unwrap();
    threads.map(|thread| thread.unwrap().file_name().to_str().unwrap().parse().unwrap())
}
