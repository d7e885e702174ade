use std::process::Command;

use super::*;

fn serve(mut simulation: Simulation, workers: usize) -> (Vec<String>, u64) {
    let (client, commands) = sync_channel(3);
    ["1.5 -2\r", "north", "30 0"].into_iter().for_each(|line| client.send(line.into()).unwrap());
    drop(client);
    let (jobs, mut news) = (Jobs::with_workers(workers).unwrap(), Vec::new());
    simulation.run(&jobs, |_, world| exchange(world, &commands, |it| news.push(it))).unwrap();
    (news, simulation.world().state_hash().unwrap())
}

#[test]
fn it_answers_commands_and_ends_in_the_same_state_however_it_is_paced() {
    let (world, systems) = arena();
    let (news, hash) = serve(Simulation::unpaced(world, systems).unwrap(), 0);
    for line in
        ["ball 1 rests at [1.5, 0.5, -2.0]", "\"north\" is not two numbers", "ball 2 fell off"]
    {
        assert!(news.len() == 3 && news.contains(&line.into()), "{news:?}");
    }
    let (world, systems) = arena();
    assert_eq!(serve(Simulation::real_time(world, systems).unwrap(), 2), (news, hash));
}

#[test]
fn nothing_that_it_depends_on_is_for_a_window_a_gpu_or_sound() {
    let devices_of = |package| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args("tree --offline --edges normal,build --prefix none --package".split(' '));
        let output = cargo.arg(package).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let tree = String::from_utf8(output.stdout).unwrap();
        ["winit", "wgpu", "rodio", "cpal", "rapier3d"]
            .map(|name| tree.lines().any(|line| line.starts_with(name)))
    };
    assert_eq!(devices_of(env!("CARGO_PKG_NAME")), [false, false, false, false, true]);
    assert_eq!(devices_of("tactus"), [true; 5]);
}
