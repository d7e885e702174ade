//! Builds a graph once, runs it in each frame, and exports it to Graphviz.

use tactus_jobs::{GraphBuilder, Jobs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut builder = GraphBuilder::<u64>::new();
    let [input, physics, sound, draw] = ["input", "physics", "sound", "draw"]
        .map(|name| builder.node(name, move |frame| println!("frame {frame}: {name}")));
    builder.edge(input, physics);
    builder.edge(physics, sound);
    builder.edge(physics, draw);
    let mut graph = builder.build()?;

    let jobs = Jobs::new()?;
    for _ in 0..2 {
        jobs.frame(|| graph.run(&jobs.frame_number()))?;
    }
    print!("{}", graph.to_dot());
    Ok(())
}
