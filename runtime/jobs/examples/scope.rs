//! Runs jobs that borrow from their caller.

use tactus_jobs::{Jobs, scope};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let lines = ["the tank rolls on", "a barrel bursts", "all is quiet again at last"];
    let mut words = [0; 3];
    Jobs::new()?.enter(|| {
        scope(|scope| {
            for (line, words) in lines.iter().zip(&mut words) {
                scope.spawn_named("count words", move || *words = line.split(' ').count());
            }
        });
    });
    println!("words in each line: {words:?}");
    Ok(())
}
