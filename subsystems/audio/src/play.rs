//! How to play a clip, and how to refer to it afterwards.

use glam::Vec3;

/// Names one playing of a clip. It is never reused, so it is harmless after the sound has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VoiceId(pub(crate) u64);

/// How to play a clip. If any of its numbers is not finite, nothing plays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Play {
    /// A factor on the amplitude, from 0 to 64.
    pub volume: f32,
    /// A factor on the speed, from 1/64 to 64; 2 is an octave up.
    pub pitch: f32,
    /// Where it is in the world. Without this, the clip's channels go straight to the speakers.
    pub position: Option<Vec3>,
    /// A positioned sound is at full volume within this distance, and at half at twice as far.
    pub radius: f32,
    /// Whether it repeats until it is stopped.
    pub looping: bool,
}

impl Default for Play {
    fn default() -> Self {
        Self { volume: 1.0, pitch: 1.0, position: None, radius: 10.0, looping: false }
    }
}

impl Play {
    /// Once, from a place in the world.
    pub fn at(position: Vec3) -> Self {
        Self { position: Some(position), ..Self::default() }
    }

    /// Sets [`volume`](Self#structfield.volume).
    #[must_use]
    pub fn volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Sets [`pitch`](Self#structfield.pitch).
    #[must_use]
    pub fn pitch(self, pitch: f32) -> Self {
        Self { pitch, ..self }
    }

    /// Sets [`radius`](Self#structfield.radius).
    #[must_use]
    pub fn radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Repeats until it is stopped.
    #[must_use]
    pub fn looping(self) -> Self {
        Self { looping: true, ..self }
    }

    /// Brings every number into its range, or returns `None` if one is not finite.
    pub(crate) fn checked(self) -> Option<Self> {
        const MAX_FACTOR: f32 = 64.0;
        let finite = Vec3::new(self.volume, self.pitch, self.radius).is_finite()
            && self.position.is_none_or(Vec3::is_finite);
        finite.then(|| Self {
            volume: self.volume.clamp(0.0, MAX_FACTOR),
            pitch: self.pitch.clamp(1.0 / MAX_FACTOR, MAX_FACTOR),
            radius: self.radius.max(f32::MIN_POSITIVE),
            ..self
        })
    }
}
