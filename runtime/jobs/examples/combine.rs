//! Makes one handle of others, with `then`, `all` and `any`.

use tactus_jobs::{Jobs, Tier, all, any};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let jobs = Jobs::new()?;
    let sizes = all(["hull", "turret"].map(|part| jobs.run(Tier::Normal, "load", || part.len())));
    let total = sizes.then(&jobs, Tier::Normal, "add", |sizes| sizes.iter().sum::<usize>());
    println!("{} bytes", total.wait()?);

    // The search that loses is cancelled, since its handle is dropped.
    let search = |step| jobs.run(Tier::Normal, "search", move || (step..).step_by(step).nth(9));
    let (index, found) =
        any([search(3), search(5)].map(|search| search.cancel_on_drop())).wait()?;
    println!("search {index} found {found:?}");
    Ok(())
}
