//! The simulation's clock.

/// Steps in one simulated second, whatever the frame rate.
pub(crate) const STEPS_PER_SECOND: u32 = 60;

/// How far the simulation has come. Every [`World`](crate::World) has this resource.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Time {
    pub(crate) tick: u64,
}

impl Time {
    /// The length of one step in seconds: always a sixtieth.
    pub const fn step(&self) -> f32 {
        1.0 / STEPS_PER_SECOND as f32
    }

    /// How many steps have finished.
    pub const fn tick(&self) -> u64 {
        self.tick
    }

    /// Simulated seconds since the start.
    pub fn seconds(&self) -> f64 {
        self.tick as f64 / f64::from(STEPS_PER_SECOND)
    }
}
