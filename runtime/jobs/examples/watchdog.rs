//! Finds the broken link in a chain of continuations.

use std::sync::mpsc;
use std::time::Duration;

use tactus_jobs::{Jobs, TaskError, Tier, Watchdog, promise};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // `Watchdog::start` would print each hang on standard error.
    let (sender, hangs) = mpsc::channel();
    let _watchdog =
        Watchdog::with_reporter(Duration::from_millis(100), move |hang| _ = sender.send(hang))?;

    let jobs = Jobs::new()?;
    let (_never_fulfilled, bytes) = promise::<Vec<u8>, TaskError>("read");
    let _shown = bytes.then(&jobs, Tier::Normal, "decode", |bytes| bytes.len()).then(
        &jobs,
        Tier::Normal,
        "show",
        |size| println!("{size}"),
    );
    println!("{}", hangs.recv()?);
    Ok(())
}
