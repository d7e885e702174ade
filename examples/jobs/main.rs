//! The scheduler alone, in a plain program: it draws the Mandelbrot set with parallel loops, while
//! a background job measures its area.

use std::error::Error;

use tactus_jobs::{Jobs, Tier, checkpoint, map};

const MOST_TURNS: u32 = 500;

/// How long the point takes to escape, if it does.
fn escape(real: f64, imaginary: f64) -> Option<u32> {
    let (mut x, mut y) = (0.0, 0.0);
    (0..MOST_TURNS).find(|_| {
        (x, y) = (x * x - y * y + real, 2.0 * x * y + imaginary);
        x * x + y * y > 4.0
    })
}

/// One of `count` evenly spread places in the three units from `start`.
fn place(start: f64, number: usize, count: usize) -> f64 {
    start + 3.0 * (number as f64 + 0.5) / count as f64
}

fn picture(columns: usize, rows: usize) -> Vec<String> {
    map(0..rows, |row| {
        let shade = |column| match escape(place(-2.2, column, columns), place(-1.5, row, rows)) {
            Some(turns) => [' ', '.', ':', '+'][(turns as usize / 3).min(3)],
            None => '#',
        };
        (0..columns).map(shade).collect()
    })
}

fn area(side: usize) -> f64 {
    let inside_row = |row| {
        // Gives the core to any frame that is open.
        checkpoint();
        (0..side)
            .filter(|&x| escape(place(-2.2, x, side), place(-1.5, row, side)).is_none())
            .count()
    };
    9.0 * (0..side).map(inside_row).sum::<usize>() as f64 / (side * side) as f64
}

fn explore(jobs: &Jobs) -> Result<(Vec<String>, f64), Box<dyn Error>> {
    let area = jobs.run(Tier::Background, "area", || area(200));
    let picture = jobs.frame(|| picture(78, 31));
    Ok((picture, area.wait()?))
}

fn main() -> Result<(), Box<dyn Error>> {
    let (picture, area) = explore(&Jobs::new()?)?;
    println!("{}\nIts area is about {area:.2}.", picture.join("\n"));
    Ok(())
}

#[test]
fn any_number_of_workers_draws_the_same_set() {
    let [alone, shared] =
        [0, 3].map(|workers| explore(&Jobs::with_workers(workers).unwrap()).unwrap());
    assert_eq!(alone, shared);
    // The set's area is 1.507, and it holds the real axis from -2 to 1/4.
    assert!((shared.1 - 1.507).abs() < 0.03, "{}", shared.1);
    assert_eq!(shared.0[15].matches('#').count(), 59);
}
