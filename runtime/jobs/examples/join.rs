//! Sorts by joining all the way down to single items.

use tactus_jobs::{Jobs, join};

fn quicksort(values: &mut [u32]) {
    if values.len() > 1 {
        let (lower, _, upper) = values.select_nth_unstable(values.len() / 2);
        join(|| quicksort(lower), || quicksort(upper));
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut values: Vec<_> = (0..100_000_u32).map(|n| n.wrapping_mul(2_654_435_761)).collect();
    Jobs::new()?.enter(|| quicksort(&mut values));
    println!("sorted: {}", values.is_sorted());
    Ok(())
}
