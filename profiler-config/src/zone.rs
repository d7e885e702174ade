//! Named spans of time on a thread.

use std::fmt;
use std::panic::Location;

use crate::tracy;

/// The name of a piece of work, and the line that asked for it.
#[derive(Clone, Copy, Debug)]
pub struct Label {
    /// What a timeline or an error message calls the work.
    pub name: &'static str,
    /// Where the work was created.
    pub location: &'static Location<'static>,
}

impl Label {
    /// Labels work with `name` and the caller's source line.
    #[track_caller]
    #[inline]
    pub const fn new(name: &'static str) -> Self {
        Self { name, location: Location::caller() }
    }

    /// Opens a zone under this label.
    #[inline]
    pub fn zone(&self) -> Zone {
        Zone { _span: if tracy::is_on() { tracy::begin_zone(self) } else { None } }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` ({}:{})", self.name, self.location.file(), self.location.line())
    }
}

/// A span on this thread's timeline, which ends when this is dropped.
#[must_use = "a zone ends when it is dropped"]
pub struct Zone {
    _span: Option<tracy::Span>,
}

/// Opens a zone called `name` at the caller's source line.
#[track_caller]
#[inline]
pub fn zone(name: &'static str) -> Zone {
    Label::new(name).zone()
}
