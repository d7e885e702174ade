//! A task that awaits frees its thread, and passes errors on with `?`.

use tactus_jobs::{Jobs, TaskError, Tier};

#[derive(Debug, thiserror::Error)]
enum LoadError {
    #[error("the level's size is not a number: {0}")]
    Size(#[from] std::num::ParseIntError),
    #[error(transparent)]
    Task(#[from] TaskError),
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let jobs = Jobs::new()?;
    let text = jobs.run(Tier::Background, "read", || String::from("64"));
    let tiles = jobs.spawn(Tier::Background, "load level", async {
        let side: u32 = text.await?.parse()?;
        Ok::<_, LoadError>(side * side)
    });
    println!("{} tiles", tiles.wait()?);
    Ok(())
}
