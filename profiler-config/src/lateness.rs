//! When a frame was due, and whether it was late. The scheduler, the recorder and `explain` all
//! ask here, so their counts agree. Times are nanoseconds on any one clock.

use std::ops::Range;

/// How many intervals between frames a [`Cadence`] goes by.
const INTERVALS: usize = 7;
/// Until a loop has shown its period, it may be as slow as 20 Hz.
const FIRST_PERIOD: u64 = 50_000_000;

/// A frame is due at the later of its slot and the previous frame's end, so one overrun makes one
/// late frame. One that starts ahead of its slot is due as it starts.
pub fn due(slot: u64, previous_end: u64, start: u64) -> u64 {
    slot.max(previous_end).min(start)
}

/// Whether a frame's work ended more than `budget` after it was due.
pub fn is_late(due_to_end: Range<u64>, budget: u64) -> bool {
    due_to_end.end.saturating_sub(due_to_end.start) > budget
}

/// Works out the slots of a loop that states neither them nor its period.
///
/// A slot is one period after the previous frame's start. The period is the median of the last few
/// intervals, or the budget if that is longer. So a loop may sleep between frames as it usually does.
#[derive(Clone, Debug, Default)]
pub struct Cadence {
    previous: Option<Range<u64>>,
    /// A ring.
    intervals: [u64; INTERVALS],
    count: usize,
}

impl Cadence {
    /// Adds the next frame, and returns when it was due.
    pub fn add(&mut self, frame: Range<u64>, budget: u64) -> u64 {
        let Some(previous) = self.previous.replace(frame.clone()) else { return frame.start };
        // No period is shorter than the budget, which spares most frames the median.
        let interval = frame.start.saturating_sub(previous.start);
        let period = if interval <= budget { budget } else { self.usual_interval().max(budget) };
        self.intervals[self.count % INTERVALS] = interval;
        self.count += 1;
        due(previous.start.saturating_add(period), previous.end, frame.start)
    }

    fn usual_interval(&self) -> u64 {
        let mut intervals = self.intervals;
        match &mut intervals[..self.count.min(INTERVALS)] {
            [] => FIRST_PERIOD,
            known => *known.select_nth_unstable((known.len() - 1) / 2).1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: u64 = 1_000_000;

    /// The places of the late ones among frames that have these starts and lengths.
    fn late(frames: impl IntoIterator<Item = (u64, u64)>, budget: u64) -> Vec<usize> {
        let mut cadence = Cadence::default();
        let verdicts = frames.into_iter().map(|(start, length)| {
            let frame = start * MS..(start + length) * MS;
            is_late(cadence.add(frame.clone(), budget * MS)..frame.end, budget * MS)
        });
        verdicts.enumerate().filter(|it| it.1).map(|it| it.0).collect()
    }

    #[test]
    fn one_overrun_makes_one_late_frame() {
        assert_eq!(late([(0, 9), (10, 45), (55, 9), (64, 9), (74, 9)], 10), [1]);
    }

    #[test]
    fn a_loop_that_is_slower_than_its_budget_is_late_only_when_it_loses_time() {
        let starts = (0..20).map(|at| 33 * at + if at >= 12 { 100 } else { 0 });
        assert_eq!(late(starts.map(|start| (start, 3)), 4), [12]);
    }

    #[test]
    fn time_lost_between_frames_counts_from_the_second_frame_on() {
        assert_eq!(late([(0, 1), (101, 1), (102, 1), (103, 1), (204, 1)], 16), [1, 4]);
    }
}
