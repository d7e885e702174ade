//! Tests with real processes. This program is the tests, their helpers, and the games that they run.

mod calls;
mod faults;
#[cfg(target_os = "linux")]
mod linux;
mod starting;
mod support;

use libtest_mimic::Arguments;
use tactus_helpers::{Functions, serve_if_helper};

fn main() {
    starting::set_up();
    let mut functions = Functions::new();
    support::register(&mut functions);
    calls::register(&mut functions);
    faults::register(&mut functions);
    #[cfg(target_os = "linux")]
    linux::register(&mut functions);
    serve_if_helper(functions);

    let tests = [calls::tests(), faults::tests(), starting::tests()].into_iter().flatten();
    #[cfg(target_os = "linux")]
    let tests = {
        linux::be_a_game_if_asked();
        tests.chain(linux::tests())
    };
    libtest_mimic::run(&Arguments::from_args(), tests.collect()).exit();
}
