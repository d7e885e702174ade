//! Replaces one ordering on one source line, for the life of a process.

use std::fmt;
use std::panic::Location;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

/// Holds a [`Weakening`], as it is displayed.
pub const VARIABLE: &str = "TACTUS_WEAKEN";
/// The exit code of a process in which a model failed, and not the test harness or the OS.
pub const CAUGHT: i32 = 70;

static CHOSEN: LazyLock<Option<Weakening>> = LazyLock::new(|| {
    let text = std::env::var(VARIABLE).ok()?;
    Some(Weakening::parse(&text).expect("a weakening such as `latch:47:Release:Relaxed`"))
});

pub struct Weakening {
    /// The file's name, without `.rs`.
    pub protocol: String,
    pub line: u32,
    pub from: Ordering,
    pub to: Ordering,
}

impl Weakening {
    fn parse(text: &str) -> Option<Self> {
        let [protocol, line, from, to] = text.split(':').collect::<Vec<_>>()[..] else {
            return None;
        };
        let (from, to) = (ordering_named(from)?, ordering_named(to)?);
        Some(Self { protocol: protocol.into(), line: line.parse().ok()?, from, to })
    }

    fn is_at(&self, site: &Location) -> bool {
        site.line() == self.line
            && Path::new(site.file()).file_stem().is_some_and(|stem| *stem == *self.protocol)
    }
}

impl fmt::Display for Weakening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{:?}:{:?}", self.protocol, self.line, self.from, self.to)
    }
}

pub fn ordering_named(name: &str) -> Option<Ordering> {
    [Relaxed, Acquire, Release, AcqRel, SeqCst].into_iter().find(|it| format!("{it:?}") == name)
}

/// The ordering that the calling line gets when it asks for `order`.
#[track_caller]
pub fn at_caller(order: Ordering) -> Ordering {
    match &*CHOSEN {
        Some(chosen) if chosen.from == order && chosen.is_at(Location::caller()) => chosen.to,
        _ => order,
    }
}

/// A weakened process does not unwind, since loom may abort on the way.
pub fn exit_at_first_failure() {
    if CHOSEN.is_some() {
        std::panic::set_hook(Box::new(|failure| {
            // Loom ends its coroutines with panics too, which have no message.
            if let Some(message) = failure.payload_as_str() {
                eprintln!("{message}");
                std::process::exit(CAUGHT);
            }
        }));
    }
}
