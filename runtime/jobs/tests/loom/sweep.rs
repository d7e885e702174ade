//! Weakens every ordering in the protocols by one step, and expects a model to fail each time.
//!
//! The sites come from the source text, so one that no model reaches fails the sweep too. To watch
//! one failure, set `TACTUS_WEAKEN` to a weakening that the sweep prints, and run the models.

use std::process::Command;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

use crate::weakening::{CAUGHT, VARIABLE, Weakening, ordering_named};

/// Weakenings that loom cannot see: a piece of the line, and what its ordering becomes.
const INVISIBLE: [(&str, Ordering); 3] = [
    // The deque's published proof has both exchanges on `top` in the single order of `SeqCst`
    // operations. Loom keeps such an order for fences only.
    ("compare_exchange(top, bottom, SeqCst", Acquire),
    ("compare_exchange(top, bottom, SeqCst", Release),
    ("compare_exchange(top, top + 1, SeqCst", Release),
];

macro_rules! sweeps {
    ($($protocol:ident in $($folder:literal)and+,)+) => {$(
        #[test]
        fn $protocol() {
            let sources = [$(include_str!(concat!($folder, stringify!($protocol), ".rs"))),+];
            sweep(stringify!($protocol), &sources);
        }
    )+};
}

sweeps! {
    deque in "../../src/protocol/",
    idle in "../../src/protocol/",
    inbox in "../../src/protocol/",
    latch in "../../src/protocol/",
    list in "../../src/protocol/",
    parker in "../../../platform/src/",
    shares in "../../src/protocol/" and "models/",
    tally in "../../src/protocol/",
    task_state in "../../src/protocol/",
}

fn sweep(protocol: &str, sources: &[&str]) {
    let weakenings: Vec<_> = sources.iter().flat_map(|text| weakenings(protocol, text)).collect();
    assert!(!weakenings.is_empty(), "{protocol} has no orderings");
    let mut surprises = Vec::new();
    for (weakening, code) in weakenings {
        let listed =
            INVISIBLE.iter().any(|&(piece, to)| code.contains(piece) && to == weakening.to);
        let failure = first_failure(&weakening);
        println!("{weakening}: {}", failure.as_deref().unwrap_or("survives"));
        match (failure, listed) {
            (None, false) => surprises.push(format!("no model needs {weakening}: {code}")),
            (Some(_), true) => surprises.push(format!("{weakening} is not invisible: {code}")),
            _ => {}
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

/// Each weakening, with the code on its line.
fn weakenings<'a>(protocol: &str, source: &'a str) -> Vec<(Weakening, &'a str)> {
    let mut found = Vec::new();
    for (line, text) in (1..).zip(source.lines()) {
        let code = text.split_once("//").map_or(text, |(code, _)| code).trim();
        if code.starts_with("use ") {
            continue;
        }
        for from in code.split(|c: char| !c.is_alphanumeric()).filter_map(ordering_named) {
            let weaker: &[Ordering] = match from {
                Relaxed => &[],
                SeqCst if code.starts_with("fence(") => &[AcqRel],
                SeqCst | AcqRel => &[Acquire, Release],
                _ => &[Relaxed],
            };
            let weaken = |&to| (Weakening { protocol: protocol.into(), line, from, to }, code);
            found.extend(weaker.iter().map(weaken));
        }
    }
    found
}

/// Runs the protocol's models in a process of their own, and returns what the first to fail said.
fn first_failure(weakening: &Weakening) -> Option<String> {
    let output = Command::new(std::env::current_exe().unwrap())
        .args([&format!("models::{}::", weakening.protocol), "--test-threads=1", "--nocapture"])
        .env(VARIABLE, weakening.to_string())
        // Two preemptions must be enough, whatever depth this process explores to.
        .env("LOOM_MAX_PREEMPTIONS", "2")
        .env("RUST_BACKTRACE", "0")
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    match output.status.code() {
        Some(0) => None,
        Some(CAUGHT) => Some(errors.lines().find(|line| !line.is_empty()).unwrap().into()),
        // The list frees a node that the weakened thread goes on to read.
        None if weakening.protocol == "list" && errors.contains("SIGSEGV") => {
            Some("a crash".into())
        }
        _ => panic!("{weakening} ended with {}:\n{errors}", output.status),
    }
}
