//! Long work that gives way to frames, reports its progress, and is due at a frame.

use tactus_jobs::{Jobs, ParallelSlice, Tier, pause, report_progress};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let jobs = Jobs::new()?;
    let terrain = jobs.run_async(Tier::Background, "terrain", async {
        let mut heights = Vec::new();
        for row in 0..1000 {
            heights.extend((0..1000).map(|column| ((row * column) as f32).sin()));
            report_progress(row as f32 / 1000.0);
            pause().await;
        }
        heights
    });
    jobs.set_due(&terrain, 60);

    let mut sparks = vec![0.0_f32; 100_000];
    for frame in 1..=60 {
        jobs.frame(|| sparks.par_for_each(|spark| *spark = spark.cos()));
        if frame % 15 == 0 {
            println!("frame {frame}: {:.0}%, {:?}", 100.0 * terrain.progress(), terrain.tier());
        }
    }
    println!("{} heights", terrain.wait()?.len());
    Ok(())
}
