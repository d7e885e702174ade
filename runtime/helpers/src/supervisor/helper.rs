//! One helper process, as the supervisor sees it.

use std::io::{self, Write};
use std::process::ExitStatus;
use std::time::Instant;

use tactus_platform::gate::Gate;
use tactus_profiler::Label;

use super::ledger::JobId;
use super::vigil::Vigil;
use crate::error::quote;
use crate::{Cause, Limits, os};

/// Of what a helper prints during one job, this much of the end is kept.
const KEPT_OUTPUT: usize = 64 << 10;

#[derive(Clone, Copy)]
pub(super) enum Phase {
    /// It has not reached `serve_if_helper`.
    Starting,
    /// It waits for a job, and its link is not on the hook.
    Free,
    /// Its link is on the hook, or a caller has just taken it.
    Offered,
    /// It is kept for a job whose input is being packed.
    Reserved(JobId),
    Running(Try),
    /// It has been killed and its job seen to. A starved process can take a while to end.
    Dismissed,
}

#[derive(Clone, Copy)]
pub(super) struct Try {
    pub id: JobId,
    pub label: Label,
    pub handed_out: Instant,
}

pub(super) struct Helper {
    pub process: os::Process,
    pub phase: Phase,
    pub vigil: Vigil,
    pub gate_seat: Option<usize>,
    output: Vec<u8>,
}

impl Helper {
    pub fn new(process: os::Process) -> Self {
        let (vigil, gate_seat, output) = Default::default();
        Self { process, phase: Phase::Starting, vigil, gate_seat, output }
    }

    pub fn enter(&mut self, phase: Phase) {
        (self.phase, self.vigil) = (phase, Vigil::default());
    }

    /// Whether the watchdog must look at it.
    pub fn is_busy(&self) -> bool {
        matches!(self.phase, Phase::Starting | Phase::Running(_))
    }

    /// `spare` is the share of the machine that frames have left since the last look.
    pub fn look(&mut self, limits: &Limits, gate: &Gate, spare: f64) -> Result<(), Cause> {
        let pid = self.process.id();
        if os::is_over_memory_cap(pid, limits.memory) {
            return Err(Cause::Memory(limits.memory));
        }
        // One that cannot be read has ended, and that is about to be reported.
        let Some(cpu_time) = os::cpu_time(pid) else { return Ok(()) };
        let is_held = || self.gate_seat.is_some_and(|seat| gate.is_held(seat));
        self.vigil.look(cpu_time, || is_held() || os::wants_a_core(pid), spare, limits)
    }

    pub fn read_output(&mut self) {
        self.process.read_output(&mut self.output);
        self.output.drain(..self.output.len().saturating_sub(KEPT_OUTPUT));
    }

    /// For what `main` printed on its way to serving, which the game has printed too.
    pub fn discard_output(&mut self) {
        self.output.clear();
    }

    pub fn pass_on_output(&mut self) {
        if !self.output.is_empty() {
            // A game with no standard error has no use for it.
            let _ = io::stderr().write_all(&std::mem::take(&mut self.output));
        }
    }

    /// Why it ended with `status`. Rust aborts for several reasons, and prints which.
    pub fn cause_of_death(&mut self, status: io::Result<ExitStatus>, limits: &Limits) -> Cause {
        self.read_output();
        let output = String::from_utf8_lossy(&self.output);
        let status = match status {
            Ok(status) if os::was_killed(status) => return Cause::Killed(status.to_string()),
            Ok(status) => status.to_string(),
            // The game reaps its children itself, or has told the OS to.
            Err(_) => "its status is unknown".into(),
        };
        if output.contains("has overflowed its stack") {
            Cause::StackOverflow
        } else if output.contains("memory allocation of") {
            Cause::Memory(limits.memory)
        } else if let Some(line) = last_words(&output) {
            Cause::Crashed(format!("{status}, after printing \"{}\"", quote(line)))
        } else {
            Cause::Crashed(status)
        }
    }
}

/// The last line, leaving out what Rust prints after a panic's message.
fn last_words(output: &str) -> Option<&str> {
    let lines = output.lines().take_while(|&line| line != "stack backtrace:");
    lines.filter(|line| !line.trim().is_empty() && !line.starts_with("note: ")).last()
}
