//! The best time for a seed, kept in a file. It is only shown, so it is not simulated state.

use serde::{Deserialize, Serialize};
use tactus::prelude::*;

use super::Event;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Best {
    pub seconds: Option<f32>,
}

/// A time is not worth refusing to play for.
pub fn load(content: &Content, seed: u64) -> Save<Best> {
    content
        .open_save(&format!("best-{seed}"))
        .inspect_err(|why| tactus::notice(format_args!("no best time is saved: {why}")))
        .unwrap_or_default()
}

pub fn keep(mut best: ResMut<Save<Best>>, events: Emitted<Event>) {
    for event in events.iter() {
        if let Event::Won { seconds } = *event
            && best.seconds.is_none_or(|best| seconds < best)
        {
            best.update(|best| best.seconds = Some(seconds));
        }
    }
}
