//! Gives a handle its result by hand. A dropped promise is an error, not a hang.

use tactus_jobs::{Jobs, TaskError, Tier, outside_promise, promise};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let jobs = Jobs::new()?;
    let (reply, score) = outside_promise::<u32, TaskError>("high score");
    std::thread::spawn(|| reply.fulfil(Ok(9000)));
    let text = score.then(&jobs, Tier::Normal, "format", |score| format!("best: {score}"));
    println!("{}", text.wait()?);

    let (forgotten, never) = promise::<(), TaskError>("forgotten");
    drop(forgotten);
    never.wait().unwrap_or_else(|error| println!("{error}"));
    Ok(())
}
