//! Finds the format and the samples of a WAV file, whatever lengths its writer left in it.
//!
//! A program that writes to a pipe cannot go back to fill in the lengths, and leaves zero or a
//! huge number there. Any other length that is longer than the file means truncation.

use super::span::Span;
use crate::error::{Fault, malformed};
use crate::format::u32_at;

const RIFF_HEADER: u64 = 12;
const CHUNK_HEADER: u64 = 8;

/// The fixed fields, and an extension whose length has 16 bits.
const LONGEST_FORMAT: u64 = 18 + u16::MAX as u64;

/// SoX, arecord and FFmpeg mark a length as unknown with various numbers above this.
const UNKNOWN_LENGTH: u32 = 0x7FFF_0000;

/// Returns a header with true lengths and no other chunks, and the samples that it describes.
pub(super) fn normalise<'a>(file: &Span<'a>) -> Result<(Vec<u8>, Span<'a>), Fault> {
    let riff_length = u32_at(&file.peek(0, RIFF_HEADER)?, 4);
    let mut format = None;
    let mut at = RIFF_HEADER;
    loop {
        let chunk_header = file.peek(at, CHUNK_HEADER)?;
        let length = u32_at(&chunk_header, 4)
            .ok_or_else(|| Fault::Truncated("the file ends before its samples begin".into()))?;
        at += CHUNK_HEADER;
        let rest = file.part(at..at + u64::from(u32::MAX));
        if chunk_header.starts_with(b"data") {
            let format: Vec<_> =
                format.ok_or_else(|| malformed!("no format precedes the samples"))?;
            let chunks_follow =
                riff_length.is_some_and(|riff| riff < UNKNOWN_LENGTH && u64::from(riff) > at);
            let unknown = (length >= UNKNOWN_LENGTH && u64::from(length) > rest.len())
                || (length == 0 && !chunks_follow);
            let data = if unknown { rest } else { body("the sample data", &rest, length)? };
            return Ok((header(&format, data.len() as u32), data));
        }
        let chunk = body("a chunk", &rest, length)?;
        if chunk_header.starts_with(b"fmt ") {
            check_format(format.insert(chunk.peek(0, LONGEST_FORMAT)?))?;
        }
        at += chunk.len().next_multiple_of(2);
    }
}

fn body<'a>(name: &str, rest: &Span<'a>, length: u32) -> Result<Span<'a>, Fault> {
    if rest.len() < length.into() {
        return Err(Fault::short(name, rest.len() as usize, length.into()));
    }
    Ok(rest.part(0..length.into()))
}

fn check_format(format: &[u8]) -> Result<(), Fault> {
    const EXTENSIBLE: u16 = 0xFFFE;
    let field = |offset| {
        let bytes = format.get(offset..).and_then(<[u8]>::first_chunk);
        bytes.copied().map(u16::from_le_bytes).ok_or_else(|| malformed!("its format is too short"))
    };
    let codec = if field(0)? == EXTENSIBLE { field(24)? } else { field(0)? };
    let name = match codec {
        // Integer, float, A-law and µ-law samples.
        0x01 | 0x03 | 0x06 | 0x07 => return Ok(()),
        0x02 | 0x11 => "ADPCM".into(),
        0x31 => "GSM".into(),
        0x55 => "MP3".into(),
        other => format!("{other:#06x}"),
    };
    Err(Fault::Unsupported(format!("the {name} codec in WAV")))
}

fn header(format: &[u8], data_length: u32) -> Vec<u8> {
    let length = (format.len() as u32).to_le_bytes();
    let padding = &[0][..format.len() % 2];
    let opening = b"RIFF\xFF\xFF\xFF\xFFWAVEfmt ";
    [opening, &length[..], format, padding, b"data", &data_length.to_le_bytes()].concat()
}
