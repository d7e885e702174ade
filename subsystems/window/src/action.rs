//! A named action, and how its bindings add up.

use glam::Vec2;

use crate::{Binding, Input};

/// An action that is pushed at least this far is held.
const HELD_FROM: f32 = 0.5;

/// All that a step can learn of one action.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ActionState {
    /// How far it is pushed. A button or a single axis uses only X.
    pub value: Vec2,
    /// Whether it is down.
    pub held: bool,
    /// Whether it went down for this step.
    pub pressed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Action {
    pub(crate) name: &'static str,
    pub(crate) bindings: Vec<Binding>,
    /// What autoplay or a replay has set for this step.
    pub(crate) set: Option<ActionState>,
    pub(crate) was_held: bool,
}

impl Action {
    pub(crate) fn new(name: &'static str, bindings: Vec<Binding>) -> Self {
        Self { name, bindings, set: None, was_held: false }
    }

    pub(crate) fn state(&self, devices: &Input) -> ActionState {
        self.set.unwrap_or_else(|| {
            let values = self.bindings.iter().map(|binding| binding.value(devices));
            let furthest = values.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
            let mut state = self.state_at(furthest.unwrap_or_default());
            // Two quick taps reach two steps in a row, with no release between them.
            state.pressed |= state.held && self.bindings.iter().any(|it| it.is_tapped(devices));
            state
        })
    }

    pub(crate) fn state_at(&self, value: Vec2) -> ActionState {
        let held = value.length() >= HELD_FROM;
        ActionState { value, held, pressed: held && !self.was_held }
    }

    pub(crate) fn end_step(&mut self, devices: &Input) {
        self.was_held = self.state(devices).held;
        self.set = None;
    }
}
