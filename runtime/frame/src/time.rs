//! The simulation's clock.

/// Steps in one simulated second, whatever the frame rate.
pub(crate) const STEPS_PER_SECOND: u32 = 60;

/// How far the simulation has come. Every [`World`](crate::World) has this resource.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Time {
    pub(crate) tick: u64,
    #[serde(skip)]
    pub(crate) blend: f32,
}

impl Default for Time {
    fn default() -> Self {
        Self { tick: 0, blend: 1.0 }
    }
}

impl Time {
    /// The length of one step in seconds.
    pub const STEP: f64 = 1.0 / STEPS_PER_SECOND as f64;

    /// The length of one step in seconds: always a sixtieth.
    pub const fn step(&self) -> f32 {
        Self::STEP as f32
    }

    /// How many steps have finished.
    pub const fn tick(&self) -> u64 {
        self.tick
    }

    /// For a draw system, where the frame lies between the last two steps, from 0 to 1. Blend
    /// from [`Prev`](crate::Prev) to [`Read`](crate::Read) by this. In a step it is always 1.
    pub const fn blend(&self) -> f32 {
        self.blend
    }

    /// Simulated seconds since the start.
    pub fn seconds(&self) -> f64 {
        self.tick as f64 / f64::from(STEPS_PER_SECOND)
    }
}
