//! What an action can be bound to.

use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};

use crate::{Axis, Input, Key};

/// Worn sticks rest about a tenth of the way out.
const DEAD_ZONE: f32 = 0.15;

/// One way to work an action. A [`Key`] converts to one.
///
/// ```
/// use tactus_window::{Axis, Binding, Key};
///
/// let steer = [Binding::keys(Key::A, Key::D), Binding::axis(Axis::LeftX).dead_zone(0.25)];
/// let look = [Binding::MOUSE.scale(0.02), Binding::RIGHT_STICK.invert_y()];
/// let previous_weapon = [Key::Q.into(), Binding::axis(Axis::Wheel).scale(-1.0).positive()];
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    source: Source,
    dead_zone: f32,
    scale: Vec2,
    positive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Source {
    Key(Key),
    Keys([Key; 2]),
    /// Left, right, down and up.
    Cross([Key; 4]),
    Axis(Axis),
    Axes([Axis; 2]),
}

impl From<Key> for Binding {
    fn from(key: Key) -> Self {
        Self::of(Source::Key(key))
    }
}

impl Binding {
    /// W, A, S and D as a stick.
    pub const WASD: Self = Self::cross(Key::W, Key::A, Key::S, Key::D);
    /// The arrow keys as a stick.
    pub const ARROWS: Self = Self::cross(Key::Up, Key::Left, Key::Down, Key::Right);
    /// A gamepad's direction pad as a stick.
    pub const DPAD: Self = Self::cross(Key::PadUp, Key::PadLeft, Key::PadDown, Key::PadRight);
    /// A gamepad's left stick.
    pub const LEFT_STICK: Self = Self::of(Source::Axes([Axis::LeftX, Axis::LeftY]));
    /// A gamepad's right stick.
    pub const RIGHT_STICK: Self = Self::of(Source::Axes([Axis::RightX, Axis::RightY]));
    /// How far the mouse has moved since the previous step, in its own counts.
    pub const MOUSE: Self = Self::of(Source::Axes([Axis::MouseX, Axis::MouseY]));

    const fn of(source: Source) -> Self {
        Self { source, dead_zone: DEAD_ZONE, scale: Vec2::ONE, positive: false }
    }

    /// Two keys as one axis. Both at once cancel out.
    pub const fn keys(negative: Key, positive: Key) -> Self {
        Self::of(Source::Keys([negative, positive]))
    }

    /// Four keys as a stick, which is no faster along a diagonal.
    pub const fn cross(up: Key, left: Key, down: Key, right: Key) -> Self {
        Self::of(Source::Cross([left, right, down, up]))
    }

    /// One axis of a gamepad or the mouse.
    pub const fn axis(axis: Axis) -> Self {
        Self::of(Source::Axis(axis))
    }

    /// Ignores a gamepad's stick or trigger up to this share of its travel, which is 0.15 by
    /// default and at most 0.99. The value rises from 0 at that edge, and keeps its direction.
    pub const fn dead_zone(self, share: f32) -> Self {
        Self { dead_zone: share, ..self }
    }

    /// Multiplies the value.
    pub const fn scale(self, factor: f32) -> Self {
        Self { scale: vec2(self.scale.x * factor, self.scale.y * factor), ..self }
    }

    /// Swaps up and down.
    pub const fn invert_y(self) -> Self {
        Self { scale: vec2(self.scale.x, -self.scale.y), ..self }
    }

    /// Drops what is negative after scaling, so that half of an axis can be a button.
    pub const fn positive(self) -> Self {
        Self { positive: true, ..self }
    }

    pub(crate) fn value(&self, input: &Input) -> Vec2 {
        let value = match self.source {
            Source::Key(key) => vec2(input.held(key).into(), 0.0),
            Source::Keys([negative, positive]) => vec2(input.axis(negative, positive), 0.0),
            Source::Cross([left, right, down, up]) => {
                vec2(input.axis(left, right), input.axis(down, up)).normalize_or_zero()
            }
            Source::Axis(x) => self.past_dead_zone(x, vec2(input.analog(x), 0.0)),
            Source::Axes([x, y]) => self.past_dead_zone(x, vec2(input.analog(x), input.analog(y))),
        } * self.scale;
        if self.positive { value.max(Vec2::ZERO) } else { value }
    }

    fn past_dead_zone(&self, axis: Axis, raw: Vec2) -> Vec2 {
        if axis.is_movement() {
            return raw;
        }
        // In this order, NaN becomes 0.
        let edge = 0.0_f32.max(self.dead_zone).min(0.99);
        raw.normalize_or_zero() * ((raw.length() - edge) / (1.0 - edge)).clamp(0.0, 1.0)
    }

    /// Whether one of its keys went down for this step, or the wheel turned.
    pub(crate) fn is_tapped(&self, input: &Input) -> bool {
        let any = |keys: &[Key]| keys.iter().any(|&key| input.pressed(key));
        match self.source {
            Source::Key(key) => any(&[key]),
            Source::Keys(keys) => any(&keys),
            Source::Cross(keys) => any(&keys),
            Source::Axis(Axis::Wheel | Axis::WheelSideways) => self.value(input) != Vec2::ZERO,
            Source::Axis(_) | Source::Axes(_) => false,
        }
    }
}
