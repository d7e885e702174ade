//! Where a voice's samples come from.

use std::ops::Range;

use crate::Clip;
use crate::resample::MAX_REACH;
use crate::stream::Intake;

pub(crate) enum Source {
    Clip(Clip),
    Stream(Box<Intake>),
}

impl Source {
    pub(super) fn is_empty(&self) -> bool {
        matches!(self, Self::Clip(clip) if clip.frames() == 0)
    }

    pub(super) fn sample_rate(&self) -> u32 {
        match self {
            Self::Clip(clip) => clip.sample_rate(),
            Self::Stream(stream) => stream.sample_rate(),
        }
    }

    /// Whether no filter at `frame` or later reaches any of the sound.
    pub(super) fn is_over(&self, frame: i64, looping: bool) -> bool {
        let frames = match self {
            Self::Clip(clip) => (!looping).then(|| clip.frames() as u64),
            Self::Stream(stream) => stream.frames(),
        };
        frames.is_some_and(|frames| frame as u64 >= frames + MAX_REACH as u64)
    }

    /// The left or only channel of `span`, and any right one.
    pub(super) fn read<'a>(
        &'a mut self,
        span: Range<i64>,
        looping: bool,
        [spare_left, spare_right]: &'a mut [Vec<f32>; 2],
    ) -> (&'a [f32], Option<&'a [f32]>) {
        match self {
            Self::Clip(clip) => {
                let (left, right) = clip.channels();
                let right = right.map(|right| stretch(right, span.clone(), looping, spare_right));
                (stretch(left, span, looping, spare_left), right)
            }
            Self::Stream(stream) => {
                let [left, right] = stream.read(span);
                (left, Some(right))
            }
        }
    }
}

/// A `span` of a channel that has silence before it, and silence or its repeats after it.
fn stretch<'a>(
    channel: &'a [f32],
    span: Range<i64>,
    looping: bool,
    spare: &'a mut Vec<f32>,
) -> &'a [f32] {
    let length = (span.end - span.start) as usize;
    let silent = (-span.start).clamp(0, length as i64) as usize;
    let start = span.start.max(0) as usize;
    let mut rest =
        channel.get(if looping { start % channel.len() } else { start }..).unwrap_or(&[]);
    if silent == 0 && rest.len() >= length {
        // Most spans lie wholly inside the clip.
        return &rest[..length];
    }
    spare.clear();
    spare.resize(silent, 0.0);
    while spare.len() < length && !rest.is_empty() {
        spare.extend_from_slice(&rest[..rest.len().min(length - spare.len())]);
        rest = if looping { channel } else { &[] };
    }
    spare.resize(length, 0.0);
    spare
}
