//! What the player did, as one simulation step sees it.

use glam::Vec2;

use crate::action::Action;
use crate::{ActionState, Axis, Binding, Key};

/// The keyboard, mouse and gamepad for one simulation step, and the named actions bound to them.
///
/// ```
/// use tactus_window::{Binding, Input, Key};
///
/// let mut input = Input::default();
/// input.bind("jump", [Key::Space, Key::PadSouth]);
/// input.bind("move", [Binding::WASD, Binding::LEFT_STICK]);
///
/// input.press(Key::PadSouth);
/// input.hold(Key::W);
/// assert!(input.pressed("jump") && input.stick("move").y == 1.0);
/// ```
///
/// It is plain data, which a game that plays itself fills in the player's place. Naming an action
/// that was never bound panics. Only the devices' part is serialised.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Input {
    held: u128,
    pressed: u128,
    cursor: Option<Vec2>,
    cursor_moved: bool,
    /// `None` while all are at rest, which keeps replays small.
    axes: Option<[f32; Axis::ALL.len()]>,
    #[serde(skip)]
    held_before: u128,
    #[serde(skip)]
    actions: Vec<Action>,
}

/// Something that can be pressed: a [`Key`], or the name of an action.
#[derive(Clone, Copy, Debug)]
pub enum Button<'a> {
    /// One key.
    Key(Key),
    /// Whatever is bound to this name.
    Action(&'a str),
}

impl From<Key> for Button<'_> {
    fn from(key: Key) -> Self {
        Self::Key(key)
    }
}

impl<'a> From<&'a str> for Button<'a> {
    fn from(action: &'a str) -> Self {
        Self::Action(action)
    }
}

/// What a game asks.
impl Input {
    /// Whether it is down. A tap shorter than a step is held for that one step.
    pub fn held<'a>(&self, button: impl Into<Button<'a>>) -> bool {
        match button.into() {
            Button::Key(key) => self.held & key.bit() != 0,
            Button::Action(name) => self.action(name).held,
        }
    }

    /// Whether it went down for this step. Key repeat does not count.
    pub fn pressed<'a>(&self, button: impl Into<Button<'a>>) -> bool {
        match button.into() {
            Button::Key(key) => self.pressed & key.bit() != 0,
            Button::Action(name) => self.action(name).pressed,
        }
    }

    /// Whether it was held in the previous step, and is not in this one.
    pub fn released<'a>(&self, button: impl Into<Button<'a>>) -> bool {
        let button = button.into();
        let was_held = match button {
            Button::Key(key) => self.held_before & key.bit() != 0,
            Button::Action(name) => self.actions[self.place(name)].was_held,
        };
        was_held && !self.held(button)
    }

    /// An action as one number: from -1 to 1, unless it is scaled or bound to the mouse.
    pub fn value(&self, action: &str) -> f32 {
        self.stick(action).x
    }

    /// An action as a direction, with X to the right and Y up. Its length is at most 1, unless it
    /// is scaled or bound to the mouse.
    pub fn stick(&self, action: &str) -> Vec2 {
        self.action(action).value
    }

    /// -1 while only `negative` is held, 1 while only `positive` is, and otherwise 0.
    pub fn axis(&self, negative: Key, positive: Key) -> f32 {
        f32::from(self.held(positive)) - f32::from(self.held(negative))
    }

    /// What a device reports for `axis`, with no dead zone.
    pub fn analog(&self, axis: Axis) -> f32 {
        self.axes.map_or(0.0, |axes| axes[axis as usize])
    }

    /// The cursor, from (0, 0) at the window's top left to (1, 1); `None` when it is outside.
    pub fn cursor(&self) -> Option<Vec2> {
        self.cursor
    }

    /// Whether the cursor moved since the previous step.
    pub fn cursor_moved(&self) -> bool {
        self.cursor_moved
    }

    fn action(&self, name: &str) -> ActionState {
        self.actions[self.place(name)].state(self)
    }

    fn place(&self, name: &str) -> usize {
        self.actions.iter().position(|action| action.name == name).unwrap_or_else(|| {
            let known: Vec<_> = self.actions.iter().map(|action| action.name).collect();
            panic!("there is no action {name:?}; the game has bound {known:?}")
        })
    }
}

/// What stands in for the player.
impl Input {
    /// Makes it pressed and held.
    pub fn press<'a>(&mut self, button: impl Into<Button<'a>>) {
        let button = button.into();
        self.hold(button);
        match button {
            Button::Key(key) => self.pressed |= key.bit(),
            Button::Action(name) => {
                self.set_action(name, ActionState { pressed: true, ..self.action(name) });
            }
        }
    }

    /// Makes it held. An action that was not held in the previous step is also pressed.
    pub fn hold<'a>(&mut self, button: impl Into<Button<'a>>) {
        match button.into() {
            Button::Key(key) => self.held |= key.bit(),
            Button::Action(name) => self.set_value(name, 1.0),
        }
    }

    /// Sets an action's [`value`](Self::value) for this step.
    pub fn set_value(&mut self, action: &str, value: f32) {
        self.set_stick(action, Vec2::new(value, 0.0));
    }

    /// Sets an action's [`stick`](Self::stick) for this step.
    pub fn set_stick(&mut self, action: &str, value: Vec2) {
        self.set_action(action, self.actions[self.place(action)].state_at(value));
    }

    /// Sets what a device reports for `axis`.
    pub fn set_analog(&mut self, axis: Axis, value: f32) {
        if value != self.analog(axis) {
            self.axes.get_or_insert_default()[axis as usize] = value;
        }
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

/// What an engine does with it.
impl Input {
    /// Binds `action`, in place of any earlier bindings. The one that is pushed furthest counts.
    pub fn bind(&mut self, action: &'static str, to: impl IntoIterator<Item: Into<Binding>>) {
        let bindings = to.into_iter().map(Into::into).collect();
        match self.actions.iter_mut().find(|known| known.name == action) {
            Some(known) => known.bindings = bindings,
            None => self.actions.push(Action::new(action, bindings)),
        }
    }

    /// Each action's name and state, in the order bound.
    pub fn actions(&self) -> impl Iterator<Item = (&'static str, ActionState)> {
        self.actions.iter().map(|action| (action.name, action.state(self)))
    }

    /// Sets an action for this step, whatever its bindings say.
    pub fn set_action(&mut self, action: &str, state: ActionState) {
        let place = self.place(action);
        self.actions[place].set = Some(state);
    }

    /// The devices' part alone.
    pub fn devices(&self) -> Self {
        Self { actions: Vec::new(), ..*self }
    }

    /// Moves on to a step in which the devices are as in `next`. The bindings stay.
    pub fn advance(&mut self, next: &Self) {
        let mut actions = std::mem::take(&mut self.actions);
        actions.iter_mut().for_each(|action| action.end_step(self));
        *self = Self { held_before: self.held, actions, ..*next };
    }
}
