//! Carries the window's state to the game without a lock.
//!
//! Each fact is one atomic word, so it is never torn and `Relaxed` is enough for it. The one
//! order that matters between words is that a click or a movement is never seen before the cursor
//! position at which it happened: those writes release, and `take_input` reads the cursor last.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use glam::{UVec2, Vec2};

use crate::analog::Analog;
use crate::{Input, Key};

/// The lowest bit of a key's word: the key is down.
const DOWN: u32 = 1;
/// The other bits count the presses that no step has taken yet.
const ONE_PRESS: u32 = 2;

/// Written by the window thread and read by the game.
pub(crate) struct Mailbox {
    keys: [AtomicU32; Key::ALL.len()],
    pub(crate) analog: Analog,
    /// The bits of two floats; NaN while the cursor is outside.
    cursor: AtomicPair,
    cursor_moved: AtomicBool,
    size: AtomicPair,
    close_requested: AtomicBool,
    /// Whether F3 has been pressed an odd number of times since the engine last asked.
    overlay_toggled: AtomicBool,
}

impl Mailbox {
    pub(crate) fn new(size: UVec2) -> Self {
        let mailbox = Self {
            keys: std::array::from_fn(|_| AtomicU32::new(0)),
            analog: Analog::default(),
            cursor: AtomicPair::default(),
            cursor_moved: AtomicBool::new(false),
            size: AtomicPair::default(),
            close_requested: AtomicBool::new(false),
            overlay_toggled: AtomicBool::new(false),
        };
        mailbox.resize(size);
        mailbox.lose_cursor();
        mailbox
    }

    pub(crate) fn press(&self, key: Key) {
        // Pairs with the update in `take_input`.
        self.keys[key as usize]
            .update(Release, Relaxed, |word| word.saturating_add(ONE_PRESS) | DOWN);
    }

    /// Notes a key that was already down when the window gained focus.
    pub(crate) fn hold(&self, key: Key) {
        self.keys[key as usize].fetch_or(DOWN, Relaxed);
    }

    pub(crate) fn release(&self, key: Key) {
        self.keys[key as usize].fetch_and(!DOWN, Relaxed);
    }

    pub(crate) fn release_all(&self) {
        Key::ALL.iter().for_each(|&key| self.release(key));
    }

    /// While a button is down, the OS reports positions outside the window too.
    pub(crate) fn move_cursor(&self, pixel: Vec2) {
        let position = pixel / self.size().as_vec2();
        if position.cmpge(Vec2::ZERO).all() && position.cmple(Vec2::ONE).all() {
            self.cursor.store(position.to_array().map(f32::to_bits));
        } else {
            self.lose_cursor();
        }
        // Pairs with the swap in `take_input`.
        self.cursor_moved.store(true, Release);
    }

    pub(crate) fn lose_cursor(&self) {
        self.cursor.store([f32::NAN.to_bits(); 2]);
    }

    pub(crate) fn resize(&self, size: UVec2) {
        self.size.store(size.into());
    }

    pub(crate) fn size(&self) -> UVec2 {
        self.size.load().into()
    }

    pub(crate) fn toggle_overlay(&self) {
        self.overlay_toggled.fetch_not(Relaxed);
    }

    pub(crate) fn take_overlay_toggle(&self) -> bool {
        self.overlay_toggled.swap(false, Relaxed)
    }

    pub(crate) fn request_close(&self) {
        self.close_requested.store(true, Relaxed);
    }

    pub(crate) fn close_requested(&self) -> bool {
        self.close_requested.load(Relaxed)
    }

    /// Takes one waiting press of each key; further ones are left for the following steps.
    pub(crate) fn take_input(&self) -> Input {
        let mut input = Input::default();
        for (&key, word) in Key::ALL.iter().zip(&self.keys) {
            // Pairs with `press`. Finding no press orders nothing.
            match word.try_update(Acquire, Relaxed, |word| word.checked_sub(ONE_PRESS)) {
                Ok(_) => input.press(key),
                Err(DOWN) => input.hold(key),
                Err(_) => {}
            }
        }
        self.analog.take(&mut input);
        // Pairs with `move_cursor`.
        let moved = self.cursor_moved.swap(false, Acquire);
        let cursor = Vec2::from(self.cursor.load().map(f32::from_bits));
        input.set_cursor(cursor.is_finite().then_some(cursor), moved);
        input
    }
}

