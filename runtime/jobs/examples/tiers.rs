//! Shows where each tier runs, and that raising a handle raises what it waits for.

use tactus_jobs::{Jobs, TaskError, Tier, all, block_on, current_thread_name, promise};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let jobs = Jobs::with_workers(1)?;
    for tier in [Tier::Critical, Tier::Normal, Tier::Background] {
        // Unlike `wait`, `block_on` leaves the job in its tier.
        println!("{tier:?} ran on {}", block_on(jobs.run(tier, "where", current_thread_name))?);
    }

    let (read, bytes) = promise::<Vec<u8>, TaskError>("read");
    let level = all([bytes]);
    println!("the read is {:?}", read.tier());
    level.set_tier(Tier::Critical);
    println!("and now {:?}", read.tier());
    Ok(())
}
