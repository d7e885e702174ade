//! Finds where the frames of an MP3 file end, and whether the last one is whole.

use crate::error::Fault;
use crate::format::{starts_mpeg_frame, u32_at};

/// Encoders that write no gapless tag disagree on whether their count includes its own frame.
pub(super) const COUNT_SLACK: u64 = 1152;

/// Drops the ID3v1 and APE tags at the end, whose text and pictures can pass for frames.
pub(super) fn without_end_tags(mut file: &[u8]) -> &[u8] {
    if let Some((before, tag)) = file.split_last_chunk::<128>()
        && tag.starts_with(b"TAG")
    {
        file = before;
    }
    if let Some(footer) = file.last_chunk::<32>()
        && footer.starts_with(b"APETAGEX")
        && let Some(length) = u32_at(footer, 12)
    {
        file = &file[..file.len().saturating_sub(length as usize)];
    }
    file
}

/// Fails if what follows the whole frames is the start of another one.
///
/// That is the only sign of truncation in a file that does not declare its length.
pub(super) fn check_last_frame(file: &[u8], whole_frame_bytes: usize) -> Result<(), Fault> {
    const LONGEST_FRAME: usize = 1441;
    let rest = file.get(whole_frame_bytes..).unwrap_or_default();
    // A first frame that declares the length is no packet, so `rest` would begin a frame early.
    let declares_length = [b"Xing", b"Info", b"VBRI"]
        .iter()
        .any(|tag| file.windows(tag.len()).take(40).any(|window| window == *tag));
    if !declares_length && starts_mpeg_frame(rest) && rest.len() < LONGEST_FRAME {
        return Err(Fault::Truncated("the last MP3 frame is cut short".into()));
    }
    Ok(())
}
