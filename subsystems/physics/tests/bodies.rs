//! Bodies through the public API.

use glam::{Vec3, vec3};
use tactus_physics::{Body, BodyId, Physics, Solid};

/// A floor at height zero, and two sleeping unit boxes, one on the other.
fn stack() -> (Physics, [BodyId; 2]) {
    let mut physics = Physics::default();
    physics.add(Body::fixed(Solid::Cuboid(vec3(50.0, 1.0, 50.0))).at(Vec3::Y * -0.5));
    let boxes = [0.5, 1.5]
        .map(|y| physics.add(Body::dynamic(Solid::Cuboid(Vec3::ONE)).at(Vec3::Y * y).asleep()));
    play(&mut physics, 1);
    (physics, boxes)
}

fn play(physics: &mut Physics, steps: u32) {
    (0..steps).for_each(|_| physics.step(1.0 / 60.0));
}

#[test]
fn a_sleeping_body_falls_when_its_support_is_removed() {
    let (mut physics, [lower, upper]) = stack();
    physics.remove(lower);
    play(&mut physics, 90);
    assert!((physics.motion(upper).unwrap().position.y - 0.5).abs() < 0.02);
}

#[test]
fn a_removed_id_stays_dead_when_its_place_is_reused() {
    let (mut physics, [lower, _]) = stack();
    physics.remove(lower);
    let new = physics.add(Body::dynamic(Solid::Ball(1.0)).at(Vec3::X * 9.0));
    physics.push(lower, Vec3::X, Vec3::ZERO);
    assert_eq!((physics.motion(lower), physics.motion(new).unwrap().velocity), (None, Vec3::ZERO));
}

#[test]
fn a_push_wakes_and_throws_a_body() {
    let (mut physics, [_, upper]) = stack();
    physics.push(upper, vec3(4.0, 5.0, 0.0), Vec3::ZERO);
    play(&mut physics, 30);
    assert!(physics.motion(upper).unwrap().position.abs_diff_eq(vec3(2.0, 2.77, 0.0), 0.05));
}

#[test]
fn queries_find_the_bodies_that_are_there() {
    let (physics, [lower, upper]) = stack();
    let from_above = |skip| physics.cast(Vec3::Y * 5.0, Vec3::ZERO, |body| Some(body) != skip);
    assert_eq!(from_above(None).map(|hit| (hit.body, hit.position.y.round())), Some((upper, 2.0)));
    assert_eq!(from_above(Some(upper)).map(|hit| hit.body), Some(lower));
    assert_eq!(physics.cast(Vec3::Y * 5.0, Vec3::Y * 3.0, |_| true), None);
    assert_eq!(Vec::from_iter(physics.near(Vec3::Y * 2.2, 0.5)), [upper]);
}
