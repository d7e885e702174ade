//! Polls a handle, waits with a deadline, and cancels.

use std::time::{Duration, Instant};

use tactus_jobs::{Jobs, Tier, pause};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let jobs = Jobs::new()?;
    match jobs.run(Tier::Normal, "answer", || 6 * 7).try_take() {
        Ok(answer) => println!("done already: {}", answer?),
        Err(handle) => println!("waited for: {}", handle.wait()?),
    }

    let mut endless = jobs.run_async(Tier::Background, "endless search", async {
        loop {
            pause().await;
        }
    });
    if !endless.wait_until(Instant::now() + Duration::from_millis(5)) {
        endless.cancel();
    }
    endless.wait().unwrap_or_else(|error| println!("{error}"));
    Ok(())
}
