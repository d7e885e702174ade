//! Lines on standard error, whose lock no background thread may hold.

use std::fmt::Display;
use std::io::{Write, stderr};
use std::sync::Arc;

use arc_swap::ArcSwapOption;
use tactus_platform::is_background_thread;

/// What background threads have said and no other thread has written yet.
static DEFERRED: ArcSwapOption<String> = ArcSwapOption::const_empty();

/// Says something to the player, in one line on standard error.
///
/// On a background thread it only leaves the line, to be written as the next frame begins or the
/// game ends. A frame that prints then never waits for that thread.
pub fn notice(message: impl Display) {
    let line = format!("tactus: {message}\n");
    if is_background_thread() {
        DEFERRED.rcu(|text| Some(Arc::new(text.as_deref().cloned().unwrap_or_default() + &line)));
    } else {
        write_deferred();
        write(&line);
    }
}

/// Writes the lines that background threads have left.
pub(crate) fn write_deferred() {
    if DEFERRED.load().is_some()
        && let Some(text) = DEFERRED.swap(None)
    {
        write(&text);
    }
}

fn write(text: &str) {
    // With nowhere to say it, the game goes on all the same.
    let _ = stderr().write_all(text.as_bytes());
}

#[cfg(test)]
mod tests {
    use tactus_platform::{Role, ThreadSpec, spawn};

    use super::*;

    #[test]
    fn a_background_thread_never_takes_the_lock_of_standard_error() {
        let _locked = stderr().lock();
        let say = |_: &_| notice("this test line comes from a background thread");
        spawn(ThreadSpec::new("speaker", Role::Background), say).unwrap().join().unwrap();
    }
}
