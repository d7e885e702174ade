//! A simulation with physics as a headless server, built with no window, GPU or sound library.
//!
//! Each line of standard input, such as `1.5 -2`, drops a ball there. Each ball is reported when
//! it comes to rest or rolls off. The server stops once its input has ended and all are reported.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};

use glam::{Vec2, Vec3, vec2, vec3};
use serde::Serialize;
use tactus_frame::{Res, ResMut, Simulation, Systems, Time, World};
use tactus_jobs::Jobs;
use tactus_physics::{Body, BodyId, Physics, Solid};

/// What passes between the outside and the systems in one step.
#[derive(Default)]
struct Mail {
    drops: Vec<Vec2>,
    news: Vec<String>,
}

#[derive(Default, Serialize)]
struct Balls {
    dropped: u32,
    moving: Vec<Ball>,
}

#[derive(Serialize)]
struct Ball {
    number: u32,
    body: BodyId,
    /// For how many steps. It is also still for a moment at the turn of a bounce.
    still: u32,
}

fn drop_balls(mut mail: ResMut<Mail>, mut balls: ResMut<Balls>, mut physics: ResMut<Physics>) {
    for at in mail.drops.drain(..) {
        let ball = Body::dynamic(Solid::Ball(0.5)).drag(0.5, 2.0).at(vec3(at.x, 4.0, at.y));
        balls.dropped += 1;
        let ball = Ball { number: balls.dropped, body: physics.add(ball), still: 0 };
        balls.moving.push(ball);
    }
}

fn report(mut mail: ResMut<Mail>, mut balls: ResMut<Balls>, mut physics: ResMut<Physics>) {
    balls.moving.retain_mut(|Ball { number, body, still }| {
        let motion = physics.motion(*body).unwrap_or_default();
        *still = if motion.velocity.length() < 0.01 { *still + 1 } else { 0 };
        if motion.position.y < -5.0 {
            physics.remove(*body);
            mail.news.push(format!("ball {number} fell off"));
        } else if *still > 30 {
            mail.news.push(format!("ball {number} rests at {:.1}", motion.position));
        } else {
            return true;
        }
        false
    });
}

fn arena() -> (World, Systems) {
    let mut physics = Physics::default();
    physics.add(Body::fixed(Solid::Cuboid(vec3(20.0, 1.0, 20.0))).at(Vec3::Y * -0.5));
    let mut world = World::new();
    world.insert(Mail::default());
    world.insert_state(Balls::default());
    world.insert_state(physics);

    let mut systems = Systems::default();
    systems.add("drop balls", drop_balls);
    systems
        .add("physics", |mut physics: ResMut<Physics>, time: Res<Time>| physics.step(time.step()));
    systems.add("report", report);
    (world, systems)
}

fn parse(line: &str) -> Option<Vec2> {
    let (x, z) = line.trim().split_once(char::is_whitespace)?;
    Some(vec2(x.parse().ok()?, z.trim().parse().ok()?)).filter(|at| at.length() < 1000.0)
}

/// Runs between steps. It takes one command, and says whether to go on.
fn exchange(world: &mut World, commands: &Receiver<String>, mut tell: impl FnMut(String)) -> bool {
    let is_busy = world.get_mut::<Balls>().is_some_and(|balls| !balls.moving.is_empty());
    let mail = world.get_mut::<Mail>().expect("the arena has it");
    mail.news.drain(..).for_each(&mut tell);
    match commands.try_recv().map(|line| parse(&line).ok_or(line)) {
        Ok(Ok(at)) => mail.drops.push(at),
        Ok(Err(line)) => tell(format!("{line:?} is not two numbers")),
        Err(TryRecvError::Empty) => {}
        Err(TryRecvError::Disconnected) => return is_busy,
    }
    true
}

fn main() -> Result<(), Box<dyn Error>> {
    // Whatever blocks stays off the simulation's thread. A network library would go here.
    let (client, commands) = sync_channel(64);
    let lines = BufReader::new(std::io::stdin()).lines().map_while(Result::ok);
    std::thread::spawn(move || lines.map(|line| client.send(line)).all(|sent| sent.is_ok()));
    let (news, replies) = std::sync::mpsc::channel();
    let printer = std::thread::spawn(move || {
        replies.iter().try_for_each(|line: String| writeln!(std::io::stdout(), "{line}"))
    });

    let (world, systems) = arena();
    Simulation::real_time(world, systems)?
        .run(&Jobs::new()?, move |_, world| exchange(world, &commands, |it| _ = news.send(it)))?;
    Ok(printer.join().expect("it does not panic")?)
}

#[cfg(test)]
mod tests;
