//! The scene on plain rapier.

use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};

use crate::scene::{self, Barrel, World};

impl World for PhysicsWorld {
    fn new(barrels: impl Iterator<Item = Barrel>) -> Self {
        let mut world = Self::default();
        world.integration_parameters.dt = scene::STEP_SECONDS;
        let [x, y, z] = scene::FLOOR_SIZE.map(|edge| edge / 2.0);
        let floor = RigidBodyBuilder::fixed().translation(scene::FLOOR_CENTRE.into());
        world.insert(floor, ColliderBuilder::cuboid(x, y, z));
        for Barrel { centre, can_sleep } in barrels {
            let body = RigidBodyBuilder::dynamic().translation(centre.into());
            let shape = ColliderBuilder::cylinder(scene::BARREL_HEIGHT / 2.0, scene::BARREL_RADIUS);
            world.insert(body.can_sleep(can_sleep), shape.mass(scene::BARREL_MASS));
        }
        world
    }

    fn step(&mut self) {
        PhysicsWorld::step(self);
    }

    fn poses(&self) -> impl Iterator<Item = ([f32; 3], [f32; 4])> {
        let barrels = self.rigid_bodies().filter(|(_, body)| body.is_dynamic());
        barrels.map(|(_, body)| (body.translation().to_array(), body.rotation().to_array()))
    }
}
