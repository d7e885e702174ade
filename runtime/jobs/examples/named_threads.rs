//! Binds jobs to named threads.

use tactus_jobs::{Jobs, Tier, current_job_name, current_thread_name};

fn introduce() {
    println!("{} runs on {}", current_job_name().unwrap_or("no job"), current_thread_name());
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let jobs = Jobs::with_workers(2)?;
    jobs.on_thread("worker-2")?.run(Tier::Normal, "script", introduce).wait()?;

    // The coordinator runs its jobs as it opens a frame.
    let title = jobs.on_thread("coordinator")?.run(Tier::Normal, "set title", introduce);
    jobs.frame(|| println!("done before the frame's work: {}", title.is_done()));
    Ok(())
}
