//! What else the machine is doing, or refuses to do.
//!
//! A neighbour is this program again, in the same session. It starts at the first byte on its
//! standard input, and ends when that closes.

use std::io::{self, Read, Write};
use std::num::NonZero;
use std::process::{self, Child, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use serde::{Deserialize, Serialize};
use tactus_bench_common::compute;

use crate::Result;
use crate::cells::Setup;
use crate::game::Frames;
use crate::trial::{Trial, this_program};

/// No frame rate divides it, so the sleeper wakes in every part of a frame.
const SLEEP: Duration = Duration::from_micros(1013);

/// The second game has this many frames a second fewer, so that its frames fall everywhere on ours.
const SECOND_GAME_LAG_HZ: u32 = 7;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Machine {
    Quiet,
    /// It refuses to set any thread's affinity.
    NoPins,
    /// It runs this many busy loops.
    Busy(usize),
    /// It runs the same frames on the same scheduler, with no background work.
    SecondGame,
    /// It runs a thread that sleeps, and notes how late it wakes.
    Sleeper,
}

impl Machine {
    pub fn neighbours(self) -> usize {
        match self {
            Self::Quiet | Self::NoPins => 0,
            Self::Busy(count) => count,
            Self::SecondGame | Self::Sleeper => 1,
        }
    }
}

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

#[derive(Default)]
pub struct Neighbours(Vec<Child>);

impl Neighbours {
    /// Sets up the machine of `trial`. Call it before any thread is started or placed.
    pub fn arrange(trial: &Trial) -> Result<Self> {
        if trial.setup.machine == Machine::NoPins {
            refuse_pins()?;
        }
        let mut command = this_program();
        command.args(["--neighbour", &serde_json::to_string(trial)?]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let children = (0..trial.setup.machine.neighbours()).map(|_| command.spawn());
        Ok(Self(children.collect::<io::Result<_>>()?))
    }

    pub fn start(&mut self) {
        for input in self.0.iter_mut().filter_map(|child| child.stdin.as_mut()) {
            // `finish` reports a neighbour that has failed.
            let _ = input.write_all(&[0]);
        }
    }

    pub fn stop(&mut self) {
        self.0.iter_mut().for_each(|child| child.stdin = None);
    }

    /// How late each of a sleeper's wake-ups was, in microseconds.
    pub fn finish(self) -> Result<Vec<f64>> {
        let mut delays = Vec::new();
        for child in self.0 {
            let output = child.wait_with_output()?;
            if !output.status.success() {
                return Err(format!("a neighbour failed with {}", output.status).into());
            }
            for line in str::from_utf8(&output.stdout)?.lines() {
                delays.push(line.parse()?);
            }
        }
        Ok(delays)
    }
}

/// Threads and processes inherit the filter.
fn refuse_pins() -> Result<()> {
    let calls = [(libc::SYS_sched_setaffinity, Vec::new())].into();
    let refusal = SeccompAction::Errno(libc::EPERM.cast_unsigned());
    let filter =
        SeccompFilter::new(calls, SeccompAction::Allow, refusal, env::consts::ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

/// The neighbour's side.
pub fn serve(trial: &str) -> Result<()> {
    let trial: Trial = serde_json::from_str(trial)?;
    // A game starts at once, to be warm in time.
    if trial.setup.machine != Machine::SecondGame {
        io::stdin().read_exact(&mut [0])?;
    }
    let wait_for_end = || io::copy(&mut io::stdin(), &mut io::sink());
    if trial.setup.machine == Machine::Sleeper {
        let end = thread::spawn(wait_for_end);
        return Ok(sleep_until(|| end.is_finished())?);
    }
    thread::spawn(move || process::exit(wait_for_end().is_err().into()));
    if trial.setup.machine == Machine::SecondGame {
        let hz = trial.setup.frames.hz - SECOND_GAME_LAG_HZ;
        let frames = Frames { hz, ..trial.setup.frames };
        let setup = Setup { frames, background: None, ..trial.setup };
        Trial { setup, frames: 4 * trial.frames + 10_000, ..trial }.play(Neighbours::default())?;
        return Err("the second game ended first".into());
    }
    loop {
        compute(u32::MAX);
    }
}

/// Prints how many microseconds too long each sleep was.
fn sleep_until(is_over: impl Fn() -> bool) -> io::Result<()> {
    let mut delays = Vec::new();
    while !is_over() {
        let due = Instant::now() + SLEEP;
        thread::sleep(SLEEP);
        delays.push(due.elapsed().as_micros());
    }
    delays.iter().try_for_each(|delay| writeln!(io::stdout(), "{delay}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_filter_refuses_a_pin() {
        let pin = || {
            let every_cpu = [u64::MAX; 16];
            // SAFETY: the call reads at most the given size from the mask.
            unsafe {
                libc::sched_setaffinity(0, size_of_val(&every_cpu), every_cpu.as_ptr().cast())
            }
        };
        let statuses = thread::spawn(move || (pin(), refuse_pins().is_ok(), pin())).join().unwrap();
        assert_eq!(statuses, (0, true, -1));
    }
}
