//! The recent part of a stereo signal that arrives in order, laid out for a [`Cursor`].
//!
//! [`Cursor`]: super::Cursor

use std::ops::Range;

use super::{MAX_REACH, MAX_SPAN};
use crate::mixer::Frame;

/// Frames kept from before a span, since a change of speed may widen the next one.
const HISTORY: usize = MAX_REACH + 1;

pub(crate) struct Window {
    channels: [Vec<f32>; 2],
    /// The number of the first frame held. Those before frame 0 are silent.
    first: i64,
}

impl Window {
    pub fn new() -> Self {
        let channel = || {
            let mut samples = Vec::with_capacity(MAX_SPAN + 4 * HISTORY);
            samples.resize(HISTORY, 0.0);
            samples
        };
        Self { channels: [channel(), channel()], first: -(HISTORY as i64) }
    }

    /// The left and right samples of `span`, with any new frames from `next`. It never allocates.
    pub fn slide(&mut self, span: Range<i64>, mut next: impl FnMut() -> Frame) -> [&[f32]; 2] {
        let [left, right] = &mut self.channels;
        let stale = (span.start - HISTORY as i64 - self.first).max(0);
        left.drain(..stale as usize);
        right.drain(..stale as usize);
        self.first += stale;
        let held = (span.start - self.first) as usize..(span.end - self.first) as usize;
        while left.len() < held.end {
            let frame = next();
            left.push(frame[0]);
            right.push(frame[1]);
        }
        [&left[held.clone()], &right[held]]
    }
}
