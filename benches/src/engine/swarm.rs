//! Thirty heavy systems over objects that each have six components.
//!
//! Four in five turn one component toward another, in a parallel loop. The rest only read two, in a
//! plain loop, and count into a resource. Tactus keeps a store for each component and joins them by
//! index. bevy_ecs keeps one table, and orders only the systems that conflict, as Tactus does.

use bevy_ecs::prelude::{self as ecs, Component, IntoScheduleConfigs, Query, Resource, SystemSet};
use bevy_ecs::system::ScheduleSystem;
use serde::{Deserialize, Serialize};
use tactus_frame::{Read, ResMut, Store, Write};

use super::bevy::BevyGame;
use super::play::Game;
use crate::way::{EcsStyle, Way};
use crate::work::{digest, scramble};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Swarm {
    pub objects: usize,
}

/// A direction. Each `KIND` is a component type.
#[derive(Clone, Copy, Component, Serialize)]
struct Heading<const KIND: u8>([f32; 3]);

/// How often a heading of this kind was found to agree with another.
#[derive(Resource)]
struct Census<const KIND: u8>(u64);

impl<const KIND: u8> Heading<KIND> {
    fn of(object: usize) -> Self {
        let seed = |axis| (object as u64) << 16 | u64::from(KIND) << 8 | axis;
        Self([1, 2, 3].map(|axis| f32::from((scramble(seed(axis), 3) >> 48) as u16) - 32_767.5))
    }

    #[inline]
    fn turn(&mut self, toward: [f32; 3]) {
        let ([x, y, z], [a, b, c]) = (self.0, toward);
        let turned = [x + (y * c - z * b), y + (z * a - x * c), z + (x * b - y * a)];
        let length = dot(turned, turned).sqrt();
        self.0 = turned.map(|part| part / length);
    }

    #[inline]
    fn agrees(&self, other: [f32; 3]) -> u64 {
        (dot(self.0, other) > 0.0).into()
    }

    fn bits(&self) -> [u32; 3] {
        self.0.map(f32::to_bits)
    }
}

#[inline]
fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// What the game is built from, on either engine.
trait Builder {
    /// Gives each object this component, and the world its census.
    fn component<const KIND: u8>(&mut self, objects: usize);
    fn writer<const KIND: u8, const OTHER: u8>(&mut self);
    fn reader<const KIND: u8, const OTHER: u8>(&mut self);
}

impl Swarm {
    fn build<B: Builder>(self, mut game: B) -> B {
        game.component::<0>(self.objects);
        game.component::<1>(self.objects);
        game.component::<2>(self.objects);
        game.component::<3>(self.objects);
        game.component::<4>(self.objects);
        game.component::<5>(self.objects);
        for _ in 0..3 {
            game.writer::<1, 2>();
            game.writer::<0, 1>();
            game.writer::<3, 2>();
            game.writer::<4, 0>();
            game.reader::<0, 3>();
            game.writer::<5, 3>();
            game.writer::<2, 0>();
            game.writer::<1, 4>();
            game.reader::<5, 4>();
            game.writer::<3, 0>();
        }
        game
    }

    pub fn on_tactus(self) -> Game {
        self.build(Game::default())
    }

    pub fn on_bevy(self, way: Way) -> BevyGame {
        let mut game = BevyGame::default();
        let entities = (0..self.objects).map(|_| game.world.spawn_empty().id()).collect();
        let is_parallel = way.ecs == Some(EcsStyle::ParIter);
        self.build(BevyBuilder { game, entities, is_parallel, added: Vec::new() }).game
    }
}

impl Builder for Game {
    fn component<const KIND: u8>(&mut self, objects: usize) {
        self.world.insert_store((0..objects).map(Heading::<KIND>::of).collect());
        self.world.insert(Census::<KIND>(0));
        self.probes
            .push(Box::new(|world| world.get_mut::<Census<KIND>>().expect("it was added").0));
        self.probes.push(Box::new(|world| {
            let headings = world.get_mut::<Store<Heading<KIND>>>().expect("it was added");
            digest(headings.values().map(Heading::bits))
        }));
    }

    fn writer<const KIND: u8, const OTHER: u8>(&mut self) {
        self.systems.add("turn", |mut own: Write<Heading<KIND>>, others: Read<Heading<OTHER>>| {
            own.par_zip(&others, |own, other| own.turn(other.0));
        });
    }

    fn reader<const KIND: u8, const OTHER: u8>(&mut self) {
        let count = |own: Read<Heading<KIND>>,
                     others: Read<Heading<OTHER>>,
                     mut census: ResMut<Census<KIND>>| {
            census.0 += own.zip(&others).map(|(own, other)| own.agrees(other.0)).sum::<u64>();
        };
        self.systems.add("count", count);
    }
}

struct BevyBuilder {
    game: BevyGame,
    entities: Vec<ecs::Entity>,
    is_parallel: bool,
    added: Vec<Uses>,
}

/// The components of one system.
#[derive(Clone, Copy)]
struct Uses {
    all: [u8; 2],
    written: Option<u8>,
}

impl Uses {
    fn changes_input_of(self, other: Self) -> bool {
        self.written.is_some_and(|kind| other.all.contains(&kind))
    }
}

/// The system that was added at this place.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SystemSet)]
struct Place(usize);

impl BevyBuilder {
    fn add<M>(&mut self, uses: Uses, system: impl IntoScheduleConfigs<ScheduleSystem, M>) {
        let mut system = system.in_set(Place(self.added.len()));
        for (place, &earlier) in self.added.iter().enumerate() {
            if earlier.changes_input_of(uses) || uses.changes_input_of(earlier) {
                system = system.after(Place(place));
            }
        }
        self.game.schedule.add_systems(system);
        self.added.push(uses);
    }
}

impl Builder for BevyBuilder {
    fn component<const KIND: u8>(&mut self, objects: usize) {
        let BevyGame { world, probes, .. } = &mut self.game;
        let entities = self.entities.clone();
        world.insert_batch(entities.iter().copied().zip((0..objects).map(Heading::<KIND>::of)));
        world.insert_resource(Census::<KIND>(0));
        probes.push(Box::new(|world| world.resource::<Census<KIND>>().0));
        probes.push(Box::new(move |world| {
            let headings = entities.iter().filter_map(|&entity| world.get(entity));
            digest(headings.map(Heading::<KIND>::bits))
        }));
    }

    fn writer<const KIND: u8, const OTHER: u8>(&mut self) {
        let is_parallel = self.is_parallel;
        let system = move |mut pairs: Query<(&mut Heading<KIND>, &Heading<OTHER>)>| {
            let turn = |(mut own, other): (ecs::Mut<Heading<KIND>>, &Heading<OTHER>)| {
                // Tactus keeps no tick of change for each object, so bevy_ecs need not either.
                ecs::DetectChangesMut::bypass_change_detection(&mut own).turn(other.0);
            };
            if is_parallel {
                pairs.par_iter_mut().for_each(turn);
            } else {
                pairs.iter_mut().for_each(turn);
            }
        };
        self.add(Uses { all: [KIND, OTHER], written: Some(KIND) }, system);
    }

    fn reader<const KIND: u8, const OTHER: u8>(&mut self) {
        let count = |pairs: Query<(&Heading<KIND>, &Heading<OTHER>)>,
                     mut census: ecs::ResMut<Census<KIND>>| {
            census.0 += pairs.iter().map(|(own, other)| own.agrees(other.0)).sum::<u64>();
        };
        self.add(Uses { all: [KIND, OTHER], written: None }, count);
    }
}
