//! Says what the OS refused: in full in each thread's report, and once to the player.

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::{Priority, ThreadSpec, cpu_list, os};

static LISTENER: OnceLock<fn(&str)> = OnceLock::new();

/// One bit for each kind of refusal that the listener has heard. It orders nothing.
static TOLD: AtomicU32 = AtomicU32::new(0);

/// Has `listener` called with one line for each kind of refusal, on the first thread that meets it.
///
/// A process has one listener: the first.
pub fn on_refusal(listener: fn(&str)) {
    LISTENER.get_or_init(|| listener);
}

#[derive(Clone, Copy)]
pub(crate) enum Refused {
    Pin,
    Priority { granted: Priority },
}

/// Tells the listener if this is news, and returns the text for the thread's report.
pub(crate) fn report(spec: &ThreadSpec, refused: Refused, cause: &io::Error) -> String {
    let (kind, text) = match refused {
        Refused::Pin => {
            let cpus = cpu_list::format(spec.cpus.as_deref().unwrap_or_default());
            let remedy = "add them to the process's affinity, or leave the thread unpinned";
            (Priority::ALL.len(), format!("pinning to CPUs {cpus}: {cause}. To mend it, {remedy}"))
        }
        Refused::Priority { granted } => {
            let (wanted, granted) = (spec.priority.name(), granted.name());
            let remedy = os::how_to_get(spec.priority)
                .filter(|_| cause.kind() == io::ErrorKind::PermissionDenied)
                .map_or_else(String::new, |how| format!(". To allow it, {how}"));
            let text = format!("{wanted} priority: {cause}, so it runs at {granted}{remedy}");
            (spec.priority as usize, text)
        }
    };
    if let Some(listener) = LISTENER.get()
        && TOLD.fetch_or(1 << kind, Relaxed) & 1 << kind == 0
    {
        listener(&format!("the OS refused the {} thread {text}", spec.name));
    }
    text
}
