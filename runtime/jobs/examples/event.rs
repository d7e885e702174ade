//! Starts tasks with an event, and waits for them with a wait group.

use tactus_jobs::{Event, Jobs, TaskError, Tier, WaitGroup};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let jobs = Jobs::new()?;
    let (start, racers) = (Event::new("start"), WaitGroup::new("racers"));
    for number in 1..=3 {
        let (start, racer) = (start.handle(), racers.join());
        drop(jobs.spawn(Tier::Normal, "race", async move {
            start.await?;
            println!("racer {number} is home");
            drop(racer);
            Ok::<_, TaskError>(())
        }));
    }
    println!("go");
    start.set();
    racers.handle().wait()?;
    println!("all are home");
    Ok(())
}
