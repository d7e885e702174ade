//! Turns the kernel's events for one gamepad into keys and axes.
//!
//! The kernel names a standard layout, from which drivers stray in two ways:
//! - Its codes for north and west are also called X and Y. Sony's and Nintendo's drivers mean the
//!   places; the others mean an Xbox pad's labels, which lie the other way round.
//! - A plain HID pad, as an Xbox pad is over Bluetooth, has its right stick on Z and RZ, and its
//!   triggers on the brake and the gas.

use std::ops::RangeInclusive;

use evdevil::event::{Abs, EventKind, InputEvent, Key as Code, KeyState};

use crate::{Axis, Key};

const SONY: u16 = 0x054c;
const NINTENDO: u16 = 0x057e;

/// A trigger's key goes down past the second and up below the first, so that it cannot chatter.
const TRIGGER_CLICK: [f32; 2] = [0.4, 0.5];

/// What a device says of itself.
pub(super) struct Description {
    pub(super) vendor: u16,
    pub(super) axes: Vec<(Abs, RangeInclusive<i32>)>,
}

/// One gamepad's present state.
pub(super) struct Pad {
    description: Description,
    /// A bit for each [`Key`].
    pub(super) keys: u128,
    pub(super) axes: [f32; Axis::MouseX as usize],
}

impl Pad {
    pub(super) fn new(description: Description) -> Self {
        Self { description, keys: 0, axes: Default::default() }
    }

    pub(super) fn apply(&mut self, event: InputEvent) {
        match event.kind() {
            EventKind::Key(it) => self.button(it.key(), it.state() != KeyState::RELEASED),
            EventKind::Abs(it) => self.slide(it.abs(), it.value()),
            _ => {}
        }
    }

    fn button(&mut self, code: Code, is_down: bool) {
        let by_place = [SONY, NINTENDO].contains(&self.description.vendor);
        let key = match code {
            Code::BTN_SOUTH => Key::PadSouth,
            Code::BTN_EAST => Key::PadEast,
            Code::BTN_NORTH if by_place => Key::PadNorth,
            Code::BTN_WEST if by_place => Key::PadWest,
            Code::BTN_NORTH => Key::PadWest,
            Code::BTN_WEST => Key::PadNorth,
            Code::BTN_TL => Key::PadLeftBumper,
            Code::BTN_TR => Key::PadRightBumper,
            Code::BTN_SELECT => Key::PadSelect,
            Code::BTN_START => Key::PadStart,
            Code::BTN_THUMBL => Key::PadLeftStick,
            Code::BTN_THUMBR => Key::PadRightStick,
            Code::BTN_DPAD_UP => Key::PadUp,
            Code::BTN_DPAD_DOWN => Key::PadDown,
            Code::BTN_DPAD_LEFT => Key::PadLeft,
            Code::BTN_DPAD_RIGHT => Key::PadRight,
            Code::BTN_TL2 => return self.click_trigger(Axis::LeftTrigger, is_down),
            Code::BTN_TR2 => return self.click_trigger(Axis::RightTrigger, is_down),
            _ => return,
        };
        self.set(key, is_down);
    }

    /// Counts only for a trigger that has no axis of its own.
    fn click_trigger(&mut self, trigger: Axis, is_down: bool) {
        if !self.description.axes.iter().any(|&(abs, _)| self.axis(abs) == Some(trigger)) {
            self.pull_trigger(trigger, is_down.into());
        }
    }

    fn pull_trigger(&mut self, trigger: Axis, share: f32) {
        let is_left = trigger == Axis::LeftTrigger;
        let key = if is_left { Key::PadLeftTrigger } else { Key::PadRightTrigger };
        self.axes[trigger as usize] = share;
        self.set(key, share > TRIGGER_CLICK[usize::from(self.keys & key.bit() == 0)]);
    }

    fn slide(&mut self, abs: Abs, value: i32) {
        let Some(range) = self.range(abs).filter(|range| range.start() < range.end()) else {
            return;
        };
        let [least, most, value] = [*range.start(), *range.end(), value].map(f64::from);
        let share = ((value - least) / (most - least)).clamp(0.0, 1.0) as f32;
        let (right, up) = (share * 2.0 - 1.0, 1.0 - share * 2.0);
        match (self.axis(abs), abs) {
            (Some(axis @ (Axis::LeftX | Axis::RightX)), _) => self.axes[axis as usize] = right,
            (Some(axis @ (Axis::LeftY | Axis::RightY)), _) => self.axes[axis as usize] = up,
            (Some(trigger), _) => self.pull_trigger(trigger, share),
            (None, Abs::HAT0X) => self.tilt_hat([Key::PadLeft, Key::PadRight], right),
            (None, Abs::HAT0Y) => self.tilt_hat([Key::PadDown, Key::PadUp], up),
            (None, _) => {}
        }
    }

    fn tilt_hat(&mut self, [negative, positive]: [Key; 2], tilt: f32) {
        self.set(negative, tilt < -0.5);
        self.set(positive, tilt > 0.5);
    }

    fn axis(&self, abs: Abs) -> Option<Axis> {
        let is_plain_hid = self.range(Abs::RX).is_none() || self.range(Abs::GAS).is_some();
        Some(match (abs, is_plain_hid) {
            (Abs::X, _) => Axis::LeftX,
            (Abs::Y, _) => Axis::LeftY,
            (Abs::RX, false) | (Abs::Z, true) => Axis::RightX,
            (Abs::RY, false) | (Abs::RZ, true) => Axis::RightY,
            (Abs::Z, false) | (Abs::BRAKE | Abs::HAT2Y, _) => Axis::LeftTrigger,
            (Abs::RZ, false) | (Abs::GAS | Abs::HAT2X, _) => Axis::RightTrigger,
            _ => return None,
        })
    }

    fn range(&self, abs: Abs) -> Option<&RangeInclusive<i32>> {
        self.description.axes.iter().find(|axis| axis.0 == abs).map(|axis| &axis.1)
    }

    fn set(&mut self, key: Key, is_down: bool) {
        self.keys = if is_down { self.keys | key.bit() } else { self.keys & !key.bit() };
    }
}
