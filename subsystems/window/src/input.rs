//! What the player did, as one simulation step sees it.

use glam::Vec2;

use crate::Key;

/// The keys, mouse buttons and cursor for one simulation step.
///
/// It is plain data: a game that plays itself, or a replay, fills one with [`press`](Self::press)
/// and [`move_cursor`](Self::move_cursor).
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Input {
    held: u128,
    pressed: u128,
    cursor: Option<Vec2>,
    cursor_moved: bool,
}

impl Input {
    /// Whether `key` is down. A tap shorter than a step is held for that one step.
    pub fn held(&self, key: Key) -> bool {
        self.held & key.bit() != 0
    }

    /// Whether `key` went down for this step. Key repeat does not count.
    pub fn pressed(&self, key: Key) -> bool {
        self.pressed & key.bit() != 0
    }

    /// -1 while only `negative` is held, 1 while only `positive` is, and otherwise 0.
    pub fn axis(&self, negative: Key, positive: Key) -> f32 {
        f32::from(self.held(positive)) - f32::from(self.held(negative))
    }

    /// The cursor, from (0, 0) at the window's top left to (1, 1); `None` when it is outside.
    pub fn cursor(&self) -> Option<Vec2> {
        self.cursor
    }

    /// Whether the cursor moved since the previous step.
    pub fn cursor_moved(&self) -> bool {
        self.cursor_moved
    }

    /// Makes `key` pressed and held.
    pub fn press(&mut self, key: Key) {
        self.pressed |= key.bit();
        self.hold(key);
    }

    /// Makes `key` held, as if it went down in an earlier step.
    pub fn hold(&mut self, key: Key) {
        self.held |= key.bit();
    }

    /// Puts the cursor at `position`, and counts that as a movement.
    pub fn move_cursor(&mut self, position: Vec2) {
        self.set_cursor(Some(position), true);
    }

    pub(crate) fn set_cursor(&mut self, position: Option<Vec2>, moved: bool) {
        self.cursor = position;
        self.cursor_moved = moved;
    }
}
