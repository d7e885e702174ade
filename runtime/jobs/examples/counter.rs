//! Puts 10,000 jobs behind one fence.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tactus_jobs::{Counter, Jobs, Tier};

static BAKED: AtomicUsize = AtomicUsize::new(0);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (jobs, baking) = (Jobs::new()?, Counter::new("baking"));
    // A unit added by hand keeps the fence shut until every job is launched.
    baking.raise(1);
    let saved = baking.fence().then(&jobs, Tier::Normal, "save", |()| BAKED.load(Relaxed));
    for _ in 0..10_000 {
        baking.launch(&jobs, Tier::Normal, "bake tile", || _ = BAKED.fetch_add(1, Relaxed));
    }
    baking.lower(1);
    println!("saved {} tiles", saved.wait()?);
    Ok(())
}
