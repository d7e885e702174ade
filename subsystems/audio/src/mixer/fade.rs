//! A voice's rise from silence and its fall back, each in a straight line.

use crate::SAMPLE_RATE;

/// In seconds: long enough not to click, and short enough to be heard as a stop.
pub(crate) const QUICK_FADE: f32 = 0.010;

pub(super) struct Fade {
    /// From 0 to 1. In single precision, a fade of minutes would lose its steps to rounding.
    level: f64,
    /// The change in each frame, which is negative once the voice has been stopped.
    slope: f64,
    is_quick: bool,
}

impl Fade {
    pub fn rising(seconds: f32) -> Self {
        let level = if seconds > 0.0 { 0.0 } else { 1.0 };
        Self { level, slope: 1.0 / frames(seconds), is_quick: false }
    }

    /// Reaches silence in `seconds`, unless it would sooner.
    pub fn fall(&mut self, seconds: f32) {
        // The maximum also stands in for a time that is not a number.
        let seconds = seconds.max(QUICK_FADE);
        self.slope = self.slope.min(-self.level / frames(seconds)).min(-f64::MIN_POSITIVE);
        self.is_quick |= seconds == QUICK_FADE;
    }

    /// Falls silent at once, for a voice that is not being heard.
    pub fn cut(&mut self) {
        *self = Self { level: 0.0, slope: -1.0, is_quick: true };
    }

    pub fn advance(&mut self, frames: usize) {
        self.level = (self.level + self.slope * frames as f64).clamp(0.0, 1.0);
    }

    pub fn level(&self) -> f32 {
        self.level as f32
    }

    /// The highest level that is still to come.
    pub fn peak(&self) -> f32 {
        if self.is_falling() { self.level() } else { 1.0 }
    }

    pub fn is_falling(&self) -> bool {
        self.slope < 0.0
    }

    /// Whether it will be silent within the [`QUICK_FADE`].
    pub fn is_quick(&self) -> bool {
        self.is_quick
    }
}

fn frames(seconds: f32) -> f64 {
    (f64::from(seconds) * f64::from(SAMPLE_RATE)).max(1.0)
}
