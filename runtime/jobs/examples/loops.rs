//! Loops over a slice, zipped slices and chunks.

use tactus_jobs::{Jobs, ParallelSlice, chunks_mut, for_each};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut heights, mut speeds) = (vec![100.0_f32; 10_000], vec![0.0_f32; 10_000]);
    let mut image = vec![0_u8; 256 * 256];
    Jobs::new()?.frame(|| {
        speeds.par_for_each(|speed| *speed -= 9.8);
        for_each((&mut heights, &speeds), |(height, speed)| *height += speed);
        for_each((0..256, chunks_mut(&mut image, 256)), |(y, row)| row.fill(y as u8));
    });
    println!("height {}, last pixel {}", heights[0], image[image.len() - 1]);
    Ok(())
}
