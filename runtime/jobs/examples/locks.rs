//! Shares values under locks that count their contention.

use tactus_jobs::lock::{Mutex, RwLock};
use tactus_jobs::{Jobs, for_each};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (bonus, score) = (RwLock::new("bonus", 1), Mutex::new("score", 0));
    *bonus.write() = 3;
    Jobs::new()?.frame(|| for_each(0..100_000, |_| *score.lock() += *bonus.read()));
    println!("threads waited {} times", score.contended());
    println!("score: {}", score.into_inner());
    Ok(())
}
