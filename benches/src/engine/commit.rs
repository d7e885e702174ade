//! A frame that writes some of a store whose last commit is read, so that its pages are copied.
//!
//! The time is the whole frame's: the copies, the writes and the commit. A part moves on each frame,
//! so that it is no warmer in the cache than the whole.

use serde::{Deserialize, Serialize};
use tactus_frame::{Prev, Snapshot, Store, Write};

use super::play::Game;
use crate::work::digest;

/// The first frames write everything, so that both copies of each page exist before the timing.
const FILLING_FRAMES: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Commit {
    pub objects: usize,
    pub written: Written,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Written {
    /// In a parallel loop.
    All,
    /// One object in this many, side by side, each through its id.
    Adjacent(usize),
    /// One object in this many, evenly spread, each through its id.
    Scattered(usize),
}

#[derive(Clone, Serialize)]
struct Particle {
    position: [f32; 3],
    velocity: [f32; 3],
}

impl Particle {
    #[inline]
    fn drift(&mut self) {
        (0..3).for_each(|axis| self.position[axis] += self.velocity[axis]);
    }
}

impl Commit {
    pub fn on_tactus(self) -> Game {
        let mut store = Store::default();
        let particle = Particle { position: [0.0; 3], velocity: [1.0, 2.0, 3.0] };
        let ids: Vec<_> = (0..self.objects).map(|_| store.insert(particle.clone())).collect();

        let mut game = Game::default();
        game.world.insert_store(store);
        let mut frame = 0;
        game.systems.add("drift", move |mut particles: Write<Particle>, _: Prev<Particle>| {
            let drift = |&id| particles.get_mut(id).expect("none is removed").drift();
            match if frame < FILLING_FRAMES { Written::All } else { self.written } {
                Written::All => particles.par_for_each(Particle::drift),
                Written::Adjacent(parts) => {
                    let len = ids.len() / parts;
                    ids[frame % parts * len..][..len].iter().for_each(drift);
                }
                Written::Scattered(parts) => {
                    ids[frame % parts..].iter().step_by(parts).for_each(drift);
                }
            }
            frame += 1;
        });
        game.probes.push(Box::new(|world| {
            let published = world.get_mut::<Snapshot<Particle>>().expect("a store has a snapshot");
            assert!(!published.is_empty(), "nothing was published");
            digest(published.values().map(|particle| particle.position.map(f32::to_bits)))
        }));
        game
    }
}
