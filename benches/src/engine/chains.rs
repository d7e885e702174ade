//! Many small systems in independent chains. Each reads one shared resource and advances a tally.
//!
//! Tactus finds the chains from a resource that each one's systems write. Thousands of resource
//! types are too slow to compile for bevy_ecs: it is told the order, which spares it a parameter.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bevy_ecs::prelude::{IntoScheduleConfigs, Res, Resource};
use serde::{Deserialize, Serialize};
use tactus_bench_lanes::{self as lanes, Body};

use super::bevy::BevyGame;
use super::play::Game;
use crate::work::{leak, scramble};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Chains {
    pub count: usize,
    /// Systems in each.
    pub length: u64,
    /// The work of each system.
    pub steps: u32,
}

/// One chain's result. Aligned, so that two chains never share a cache line.
#[repr(align(64))]
struct Tally(AtomicU64);

impl Tally {
    fn get(&self) -> u64 {
        // The schedule orders a chain's systems.
        self.0.load(Relaxed)
    }

    /// The work of the system at `place`. The result depends on the order of the places.
    fn link(&'static self, place: u64) -> Body {
        Box::new(move |steps| self.0.store(scramble(self.get() ^ place, steps), Relaxed))
    }
}

#[derive(Resource)]
struct Steps(u32);

impl Chains {
    fn tallies(self) -> impl Iterator<Item = &'static Tally> {
        (1..=self.count as u64).map(|seed| leak(Tally(seed.into())))
    }

    pub fn on_tactus(self) -> Game {
        let mut game = Game::default();
        game.world.insert(lanes::Steps(self.steps));
        for (lane, tally) in self.tallies().enumerate() {
            for place in 0..self.length {
                lanes::add(&mut game.world, &mut game.systems, lane, tally.link(place));
            }
            game.probes.push(Box::new(|_| tally.get()));
        }
        game
    }

    pub fn on_bevy(self) -> BevyGame {
        let mut game = BevyGame::default();
        game.world.insert_resource(Steps(self.steps));
        for tally in self.tallies() {
            let chain = (0..self.length)
                .map(|place| tally.link(place))
                .map(|body| (move |steps: Res<Steps>| body(steps.0)).into_configs())
                .reduce(|head, next| (head, next).chain());
            game.schedule.add_systems(chain.expect("a chain has a system"));
            game.probes.push(Box::new(|_| tally.get()));
        }
        game
    }
}
