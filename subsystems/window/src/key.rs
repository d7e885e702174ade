//! The keys and buttons that a game can ask about.

use winit::event::MouseButton;
use winit::keyboard::KeyCode;

/// Declares [`Key`] and its mapping from winit's codes from one list.
macro_rules! keys {
    (renamed { $($short:ident = $code:ident)* } same { $($name:ident)* } pad { $($pad:ident)* }) => {
        keys! { $($short = $code)* $($name = $name)*; $($pad)* }
    };
    ($($key:ident = $code:ident)*; $($pad:ident)*) => {
        /// A button of the mouse or a gamepad, or a key by its physical position.
        ///
        /// Keys have their names on a US keyboard, so `W`, `A`, `S` and `D` form the same cluster
        /// under every layout. A window keeps `F3` for the engine's overlay, so no step sees it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum Key {
            /// The primary mouse button.
            MouseLeft,
            /// The secondary mouse button.
            MouseRight,
            /// The mouse wheel's button.
            MouseMiddle,
            $(#[doc = concat!("The `", stringify!($key), "` key.")] $key,)*
            $(#[doc = concat!("A gamepad's `", stringify!($pad), "` button.")] $pad,)*
        }

        impl Key {
            /// Every key, in the order of their discriminants.
            pub const ALL: &[Self] =
                &[Self::MouseLeft, Self::MouseRight, Self::MouseMiddle, $(Self::$key,)* $(Self::$pad),*];

            pub(crate) fn from_code(code: KeyCode) -> Option<Self> {
                match code {
                    $(KeyCode::$code => Some(Self::$key),)*
                    _ => None,
                }
            }
        }
    };
}

// Replays store keys by their place in this list, so adding one takes a new format version.
keys! {
    renamed {
        A=KeyA B=KeyB C=KeyC D=KeyD E=KeyE F=KeyF G=KeyG H=KeyH I=KeyI J=KeyJ K=KeyK L=KeyL
        M=KeyM N=KeyN O=KeyO P=KeyP Q=KeyQ R=KeyR S=KeyS T=KeyT U=KeyU V=KeyV W=KeyW X=KeyX
        Y=KeyY Z=KeyZ Up=ArrowUp Down=ArrowDown Left=ArrowLeft Right=ArrowRight
    }
    same {
        Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9 F1 F2 F3 F4 F5 F6
        F7 F8 F9 F10 F11 F12 Space Enter Escape Tab Backspace Insert Delete Home End PageUp
        PageDown ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight Backquote Minus
        Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash Numpad0
        Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9 NumpadEnter
    }
    pad {
        PadSouth PadEast PadWest PadNorth PadUp PadDown PadLeft PadRight PadLeftBumper
        PadRightBumper PadLeftTrigger PadRightTrigger PadLeftStick PadRightStick PadSelect PadStart
    }
}

const _: () = assert!(Key::ALL.len() <= u128::BITS as usize);

impl Key {
    pub(crate) fn from_button(button: MouseButton) -> Option<Self> {
        match button {
            MouseButton::Left => Some(Self::MouseLeft),
            MouseButton::Right => Some(Self::MouseRight),
            MouseButton::Middle => Some(Self::MouseMiddle),
            _ => None,
        }
    }

    /// This key's place in a set of keys.
    pub(crate) fn bit(self) -> u128 {
        1 << self as u32
    }
}
