//! Maps and reduces. A floating-point sum has the same bits at any worker count.

use tactus_jobs::{Jobs, map, reduce};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for workers in [0, 1, 7] {
        let energy = Jobs::with_workers(workers)?.enter(|| {
            let speeds = map(0..100_000, |n| (n as f32).sin());
            reduce(&speeds, |speed| speed * speed / 2.0, |a, b| a + b)
        });
        println!("{workers} workers: {energy:?}");
    }
    Ok(())
}
