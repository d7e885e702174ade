//! Judges a busy helper from the watchdog's looks at it.
//!
//! Blocked time is a count of looks, not a reading of the clock. So time for which the game was
//! stopped or the machine asleep is held against nobody.

use std::time::Duration;

use crate::{Cause, Limits};

/// The watchdog's deadline is this far off, while any helper is busy.
pub(super) const LOOK_INTERVAL: Duration = Duration::from_millis(50);

/// A helper is starved after this many looks in a row with under a tenth of what frames leave a core.
const LEAN_LOOKS: u32 = 4;

/// Frames that leave less than this share of the machine are themselves why a helper is slow.
const LEAST_SPARE: f64 = 0.1;

/// How a helper that has not failed is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pace {
    /// It has the CPU time that it wants.
    #[default]
    Good,
    /// It wants a core, and has had under half of one.
    Slow,
    Starved,
}

/// Of one job, or of a helper's start.
#[derive(Default)]
pub(super) struct Vigil {
    /// The helper's CPU time at the first look, and at the last.
    cpu_times: Option<(Duration, Duration)>,
    blocked: Duration,
    lean_looks: u32,
    pub pace: Pace,
}

impl Vigil {
    pub fn has_looked(&self) -> bool {
        self.cpu_times.is_some()
    }

    /// `wants_a_core` costs more to find out, so it is asked only of a helper that did little.
    pub fn look(
        &mut self,
        cpu_time: Duration,
        wants_a_core: impl FnOnce() -> bool,
        spare: f64,
        limits: &Limits,
    ) -> Result<(), Cause> {
        let Some((first, last)) = &mut self.cpu_times else {
            self.cpu_times = Some((cpu_time, cpu_time));
            return Ok(());
        };
        let gained = cpu_time.saturating_sub(std::mem::replace(last, cpu_time));
        if cpu_time.saturating_sub(*first) > limits.cpu_time {
            return Err(Cause::CpuTime(limits.cpu_time));
        }
        let is_slow = gained < LOOK_INTERVAL / 2;
        let is_waiting = is_slow && wants_a_core();
        if is_slow && !is_waiting {
            self.blocked += LOOK_INTERVAL;
        }
        let is_lean =
            is_waiting && spare >= LEAST_SPARE && gained < LOOK_INTERVAL.mul_f64(spare / 10.0);
        self.lean_looks = if is_lean { self.lean_looks.saturating_add(1) } else { 0 };
        self.pace = match is_waiting {
            true if self.lean_looks >= LEAN_LOOKS => Pace::Starved,
            true => Pace::Slow,
            false => Pace::Good,
        };
        if self.blocked > limits.blocked_time {
            Err(Cause::Hung(limits.blocked_time))
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The look at which a helper fails that gains `gain` each time, or its pace after a day.
    fn watch(gain: Duration, wants_a_core: bool) -> Result<Pace, (u32, Cause)> {
        let (mut vigil, earlier_jobs) = (Vigil::default(), Duration::from_secs(3_600));
        for look in 0..1_728_000 {
            let cpu_time = earlier_jobs + gain * look;
            let verdict = vigil.look(cpu_time, || wants_a_core, 1.0, &Limits::default());
            verdict.map_err(|cause| (look, cause))?;
        }
        Ok(vigil.pace)
    }

    #[test]
    fn a_starved_helper_never_fails() {
        assert_eq!(watch(Duration::ZERO, true), Ok(Pace::Starved));
    }

    #[test]
    fn a_helper_that_only_frames_keep_short_is_not_starved() {
        for (gain, spare) in [(LOOK_INTERVAL / 20, 0.15), (Duration::ZERO, 0.02)] {
            let mut vigil = Vigil::default();
            (0..20)
                .for_each(|at| vigil.look(gain * at, || true, spare, &Limits::default()).unwrap());
            assert_eq!(vigil.pace, Pace::Slow);
        }
    }

    #[test]
    fn a_blocked_helper_has_hung_even_if_it_stirs() {
        let hung = Err((201, Cause::Hung(Limits::default().blocked_time)));
        assert_eq!(watch(Duration::ZERO, false), hung);
        assert_eq!(watch(Duration::from_micros(300), false), hung);
    }

    #[test]
    fn cpu_time_counts_from_the_start_of_the_job() {
        let used_up = Cause::CpuTime(Limits::default().cpu_time);
        assert_eq!(watch(LOOK_INTERVAL, true), Err((601, used_up.clone())));
        assert_eq!(watch(LOOK_INTERVAL / 5, true), Err((3_001, used_up)));
    }
}