/// Two numbers that change together.
#[derive(Default)]
struct AtomicPair(AtomicU64);

impl AtomicPair {
    fn store(&self, [low, high]: [u32; 2]) {
        self.0.store(u64::from(high) << 32 | u64::from(low), Relaxed);
    }

    fn load(&self) -> [u32; 2] {
        let word = self.0.load(Relaxed);
        [word as u32, (word >> 32) as u32]
    }
}

#[cfg(test)]
mod tests {
    use glam::{uvec2, vec2};

    use super::*;

    fn mailbox() -> Mailbox {
        Mailbox::new(uvec2(200, 100))
    }

    /// `(pressed, held)` of `key` over the next `N` steps.
    fn steps<const N: usize>(mailbox: &Mailbox, key: Key) -> [(bool, bool); N] {
        std::array::from_fn(|_| mailbox.take_input()).map(|at| (at.pressed(key), at.held(key)))
    }

    #[test]
    fn a_key_that_stays_down_is_pressed_once() {
        let mailbox = mailbox();
        mailbox.press(Key::W);
        assert_eq!(steps(&mailbox, Key::W), [(true, true), (false, true)]);
        assert_eq!(mailbox.take_input().axis(Key::W, Key::S), -1.0);
        mailbox.release(Key::W);
        assert_eq!(mailbox.take_input(), Input::default());
    }

    #[test]
    fn taps_between_two_steps_each_reach_one_step() {
        let mailbox = mailbox();
        for _ in 0..2 {
            mailbox.press(Key::MouseLeft);
            mailbox.release(Key::MouseLeft);
        }
        assert_eq!(steps(&mailbox, Key::MouseLeft), [(true, true), (true, true), (false, false)]);
    }

    #[test]
    fn losing_focus_releases_keys_but_keeps_their_presses() {
        let mailbox = mailbox();
        mailbox.hold(Key::A);
        mailbox.press(Key::NumpadEnter);
        mailbox.release_all();
        assert_eq!(steps(&mailbox, Key::NumpadEnter), [(true, true), (false, false)]);
        assert_eq!(mailbox.take_input(), Input::default());
    }

    #[test]
    fn the_cursor_is_relative_to_the_window_and_absent_outside_it() {
        let mailbox = mailbox();
        let cursor = || {
            let input = mailbox.take_input();
            (input.cursor(), input.cursor_moved())
        };
        mailbox.move_cursor(vec2(50.0, 50.0));
        assert_eq!(cursor(), (Some(vec2(0.25, 0.5)), true));
        assert_eq!(cursor(), (Some(vec2(0.25, 0.5)), false));
        mailbox.move_cursor(vec2(201.0, 50.0));
        assert_eq!(cursor(), (None, true));
        mailbox.resize(UVec2::ZERO);
        mailbox.move_cursor(Vec2::ZERO);
        assert_eq!(cursor(), (None, true));
    }

    #[test]
    fn racing_presses_are_neither_lost_nor_repeated() {
        const TAPS: usize = 20_000;
        let mailbox = mailbox();
        let pressed = || mailbox.take_input().pressed(Key::Space);
        let mut seen = 0;
        std::thread::scope(|scope| {
            let window = scope.spawn(|| {
                for _ in 0..TAPS {
                    mailbox.press(Key::Space);
                    mailbox.release(Key::Space);
                }
            });
            while !window.is_finished() {
                seen += usize::from(pressed());
            }
        });
        seen += std::iter::repeat_with(pressed).take_while(|&pressed| pressed).count();
        assert_eq!(seen, TAPS);
    }
}
