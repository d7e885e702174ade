//! Gathers results from many threads with no lock.

use tactus_jobs::{Jobs, PerWorker, for_each};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let distances: Vec<_> = (0..100_000).map(|n| n * 7919 % 100_000).collect();
    let mut near = PerWorker::<Vec<usize>>::new();
    Jobs::new()?.frame(|| {
        for_each((0..distances.len(), &distances), |(object, &distance)| {
            if distance < 5 {
                near.with(|list| list.push(object));
            }
        });
    });
    let mut near: Vec<_> = near.iter_mut().flat_map(std::mem::take).collect();
    near.sort_unstable();
    println!("near: {near:?}");
    Ok(())
}
