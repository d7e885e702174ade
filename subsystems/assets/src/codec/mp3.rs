//! Finds where the frames of an MP3 file end, and whether the last one is whole.

use super::span::Span;
use crate::error::Fault;
use crate::format::{starts_mpeg_frame, u32_at};

/// Encoders that write no gapless tag disagree on whether their count includes its own frame.
pub(super) const COUNT_SLACK: u64 = 1152;

/// Drops the ID3v1 and APE tags at the end, whose text and pictures can pass for frames.
pub(super) fn without_end_tags(file: Span) -> Result<Span, Fault> {
    const ID3V1: u64 = 128;
    const APE_FOOTER: u64 = 32;
    let mut end = file.len();
    if end >= ID3V1 && file.peek(end - ID3V1, 3)? == b"TAG" {
        end -= ID3V1;
    }
    let footer = file.peek(end.saturating_sub(APE_FOOTER), APE_FOOTER)?;
    if footer.starts_with(b"APETAGEX")
        && let Some(length) = u32_at(&footer, 12)
    {
        end = end.saturating_sub(length.into());
    }
    Ok(file.part(0..end))
}

/// Fails if what follows the whole frames is the start of another one.
///
/// That is the only sign of truncation in a file that does not declare its length.
pub(super) fn check_last_frame(file: &Span, whole_frame_bytes: u64) -> Result<(), Fault> {
    const LONGEST_FRAME: usize = 1441;
    let rest = file.peek(whole_frame_bytes, LONGEST_FRAME as u64)?;
    let head = file.peek(0, 44)?;
    // A first frame that declares the length is no packet, so `rest` would begin a frame early.
    let declares_length = [b"Xing", b"Info", b"VBRI"]
        .iter()
        .any(|tag| head.windows(tag.len()).any(|window| window == *tag));
    if !declares_length && starts_mpeg_frame(&rest) && rest.len() < LONGEST_FRAME {
        return Err(Fault::Truncated("the last MP3 frame is cut short".into()));
    }
    Ok(())
}
