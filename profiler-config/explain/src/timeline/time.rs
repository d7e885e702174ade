//! Stretches of time, in nanoseconds.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Time {
    pub(crate) start: u64,
    pub(crate) end: u64,
}

impl Time {
    /// Empty if `end` comes first.
    pub(crate) fn new(start: u64, end: u64) -> Self {
        Self { start, end: end.max(start) }
    }

    pub(crate) fn len(self) -> u64 {
        self.end - self.start
    }

    pub(crate) fn within(self, other: Self) -> Self {
        Self::new(self.start.max(other.start), self.end.min(other.end))
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.within(other).len() > 0
    }
}

/// Those of `items` that overlap `time`. They are in order, and do not overlap one another.
pub(crate) fn during<T>(items: &[T], time: Time, time_of: impl Fn(&T) -> Time) -> &[T] {
    let later = &items[items.partition_point(|item| time_of(item).end <= time.start)..];
    &later[..later.partition_point(|item| time_of(item).start < time.end)]
}

/// Stretches in order, which do not overlap.
#[derive(Default)]
pub(crate) struct Stretches(Vec<Time>);

impl Stretches {
    pub(crate) fn push(&mut self, time: Time) {
        let free_from = self.0.last().map_or(0, |last| last.end);
        self.0
            .extend(Some(Time::new(time.start.max(free_from), time.end)).filter(|it| it.len() > 0));
    }

    pub(crate) fn within(&self, time: Time) -> impl Iterator<Item = Time> {
        during(&self.0, time, |&it| it).iter().map(move |it| it.within(time))
    }

    /// The whole length of those that end after `time.start` and by `time.end`.
    pub(crate) fn ending_in(&self, time: Time) -> u64 {
        let later = &self.0[self.0.partition_point(|it| it.end <= time.start)..];
        later.iter().take_while(|it| it.end <= time.end).map(|it| it.len()).sum()
    }

    pub(crate) fn total(&self, time: Time) -> u64 {
        self.within(time).map(Time::len).sum()
    }
}
